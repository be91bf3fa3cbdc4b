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

CELLS_AT_ONCE = 2_000_000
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
        widths = Counter(len(cells) for _, cells in split(sample, delimiter))
        # Very long lines were cut, so that their widths differ.
        return max(
            sum(count for width, count in widths.items() if width > 1000),
            *(widths[width] + widths[width - 1] * (width > 2) for width in widths if width > 1),
            0,
        )

    best = max("\t;,|", key=agreement)
    return best if 2 * agreement(best) >= agreement(" ") else " "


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
                if len(lines) >= 4 and sum(map(len, lines)) > 1_000_000:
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
                out = values[:, len(names) :]
                found = self._parse_regular(lines, before, labels, columns, out)
                if found is None:
                    found, block = self.parse(split(lines, self.delimiter, before), labels, columns)
                    out[:, : len(found)] = block
                names += found
                before += len(lines)
        return self.frame(names, labels), values[:, : len(names)]

    def _parse_regular(
        self,
        lines: list[str],
        before: int,
        labels: Sequence[int],
        columns: Sequence[int],
        out: Floats,
    ) -> list[Row] | None:
        """Fill `out` at Arrow's speed, or return None if the lines need a closer look."""
        import pyarrow.csv

        blank = self.delimiter + " \n"
        kept = {
            number: line
            for number, line in enumerate(lines, before + 1)
            if self.delimiter in line and line.lstrip(blank)
        }
        data = "".join(kept.values()).encode()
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
        if table.num_rows != len(kept):
            return None
        for row, column in zip(out, table.columns[len(labels) :], strict=True):
            row[: len(kept)] = column.to_numpy()
        if np.isinf(out[:, : len(kept)]).any():
            return None
        text = zip(*(column.to_pylist() for column in table.columns[: len(labels)]), strict=True)
        return [
            (number, [tidy(cell).strip('"') for cell in cells])
            for number, cells in zip(kept, text, strict=True)
        ]
