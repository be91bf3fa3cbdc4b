"""Whether another process or machine would fit a method as this one does."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import attrs

from lncsig_core.engine.fingerprint import code_digest, library_versions
from lncsig_core.errors import InputError, some
from lncsig_core.registry.local import LOCAL
from lncsig_core.steps.method import Method
from lncsig_core.steps.step import Step

REMEDY = "Install the same versions on every node, and restart the workers"


def importable(method: Method) -> bool:
    """Another process cannot import a plugin that was loaded from a file."""
    return not any(type(step).__module__.startswith(LOCAL) for step in method.walk())


def names_a_file(value: Any) -> bool:
    """On another machine the file may be missing or, worse, different."""
    if attrs.has(type(value)):
        value = attrs.astuple(value, recurse=False)
    elif isinstance(value, Mapping):
        value = tuple(value.values())
    if isinstance(value, tuple | list):
        return any(map(names_a_file, value))
    return isinstance(value, Path)


@attrs.frozen
class Software:
    """What a worker must have: digests by module, and versions by library."""

    code: Mapping[str, str]
    libraries: Mapping[str, str]

    @classmethod
    def of(cls, methods: Iterable[Method]) -> "Software":
        """Classes from a script or a function are left out, since they travel with the fit."""
        modules = {
            base.__module__
            for method in methods
            for step in method.walk()
            for base in type(step).__mro__
            if issubclass(base, Step) and "<locals>" not in base.__qualname__
        }
        code = {name: code_digest(name) for name in sorted(modules - {"__main__"})}
        return cls(code, library_versions())

    def require_of(self, client: Any) -> None:
        """Ask a dask cluster before it is sent work: a node that cannot unpack a fit dies of it."""
        try:
            for name in (__name__, *self.code):
                client.run_on_scheduler(import_module, name)
                client.run(import_module, name)
        except ImportError as error:
            raise InputError(f"a node of the cluster lacks {error.name}. {REMEDY}") from None
        client.run(self.require)

    def require(self) -> None:
        """On a worker, refuse to give figures that the run would credit to other code."""
        for name in self.code:
            import_module(name)
        changed = {
            name.split(".")[0] for name, own in self.code.items() if own != code_digest(name)
        }
        faults = [f"other code in {name}" for name in sorted(changed)] + [
            f"{name} {version} instead of {self.libraries[name]}"
            for name, version in library_versions().items()
            if version != self.libraries[name]
        ]
        if faults:
            raise InputError(f"a worker of the cluster has {some(faults)}. {REMEDY}")
