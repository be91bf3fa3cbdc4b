"""Diagnostics of the forward selection and of the ROC cut-off."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from lncsig_core import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def aic_charts(path: pd.DataFrame) -> Iterator[Chart]:
    if len(path) > 1:
        genes = path[path["order"] > 0]
        caption = (
            "Genes enter in order of held-out likelihood; the AIC is in-sample. "
            f"Its lowest point (ringed) keeps {genes['kept'].sum()} of {len(genes)}."
        )
        yield Chart("aic", "AIC along the forward selection", path, _draw_aic, caption)


def _draw_aic(figure: "Figure", path: pd.DataFrame) -> None:
    axes = figure.subplots()
    for sequence, steps in path.groupby("sequence"):
        axes.plot(steps["order"], steps["aic"], "o-", markersize=3.5, label=f"sequence {sequence}")
    lowest = path[path["kept"]].groupby("sequence").tail(1)
    axes.plot(lowest["order"], lowest["aic"], "o", markersize=11, fillstyle="none", color="0.2")
    axes.set(xlabel="Genes in the model", ylabel="AIC")
    axes.locator_params(axis="x", integer=True)
    if path["sequence"].max() > 1:
        figure.legend(loc="outside upper center", ncols=4)


def roc_charts(curve: pd.DataFrame, summary: pd.Series) -> Iterator[Chart]:
    title = f"ROC curve at {summary['horizon']:.2g} years, with the cut-off"
    caption = (
        f"{summary['cases']:.0f} training patients had an event by then, and "
        f"{summary['controls']:.0f} were followed beyond. The apparent AUC is "
        f"{summary['auc']:.2f}; the cut-off has sensitivity {summary['sensitivity']:.2f} and "
        f"specificity {summary['specificity']:.2f}."
    )
    yield Chart("curve", title, curve, _draw_roc, caption, (4.0, 4.0))


def _draw_roc(figure: "Figure", curve: pd.DataFrame) -> None:
    axes, point = figure.subplots(), curve[curve["chosen"]].iloc[0]
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", linewidth=0.8)
    axes.plot(1 - curve["specificity"], curve["sensitivity"], color="C0")
    label = f"cut-off {point['cutoff']:.3g}"
    axes.plot(1 - point["specificity"], point["sensitivity"], "o", color="C1", label=label)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right")
