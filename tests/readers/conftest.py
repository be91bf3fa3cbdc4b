from pathlib import Path

import pandas as pd
import pytest

from lncsig_core.data.ledger import Ledger
from lncsig_core.readers.dataset import read_dataset
from lncsig_core.readers.sources import ClinicalSource, CohortSource, MatrixSource

EXPRESSION = """\
gene P1 P2 P3 P4
MALAT1 120.5 80.25 300 95.5
A1BG-AS1 0 1.5 NA 0.25
"""
CLINICAL = """\
sample time event age
P1 1200 1 61.5
P2 340.5 0 48
P3 87 1 NA
P4 2210 0 70
"""


class Files:
    """Writes tables typed with spaces (`~` for a real one, `_` alone for an empty cell)."""

    expression, clinical = EXPRESSION, CLINICAL

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def tabbed(text):
        rows = [line.split() for line in text.strip().splitlines()]
        rows = [["" if cell == "_" else cell.replace("~", " ") for cell in row] for row in rows]
        return "".join("\t".join(row) + "\n" for row in rows)

    def write(self, name, content):
        if isinstance(content, Path | pd.DataFrame):
            return content
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else self.tabbed(content).encode())
        return path

    def source(self, expression=EXPRESSION, clinical=CLINICAL, matrix=None, table=None, **more):
        for name, content in more.items():
            if name in ("normal", "mrna", "cnv", "protein"):
                more[name] = MatrixSource(self.write(f"{name}.tsv", content))
            elif name in ("annotation", "aliases"):
                more[name] = self.write(f"{name}.tsv", content)
        if clinical is not None:
            more["clinical"] = ClinicalSource(self.write("patients.tsv", clinical), **(table or {}))
        return CohortSource(
            MatrixSource(self.write("matrix.tsv", expression), **(matrix or {})), **more
        )

    def read(self, *args, covariates=(), **kwargs):
        self.ledger = Ledger()
        return read_dataset("test", self.source(*args, **kwargs), covariates, self.ledger)

    def for_samples(self, samples):
        """A matrix with these samples, whose gene holds each one's position plus 100.5."""
        values = [[100.5 + i for i in range(len(samples))]]
        return pd.DataFrame(values, index=["G"], columns=list(samples))

    def reasons(self):
        return {name: entry.reason for entry in self.ledger.entries for name in entry.names}


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
