"""The members' expression in two groups of samples."""

from collections.abc import Iterator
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
from lncsig_core import (
    Application,
    Chart,
    Context,
    Floats,
    Matrix,
    Names,
    Samples,
    Table,
    p_text,
    shortened,
    some,
)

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


def _comparable(samples: Samples, normal: Matrix, genes: Names) -> list[pd.DataFrame]:
    """Those of the genes that normals and tumours share, in each, on one log scale."""
    if normal.scale != samples.scale:
        raise NothingToShow(f"the normals are {normal.scale} and the tumours {samples.scale}.")
    genes, tissues = genes.intersection(normal.genes, sort=False), (normal, samples.expression)
    frames = [tissue.select(genes).to_frame().T for tissue in tissues]
    if samples.scale == "counts":
        sizes = _sizes(samples, normal)
        frames = [frame.div(size, axis=0) for frame, size in zip(frames, sizes, strict=True)]
    return [np.log2(f + 1) if samples.scale in ("counts", "linear") else f for f in frames]


def _sizes(samples: Samples, normal: Matrix) -> list[Floats]:
    """What the counts of the normals and of the tumours are divided by.

    Normals come with no library size, and a sum over lncRNAs follows a few abundant ones, so
    counts are scaled by their median ratio to the genes' geometric means.
    """
    shared = samples.genes.intersection(normal.genes, sort=False)

    def blocks(genes: Names) -> Iterator[Floats]:
        yield normal.select(genes).values
        yield from (block.select(genes).values for block in samples.blocks())

    seen = shared[np.all([(block > 0).all(axis=0) for block in blocks(shared)], axis=0)]
    if len(seen) >= FEWEST_GENES:
        total = np.sum([np.log(block).sum(axis=0) for block in blocks(seen)], axis=0)
        typical = total / (len(normal.samples) + len(samples))
        parts = [np.exp(np.median(np.log(block) - typical, axis=1)) for block in blocks(seen)]
    else:
        parts = [np.maximum(np.nansum(block, axis=1), 1) for block in blocks(shared)]
    sizes = [parts[0], np.concatenate(parts[1:])]
    unit = 1 if samples.library_size is None else np.median(samples.library_size / sizes[1]) / 1e6
    return [size * unit for size in sizes]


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
        samples = applied.cohort.samples
        normal, tumour = _comparable(samples, samples.layer("normal"), members.columns)
        genes = members.columns.intersection(normal.dropna(axis=1, how="all").columns, sort=False)
        if len(lost := members.columns.difference(genes)):
            yield f"Not measured in the normals: {some(symbols(applied, lost))}."
        if not len(genes):
            return
        title, groups = "Tumour against normal", {"normal": normal[genes], "tumour": tumour[genes]}
        counts = f"{len(tumour)} tumours and {len(normal)} normals"
        text = f"{counts}; P is from the rank-sum test. {note}".strip()
        if samples.scale == "standardized":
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
