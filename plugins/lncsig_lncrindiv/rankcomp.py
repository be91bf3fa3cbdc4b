"""RankComp, the paper's comparator, which weighs a gene against all of its stable partners."""

import numpy as np
from attrs import evolve, field, frozen
from attrs import validators as must

from lncsig_core import Context, Floats, Ints, Matrix, Names, Samples, as_names, kernels
from lncsig_lncrindiv.calls import Caller, Calls
from lncsig_lncrindiv.ranks import Compact, Ranks, Tissues
from lncsig_lncrindiv.reversals import fisher

BLOCK = 32  # genes whose stable partners are held at once


@frozen(eq=False)
class NormalOrder(Calls):
    """The normals' ranks, which take far less room than the stable pairs that they imply.

    fewest: in how many normals a stable order holds, at least.
    features: those wanted of `GENE up` and `GENE down`.
    """

    normal: Ints
    fewest: int
    fdr: float
    features: Names = field(converter=as_names)

    def __attrs_post_init__(self) -> None:
        if self.normal.ndim != 2 or self.normal.shape[1] != len(self.genes):
            raise ValueError("each normal must have a rank for each gene")

    def signed(self, expression: Matrix) -> Matrix:
        values = expression.select(self.genes).values
        ranks, known = Ranks.of(values).lowest, ~np.isnan(values)
        top = np.iinfo(ranks.dtype).max
        first = self._test(ranks, np.where(known, ranks, top), ranks * known, known)
        # A partner's own call explains its reversals, which then no longer count.
        falling = np.where(known & (first >= 0), ranks, top)
        second = self._test(ranks, falling, ranks * (known & (first <= 0)), first != 0)
        return Matrix(np.where(first == second, first, 0), expression.samples, self.genes, "calls")

    def _test(self, ranks: Compact, falling: Compact, rising: Compact, asked: Compact) -> Floats:
        from lncsig_lncrindiv import loops

        normal, genes = self.normal.astype(ranks.dtype), len(self.genes)
        net, p = np.zeros(ranks.shape, dtype=np.int32), np.ones(ranks.shape)
        for first in range(0, genes, BLOCK):
            block = slice(first, first + BLOCK)
            own, wanted = ranks[:, block].copy(), asked[:, block].copy()
            above, below = np.empty((2, own.shape[1], genes), dtype=bool)
            moved = np.zeros(own.shape, dtype=np.int64)
            loops.stable_orders(normal, first, self.fewest, above, below)
            loops.net_reversals(own, falling, rising, above, below, wanted, moved)
            over, under = np.count_nonzero(above, axis=1), np.count_nonzero(below, axis=1)
            tables = np.stack(np.broadcast_arrays(over, under, over - moved, under + moved), -1)
            net[:, block] = moved
            p[:, block] = fisher(tables.reshape(-1, 4), self.fdr).reshape(own.shape)
        for row in p:
            row[:] = kernels.benjamini_hochberg(row)
        return np.where(p < self.fdr, np.sign(net), 0.0)

    def apply(self, samples: Samples) -> Samples:
        signed = self.signed(samples.expression).values
        both = samples.with_values(
            np.hstack([signed > 0, signed < 0]), scale="calls", genes=_features(self.genes)
        )
        return both.select(self.features)

    def restrict(self, features: Names) -> "NormalOrder":
        return evolve(self, features=features)


def _features(genes: Names) -> Names:
    return as_names(f"{gene} {direction}" for direction in ("up", "down") for gene in genes)


@frozen(kw_only=True)
class RankComp(Caller):
    """Call each gene up or down in a patient by how many of its stable partners it has passed.

    Every gene gives two features, `GENE up` and `GENE down`. Scoring reads all genes.

    fdr: the level of Fisher's test, adjusted within each tumour.
    """

    name = "rankcomp"
    citation = "Wang et al. 2015, Bioinformatics 31:62"
    fdr: float = field(default=0.05, validator=[must.gt(0), must.le(1)])

    def calls(self, tissues: Tissues, context: Context) -> NormalOrder:
        genes, ranks = tissues.normal.genes, Ranks.of(tissues.normal.values).lowest
        fewest = self.fewest(tissues)
        return NormalOrder(genes, ranks.astype(np.int64), fewest, self.fdr, _features(genes))
