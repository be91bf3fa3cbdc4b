"""The lncsig method: a small panel that imitates a model of all genes."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_core import Step, hookimpl
from lncsig_panel.normal_scores import NormalScores
from lncsig_panel.panel import Panel


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [NormalScores, Panel]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
