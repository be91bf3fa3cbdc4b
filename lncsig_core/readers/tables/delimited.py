"""Tables in text files."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from lncsig_core.data.arrays import Floats
from lncsig_core.errors import InputError
from lncsig_core.readers.tables.cells import tidy
from lncsig_core.readers.tables.files import count_lines, open_lines
from lncsig_core.readers.tables.table import Row, Table

CELLS_AT_ONCE = 1_000_000
WORTH_COMPILING = 30_000_000  # cells
_COMMON_GAPS = ["", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A"]


def split(lines: Iterable[str], delimiter: str, before: int = 0) -> Iterator[Row]:
    """Rows of stripped cells, numbered as if `before` lines came first."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield before + reader.line_num, list(map(tidy, cells))


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that gives the most lines the same number of cells."""
    sample = [line[:100_000] for line in lines if line.strip() and line[0] != "#"][:30]

    def agreement(delimiter: str) -> int:
        widths = Counter(map(len, csv.reader(sample, delimiter=delimiter, skipinitialspace=True)))
        # Very long lines were cut, so that their widths differ.
        return max(
            sum(count for width, count in widths.items() if width > 1000),
            *(widths[width] + widths[width - 1] * (width > 2) for width in widths if width > 1),
            0,
        )

    best = max("\t;,|", key=agreement)
    return best if 2 * agreement(best) >= agreement(" ") else " "


def _named(lines: Iterable[int], labels: Iterable[Sequence[str]]) -> list[Row]:
    cleaned = ([tidy(cell).strip('"') for cell in cells] for cells in labels)
    return list(zip(lines, cleaned, strict=True))


class Delimited(Table):
    """The table that begins somewhere after the first `skip` lines."""

    def __init__(
        self, path: Path, skip: int = 0, delimiter: str | None = None, errors: str = "strict"
    ) -> None:
        self.path, self.errors = path, errors
        lines: list[str] = []
        with open_lines(path, errors) as handle:
            for line in islice(handle, skip, skip + 300):
                lines.append(line)
                if len(lines) >= 12 and sum(map(len, lines)) > 100_000:
                    break
            self.delimiter = delimiter or find_delimiter(lines)
            self.skip = self.start(list(split(lines, self.delimiter, skip)))

    def rows(self) -> Iterator[Row]:
        with open_lines(self.path, self.errors) as handle:
            yield from split(
                self._paired(islice(handle, self.skip, None)), self.delimiter, self.skip
            )

    def _paired(self, lines: Iterable[str]) -> Iterator[str]:
        """An unclosed quotation mark would swallow the rows below it."""
        opened = None
        for number, line in enumerate(lines, self.skip + 1):
            if line.count('"') % 2 and (opened or f'{self.delimiter}"' in self.delimiter + line):
                opened = None if opened else number
            yield line
        if opened:
            raise InputError(f"line {opened} opens a quotation mark that is never closed")

    def text(self, columns: Sequence[int] | None = None) -> pd.DataFrame:
        count_lines(self.path, len(columns or self.header), "cells in a table of text")
        return super().text(columns)

    def numbers(self, labels: Sequence[int], columns: Sequence[int]) -> tuple[pd.DataFrame, Floats]:
        most = count_lines(self.path, len(self.header), "cells in a matrix")
        values = np.empty((len(columns), most))
        names: list[Row] = []
        before = self.skip
        with open_lines(self.path, self.errors) as handle:
            body = islice(handle, before, None)
            while lines := list(islice(body, max(500, CELLS_AT_ONCE // len(self.header)))):
                kept = self._filled(lines, before)
                found = None
                if values.size >= WORTH_COMPILING:
                    found = self._scan(kept, labels, columns, values, len(names))
                if found is None:
                    found = self._convert(kept, labels, columns, values[:, len(names) :])
                if found is None:
                    found, block = self.parse(split(lines, self.delimiter, before), labels, columns)
                    values[:, len(names) : len(names) + len(found)] = block
                names += found
                before += len(lines)
        return self.frame(names, labels), values[:, : len(names)]

    def _filled(self, lines: list[str], before: int) -> dict[int, str]:
        blank = self.delimiter + " \n"
        numbered = enumerate(lines, before + 1)
        return {n: line for n, line in numbered if self.delimiter in line and line.lstrip(blank)}

    def _scan(
        self,
        lines: dict[int, str],
        labels: Sequence[int],
        columns: Sequence[int],
        out: Floats,
        first: int,
    ) -> list[Row] | None:
        """Fill `out` from column `first` on, or return None unless the numbers are all plain."""
        from lncsig_core.readers.tables.scanner import scan

        rows = np.full(len(self.header), -1, dtype=np.int64)
        rows[list(columns)] = np.arange(len(columns))
        text = "".join(lines.values())
        data = np.frombuffer((text if text.endswith("\n") else text + "\n").encode(), np.uint8)
        if self.decimal_comma or not scan(data, ord(self.delimiter), rows, out, first):
            return None
        cells = (line.split(self.delimiter, max(labels) + 1) for line in lines.values())
        return _named(lines, ([row[i] for i in labels] for row in cells))

    def _convert(
        self, lines: dict[int, str], labels: Sequence[int], columns: Sequence[int], out: Floats
    ) -> list[Row] | None:
        """Fill `out` with Arrow, or return None if the lines need a closer look."""
        import pyarrow.csv

        data = "".join(lines.values()).encode()
        types = {str(i): pyarrow.string() for i in labels}
        types |= {str(i): pyarrow.float64() for i in columns}
        try:
            table = pyarrow.csv.read_csv(
                pyarrow.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=[str(i) for i in range(len(self.header))],
                    use_threads=False,
                    block_size=min(len(data) + 1, 1 << 30),
                ),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=_COMMON_GAPS,
                    decimal_point="," if self.decimal_comma else ".",
                ),
            )
        except pyarrow.ArrowInvalid:
            return None
        if table.num_rows != len(lines):
            return None
        for row, column in zip(out, table.columns[len(labels) :], strict=True):
            row[: len(lines)] = column.to_numpy()
        if np.isinf(out[:, : len(lines)]).any():
            return None
        text = zip(*(column.to_pylist() for column in table.columns[: len(labels)]), strict=True)
        return _named(lines, text)
