"""Choosing the few genes that best reproduce a score of many."""

import numpy as np
from attrs import frozen

from lncsig_core import Floats, Ints, as_floats

BLOCK = 2048  # genes at a time
NOISE_LEVEL = 2.0  # a component with this many times the mean variance is half believed


@frozen(eq=False)
class Imitation:
    """Genes in order of entry, and the Cholesky factor and target of their least squares."""

    order: Ints
    factor: Floats
    target: Floats
    total: float

    def weights(self, size: int) -> Floats:
        """Of the first `size` genes, when the panel holds no others."""
        return as_floats(np.linalg.solve(self.factor[:size, :size], self.target[:size]))

    @property
    def reproduced(self) -> Floats:
        """The share of the score's variance that the panel of each size reproduces."""
        return as_floats(np.cumsum(self.target**2) / self.total)


def _believed_loadings(genes: Floats) -> Floats:
    """Components by genes, each component shrunk by how little it stands out."""
    patients, count = genes.shape
    spectrum, vectors = np.linalg.eigh(genes @ genes.T if count >= patients else genes.T @ genes)
    belief = spectrum / np.hypot(spectrum, NOISE_LEVEL * spectrum.sum() / patients)
    vectors *= belief / np.sqrt(patients)
    if count < patients:
        return as_floats((vectors * np.sqrt(np.maximum(spectrum, 0))).T)
    for first in range(0, count, BLOCK):
        genes[:, first : first + BLOCK] = vectors.T @ genes[:, first : first + BLOCK]
    return genes


def imitate(genes: Floats, weights: Floats, most: int) -> Imitation:
    """Forward least squares for `genes @ weights` in new patients; the columns are centred.

    Among thousands of genes, some match any score in the training patients by chance. So the
    genes' covariance is taken as their strong principal components plus independent noise.
    `genes` is overwritten.
    """
    patients, count = genes.shape
    variance = np.einsum("pg,pg->g", genes, genes) / patients
    loadings = _believed_loadings(genes)
    noise = variance - np.einsum("cg,cg->g", loadings, loadings)

    covariance = (loadings @ weights) @ loadings + noise * weights
    total = float(covariance @ weights)
    rows, order, target = np.zeros((min(most, count), count)), list[int](), []
    for step in range(len(rows)):
        # `covariance` and `variance` are of what the chosen genes leave unexplained.
        gain = covariance**2 / np.maximum(variance, 1e-9)
        gene = int(gain.argmax())
        if gain[gene] <= 1e-12 * total:
            break
        column = loadings[:, gene] @ loadings - rows[:step, gene] @ rows[:step]
        column[gene] += noise[gene]
        rows[step] = column / np.sqrt(variance[gene])
        order.append(gene)
        target.append(covariance[gene] / np.sqrt(variance[gene]))
        covariance -= rows[step] * target[-1]
        variance -= rows[step] ** 2
    factor = np.triu(rows[: len(order), order])
    return Imitation(np.array(order, dtype=np.int64), factor, np.array(target), total)
