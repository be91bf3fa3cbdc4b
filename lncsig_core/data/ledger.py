"""The record of every patient and gene that was dropped or imputed."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd
from attrs import Factory, define, frozen

Subject = Literal["patient", "sample", "gene"]
Action = Literal["dropped", "imputed", "merged", "renamed", "moved"]
COLUMNS = ["cohort", "method", "subject", "name", "action", "reason"]


@frozen
class Entry:
    cohort: str
    subject: Subject
    names: tuple[str, ...]
    action: Action
    reason: str
    method: str = ""  # empty where the entry holds for every method


@define
class Ledger:
    entries: list[Entry] = Factory(list)

    def add(
        self, cohort: str, subject: Subject, names: Iterable[str], action: Action, reason: str
    ) -> None:
        if listed := tuple(str(name) for name in names):
            self.entries.append(Entry(cohort, subject, listed, action, reason))

    def to_frame(self) -> pd.DataFrame:
        """A row for each name."""
        rows = [(e.cohort, e.method, e.subject, e.names, e.action, e.reason) for e in self.entries]
        return pd.DataFrame(rows, columns=COLUMNS).explode("name", ignore_index=True)
