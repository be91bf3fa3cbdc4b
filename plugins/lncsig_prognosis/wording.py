"""What the analyses say in common."""

from collections.abc import Iterator
from typing import TypeAlias

from lncsig_core import Chart, Table

Outputs: TypeAlias = Iterator[Table | Chart | str]


def caption(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
