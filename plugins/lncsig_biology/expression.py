"""The members' expression in two groups of samples."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from attrs import frozen

from lncsig_biology.layers import (
    FEWEST,
    NothingToShow,
    OfMembers,
    Outputs,
    extremes,
    member_expression,
    symbols,
)
from lncsig_biology.statistics import fdr, rank_sum_p
from lncsig_core import Application, Chart, Context, Matrix, Table, p_text, shortened, some

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_GENES = 20  # for size factors


def _compared(
    applied: Application, name: str, title: str, groups: dict[str, pd.DataFrame], caption: str
) -> tuple[pd.DataFrame, Chart]:
    """The second group against the first, for each column."""
    (first, base), (second, other) = groups.items()
    table = pd.DataFrame(
        {
            "symbol": symbols(applied, base.columns),
            f"median_{first}": base.median(),
            f"median_{second}": other.median(),
            "difference": other.mean() - base.mean(),
            "p": [rank_sum_p(base[gene], other[gene]) for gene in base],
        }
    ).rename_axis("gene")
    table["fdr"] = fdr(table["p"])
    data = pd.concat(
        pd.DataFrame({"gene": gene, "group": group, "value": frame[gene].dropna()})
        for gene in base
        for group, frame in groups.items()
    )
    data = data.rename_axis("sample").reset_index().join(table[["symbol", "p"]], on="gene")
    return table, Chart(name, title, data, _draw, caption, (6.2, 1.1 + 0.4 * len(table)))


def _draw(figure: "Figure", data: pd.DataFrame) -> None:
    axes, genes = figure.subplots(), data.drop_duplicates("gene").set_index("gene")
    for side, (name, rows) in enumerate(data.groupby("group", sort=False)):
        values = dict(list(rows.groupby("gene", sort=False)["value"]))
        axes.boxplot(
            list(values.values()),
            positions=genes.index.get_indexer(list(values)) + 0.38 * side - 0.19,
            orientation="horizontal",
            widths=0.3,
            patch_artist=True,
            showcaps=False,
            manage_ticks=False,
            label=name.replace("_", " "),
            boxprops={"facecolor": f"C{side}", "linewidth": 0},
            whiskerprops={"color": f"C{side}"},
            medianprops={"color": "black"},
            flierprops={"marker": ".", "markersize": 2, "markeredgecolor": f"C{side}"},
        )
    for row, p in enumerate(genes["p"]):
        axes.annotate(
            p_text(p),
            (1, row),
            (6, 0),
            ("axes fraction", "data"),
            "offset points",
            size=8,
            va="center",
        )
    axes.set_yticks(range(len(genes)), [shortened(symbol) for symbol in genes["symbol"]])
    axes.set(xlabel="Expression (log scale)", ylim=(len(genes) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=2)


def _comparable(applied: Application, normal: Matrix) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Normals and tumours on one log scale.

    Normals come with no library size, and a sum over lncRNAs follows a few abundant ones, so
    counts are scaled by their median ratio to the genes' geometric means.
    """
    samples = applied.cohort.samples
    if normal.scale != samples.scale:
        raise NothingToShow(f"the normals are {normal.scale} and the tumours {samples.scale}.")
    shared = samples.genes.intersection(normal.genes, sort=False)
    values = np.vstack([normal.select(shared).values, samples.select(shared).values])
    if samples.scale == "counts":
        logs = np.log(values[:, (values > 0).all(axis=0)])
        if logs.shape[1] >= FEWEST_GENES:
            size = np.exp(np.median(logs - logs.mean(axis=0), axis=1))
        else:
            size = np.maximum(np.nansum(values, axis=1), 1)
        if samples.library_size is not None:
            size *= np.median(samples.library_size / size[len(normal.samples) :]) / 1e6
        values = values / size[:, None]
    if samples.scale in ("counts", "linear"):
        values = np.log2(values + 1)
    normals, tumours = np.split(values, [len(normal.samples)])
    return pd.DataFrame(normals, normal.samples, shared), pd.DataFrame(tumours, samples.ids, shared)


@frozen
class TumourNormal(OfMembers):
    """Each member in tumours against normal tissue, by Wilcoxon's rank-sum test.

    Where five or more patients have both, the table adds the signed-rank test of those pairs.
    """

    name = "tumour-normal"

    @property
    def needs(self) -> frozenset[str]:
        return frozenset({"normal"})

    def outputs(self, applied: Application, context: Context) -> Outputs:
        from scipy.stats import wilcoxon

        members, note = member_expression(applied, self.most)
        normal, tumour = _comparable(applied, applied.cohort.samples.layer("normal"))
        genes = members.columns.intersection(normal.dropna(axis=1, how="all").columns, sort=False)
        if len(lost := members.columns.difference(genes)):
            yield f"Not measured in the normals: {some(symbols(applied, lost))}."
        if not len(genes):
            return
        title, groups = "Tumour against normal", {"normal": normal[genes], "tumour": tumour[genes]}
        counts = f"{len(tumour)} tumours and {len(normal)} normals"
        text = f"{counts}; P is from the rank-sum test. {note}".strip()
        if applied.cohort.samples.scale == "standardized":
            text += " This means nothing if normals and tumours were standardized apart."
        table, chart = _compared(applied, "tumour-normal", title, groups, text)
        changes = (tumour[genes] - normal[genes]).dropna(how="all")
        if len(changes) >= FEWEST:
            table["paired_p"] = [
                wilcoxon(change.dropna(), correction=True, method="asymptotic").pvalue
                if change.dropna().any()
                else np.nan
                for _, change in changes.items()
            ]
            text += f" The paired P is from the signed-rank test in {len(changes)} patients."
        yield chart
        yield Table("tumour-normal-tests", f"{title}: tests", table.reset_index(), text)


@frozen
class MemberExpression(OfMembers):
    """Each member in the highest against the lowest risk group, by Wilcoxon's rank-sum test."""

    name = "member-expression"

    def outputs(self, applied: Application, context: Context) -> Outputs:
        (members, note), (high, low) = member_expression(applied, self.most), extremes(applied)
        title = "Members by risk group"
        text = f"These genes make the groups, so differences are to be expected. {note}".strip()
        groups = {"low_risk": members.loc[low], "high_risk": members.loc[high]}
        table, chart = _compared(applied, "member-expression", title, groups, text)
        yield chart
        yield Table("member-expression-tests", f"{title}: tests", table.reset_index(), text)
