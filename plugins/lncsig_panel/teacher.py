"""The model of all genes. Genes and covariates come as z-scores, patients in rows."""

import math

import numpy as np

from lncsig_core import Floats, Outcome, as_floats, kernels

STRONG_VARIANCE = 0.5**2  # prior of a strong gene's log hazard ratio; all others share a total of 1
STRONG_ODDS = 3
MOST_STRONG, EVENTS_PER_STRONG = 15, 8


def pairwise_ridge(genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome) -> Floats:
    """Weights, with variances `prior`, that put the pairs which Harrell's C counts in order.

    Least squares asks that whoever died first should score 2 higher. That gives log hazard ratios,
    since a small gap d makes the expected order, +1 or -1, about d / 2. The pairs together weigh
    as much as the events do in a Cox model.
    """
    time, event = outcome.time[:, None], outcome.event[:, None]
    first = event & ((time < time.T) | ((time == time.T) & ~event.T))
    weight = outcome.events / max(2 * first.sum(), 1)
    slope = 2 * weight * (first.sum(axis=1) - first.sum(axis=0))
    paired = first | first.T
    curvature = weight * (np.diag(paired.sum(axis=1)) - paired)

    bent = curvature @ covariates
    projection = bent @ np.linalg.pinv(covariates.T @ bent, rcond=1e-10, hermitian=True)
    slope = slope - projection @ (covariates.T @ slope)
    curvature -= projection @ bent.T

    scaled = genes * np.sqrt(prior)
    dual = np.linalg.solve(np.eye(len(genes)) + curvature @ (scaled @ scaled.T), slope)
    return as_floats(prior * (dual @ genes))


def strong_genes(genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome) -> list[int]:
    """A few genes that explain survival better than small effects of all genes do, or none."""
    chosen = _forward(genes, covariates, outcome)
    if not chosen:
        return []
    sparse = _evidence(genes[:, chosen] * math.sqrt(STRONG_VARIANCE), covariates, outcome)
    sparse -= math.log(STRONG_ODDS * math.comb(genes.shape[1], len(chosen)))
    dense = (
        _evidence(genes * np.sqrt(total * prior), covariates, outcome) for total in (1, 0.2, 5)
    )
    return chosen if all(sparse > rival for rival in dense) else []


def _forward(genes: Floats, covariates: Floats, outcome: Outcome) -> list[int]:
    """Forward Cox selection, cut where the extended BIC (Chen and Chen 2008) is best."""
    count = genes.shape[1]
    path, criteria = list[int](), []
    for size in range(min(MOST_STRONG, outcome.events // EVENTS_PER_STRONG, count) + 1):
        design = np.hstack([covariates, genes[:, path]])
        fit = kernels.cox_fit(design, outcome.time, outcome.event)
        cost = size * math.log(outcome.events) / 2 + math.log(math.comb(count, size))
        criteria.append(fit.loglik - cost)
        if not fit.usable[covariates.shape[1] :].all():
            criteria.pop()
            break
        pull = np.abs((outcome.event - _expected_events(design @ fit.beta, outcome)) @ genes)
        pull[path] = -1
        path.append(int(pull.argmax()))
    return path[: np.argmax(criteria)]


def _evidence(features: Floats, covariates: Floats, outcome: Outcome) -> float:
    """Laplace's log marginal likelihood of a Cox model with standard normal coefficients."""
    time, event = outcome.time, outcome.event
    fit = kernels.cox_ridge(
        features, time, event, None, covariates=covariates, penalty=1 / len(time)
    )
    risk = features @ fit.beta + covariates @ fit.covariate_beta
    root = features * np.sqrt(_expected_events(risk, outcome))[:, None]
    information = root @ root.T if len(root) < root.shape[1] else root.T @ root
    spread = np.linalg.slogdet(np.eye(len(information)) + information).logabsdet
    return float(kernels.cox_loglik(risk, time, event) - (fit.beta @ fit.beta + spread) / 2)


def _expected_events(risk: Floats, outcome: Outcome) -> Floats:
    times, hazard = kernels.baseline_hazard(risk, outcome.time, outcome.event)
    reached = np.append(0.0, hazard)[np.searchsorted(times, outcome.time, "right")]
    return as_floats(reached * np.exp(risk))
