"""One ISIS call, against R's SIS package."""

from functools import partial
from typing import Any

import numpy as np

from lncsig_core import Cohort, Context
from lncsig_isis import Isis

from . import Case, Timed, cohort, run_script, timed

PACKAGE = Isis(marginal="correlation", conditional="coefficient")


def selected(step: Isis, data: dict[str, Any]) -> Timed:
    patients = Cohort.from_arrays(**data)
    return timed(lambda: np.flatnonzero(step.screen(patients, Context()).kept))


def agree(data: dict[str, Any], mine: Any, theirs: Any) -> tuple[bool, str]:
    """The default ranks by likelihood, so it is the package's rankings that must select alike."""
    alike = np.array_equal(selected(PACKAGE, data).answer, np.ravel(theirs))
    return alike, f"with the package's rankings, the same {np.size(theirs)} genes"


INPUTS = partial(cohort, 150, 7_900)
PEERS = {"SIS": lambda data: run_script("isis.R", **data)}
CASES = [
    Case(name, f"ISIS, 150 x 7,900{more}", INPUTS, partial(selected, step), PEERS, agree, 100)
    for name, more, step in [
        ("isis-default", "", Isis()),
        ("isis-package", ", the package's rankings", PACKAGE),
    ]
]
