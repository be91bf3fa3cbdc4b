"""The partial likelihood as a function of the linear predictor, for one fold at a time.

All folds share the sorted rows; a fold gives its held-out patients no risk and no death.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compilation import ZERO, compiled, inner
from .risk_sets import BEFORE, LAST, ROW, index_deaths, patient_rows, risk_sets
from .simd import exp, exponent, mantissa
from .types import Bools, Floats, Ints, Ties

RISK, WEIGHT, HAZARD, TOTAL, RESIDUAL = range(5)
ETA_LIMIT = 300.0  # risks and their squares stay finite


class Folds(NamedTuple):
    """The risk sets of several fits, each a row; the first is of all patients."""

    training: Floats  # 1 or 0 for each sorted patient
    counts: Ints  # deaths
    deaths: NDArray[np.uint64]
    share: Floats


def fold_risk_sets(time: Floats, event: Bools, ties: Ties, masks: Bools) -> tuple[Ints, Folds]:
    """Return the patients' sorted order and the risk sets of each row of `masks`."""
    time, event = np.array(time, dtype=np.float64), np.array(event, dtype=bool)
    order, bounds, everyone, _ = risk_sets(time, event, ties)
    died = masks & event
    deaths = np.zeros((len(masks), *everyone.shape), np.uint64)
    training = np.ascontiguousarray(masks[:, order], dtype=np.float64)
    folds = Folds(training, died.sum(axis=1), deaths, np.zeros(deaths.shape[:2]))
    for f, count in enumerate(folds.counts):
        sets = index_deaths(time, died[f], ties, order, bounds)
        deaths[f, :count], folds.share[f, :count] = sets.deaths, sets.share
    return order, folds


def saturated_loglik(folds: Folds) -> Floats:
    """The highest log-likelihood that each fit's ties allow."""
    best = np.zeros(len(folds.counts))
    for f, count in enumerate(folds.counts):
        last = folds.deaths[f, :count, LAST].astype(np.int64)
        best[f] = -np.log(np.bincount(last)[last] * (1 - folds.share[f, :count])).sum()
    return best


def cox_loglik(eta: Floats, time: Floats, event: Bools, *, ties: Ties = "efron") -> Floats:
    """The partial log-likelihood of a linear predictor (a scalar), or of each column of several."""
    sets = risk_sets(time, event, ties)
    n = len(sets.order)
    folds = Folds(np.ones((1, n)), np.array([len(sets.share)]), sets.deaths[None], sets.share[None])
    values = all_patients_loglik(folds, np.ascontiguousarray(patient_rows(eta, n)[sets.order].T))
    return values if np.ndim(eta) == 2 else values[0]


@compiled
def all_patients_loglik(folds: Folds, etas: Floats) -> Floats:
    """The log-likelihood of each row of sorted linear predictors."""
    values, state = np.empty(len(etas)), np.empty((5, etas.shape[1] + 1))
    for model in range(len(etas)):
        values[model] = loglik_at(folds, ZERO, etas[model], state)
    return values


@inner
def loglik_at(folds: Folds, f: int, eta: Floats, state: Floats) -> float:
    """Return fit f's log-likelihood, leaving risks and hazards in `state`, 5 x (patients + 1)."""
    n, deaths, share, training = len(eta), folds.deaths[f], folds.share[f], folds.training[f]
    risk, hazard, total = state[RISK], state[HAZARD], state[TOTAL]
    centre = 0.0
    for i in range(n):
        centre += eta[i]
    centre /= max(n, 1)
    extreme = 0
    for i in range(n):
        shifted = eta[i] - centre
        extreme += not abs(shifted) < ETA_LIMIT
        risk[i] = training[i] * exp(min(max(shifted, -ETA_LIMIT), ETA_LIMIT))
    running = 0.0
    for i in range(n):
        running += risk[i]
        total[i] = running
    total[n] = 0.0
    product, powers = 1.0, 0.0
    for k in range(folds.counts[f]):
        summed = total[deaths[k, LAST]] * (1.0 - share[k]) + total[deaths[k, BEFORE]] * share[k]
        hazard[k] = 1.0 / summed
        product *= hazard[k] * risk[deaths[k, ROW]]
        powers += exponent(product)
        product = mantissa(product)
    if extreme:
        return _extreme_loglik(folds, f, eta)
    return math.log(product) + powers * math.log(2.0)


@inner
def _extreme_loglik(folds: Folds, f: int, eta: Floats) -> float:
    """The slow way, for any range of eta: each risk set is scaled by its own largest risk."""
    deaths, value, row = folds.deaths[f], 0.0, 0
    top, total, tied = -np.inf, 0.0, 0.0
    for k in range(folds.counts[f]):
        if row <= np.int64(deaths[k, LAST]):
            tied = 0.0
        while row <= np.int64(deaths[k, LAST]):
            if folds.training[f, row]:
                if eta[row] > top:
                    shrink, top = math.exp(top - eta[row]), eta[row]
                    total, tied = total * shrink, tied * shrink
                risk = math.exp(eta[row] - top)
                total += risk
                tied += risk if row >= np.int64(deaths[k, ROW]) else 0.0
            row += 1
        value += eta[deaths[k, ROW]] - top - math.log(total - folds.share[f, k] * tied)
    return value


@inner
def residuals(folds: Folds, f: int, state: Floats) -> None:
    """After `loglik_at`, add the expected deaths and the gradient in eta, observed - expected."""
    n, deaths, share = state.shape[1] - 1, folds.deaths[f], folds.share[f]
    risk, weight, hazard, residual = state[RISK], state[WEIGHT], state[HAZARD], state[RESIDUAL]
    for i in range(n + 1):
        weight[i] = residual[i] = 0.0
    for k in range(folds.counts[f]):
        weight[deaths[k, LAST]] += hazard[k] * (1.0 - share[k])
        weight[deaths[k, BEFORE]] += hazard[k] * share[k]
        residual[deaths[k, ROW]] = 1.0
    running = 0.0
    for i in range(n - 1, -1, -1):
        running += weight[i]
        weight[i] = running * risk[i]
        residual[i] -= weight[i]


@inner
def curvature(folds: Folds, f: int, state: Floats, v: Floats, out: Floats) -> float:
    """After `residuals`, write H v to `out` (patients + 1) and return v'H v; H is -Hessian."""
    n, deaths, share = len(v), folds.deaths[f], folds.share[f]
    risk, weight, hazard, total = state[RISK], state[WEIGHT], state[HAZARD], state[TOTAL]
    running = 0.0
    for i in range(n):
        running += risk[i] * v[i]
        total[i], out[i] = running, 0.0
    total[n] = out[n] = 0.0
    for k in range(folds.counts[f]):
        last, before = deaths[k, LAST], deaths[k, BEFORE]
        mean = (total[last] * (1.0 - share[k]) + total[before] * share[k]) * hazard[k]
        out[last] += mean * hazard[k] * (1.0 - share[k])
        out[before] += mean * hazard[k] * share[k]
    running = value = 0.0
    for i in range(n - 1, -1, -1):
        running += out[i]
        out[i] = weight[i] * v[i] - risk[i] * running
        value += out[i] * v[i]
    return value


@inner
def dot(a: Floats, b: Floats, count: int) -> float:
    """The inner product of the first `count` entries."""
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@inner
def add_scaled(target: Floats, factor: float, source: Floats, count: int) -> None:
    """Add factor * source to the first `count` entries."""
    for i in range(count):
        target[i] += factor * source[i]
