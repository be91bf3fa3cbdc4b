"""RankComp, the paper's comparator, which weighs a gene against all of its stable partners."""

import numpy as np
from attrs import evolve, field, frozen
from attrs import validators as must

from lncsig_core import Bools, Context, Floats, Ints, Matrix, Names, Samples, as_names, kernels
from lncsig_lncrindiv.calls import Caller, Calls
from lncsig_lncrindiv.ranks import Compact, Ranks, Tissues
from lncsig_lncrindiv.reversals import log_factorials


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
        first = self._test(ranks, known, known, known)
        # A partner's own call explains its reversals, which then no longer count.
        second = self._test(ranks, known & (first >= 0), known & (first <= 0), first != 0)
        return Matrix(np.where(first == second, first, 0), expression.samples, self.genes, "calls")

    def _test(self, ranks: Compact, falling: Bools, rising: Bools, asked: Bools) -> Floats:
        """The calls of the `asked` genes, from the partners whose falling or rising counts."""
        from lncsig_lncrindiv import loops, partner_sets

        normal, genes = self.normal.astype(ranks.dtype), len(self.genes)
        by_gene = normal.T.copy()
        net, p = np.zeros(ranks.shape, dtype=np.int32), np.empty(ranks.shape)
        over, under = np.zeros((2, genes), dtype=np.int64)
        for first in range(0, genes, loops.TILE):
            above, below = np.zeros((2, genes, loops.TILE), dtype=bool)
            tile = slice(first, first + loops.TILE)
            loops.stable_orders(by_gene, normal[:, tile].copy(), self.fewest, above, below)
            higher, lower, falls, rises = map(
                partner_sets.packed, (above, below, falling[:, tile], rising[:, tile])
            )
            partner_sets.add_reversals(ranks, first, higher, lower, falls, rises, asked, net)
            over += np.bitwise_count(higher).sum(axis=1, dtype=np.int64)
            under += np.bitwise_count(lower).sum(axis=1, dtype=np.int64)
        loops.fisher_moves(over, under, net, self.fdr, log_factorials(2 * genes), p)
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
