"""Robust likelihood selection, against R's rbsurv package."""

from functools import partial
from typing import Any

import numpy as np

from lncsig_core import Cohort, Context, kernels
from lncsig_core.steps.context import Record
from lncsig_rbsurv import RobustLikelihood

from . import Case, Timed, cohort, run_script, timed


def ours(data: dict[str, Any]) -> Timed:
    patients, step = Cohort.from_arrays(**data), RobustLikelihood(repeats=10, prefilter=30)
    # Recording makes it walk the whole path, as the package does.
    return timed(lambda: step.screen(patients, Context(record=Record())).statistics["competed"])


def agree(data: dict[str, Any], competed: Any, theirs: Any) -> tuple[bool, str]:
    """The package scores held-out patients with the wrong event flags, so its order differs."""
    order, x = theirs["order"], data["x"]
    fits = (kernels.cox_fit(x[:, order[:k]], data["time"], data["event"]) for k in range(30))
    gap = np.abs(np.array([fit.aic for fit in fits]) - theirs["aic"]).max()
    evidence = f"same pre-filter; AIC along its path within {gap:.3f} (it rounds to 0.01)"
    return bool(competed[order].all() and gap < 0.01), evidence


PEERS = {"rbsurv": lambda data: run_script("rbsurv.R", **data)}
TITLE = "rbsurv, 257 x 500, 10 repeats, pre-filter 30"
CASES = [Case("rbsurv", TITLE, partial(cohort, 257, 500), ours, PEERS, agree, 100)]
