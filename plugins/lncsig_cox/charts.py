"""Diagnostics of penalised fits."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lncsig_core import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def penalty_charts(tables: Mapping[str, pd.DataFrame]) -> Iterator[Chart]:
    if "cv" in tables:
        caption = "The dashed line is the chosen penalty. The search ends once past the minimum."
        yield Chart("cv", "Cross-validation of the penalty", tables["cv"], _draw_loss, caption)
    if len(tables.get("path", ())):
        caption = "Each line is a gene; those in the signature are coloured."
        yield Chart("path", "Coefficient path", tables["path"], _draw_path, caption)


def _draw_loss(figure: "Figure", curve: pd.DataFrame) -> None:
    axes, x = figure.subplots(), np.log10(curve["penalty"])
    axes.fill_between(x, curve["loss"] - curve["se"], curve["loss"] + curve["se"], color="0.9")
    axes.plot(x, curve["loss"], marker=".")
    axes.axvline(x[curve["chosen"]].iloc[0], color="0.3", linestyle="--", linewidth=0.8)
    axes.set(xlabel="log10 penalty", ylabel="Cross-validated deviance")


def _draw_path(figure: "Figure", path: pd.DataFrame) -> None:
    from matplotlib.collections import LineCollection

    axes = figure.subplots()
    wide = path.pivot(index="penalty", columns="gene", values="beta").fillna(0)
    chosen = path[path["chosen"]]
    lines = [np.column_stack([np.log10(wide.index), wide[gene]]) for gene in wide]
    colours = np.where(wide.columns.isin(chosen["gene"][chosen["beta"] != 0]), "C0", "0.75")
    axes.add_collection(LineCollection(lines, colors=list(colours), linewidths=0.9))
    axes.autoscale()
    if len(chosen):
        axes.axvline(
            np.log10(chosen["penalty"].iloc[0]), color="0.3", linestyle="--", linewidth=0.8
        )
    axes.set(xlabel="log10 penalty", ylabel="Coefficient")
