"""Robust likelihood selection, from the endometrial carcinoma study of Wan et al."""

from collections.abc import Iterable
from pathlib import Path

from lncsig_core import Step, hookimpl
from lncsig_rbsurv.cutoff import Roc
from lncsig_rbsurv.joint import JointWald, Zph
from lncsig_rbsurv.robust import RobustLikelihood
from lncsig_rbsurv.tmm import Tmm


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Tmm, RobustLikelihood, JointWald, Zph, Roc]


@hookimpl
def lncsig_recipes() -> Iterable[Path]:
    return Path(__file__).with_name("recipes").glob("*.yaml")
