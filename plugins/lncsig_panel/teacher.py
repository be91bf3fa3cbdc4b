"""The model of all genes. Genes and covariates come as z-scores, patients in rows."""

import math
from typing import Any

import numpy as np

from lncsig_core import Floats, Outcome, as_floats, kernels
from lncsig_panel.student import BLOCK

STRONG_VARIANCE = 0.5**2  # prior of a strong gene's log hazard ratio; all others share a total of 1
STRONG_ODDS = 3
MOST_STRONG, EVENTS_PER_STRONG = 15, 8


def ridge_weights(genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome) -> Floats:
    """The likeliest log hazard ratios, given normal priors with the variances `prior`."""
    return _posterior(genes, prior, covariates, outcome).beta


def strong_genes(genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome) -> list[int]:
    """A few genes that explain survival better than small effects of all genes do, or none."""
    chosen = _forward(genes, covariates, outcome)
    if not chosen:
        return []
    sparse = _evidence(genes[:, chosen], np.full(len(chosen), STRONG_VARIANCE), covariates, outcome)
    sparse -= math.log(STRONG_ODDS * math.comb(genes.shape[1], len(chosen)))
    dense = (_evidence(genes, total * prior, covariates, outcome) for total in (1, 0.2, 5))
    return chosen if all(sparse > rival for rival in dense) else []


def _forward(genes: Floats, covariates: Floats, outcome: Outcome) -> list[int]:
    """Forward Cox selection, cut where the extended BIC (Chen and Chen 2008) is best."""
    count = genes.shape[1]
    path, criteria = list[int](), []
    for size in range(min(MOST_STRONG, outcome.events // EVENTS_PER_STRONG, count) + 1):
        design = np.hstack([covariates, genes[:, path]])
        fit = kernels.cox_fit(design, outcome.time, outcome.event)
        if not fit.usable[covariates.shape[1] :].all():
            break
        cost = size * math.log(outcome.events) / 2 + math.log(math.comb(count, size))
        criteria.append(fit.loglik - cost)
        pull = np.abs((outcome.event - _expected_events(design @ fit.beta, outcome)) @ genes)
        pull[path] = -1
        path.append(int(pull.argmax()))
    return path[: np.argmax(criteria)]


def _posterior(
    genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome
) -> "kernels.CoxRidge":
    options: dict[str, Any] = {"penalty": 1 / len(outcome), "scale": np.sqrt(prior)}
    return kernels.cox_ridge(
        genes, outcome.time, outcome.event, None, covariates=covariates, **options
    )


def _evidence(genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome) -> float:
    """Laplace's log marginal likelihood of that model, with a diagonal Hessian in the risks."""
    fit = _posterior(genes, prior, covariates, outcome)
    risk = genes @ fit.beta + covariates @ fit.covariate_beta
    information = _smaller_gram(genes, np.sqrt(_expected_events(risk, outcome)), np.sqrt(prior))
    information[np.diag_indices_from(information)] += 1
    spread = 2 * np.log(np.linalg.cholesky(information).diagonal()).sum()
    loglik = kernels.cox_loglik(risk, outcome.time, outcome.event, ties="breslow")
    return float(loglik - (fit.beta**2 @ (1 / prior) + spread) / 2)


def _smaller_gram(values: Floats, rows: Floats, columns: Floats) -> Floats:
    """Of the matrix with its rows and columns scaled, which is never held whole."""
    if len(rows) > len(columns):
        values, rows, columns = values.T, columns, rows
    gram = np.zeros((len(rows), len(rows)))
    for first in range(0, len(columns), BLOCK):
        part = values[:, first : first + BLOCK] * columns[first : first + BLOCK]
        part *= rows[:, None]
        gram += part @ part.T
    return gram


def _expected_events(risk: Floats, outcome: Outcome) -> Floats:
    risk = risk - risk.mean()
    times, hazard = kernels.baseline_hazard(risk, outcome.time, outcome.event)
    reached = np.append(0.0, hazard)[np.searchsorted(times, outcome.time, "right")]
    return as_floats(reached * np.exp(risk))
