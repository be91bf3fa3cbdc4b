"""UVA8: a consensus of many small trials, from the lower-grade glioma study."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_core import Step, hookimpl
from lncsig_uva8.consensus import Consensus


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Consensus]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
