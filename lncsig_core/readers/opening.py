"""Handing a file to the reader that recognises it."""

from pathlib import Path

import pandas as pd
from attrs import evolve

from lncsig_core.data.reader import Contents, File
from lncsig_core.errors import InputError
from lncsig_core.readers.tables.files import container, first_lines
from lncsig_core.readers.tables.layout import interpret
from lncsig_core.readers.tables.stored import Frame
from lncsig_core.registry.installed import registry


def label(path: Path | pd.DataFrame, role: str) -> str:
    """What messages call the input."""
    return f"the {role} DataFrame" if isinstance(path, pd.DataFrame) else str(path)


def _named_by_index(matrix: pd.DataFrame) -> bool:
    """Whether an index of numbers holds the names, because no column does."""
    kinds = {dtype.kind for dtype in set(matrix.dtypes)}
    default = matrix.index.equals(pd.RangeIndex(len(matrix)))
    return kinds == {"f"} or (kinds <= set("fiu") and not default)


def read_contents(path: Path | pd.DataFrame, request: File) -> tuple[str, Contents]:
    """The name of the format, and what the file holds."""
    if isinstance(path, pd.DataFrame):
        table = Frame(path, indexed=request.role == "matrix" and _named_by_index(path))
        return "DataFrame", interpret(table, request)
    file = evolve(request, path=path, head=first_lines(path) if container(path) == "text" else ())
    for reader in sorted(registry().readers, key=lambda reader: reader.general):
        if reader.recognises(file):
            return reader.name, reader.read(file)
    raise InputError("no installed reader knows this format")
