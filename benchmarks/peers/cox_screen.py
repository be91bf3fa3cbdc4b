"""A Cox fit for every gene, against a loop over R's `coxph.fit`."""

from functools import partial
from typing import Any

import numpy as np

from lncsig_core import kernels

from . import Case, Timed, cohort, run_script, timed


def inputs(covariates: int) -> dict[str, Any]:
    data = cohort(500, 15_000)
    noise = np.random.default_rng(1).normal(size=(500, covariates))
    return data | {"covariates": data["x"][:, :covariates] + noise}


def ours(data: dict[str, Any]) -> Timed:
    def work() -> Any:
        screen = kernels.cox_screen(**data)
        return screen.beta, screen.se, screen.loglik

    return timed(work)


def agree(data: dict[str, Any], mine: Any, theirs: Any) -> tuple[bool, str]:
    gap = np.abs(np.array(mine) - np.array(theirs)).max()
    return bool(gap < 1e-6), f"beta, SE and log-likelihood within {gap:.0e}"


PEERS = {"coxph.fit loop": lambda data: run_script("cox_screen.R", **data)}
CASES = [
    Case(name, f"Cox screen, 500 x 15,000{more}", partial(inputs, count), ours, PEERS, agree, goal)
    for name, more, count, goal in [
        ("screen-alone", "", 0, 60),
        ("screen-adjusted", ", 4 covariates", 4, 30),
    ]
]
