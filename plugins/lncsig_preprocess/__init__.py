"""Preparing expression: gaps, gene filters, units and scaling."""

from lncsig_core import Impute, Step, hookimpl
from lncsig_preprocess.filters import Detected, Expressed, Variable
from lncsig_preprocess.scaling import Cpm, Log2, Zscore


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Impute, Detected, Expressed, Variable, Cpm, Log2, Zscore]
