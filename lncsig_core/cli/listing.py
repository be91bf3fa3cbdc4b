"""The catalogue, kept between commands, since making it imports pandas and every plugin."""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Iterator
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

Rows = list[tuple[str, str, str, str]]  # kind, name, summary, needs


def listing(kind: str | None) -> Rows:
    if "lncsig_core.registry.installed" in sys.modules:  # it may hold local plugins
        return _made(kind)
    file = user_cache_path("lncsig") / f"catalogue-{_digest(sys.prefix)}.json"
    state = _digest(repr(list(_installation())))
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(file.read_bytes())[state]
        if rows := [(a, b, c, d) for a, b, c, d in kept if kind in (None, a)]:
            return rows
    from lncsig_core.registry.installed import registry

    if not registry().failures:  # their warnings must be given every time
        with contextlib.suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps({state: _made(None)}), encoding="utf-8")
    return _made(kind)


def _made(kind: str | None) -> Rows:
    from lncsig_core.api.catalogue import catalogue

    return [row[:4] for row in catalogue(kind).itertuples(index=False)]


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


def _installation() -> Iterator[object]:
    """Changes when a package is installed or removed, or a file of a plugin is edited."""
    points = sorted(entry_points(group="lncsig"), key=lambda point: point.value)
    yield [point.value for point in points]
    yield from (_stamp(folder) for folder in sys.path if "-packages" in folder)
    for package in sorted({point.module.partition(".")[0] for point in points}):
        if found := find_spec(package):
            yield _stamp(found.origin or "")
            for root in found.submodule_search_locations or ():
                for folder, below, files in os.walk(root):
                    below[:] = sorted(set(below) - {"__pycache__"})
                    yield from (_stamp(f"{folder}/{name}") for name in sorted(files))


def _stamp(path: str) -> tuple[object, ...]:
    with contextlib.suppress(OSError):
        status = Path(path).stat()
        return path, status.st_mtime_ns, status.st_size
    return (path,)
