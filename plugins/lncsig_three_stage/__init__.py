"""Copy number, lncRNA and protein in one accelerated failure time model."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_core import Step, hookimpl
from lncsig_three_stage.stages import Aft, ThreeStage, TwoStage


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Aft, TwoStage, ThreeStage]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
