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

_first_seen: dict[tuple[object, bool], str] = {}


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


def method_digests(methods: Mapping[str, Method]) -> dict[str, str]:
    used = {
        name: {package_of(cls.__module__) for step in method.walk() for cls in type(step).__mro__}
        - {"abc", "builtins"}
        for name, method in methods.items()
    }
    code = {package: code_digest(package) for package in set().union(*used.values())}
    return {
        name: digest([method, sorted(code[package] for package in used[name]), library_versions()])
        for name, method in methods.items()
    }


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def package_of(module: str) -> str:
    """The outermost package, with a file, that holds the module."""
    return next(filter(_file_of, accumulate(module.split("."), "{}.{}".format)), module)


def code_digest(package: str, *, modules_only: bool = False) -> str:
    """Of an imported package's files. Where they may not be the code that runs, it matches none."""
    if file := _file_of(package):
        found = digest(_files(file, modules_only))
        # After an edit, there is no telling which parts have been reloaded.
        if _first_seen.setdefault((sys.modules[package], modules_only), found) == found:
            return found
    return uuid.uuid4().hex


def _file_of(module: str) -> Path | None:
    """None for code that was typed at a prompt."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and Path(file).is_file() else None


def _files(file: Path, modules_only: bool) -> list[Path]:
    if file.name != "__init__.py":
        return [file]
    files = sorted(p for p in file.parent.rglob("*") if "__pycache__" not in p.parts)
    if modules_only:
        files = [p for p in files if p.suffix == ".py" and p.with_name("__init__.py").exists()]
    return [p for p in files if p.is_file()]
