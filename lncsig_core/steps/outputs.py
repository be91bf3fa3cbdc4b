"""What steps hand to the report: tables, charts and sentences."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING

import pandas as pd
from attrs import frozen

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@frozen(eq=False)
class Table:
    name: str
    title: str
    data: pd.DataFrame
    caption: str = ""


@frozen(eq=False)
class Chart:
    """A figure: `draw` puts `data` on an empty matplotlib figure of `size` inches.

    The core styles the figure and saves it, with its data beside it.
    """

    name: str
    title: str
    data: pd.DataFrame
    draw: Callable[["Figure", pd.DataFrame], None]
    caption: str = ""
    size: tuple[float, float] = (5.5, 3.6)


def numbered(name: str, taken: Iterable[str]) -> str:
    """`name`, or else `name-2` and so on. Names become files, so case does not tell them apart."""
    used = {other.casefold() for other in taken}
    choices = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice.casefold() not in used)
