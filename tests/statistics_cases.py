"""Predictions made directly from scores, with no fitting."""

import numpy as np

from lncsig_core import Fold, Outcome, Predictions, kernels
from lncsig_core.steps.curves import CoxCurves
from lncsig_metrics import lncsig_steps

STEPS = {step.name: step for step in lncsig_steps()}
EVERY_STEP = [step() for step in STEPS.values()]
MEAN_DAYS = 1000


def cohort(patients, seed=0, effect=0.8, rounding=None):
    """Each patient's true log hazard, and their outcomes."""
    rng = np.random.default_rng(seed)
    risk = effect * rng.standard_normal(patients)
    death = rng.exponential(MEAN_DAYS * np.exp(-risk))
    leaving = rng.exponential(1.5 * MEAN_DAYS, patients)
    time = np.minimum(death, leaving)
    return risk, Outcome(np.ceil(time / rounding) * rounding if rounding else time, death < leaving)


def fold(score, rows, repeat=0, number=0, trained_on=100, cuts=(0.0,)):
    """The scores are log hazards, so the true ones are calibrated."""
    days = np.arange(1.0, 20 * MEAN_DAYS)
    curves = CoxCurves(days, days / MEAN_DAYS, np.exp(score))
    group = np.searchsorted(cuts, score)
    positions = np.arange(len(rows))
    return Fold(repeat, number, rows, score, group, len(cuts) + 1, curves, positions, trained_on)


def whole(score, outcome, method="m", basis="external", name="valid", cuts=(0.0,)):
    scored = fold(score, np.arange(len(score)), cuts=cuts)
    return Predictions(method, name, basis, outcome, (scored,))


def resampled(score, outcome, method="m", folds=5, repeats=2):
    """The same score in every fold; or, given a function, its scores from the training rows."""
    made = []
    for repeat in range(repeats):
        number = kernels.stratified_folds(outcome.event, folds, np.random.default_rng(repeat))
        for k in range(folds):
            train, test = np.flatnonzero(number != k), np.flatnonzero(number == k)
            scores = score(train) if callable(score) else score
            made.append(fold(scores[test], test, repeat, k, len(train)))
    return Predictions(method, "train", "resampled", outcome, tuple(made))


def trained(score, outcome, method="m", **design):
    """A method's apparent and resampled predictions for the training cohort."""
    final = score(np.arange(len(outcome))) if callable(score) else score
    return [
        whole(final, outcome, method, "apparent", "train"),
        resampled(score, outcome, method, **design),
    ]


def row(table, **wanted):
    """The one row with these values."""
    found = table.loc[(table[list(wanted)] == list(wanted.values())).all(axis=1)]
    assert len(found) == 1, found
    return found.iloc[0]
