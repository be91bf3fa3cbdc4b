"""Figures that several analyses draw."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lncsig_core import Chart, shortened

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ACROSS = 3  # scatter plots in a row


def scatter_chart(name: str, title: str, data: pd.DataFrame, caption: str) -> Chart:
    """A panel for each `x_name` and `y_name`, with the points `x` and `y`."""
    panels = len(data[["x_name", "y_name"]].drop_duplicates())
    size = (0.4 + 2.3 * min(panels, ACROSS), 2.3 * -(-panels // ACROSS))
    return Chart(name, title, data, _draw_scatter, caption, size)


def _draw_scatter(figure: "Figure", data: pd.DataFrame) -> None:
    panels = data.groupby(["x_name", "y_name"], sort=False)
    grid = figure.add_gridspec(-(-len(panels) // ACROSS), min(len(panels), ACROSS))
    for position, ((x, y), points) in enumerate(panels):
        axes = figure.add_subplot(grid[position])
        axes.plot(points["x"], points["y"], ".", markersize=3, alpha=0.6)
        axes.set(xlabel=shortened(x, 28), ylabel=shortened(y, 24))
        axes.set_title(f"r = {points['r'].iloc[0]:.2f}".replace("-", "−"), size=9)
        axes.locator_params(nbins=4)


def heatmap(name: str, title: str, values: pd.DataFrame, label: str, caption: str) -> Chart:
    """Signed values, with the frame's own row and column names."""
    rows, columns = values.shape
    longest = [
        max(len(shortened(name, most)) for name in names)
        for names, most in ((values.index, 44), (values.columns, 24))
    ]
    size = (
        1.6 + 0.08 * longest[0] + 0.22 * columns,
        0.4 + 0.08 * longest[1] + max(0.17 * rows, 1.2),
    )
    data = values.rename_axis(index="name", columns=None).reset_index(allow_duplicates=True)
    return Chart(name, title, data, partial(_draw_heatmap, label=label), caption, size)


def _draw_heatmap(figure: "Figure", data: pd.DataFrame, label: str) -> None:
    axes, values = figure.subplots(), data.iloc[:, 1:].to_numpy(float)
    limit = np.abs(np.nan_to_num(values)).max() or 1.0
    image = axes.imshow(
        values, "RdBu_r", vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    axes.set_facecolor("0.75")
    axes.set_yticks(range(len(data)), [shortened(name, 44) for name in data.iloc[:, 0]], size=8)
    names = [shortened(name) for name in data.columns[1:]]
    axes.set_xticks(range(len(names)), names, size=8, rotation=90)
    figure.colorbar(
        image, label=label, shrink=min(1, 12 / len(data)), fraction=0.3, aspect=14, anchor=(0, 1)
    )


def bar_chart(
    name: str, title: str, data: pd.DataFrame, value: str, label: str, caption: str
) -> Chart:
    """A bar for each row's `set`, coloured where `significant`."""
    draw = partial(_draw_bars, value=value, label=label)
    return Chart(name, title, data, draw, caption, (6.8, 1.1 + 0.2 * len(data)))


def _draw_bars(figure: "Figure", data: pd.DataFrame, value: str, label: str) -> None:
    axes, at = figure.subplots(), np.arange(len(data))
    for passed, colour, name in ((True, "C0", "significant"), (False, "0.7", "not significant")):
        if (rows := (data["significant"] == passed).to_numpy()).any():
            axes.barh(at[rows], data[value][rows], color=colour, label=name)
    axes.set_yticks(at, [shortened(name, 44) for name in data["set"]], size=8)
    axes.set(xlabel=label, ylim=(len(data) - 0.4, -0.6))
    axes.axvline(0, color="0.3", linewidth=0.8)
    figure.legend(loc="outside upper right", ncols=2)
