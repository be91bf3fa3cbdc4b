"""Guilt by association: the mRNAs that follow each member."""

from pathlib import Path

import numpy as np
import pandas as pd
from attrs import field, frozen
from attrs import validators as must

from lncsig_biology.charts import heatmap, scatter_chart
from lncsig_biology.differential import PROBABILITY, PicksGenes
from lncsig_biology.files import read_edges, read_gene_sets
from lncsig_biology.gene_sets import matched_sets
from lncsig_biology.layers import (
    NothingToShow,
    OfMembers,
    Outputs,
    extremes,
    member_expression,
    mrna,
    naming,
    plain,
    symbols,
)
from lncsig_biology.statistics import Correlation, correlate, cox, fdr
from lncsig_core import Application, Chart, Cohort, Context, InputError, Names, Table, at, unknown

HEATMAP_ROWS = 40
SCATTER_PLOTS = 6


def check_lists(_: object, attribute: object, steps: tuple[PicksGenes, ...]) -> None:
    if odd := [step.name for step in steps if not isinstance(step, PicksGenes)]:
        raise ValueError(f"{odd[0]} picks no genes: use coexpression or differential-expression")


def _located(applied: Application, pairs: pd.DataFrame) -> pd.DataFrame:
    """With symbols and, where the annotation has both genes, the bases that lie between them."""
    member, gene = (applied.annotated(pairs[c]).set_axis(pairs.index) for c in ("member", "gene"))
    pairs = pairs.assign(member_symbol=member["symbol"], symbol=gene["symbol"])
    if (placed := member["chrom"].notna() & gene["chrom"].notna()).any():
        same = placed & (member["chrom"] == gene["chrom"])
        gap = np.maximum(member["start"] - gene["end"], gene["start"] - member["end"])
        pairs["same_chromosome"] = same.astype(object).where(placed)
        pairs["distance"] = gap.clip(lower=0).where(same)
    return pairs


