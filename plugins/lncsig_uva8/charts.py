"""The consensus step's diagnostics."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lncsig_core import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def consensus_charts(trials: pd.DataFrame, genes: pd.DataFrame) -> Iterator[Chart]:
    caption = f"{trials['success'].sum()} of {len(trials)} trials succeeded."
    yield Chart("trials", "Model size in each trial", trials, _draw_trials, caption)
    if len(genes):
        caption = (
            "The most frequent genes of successful trials; bars are one SD of the coefficient."
        )
        size = (6.5, 1.3 + 0.2 * len(genes))
        yield Chart("genes", "Frequency and coefficient spread", genes, _draw_genes, caption, size)


def _draw_trials(figure: "Figure", trials: pd.DataFrame) -> None:
    axes = figure.subplots()
    counts = pd.crosstab(trials["genes"], trials["success"]).reindex(
        columns=[True, False], fill_value=0
    )
    axes.bar(counts.index, counts[True], label="succeeded", color="C0")
    axes.bar(counts.index, counts[False], bottom=counts[True], label="failed", color="0.75")
    axes.set(xlabel="Genes in the trial's model", ylabel="Trials")
    axes.locator_params(integer=True, min_n_ticks=1)
    figure.legend(loc="outside upper center", ncols=2)


def _draw_genes(figure: "Figure", genes: pd.DataFrame) -> None:
    left, right = figure.subplots(1, 2, sharey=True)
    rows = np.arange(len(genes))
    for kept, colour, label in ((True, "C0", "kept"), (False, "0.6", "not kept")):
        some, at = genes[genes["kept"] == kept], rows[genes["kept"] == kept]
        if len(some):
            left.barh(at, some["trials"], color=colour, label=label)
            right.errorbar(
                some["median"], at, xerr=np.sqrt(some["variance"]), fmt="o", color=colour
            )
    left.set_yticks(rows, genes["gene"])
    left.set(xlabel="Successful trials", ylim=(len(genes) - 0.4, -0.6))
    left.locator_params(axis="x", integer=True)
    right.axvline(0, color="0.3", linewidth=0.8)
    right.set_xlabel("Median coefficient")
    figure.legend(loc="outside upper center", ncols=2)
