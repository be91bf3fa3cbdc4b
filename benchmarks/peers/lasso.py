"""The Cox lasso against glmnet, scikit-survival and adelie, each at its default tolerance.

All solve the same penalties: glmnet's grid, ended by glmnet's rule. In cross-validation lncsig
is free to stop early, and must still choose the penalty that the peers choose from the whole grid.
"""

from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from lncsig_core import kernels

from . import Case, Timed, cohort, run_script, timed


def inputs(patients: int, genes: int, validate: bool) -> dict[str, Any]:
    data = cohort(patients, genes)
    data["penalties"] = kernels.cox_path(**data).penalties
    if validate:
        data["folds"] = kernels.stratified_folds(data["event"], 10, np.random.default_rng(0))
    return data


def ours(data: dict[str, Any]) -> Timed:
    if "folds" in data:
        return timed(lambda: kernels.cox_path_cv(**data).index_min)
    return timed(lambda: kernels.cox_path(**data).beta)


def loglik(data: dict[str, Any], beta: Any, rows: Any = slice(None)) -> Any:
    eta = data["x"][rows] @ beta.T
    return kernels.cox_loglik(eta, data["time"][rows], data["event"][rows], ties="breslow")


def coxnet(data: dict[str, Any]) -> Timed:
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.util import Surv

    y = Surv.from_arrays(data["event"], data["time"])

    def path(rows: Any) -> Any:
        x = data["x"][rows]
        scale = x.std(axis=0)
        model = CoxnetSurvivalAnalysis(l1_ratio=1.0, alphas=data["penalties"])
        return model.fit((x - x.mean(axis=0)) / scale, y[rows]).coef_.T / scale

    def work() -> Any:
        beta = path(slice(None))
        if "folds" not in data:
            return beta
        losses = []
        for fold in np.unique(data["folds"]):
            rows = data["folds"] != fold
            beta = path(rows)
            losses.append(loglik(data, beta, rows) - loglik(data, beta))
        return np.argmin([sum(step) for step in zip(*losses, strict=False)])

    return timed(work, version("scikit-survival"))


def agree(data: dict[str, Any], mine: Any, theirs: Any) -> tuple[bool, str]:
    if "folds" in data:
        return mine == theirs, f"penalty number {mine + 1}; the peer's is {theirs + 1}"

    def objective(beta: Any) -> Any:
        penalty = data["penalties"][: len(beta)] * np.abs(beta).sum(axis=1)
        return penalty - loglik(data, beta) / len(data["time"])

    excess = objective(np.array(theirs)) - objective(mine)[: len(theirs)]
    evidence = f"the peer's objective minus ours: {excess.min():.0e} to {excess.max():.0e}"
    if len(theirs) < len(mine):
        evidence += f"; it solved {len(theirs)} of {len(mine)} penalties"
    return len(mine) == len(data["penalties"]) and excess.min() > -1e-8, evidence


PEERS = {
    "glmnet": lambda data: run_script("lasso_glmnet.R", **data),
    "scikit-survival": coxnet,
    "adelie": lambda data: run_script("scripts/lasso_adelie.py", **data),
}
CASES = [
    Case(name, f"{work}, {n} x {p:,}", partial(inputs, n, p, validate), ours, PEERS, agree, goal)
    for name, work, n, p, validate, goal in [
        ("lasso-path-small", "Whole lasso path", 300, 100, False, 2),
        ("lasso-path-large", "Whole lasso path", 400, 1000, False, 2),
        ("lasso-path-tall", "Whole lasso path", 3000, 1500, False, 2),
        ("lasso-cv-small", "10-fold lasso", 300, 100, True, 5),
        ("lasso-cv-large", "10-fold lasso", 400, 1000, True, 10),
    ]
]
