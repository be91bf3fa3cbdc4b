"""What a signature should beat: the covariates alone, and random genes."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_baselines.screens import NoGenes, RandomGenes
from lncsig_core import Step, hookimpl


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [NoGenes, RandomGenes]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
