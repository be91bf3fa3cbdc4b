"""An output folder that holds one whole result, beside whatever else its owner put there.

A result is written to a staging folder, and moved into place only when it is complete. The
manifest lists the files that are ours; no other is ever replaced or removed.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import frozen
from filelock import FileLock, Timeout

from lncsig_core.engine.fingerprint import file_digest
from lncsig_core.engine.store import Store
from lncsig_core.errors import InputError, some

MANIFEST = "manifest.json"
ALWAYS_WRITTEN = (MANIFEST, "metrics.csv", "comparisons.csv", "predictions.csv")


@frozen
class OutputFolder:
    path: Path

    @property
    def private(self) -> Path:
        return self.path / ".lncsig"

    @property
    def store(self) -> Store:
        return Store(self.private / "fits")

    def publish(self, write: Callable[[Path], None], manifest: dict[str, object]) -> None:
        """Replace the folder's result with the files that `write` puts in a folder."""
        staged = self.private / "staged"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        try:
            write(staged)
            files = {name: file_digest(staged / name) for name in _files_in(staged)}
            text = json.dumps({"program": "lncsig", **manifest, "files": files}, indent=1)
            (staged / MANIFEST).write_text(text + "\n", encoding="utf-8")
            self._check_free(files)
            for name in files:  # from here on nothing needs space
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            staged.rename(self.private / "ready")
        finally:
            shutil.rmtree(staged, ignore_errors=True)
        try:
            self._move_in()
        finally:
            self._move_in()  # even after Ctrl-C

    def _move_in(self) -> None:
        """Safe to repeat, so the next run finishes what a killed one began."""
        ready = self.private / "ready"
        if (ready / MANIFEST).exists():
            old, new = _listed(self.path), _listed(ready)
            for name in old.keys() - new.keys():
                stale = self.path / name
                if stale.is_file() and file_digest(stale) == old[name]:
                    stale.unlink()
                    for parent in list(Path(name).parents)[:-1]:
                        if not any(other.startswith(f"{parent.as_posix()}/") for other in new):
                            with suppress(OSError):  # unless something else is in it
                                (self.path / parent).rmdir()
            for name in sorted(_files_in(ready), key=lambda name: name == MANIFEST):
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / name).replace(self.path / name)
        shutil.rmtree(ready, ignore_errors=True)

    def _check_free(self, names: Iterable[str]) -> None:
        listed = _listed(self.path)
        ours = {*listed, MANIFEST} if listed else set()
        taken = [
            name
            for name in names
            if (self.path / name).is_dir() or ((self.path / name).exists() and name not in ours)
        ]
        if taken:
            raise InputError(
                f"{self.path}: the result would replace {some(taken)}, which lncsig did not "
                "write. Move that away, or choose another folder"
            )


@contextmanager
def output_folder(path: Path) -> Iterator[OutputFolder]:
    """The folder, held for one run. A failed write inside is reported with its cause."""
    folder = OutputFolder(path)
    try:
        folder.private.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.private / "lock", timeout=0):
            folder._move_in()
            folder._check_free(ALWAYS_WRITTEN)
            yield folder
    except Timeout:
        raise InputError(f"{path}: another run is writing to this folder") from None
    except OSError as error:
        raise InputError(
            f"{path}: cannot write the result: {error.strerror or error}. Any earlier result is "
            "untouched, and the same command goes on from the fits that were finished"
        ) from None


def _files_in(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def _listed(folder: Path) -> dict[str, str]:
    """The files that the folder's manifest says we wrote, with their digests."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["program"] == "lncsig":
            return {
                name: digest
                for name, digest in manifest["files"].items()
                if not Path(name).anchor and ".." not in Path(name).parts
            }
    return {}
