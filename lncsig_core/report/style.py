"""How every figure looks."""

from typing import Any

INK, FAINT, RULE = "#1f2328", "#6a737d", "#c9ced4"

# Okabe and Ito's palette, which is safe for colour-blind readers.
CYCLE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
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
