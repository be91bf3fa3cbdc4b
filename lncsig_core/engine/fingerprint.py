"""Digests of the data, parameters and code that a result depends on."""

import hashlib
import sys
import uuid
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from lncsig_core.steps.method import Method

LIBRARIES = ("numpy", "pandas", "scipy", "numba", "scikit-learn", "scikit-survival")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: Any, known: dict[int, tuple[Any, str]] | None = None) -> str:
    """Of arrays, tables, attrs objects and containers of them. A path stands for its contents."""
    known = {} if known is None else known  # a matrix held in two places is read once
    if id(value) in known:
        return known[id(value)][1]
    found = hashlib.sha256(type(value).__name__.encode())
    if isinstance(value, np.ndarray):
        found.update(repr((value.dtype, value.shape)).encode())
        found.update(np.ascontiguousarray(value).data)
    elif isinstance(value, pd.DataFrame):
        found.update(value.to_csv().encode())
    elif isinstance(value, pd.Index):
        found.update(repr(value.tolist()).encode())
    elif isinstance(value, Path):
        found.update(file_digest(value).encode())
    elif attrs.has(type(value)):
        fields = attrs.asdict(value, recurse=False)
        found.update(digest({k: v for k, v in fields.items() if k != "where"}, known).encode())
    elif isinstance(value, Mapping):
        plain = all(isinstance(item, str) for item in value.values())
        items = sorted(value.items())
        found.update(repr(items if plain else [(k, digest(v, known)) for k, v in items]).encode())
    elif isinstance(value, tuple | list):
        found.update(repr([digest(item, known) for item in value]).encode())
    else:
        found.update(repr(sorted(value) if isinstance(value, frozenset) else value).encode())
    known[id(value)] = (value, found.hexdigest())
    return found.hexdigest()


def method_digest(method: Method) -> str:
    modules = {cls.__module__ for step in method.walk() for cls in type(step).__mro__}
    code = {code_digest(module) for module in modules - {"abc", "builtins"}}
    return digest([method, sorted(code), library_versions()])


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def code_digest(name: str) -> str:
    """Of the outermost package, with a file, that holds the module."""
    for package in accumulate(name.split("."), "{}.{}".format):
        module = sys.modules.get(package)
        if (file := getattr(module, "__file__", None)) and Path(file).is_file():
            return _files_digest(module, Path(file))
    return uuid.uuid4().hex  # code typed at a prompt may change unseen: never reuse its results


@cache
def _files_digest(module: object, file: Path) -> str:
    """Once for each import, since later edits are not the code that runs."""
    files = file.parent.rglob("*") if file.name == "__init__.py" else [file]
    kept = (p for p in sorted(files) if "__pycache__" not in p.parts and p.name[0] != ".")
    return digest([p for p in kept if p.is_file()])
