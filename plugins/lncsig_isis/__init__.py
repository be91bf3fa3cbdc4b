"""ISIS with stepwise Cox regression, from the cervical cancer study of Shen et al."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_core import Step, hookimpl
from lncsig_isis.frequency import Frequency
from lncsig_isis.screening import Isis, Sis
from lncsig_isis.stepwise import Stepwise


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Sis, Isis, Frequency, Stepwise]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
