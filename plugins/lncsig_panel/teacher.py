"""The model of all genes. Genes and covariates come as z-scores, patients in rows."""

import math

import numpy as np

from lncsig_core import Floats, Outcome, as_floats, kernels

STRONG_VARIANCE = 0.5**2  # prior of a strong gene's log hazard ratio; all others share a total of 1
STRONG_ODDS = 3
MOST_STRONG, EVENTS_PER_STRONG = 15, 8


def ridge_weights(genes: Floats, prior: Floats, covariates: Floats, outcome: Outcome) -> Floats:
    """The likeliest log hazard ratios, given normal priors with the variances `prior`."""
    scale = np.sqrt(prior)
    return as_floats(scale * _posterior(genes * scale, covariates, outcome).beta)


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
        if not fit.usable[covariates.shape[1] :].all():
            break
        cost = size * math.log(outcome.events) / 2 + math.log(math.comb(count, size))
        criteria.append(fit.loglik - cost)
        pull = np.abs((outcome.event - _expected_events(design @ fit.beta, outcome)) @ genes)
        pull[path] = -1
        path.append(int(pull.argmax()))
    return path[: np.argmax(criteria)]


def _posterior(features: Floats, covariates: Floats, outcome: Outcome) -> "kernels.CoxRidge":
    """A Cox model whose features have standard normal coefficients."""
    return kernels.cox_ridge(
        features, outcome.time, outcome.event, None, covariates=covariates, penalty=1 / len(outcome)
    )


def _evidence(features: Floats, covariates: Floats, outcome: Outcome) -> float:
    """Laplace's log marginal likelihood of that model, with a diagonal Hessian in the risks."""
    fit = _posterior(features, covariates, outcome)
    risk = features @ fit.beta + covariates @ fit.covariate_beta
    root = features * np.sqrt(_expected_events(risk, outcome))[:, None]
    information = root @ root.T if len(root) < root.shape[1] else root.T @ root
    spread = np.linalg.slogdet(np.eye(len(information)) + information).logabsdet
    loglik = kernels.cox_loglik(risk, outcome.time, outcome.event, ties="breslow")
    return float(loglik - (fit.beta @ fit.beta + spread) / 2)


def _expected_events(risk: Floats, outcome: Outcome) -> Floats:
    risk = risk - risk.mean()
    times, hazard = kernels.baseline_hazard(risk, outcome.time, outcome.event)
    reached = np.append(0.0, hazard)[np.searchsorted(times, outcome.time, "right")]
    return as_floats(reached * np.exp(risk))
