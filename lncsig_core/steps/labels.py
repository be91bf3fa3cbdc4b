"""Text for figures and captions."""

import math


def shortened(name: object, most: int = 24) -> str:
    """A name on one line that fits a figure. Similar names tend to differ at their ends."""
    text = " ".join(str(name).split())
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1]}…{text[-tail:]}"


def years_text(years: float) -> str:
    return f"{years:g} year{'' if years == 1 else 's'}"


def p_text(p: float, name: str = "P") -> str:
    if math.isnan(p):
        return f"no {name}"
    return f"{name} < 0.0001" if p < 1e-4 else f"{name} = {p:.2g}"
