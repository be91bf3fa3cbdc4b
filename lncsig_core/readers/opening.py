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


def read_contents(path: Path | pd.DataFrame, request: File) -> tuple[str, Contents]:
    """The name of the format, and what the file holds."""
    if isinstance(path, pd.DataFrame):
        # A matrix with nothing but numbers is named by its index, even if that only counts.
        numeric = all(map(pd.api.types.is_float_dtype, set(path.dtypes)))
        table = Frame(path, indexed=request.role == "matrix" and numeric)
        return "DataFrame", interpret(table, request)
    file = evolve(request, path=path, head=first_lines(path) if container(path) == "text" else ())
    for reader in sorted(registry().readers, key=lambda reader: reader.general):
        if reader.recognises(file):
            return reader.name, reader.read(file)
    raise InputError("no installed reader knows this format")
