"""Whether another process or machine would fit a method as this one does."""

import platform
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import attrs

from lncsig_core.engine.fingerprint import code_digest, library_versions, package_of
from lncsig_core.errors import InputError, some
from lncsig_core.registry.local import LOCAL
from lncsig_core.steps.method import Method
from lncsig_core.steps.step import Step, files_in

REMEDY = "Install the same versions on every node, then restart the workers and this program"


def importable(method: Method) -> bool:
    """Another process cannot import a plugin that was loaded from a file."""
    return not any(type(step).__module__.startswith(LOCAL) for step in method.walk())


def names_a_file(method: Method) -> bool:
    """On another machine the file may be missing or, worse, different."""
    return any(files_in(method))


@attrs.frozen
class Software:
    """What a worker must have: modules, their packages' digests, and libraries' versions."""

    modules: tuple[str, ...]
    code: tuple[tuple[str, str], ...]
    libraries: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, methods: Iterable[Method]) -> "Software":
        """Classes from a script or a function are left out, since they travel with the fit."""
        bases = {base for m in methods for step in m.walk() for base in type(step).__mro__}
        steps = (b for b in bases if issubclass(b, Step) and "<locals>" not in b.__qualname__)
        modules = tuple(sorted({step.__module__ for step in steps} - {"__main__"}))
        packages = sorted(set(map(package_of, modules)))
        code = tuple((name, code_digest(name, modules_only=True)) for name in packages)
        return cls(modules, code, tuple(library_versions().items()))


def check_cluster(client: Any, software: Software) -> None:
    """Ask before sending work: a node that cannot unpack a fit dies of it."""

    def failure(modules: Iterable[str]) -> str | None:  # nested, so that it runs without lncsig
        for name in modules:
            try:
                import_module(name)
            except Exception as error:
                return f"cannot import {name} ({error})"
        return None

    modules = (__name__, *software.modules)
    found = {"the scheduler": client.run_on_scheduler(failure, modules)}
    found |= {f"the worker {at}": fault for at, fault in client.run(failure, modules).items()}
    for node, fault in found.items():
        if fault:
            raise InputError(f"{node} {fault}. {REMEDY}")
    client.run(check_worker, software)


@cache
def check_worker(software: Software) -> None:
    """On a worker, refuse to give figures that the run would credit to other code."""
    for name in software.modules:
        import_module(name)
    versions = library_versions()
    faults = [
        f"other code in {name}"
        for name, wanted in software.code
        if code_digest(name, modules_only=True) != wanted
    ] + [
        f"{name} {versions[name]} instead of {wanted}"
        for name, wanted in software.libraries
        if versions[name] != wanted
    ]
    if faults:
        raise InputError(f"a worker on {platform.node()} has {some(faults)}. {REMEDY}")
