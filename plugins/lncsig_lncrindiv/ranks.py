"""Ranks within samples, and the tumours and normals that calls are learned from."""

from typing import Any, TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from lncsig_core import Context, Floats, Impute, InputError, Ints, Matrix, Samples

Compact: TypeAlias = NDArray[Any]  # samples by genes, in the narrowest type that holds a rank

FEWEST_NORMALS = 5
MOST_SAMPLES = 2**16 - 1  # pairs are counted in 16 bits


@frozen(eq=False)
class Ranks:
    """Samples by genes, from 0: the lowest and highest rank among a value's equals."""

    lowest: Compact
    highest: Compact

    @classmethod
    def of(cls, values: Floats, columns: Ints | None = None) -> "Ranks":
        """Among these columns, or all."""
        from lncsig_lncrindiv import loops

        columns = np.arange(values.shape[1]) if columns is None else columns
        # Narrow types compare quickest, and signed ones before unsigned.
        dtype = next(t for t in (np.int16, np.uint16, np.int32) if len(columns) <= np.iinfo(t).max)
        lowest, highest = np.empty((2, len(values), len(columns)), dtype=dtype)
        for first in range(0, len(values), 32):
            rows = slice(first, first + 32)
            block = values[rows].take(columns, axis=1)
            loops.tie_ranges(block, block.argsort(axis=1), lowest[rows], highest[rows])
        return cls(lowest, highest)

    def sums(self, *, average: bool = True) -> tuple[Floats, Floats]:
        """Each gene's sum of ranks, counted from 1, and of their squares."""
        total, squares = np.zeros((2, self.lowest.shape[1]))
        for lowest, highest in zip(
            self.lowest, self.highest if average else self.lowest, strict=True
        ):
            rank = (lowest + 2.0 + highest) / 2
            total += rank
            squares += rank * rank
        return total, squares

    @property
    def average(self) -> Floats:
        return (self.lowest + 2.0 + self.highest) / 2


@frozen(eq=False)
class Tissues:
    """Tumours and normals without gaps. The normals' genes count; `whole` may have more."""

    whole: Matrix
    normal: Matrix

    @property
    def tumour(self) -> Matrix:
        """The tumours on the normals' genes, which may take a copy."""
        return self.whole.select(self.normal.genes)

    def ranks(self) -> tuple[Ranks, Ranks]:
        """Of the normals and of the tumours."""
        columns = self.whole.genes.get_indexer(self.normal.genes)
        return Ranks.of(self.normal.values), Ranks.of(self.whole.values, columns)

    @classmethod
    def of(cls, samples: Samples, detected: float, context: Context) -> "Tissues":
        """Keeps the genes that the normals measure and that are detected in this share of all."""
        normal = samples.layer("normal")
        require_rankable(samples, normal)
        measured = _filled(normal.keep(normal.genes.isin(samples.genes)))
        tumour = _filled(samples.expression)
        genes = tumour.genes[tumour.genes.isin(measured.genes)]
        context.log("gene", samples.genes.difference(genes), "dropped", "not measured in normals")
        if len(genes) < 2:
            raise InputError("tumours and normals share fewer than two genes")
        normal = measured.select(genes)
        blocks = (block.select(genes).values for block in Samples(tumour).blocks())
        absent = sum((_undetected(block) for block in blocks), _undetected(normal.values))
        kept = 1 - absent / (len(tumour.samples) + len(normal.samples)) >= detected - 1e-12
        reason = f"detected in under {detected:.0%} of tumours and normals"
        context.log("gene", genes[~kept], "dropped", reason)
        if kept.sum() < 2:
            raise InputError(f"all genes but {kept.sum()} are {reason}; lower `detected`")
        return cls(tumour, normal.keep(kept))

    def select(self, genes: Any) -> "Tissues":
        return Tissues(self.whole, self.normal.select(genes))

    def with_tumours(self, values: Floats) -> "Tissues":
        """Altered copies of the normals in place of the tumours."""
        return evolve(self, whole=evolve(self.normal, values=values))


def require_rankable(samples: Samples, normal: Matrix | None = None) -> None:
    if samples.scale in ("standardized", "calls"):
        raise InputError(f"{samples.scale} values cannot be ranked within a sample")
    if normal is None:
        return
    if normal.scale == "standardized":
        raise InputError("the normals are standardized, and cannot be ranked within a sample")
    if len(normal.samples) < FEWEST_NORMALS:
        raise InputError(f"stable pairs take {FEWEST_NORMALS} normals, not {len(normal.samples)}")
    if max(len(samples), len(normal.samples)) > MOST_SAMPLES:
        raise InputError(f"pairs can be counted in at most {MOST_SAMPLES:,} samples")


def _filled(matrix: Matrix) -> Matrix:
    fill = Impute().learn(Samples(matrix), Context())
    return matrix if fill is None else fill(Samples(matrix)).expression


def _undetected(values: Floats) -> Ints:
    """Each gene's zeros, on any scale: the values that tie for their sample's lowest."""
    lowest = values == values.min(axis=1, keepdims=True)
    lowest[lowest.sum(axis=1) < 2] = False
    return np.asarray(lowest.sum(axis=0))
