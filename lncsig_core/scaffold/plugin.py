"""Filling in the templates."""

import os
import re
from pathlib import Path
from string import Template

from lncsig_core.errors import InputError, unknown

TEMPLATES = Path(__file__).with_name("templates")
KINDS = ("transform", "screen", "fit", "stratify", "evaluate")
CHAIN = {
    "transform": "[detected, log2, zscore]",
    "screen": "{cox: {top: 20}}",
    "fit": "lasso",
    "stratify": "median",
    "evaluate": "[concordance]",
}
AS_USED = {"transform": "[detected, log2, $name, zscore]", "evaluate": "[concordance, $name]"}


def new_plugin(
    name: str, kind: str = "screen", folder: str | os.PathLike[str] | None = None
) -> Path:
    """Write an installable package with one step called `name`, a spec and a test."""
    from lncsig_core.registry.installed import registry

    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 60:
        raise InputError(f"'{name}': use lower-case letters, digits and hyphens, as in my-screen")
    module = f"lncsig_{name.replace('-', '_')}"
    if (
        name in (*registry().names(kind), "none", "null", "grid")
        or module in registry().distributions
    ):
        raise InputError(f"the name '{name}' is taken; see `lncsig list`")
    root = Path(folder or f"lncsig-{name}")
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise InputError(f"{root}: it already exists, and is not empty")
    cls = "".join(part.title() for part in re.split("[-_]", name)) + "Step"
    used = Template(AS_USED.get(kind, "$name")).substitute(name=name)
    values = {"name": name, "module": module, "cls": cls, **CHAIN, kind: used}
    files = {
        "pyproject.toml": "pyproject",
        "spec.yaml": "spec",
        f"{module}/__init__.py": kind,
        f"tests/test_{module}.py": "test",
    }
    try:
        for path, template in files.items():
            text = (TEMPLATES / f"{template}.txt").read_text(encoding="utf-8")
            text += (TEMPLATES / "hook.txt").read_text(encoding="utf-8") if template == kind else ""
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(Template(text).substitute(values), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{root}: cannot write: {error.strerror}") from None
    return root
