"""Members and layers as tables on a log scale, and genes by any of their names."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve, field, frozen
from attrs import validators as must

from lncsig_core import (
    Analyse,
    Application,
    Chart,
    Context,
    Names,
    Samples,
    Table,
    some,
    to_log2,
    unversioned,
)

Outputs: TypeAlias = Iterator[Table | Chart | str]
FEWEST = 5  # patients in a correlation


class NothingToShow(Exception):
    """These patients do not allow the analysis. The message is the sentence for the report."""


@frozen
class Biology(Analyse):
    """An analysis that may find nothing to work on, and then says why."""

    @abstractmethod
    def outputs(self, applied: Application, context: Context) -> Outputs:
        """As `analyse`, but it may raise `NothingToShow`."""

    def analyse(self, applied: Application, context: Context) -> Outputs:
        try:
            yield from self.outputs(applied, context)
        except NothingToShow as reason:
            yield f"{self.name}: {reason}"


@frozen
class OfMembers(Biology):
    """An analysis of the members' own expression.

    most: how many members to describe, the heaviest-weighted first.
    """

    most: int = field(default=20, validator=[must.ge(1), must.le(100)], kw_only=True)


def member_expression(applied: Application, most: int) -> tuple[pd.DataFrame, str]:
    """Log expression, patients by members, and a note on any members that are left out."""
    samples, (members, note) = applied.cohort.samples, applied.heaviest(most)
    rows = {member: samples.find(member) for member in members}
    if others := [member for member, row in rows.items() if row is None]:
        note = f"{note} Not genes of the expression matrix: {some(others, 4)}.".strip()
    if len(others) == len(rows):
        raise NothingToShow("no member of the signature is a gene of the expression matrix.")
    return _frame(samples.select(dict.fromkeys(filter(None, rows.values())))), note


def _frame(samples: Samples) -> pd.DataFrame:
    return pd.DataFrame(to_log2(samples).values, samples.ids, samples.genes, copy=False)


def mrna(applied: Application) -> pd.DataFrame:
    """Log expression, patients by the mRNAs that vary. Counts are per million of `library_size`
    if the clinical table has it, and otherwise of the layer's own sum."""
    samples = applied.cohort.samples
    layer, sizes = samples.layer("mrna"), samples.library_size
    if sizes is None or samples.summed_over is not None:
        sizes = np.nansum(layer.values, axis=1)
    else:
        sizes = sizes[samples.ids.get_indexer(layer.samples)]
    frame = _frame(evolve(Samples(layer), library_size=np.where(sizes > 0, sizes, np.nan)))
    frame = frame.loc[:, (frame.count() >= FEWEST) & (frame.max() > frame.min())]
    if frame.empty:
        raise NothingToShow(f"no mRNA varies among {FEWEST} or more of these patients.")
    return frame


def extremes(applied: Application) -> tuple[Names, Names]:
    """The patients of the highest and of the lowest risk group that has any."""
    ids, group = applied.cohort.samples.ids, applied.group
    if group.min() == group.max():
        raise NothingToShow("the signature puts all these patients in one risk group.")
    return ids[group == group.max()], ids[group == group.min()]


def symbols(applied: Application, genes: Iterable[str]) -> list[str]:
    return list(applied.annotated(genes)["symbol"])


def naming(applied: Application, genes: Names) -> dict[str, str]:
    """Which of `genes` each name means, for `plain` names: its own, or one from the annotation."""
    wanted = set(genes)
    other = [
        *applied.cohort.samples.aliases.items(),
        *zip(symbols(applied, genes), genes, strict=True),
    ]
    known = {plain(name): gene for name, gene in other if gene in wanted}
    return known | {plain(gene): gene for gene in genes}


def plain(name: str) -> str:
    return unversioned(name).casefold()
