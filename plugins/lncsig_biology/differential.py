"""mRNAs that differ between the risk groups."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from attrs import field, frozen
from attrs import validators as must

from lncsig_biology.layers import (
    Biology,
    NothingToShow,
    Outputs,
    extremes,
    mrna,
    naming,
    plain,
    symbols,
)
from lncsig_biology.statistics import fdr, overlap_p, welch
from lncsig_core import Application, Chart, Context, Names, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROBABILITY = must.and_(must.gt(0.0), must.le(1.0))


@frozen
class PicksGenes(Biology):
    """An analysis that picks mRNAs, which `over-representation` can then test."""

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"mrna"})

    @abstractmethod
    def picked(self, applied: Application, genes: pd.DataFrame) -> Names:
        """Those of the columns of `genes` that pass."""


def renamed(genes: Names, source: Application, target: Application) -> Names:
    """What the target cohort calls these mRNAs of the source; their own names if it lacks them."""
    known = naming(target, target.cohort.samples.layer_genes("mrna"))
    names = zip(genes, symbols(source, genes), strict=True)
    return pd.Index([known.get(plain(g)) or known.get(plain(s), g) for g, s in names], dtype=object)


def overlap(first: pd.Series, second: pd.Series) -> dict[str, float]:
    """How far two masks over the same things agree, beyond chance."""
    a, b, both = int(first.sum()), int(second.sum()), int((first & second).sum())
    p = float(overlap_p(both, len(first), a, b)) if len(first) else np.nan
    return {"tested_in_both": len(first), "in_first": a, "in_second": b, "in_both": both, "p": p}


@frozen
class DifferentialExpression(PicksGenes):
    """mRNAs that differ between the highest and the lowest risk group, by Welch's t-test.

    With several cohorts, a table says how far their genes and directions agree.

    fdr: the false discovery rate below which a gene is differential.
    difference: the least difference in mean log2 expression, in either direction.
    """

    name = "differential-expression"
    fdr: float = field(default=0.05, validator=PROBABILITY)
    difference: float = field(default=0.0, validator=must.ge(0))

    def tested(self, applied: Application, genes: pd.DataFrame) -> pd.DataFrame:
        high, low = (genes[genes.index.isin(group)] for group in extremes(applied))
        if min(len(high), len(low)) < 3:
            raise NothingToShow("a risk group has under three patients with mRNA.")
        table = welch(high, low).dropna()
        table["fdr"] = fdr(table["p"])
        passed = (table["fdr"] < self.fdr) & (table["difference"].abs() >= self.difference)
        return table.assign(differential=passed).sort_values("p", kind="stable")

    def picked(self, applied: Application, genes: pd.DataFrame) -> Names:
        return self.tested(applied, genes).query("differential").index

    def outputs(self, applied: Application, context: Context) -> Outputs:
        table = self.tested(applied, mrna(applied))
        table.insert(0, "symbol", symbols(applied, table.index))
        table, found = table.rename_axis("gene").reset_index(), table.query("differential")
        text = (
            f"Of {len(table):,} mRNAs, {(found['t'] > 0).sum():,} are higher and "
            f"{(found['t'] < 0).sum():,} lower in high risk, at FDR < {self.fdr:g} by Welch's test."
        )
        title = "Differential expression between risk groups"
        yield Chart(
            "volcano", title, table[["gene", "difference", "p", "differential"]], _draw, text
        )
        yield Table("differential-expression", title, table, text)

    def across(self, tables: Sequence[tuple[Application, dict[str, pd.DataFrame]]]) -> Outputs:
        done = [(a, t[self.name].set_index("gene")) for a, t in tables if self.name in t]
        rows = []
        for (one, first), (other, second) in combinations(done, 2):
            second = second.set_axis(renamed(second.index, other, one))
            first, second = first.align(second[~second.index.duplicated()], join="inner", axis=0)
            both = first["differential"] & second["differential"]
            rows.append(
                {
                    "first": one.cohort.name,
                    "second": other.cohort.name,
                    **overlap(first["differential"], second["differential"]),
                    "same_direction": (first["t"] * second["t"] > 0)[both].mean(),
                }
            )
        if rows:
            text = (
                "Differential mRNAs in two cohorts, with a hypergeometric P for their overlap, and "
                "the share of the overlap that moves in the same direction."
            )
            title = "Agreement in differential expression"
            yield Table("differential-agreement", title, pd.DataFrame(rows), text)


def _draw(figure: "Figure", data: pd.DataFrame) -> None:
    axes, x, passed = figure.subplots(), data["difference"], data["differential"]
    y = -np.log10(data["p"].clip(lower=1e-300))
    kinds = {"no clear difference": ~passed, "lower": passed & (x < 0), "higher": passed & (x > 0)}
    for (label, rows), colour in zip(kinds.items(), ("0.7", "C0", "C1"), strict=True):
        axes.plot(x[rows], y[rows], ".", color=colour, markersize=3, label=label)
    axes.set(xlabel="High risk minus low risk (log expression)", ylabel="−log10 P")
    figure.legend(loc="outside upper center", ncols=3, markerscale=3)
