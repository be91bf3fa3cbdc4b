"""Drawing charts in the report's style, and saving them."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from lncsig_core.report.style import FAINT, STYLE
from lncsig_core.steps.outputs import Chart

Rendered: TypeAlias = dict[str, bytes] | str  # the file in each format, or why there is none

DENSE = 1000  # with more marks than this, a layer is saved as pixels
STAMP_LINE, STAMP_LETTERS = 0.14, 19  # inches a line, and letters an inch
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def styled() -> Iterator[None]:
    """Our style, whatever the user's own matplotlib settings are."""
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        # Text is saved as text, so the reader's fonts supply what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def drawn(chart: Chart) -> Figure:
    """The chart on a figure, laid out once and for all. Call it within `styled`."""
    figure = Figure(chart.size, dpi=72, layout="constrained")
    FigureCanvasSVG(figure)
    chart.draw(figure, chart.data)
    for axes in figure.axes:
        for layer in (*axes.collections, *axes.lines):
            if _marks(layer) > DENSE:
                layer.set_rasterized(True)
        for axis in (axes.xaxis, axes.yaxis):  # log axes label themselves in maths, which is off
            if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
                axis.set_major_formatter("{x:g}")
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
                axis.set_minor_formatter(_MinorLabels())
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)  # or each file would be laid out and drawn twice
    return figure


def _marks(layer: Any) -> int:
    if isinstance(layer, Line2D):
        return 0 if layer.get_marker() == "None" else int(np.size(layer.get_xdata()))
    if isinstance(layer, QuadMesh):
        return int(np.prod(np.shape(layer.get_coordinates())[:2]))
    return max(len(layer.get_offsets()), len(layer.get_paths()))


class _MinorLabels(ticker.LogFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos) and f"{x:g}"


def render(chart: Chart, basis: str, formats: Sequence[str]) -> Rendered:
    """The chart's file in each format, with its basis written below."""
    width, height = chart.size
    try:
        with styled():
            figure = drawn(chart)
            stamp = textwrap.wrap(f"Basis: {basis}", int(width * STAMP_LETTERS))
            figure.text(0.05 / width, -0.03 / height, "\n".join(stamp), size=7, c=FAINT, va="top")
            for legend in figure.legends:  # or they would follow the edge of the larger page
                legend.set_bbox_to_anchor(
                    legend.get_bbox_to_anchor().transformed(figure.transFigure.inverted()),
                    figure.transFigure,
                )
            page = Bbox([[0, -0.05 - STAMP_LINE * len(stamp)], [width, height]])
            files = {name: io.BytesIO() for name in formats}
            for name, file in files.items():
                figure.savefig(file, format=name, bbox_inches=page, metadata=UNDATED.get(name))
    except Exception as error:  # a plugin's fault must not cost the other figures
        return f"{type(error).__name__}: {error}"
    return {name: file.getvalue() for name, file in files.items()}
