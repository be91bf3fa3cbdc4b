"""Opening files, compressed or not, whatever they are named."""

import bz2
import csv
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from isal import igzip, isal_zlib

from lncsig_core.errors import InputError, some
from lncsig_core.readers.tables.limits import LIMITS, within

_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": igzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_DAMAGE: tuple[Any, ...] = (
    OSError,
    EOFError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    csv.Error,
)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError("the text's encoding is not UTF-8. Save it again as UTF-8.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"cannot be opened: {error.strerror}") from None
    except _DAMAGE as error:
        raise InputError(f"the file is damaged or cut short ({error})") from None


def container(path: Path) -> Literal["folder", "workbook", "parquet", "text"]:
    if path.is_dir():
        return "folder"
    with _explained(), path.open("rb") as handle:
        start = handle.read(4)
        if start == b"\xd0\xcf\x11\xe0":
            raise InputError("this is an old .xls or an encrypted workbook. Save it as .xlsx.")
        if start == b"PK\x03\x04" and "xl/workbook.xml" in zipfile.ZipFile(handle).namelist():
            return "workbook"
    return "parquet" if start == b"PAR1" else "text"


@contextmanager
def _open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with _explained(), ExitStack() as stack:
        handle: IO[bytes] = stack.enter_context(path.open("rb"))
        start = handle.read(6)
        handle.seek(0)
        if start.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(handle)
            names = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
            if len(names) != 1:
                raise InputError(f"unpack this archive and name one of its files: {some(names)}")
            handle = stack.enter_context(archive.open(names[0]))
        for magic, module in _DECOMPRESSORS.items():
            if start.startswith(magic):
                handle = stack.enter_context(module.open(handle))
        yield handle


@contextmanager
def open_lines(path: Path, errors: str = "strict") -> Iterator[Iterator[str]]:
    """The lines of a text file, each ending in a plain newline."""
    with _open_bytes(path) as handle:
        encoding = json.detect_encoding(handle.read(4))
        handle.seek(0)
        with io.TextIOWrapper(handle, encoding, errors) as text:
            yield _bounded(text)


def _bounded(text: IO[str]) -> Iterator[str]:
    longest, size, count = LIMITS["bytes in a line"], 0, 0
    while line := text.readline(longest + 1):
        size, count = size + len(line), count + 1
        if len(line) > 10_000 or not count % 1000:
            within("bytes in a line", len(line))
            within("bytes after decompression", size)
            within("lines", count)
        yield line


def first_lines(path: Path) -> tuple[str, ...]:
    """Enough of a text file to tell its format."""
    lines: list[str] = []
    with open_lines(path, "replace") as handle:
        for line in handle:
            lines.append(line.rstrip("\n"))
            if len(lines) == 100 or sum(map(len, lines)) > 1_000_000:
                break
    start = "".join(lines[:3]).lstrip()
    if start[257:262] == "ustar":
        raise InputError("this is a tar archive. Unpack it and name the files inside.")
    if "\0" in start:
        raise InputError("this is not text, an .xlsx workbook or a Parquet file")
    if start[:15].lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("this is a web page, not a table. The download may have failed.")
    return tuple(lines)


def count_lines(path: Path, width: int, limit: str) -> int:
    """An upper bound on the lines, from a pass that holds nothing and stops at any limit."""
    size = feeds = returns = 0
    with _open_bytes(path) as handle:
        while block := handle.read(1 << 20):
            size += len(block)
            feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            returns += block.count(b"\r") if b"\r" in block else 0
            within("bytes after decompression", size)
            within("lines", max(feeds, returns))
            within(limit, max(feeds, returns) * width)
    return feeds + returns + 1
