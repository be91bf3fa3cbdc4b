"""The parts that the page is made of."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from attrs import frozen

from lncsig_core.steps.outputs import Chart, Table


@frozen(eq=False)
class Plot:
    """A chart, saved as `figures/PATH.svg` and `.csv`."""

    chart: Chart
    path: str
    basis: str


@frozen(eq=False)
class Listing:
    """A table, of which `most` rows are shown.

    file: the CSV that holds it all. The report writes that file only if `save` is set.
    """

    table: Table
    file: str = ""
    basis: str = ""
    most: int = 15
    save: bool = False


@frozen
class Formula:
    text: str


@frozen(eq=False)
class Section:
    """A heading and what stands under it. A folded one shows just its `title` and `gist`."""

    title: str
    blocks: Sequence["Block"]
    anchor: str = ""
    folded: bool = False
    gist: str = ""

    def walk(self) -> Iterator["Block"]:
        for block in self.blocks:
            yield block
            if isinstance(block, Section):
                yield from block.walk()


Block: TypeAlias = str | Plot | Listing | Formula | Section
