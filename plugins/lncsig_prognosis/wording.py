"""What the analyses say in common."""

from collections.abc import Iterator
from typing import TypeAlias

from lncsig_core import Application, Chart, Table

Outputs: TypeAlias = Iterator[Table | Chart | str]


def caption(applied: Application, *sentences: str) -> str:
    """The sentences, with a warning where the signature may have seen these patients' outcomes."""
    seen = "Apparent: whatever was learned from these patients makes effects and P optimistic."
    return " ".join(filter(None, [*sentences, seen if applied.basis == "apparent" else ""]))
