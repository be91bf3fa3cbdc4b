"""Cut-offs between risk groups."""

from lncsig_core import Median, Step, hookimpl
from lncsig_cutoffs.maxstat import Maxstat
from lncsig_cutoffs.quantile import Quantile


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Median, Quantile, Maxstat]
