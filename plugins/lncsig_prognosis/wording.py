"""What the analyses say in common."""

from collections.abc import Iterator
from typing import TypeAlias

from lncsig_core import Application, Chart, Table

Outputs: TypeAlias = Iterator[Table | Chart | str]


def caption(applied: Application, *sentences: str) -> str:
    """The sentences, with a warning where the signature has seen these patients' outcomes."""
    seen = "The signature was learned on these patients, so effects and P values are optimistic."
    return " ".join(filter(None, [*sentences, seen if applied.basis == "apparent" else ""]))


def years_text(years: float) -> str:
    return f"{years:g} year{'' if years == 1 else 's'}"
