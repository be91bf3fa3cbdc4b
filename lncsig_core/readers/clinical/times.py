"""Bringing a column of follow-up times to days."""

import warnings

import numpy as np

from lncsig_core.data.arrays import Floats
from lncsig_core.data.cohort import DAYS_PER_YEAR
from lncsig_core.errors import InputError, some
from lncsig_core.readers.clinical.table import Clinical, Column
from lncsig_core.readers.clinical.vocabulary import unit_in
from lncsig_core.readers.tables.cells import is_number, key

DAYS = {"days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
LONGEST_IN_MONTHS = 365  # times above this can only be days
LONGEST_MEDIAN = 60  # years; a spreadsheet's dates, taken as days, are over 80


class UnitWarning(UserWarning):
    """A column named `time` is in days, but its values would suit months or years."""


def _unit(clinical: Clinical, column: Column) -> tuple[str, str]:
    """The unit of a time column, and a caution if it rests on the convention alone."""
    if unit := unit_in(column.name):
        return unit, ""
    name = key(column.name)
    for stated in clinical.known([name + "unit", name.removesuffix("time") + "unit", "timeunit"]):
        if len(units := set(map(unit_in, stated.levels))) > 1 or not (unit := units.pop()):
            raise InputError(f"{stated.place}: times need one unit, not {some(stated.levels)}")
        return unit, ""
    longest = max((float(cell) for cell in column.levels if is_number(cell)), default=np.inf)
    if not 0 < longest <= LONGEST_IN_MONTHS:
        return "days", ""
    if name == "time":
        caution = f"the longest is only {longest:g}: set `unit:` if these are not days"
        warnings.warn(f"{column.place}: {caution}", UnitWarning, stacklevel=2)
        return "days", f" ({caution})"
    raise InputError(
        f"{column.place}: the unit of time is unclear, as the longest is {longest:g}. "
        "Set `unit:` to days, months or years."
    )


def read_days(clinical: Clinical, column: Column, declared: str | None) -> tuple[Floats, str]:
    """Each sample's time in days, and how it was read."""
    values = column.numbers()
    unit, caution = (declared, "") if declared else _unit(clinical, column)
    days, known = values * DAYS[unit], values[values > 0]
    if (
        not declared
        and known.size
        and np.median(known) * DAYS[unit] > LONGEST_MEDIAN * DAYS["years"]
    ):
        raise InputError(
            f"{column.place}: the median of {np.median(known):g} {unit} is too long for follow-up. "
            "If these are dates, name another column with `time:`; otherwise set `unit:`."
        )
    return days, f"time from '{column.name}' in {unit}{caution}"
