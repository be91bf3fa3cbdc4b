"""Diagnostics of selection frequencies and of the stepwise search."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lncsig_core import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN = 30


def frequency_charts(genes: pd.DataFrame, draws: int, at_least: int) -> Iterator[Chart]:
    chosen = genes[genes["draws"] > 0].sort_values("draws", ascending=False, kind="stable")
    if len(chosen):
        shown = chosen.head(SHOWN)
        caption = (
            f"{len(chosen):,} genes were chosen in some of the {draws} draws, and "
            f"{chosen['kept'].sum():,} in at least {at_least} (dashed line)."
        )
        if len(chosen) > SHOWN:
            caption += f" The {SHOWN} most frequent are shown."
        draw = partial(_draw_frequencies, draws=draws, at_least=at_least)
        size = (5.5, 1.1 + 0.18 * len(shown))
        yield Chart("frequencies", "How often each gene was chosen", shown, draw, caption, size)


def _draw_frequencies(figure: "Figure", genes: pd.DataFrame, draws: int, at_least: int) -> None:
    axes, rows = figure.subplots(), np.arange(len(genes))
    axes.barh(rows, genes["draws"], color=["C0" if kept else "0.7" for kept in genes["kept"]])
    axes.axvline(at_least, color="0.2", linestyle="--", linewidth=0.9)
    axes.set_yticks(rows, genes["gene"], parse_math=False)
    axes.set(xlabel=f"Draws, of {draws}", xlim=(0, draws), ylim=(len(genes) - 0.4, -0.6))
    axes.locator_params(axis="x", integer=True)


def stepwise_charts(path: pd.DataFrame, criterion: str) -> Iterator[Chart]:
    if len(path) > 1:
        first, last = path["genes"].iloc[[0, -1]]
        caption = f"The search went from {first} genes to {last}. The criterion is in-sample."
        draw = partial(_draw_path, criterion=criterion)
        yield Chart("path", "The stepwise search", path, draw, caption)


def _draw_path(figure: "Figure", path: pd.DataFrame, criterion: str) -> None:
    axes = figure.subplots()
    axes.plot(path["step"], path[criterion], color="0.6", linewidth=1)
    for move, marker, colour, label in (
        ("start", "o", "0.3", "first model"),
        ("drop", "v", "C0", "gene dropped"),
        ("add", "^", "C1", "gene added"),
    ):
        if len(moves := path[path["move"] == move]):
            axes.plot(moves["step"], moves[criterion], marker, color=colour, label=label)
    axes.set(xlabel="Step", ylabel=criterion.upper())
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=3)
