"""How every figure looks."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

INK, FAINT, RULE = "#1f2328", "#6a737d", "#c9ced4"
OTHERS = "#8c959f"  # methods beyond the palette

# Both palettes are safe for colour-blind readers. Steps draw in Okabe and Ito's, and methods
# take Tol's, so that a method is never mistaken for a risk group.
CYCLE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
METHODS = (
    *("#332288", "#CC6677", "#117733", "#88CCEE", "#882255"),
    *("#DDCC77", "#44AA99", "#999933", "#AA4499"),
)

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={list(CYCLE)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # placing titles automatically measures every axis again
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "figure.labelsize": 9,
    "figure.titlesize": 10,
    "image.cmap": "cividis",
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "lncsig",
    "pdf.fonttype": 42,
}


def method_colours(methods: Sequence[str], baseline: str | None) -> dict[str, str]:
    """One colour for each method, given in order of importance. The baseline is black."""
    others = [method for method in methods if method != baseline]
    colours = dict(zip(others, chain(METHODS, repeat(OTHERS)), strict=False))
    return colours | ({baseline: INK} if baseline else {})