@frozen
class Coexpression(OfMembers, PicksGenes):
    """mRNAs that correlate with each member, with their Cox coefficients and genomic distance.

    Gives each member's strongest partners, all pairs that pass as a network table that Cytoscape
    reads, scatter plots and a heatmap.

    method: the kind of correlation.
    r: a pair passes when its absolute correlation is above this.
    p: and when its P is below this.
    high_risk: whether to use only the patients of the highest risk group.
    of: use only the mRNAs that these analyses pick, such as `differential-expression`.
    gene_sets: a GMT file; with it, only the mRNAs in its sets are used.
    sets: the names of those sets, if not all.
    edges: a table of `source` and `target` genes; the network adds its mRNAs' first neighbours.
    """

    name = "coexpression"
    method: Correlation = "pearson"
    r: float = field(default=0.4, validator=[must.ge(0), must.lt(1)])
    p: float = field(default=0.05, validator=PROBABILITY)
    high_risk: bool = False
    of: tuple[PicksGenes, ...] = field(default=(), validator=check_lists)
    gene_sets: Path | None = None
    sets: tuple[str, ...] = ()
    edges: Path | None = None

    def check(self, cohort: Cohort) -> None:
        if self.sets and self.gene_sets is None:
            raise InputError("`sets` needs `gene_sets`, the GMT file that has them")
        known = read_gene_sets(self.gene_sets) if self.gene_sets else {}
        for name in self.sets:
            if name not in known:
                with at(self.gene_sets):
                    raise unknown("gene set", name, known)
        if self.edges:
            read_edges(self.edges)

    def candidates(self, applied: Application, genes: pd.DataFrame) -> pd.DataFrame:
        kept = np.ones(genes.shape[1], dtype=bool)
        for step in self.of:
            kept &= genes.columns.isin(step.picked(applied, genes))
        if self.gene_sets:
            sets, _ = matched_sets(self.gene_sets, applied, genes.columns)
            kept &= genes.columns.isin([g for name in self.sets or sets for g in sets[name]])
        if not kept.any():
            raise NothingToShow("`of` and `gene_sets` leave no mRNA to correlate.")
        patients = genes.index.isin(extremes(applied)[0]) if self.high_risk else slice(None)
        return genes.loc[patients, kept]

    def pairs(self, members: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
        tables = correlate(members, genes, self.method)
        pairs = pd.concat(tables, keys=members.columns, names=["member", "gene"]).reset_index()
        pairs = pairs[(pairs["member"] != pairs["gene"]) & pairs["r"].notna()]
        if pairs.empty:
            raise NothingToShow("too few patients have both the members and the mRNAs.")
        passed = (pairs["r"].abs() > self.r) & (pairs["p"] < self.p)
        return pairs.assign(fdr=fdr(pairs["p"]), passed=passed)

    def picked(self, applied: Application, genes: pd.DataFrame) -> Names:
        pairs = self.pairs(
            member_expression(applied, self.most)[0], self.candidates(applied, genes)
        )
        return pd.Index(pairs["gene"][pairs["passed"]].unique())

    def outputs(self, applied: Application, context: Context) -> Outputs:
        (members, note), everyone = member_expression(applied, self.most), mrna(applied)
        genes = self.candidates(applied, everyone)
        pairs = self.pairs(members, genes)
        by_member, size = pairs.groupby("member", sort=False)["r"], pairs["r"].abs()
        best = pairs.loc[
            pd.unique(np.column_stack([by_member.idxmax(), by_member.idxmin()]).ravel())
        ]
        passed = pairs.loc[size[pairs["passed"]].sort_values(ascending=False, kind="stable").index]
        survival = cox(applied, everyone[pd.concat([best, passed])["gene"].unique()])
        front = ["member", "member_symbol", "gene", "symbol"]
        best, passed = (
            _located(applied, rows.drop(columns="passed").join(survival, on="gene"))
            .set_index(front)
            .reset_index()
            for rows in (best, passed)
        )
        who = f"{len(genes)} {'high-risk ' if self.high_risk else ''}patients"
        how = f"{self.method.capitalize()} correlation in {who}. {note}".strip()
        text = f"{how} Cox coefficients are per SD, in all patients; distances are in bases."
        yield Table(
            "coexpression", "Strongest mRNA partners of each member, either way", best, text
        )
        yield self._scatter(best, members, genes, how)
        place = size.groupby(pairs["member"]).rank(ascending=False, method="first")
        top = place.groupby(pairs["gene"], sort=False).min().nsmallest(HEATMAP_ROWS).index
        grid = pairs[pairs["gene"].isin(top)].pivot(index="gene", columns="member", values="r")
        grid = grid.reindex(columns=members.columns).dropna(axis=1, how="all")
        grid = grid.iloc[
            np.lexsort(
                (
                    grid.max(axis=1) + grid.min(axis=1),
                    grid.abs().fillna(0).to_numpy().argmax(axis=1),
                )
            )
        ]
        grid.index, grid.columns = symbols(applied, grid.index), symbols(applied, grid.columns)
        title = "The members' most correlated mRNAs"
        yield heatmap("coexpression-heatmap", title, grid, "Correlation", how)
        rule = f"|r| > {self.r:g} and P < {self.p:g}"
        if passed.empty:
            yield f"No mRNA correlates with a member at {rule}."
            return
        count = (
            f"{passed['gene'].nunique():,} of {genes.shape[1]:,} mRNAs have {rule} with a member."
        )
        network = self._network(applied, passed)
        yield Table("coexpression-network", "Co-expression network", network, f"{count} {text}")

    def _scatter(
        self, best: pd.DataFrame, members: pd.DataFrame, genes: pd.DataFrame, caption: str
    ) -> Chart:
        strongest = best.loc[best["r"].abs().nlargest(SCATTER_PLOTS).index]
        points = pd.concat(
            pd.DataFrame({"x": members[pair.member], "y": genes[pair.gene]})
            .dropna()
            .assign(x_name=pair.member_symbol, y_name=pair.symbol, r=pair.r)
            for pair in strongest.itertuples()
        )
        data = points.rename_axis("sample").reset_index()
        return scatter_chart("coexpression-scatter", "The strongest pairs", data, caption)

    def _network(self, applied: Application, passed: pd.DataFrame) -> pd.DataFrame:
        ends = {"member_symbol": "source", "symbol": "target"}
        network = passed.rename(columns=ends).assign(interaction="coexpression")
        if self.edges:
            edges, known = (
                read_edges(self.edges),
                naming(applied, pd.Index(passed["gene"].unique())),
            )
            symbol = dict(zip(passed["gene"], passed["symbol"], strict=True))
            ours = edges.map(lambda name: symbol.get(known.get(plain(name))))
            neighbours = ours.fillna(edges)[ours.notna().any(axis=1)]
            network = pd.concat([network, neighbours.assign(interaction="pathway")])
        return network.set_index(["source", "target", "interaction"]).reset_index()
