"""Folds for cross-validating a penalty, and the loss that they give."""

import numpy as np

from .types import Bools, Floats, Ints


def stratified_folds(event: Bools, k: int, rng: np.random.Generator) -> Ints:
    """Deal patients into folds 0..k-1 whose sizes, and deaths, differ by at most one."""
    shuffled = rng.permutation(len(event))
    order = shuffled[np.argsort(~np.asarray(event, dtype=bool)[shuffled], kind="stable")]
    folds = np.empty(len(event), dtype=np.int64)
    folds[order] = np.arange(len(event)) % k
    return folds


def training_masks(folds: Ints | None, patients: int) -> Bools:
    """Fits x patients: everyone, then everyone outside each fold."""
    if folds is None:
        return np.ones((1, patients), dtype=bool)
    labels = np.unique(folds)
    if len(folds) != patients or len(labels) < 2:
        raise ValueError("cross-validation needs a fold for each patient, and two or more folds")
    return np.vstack([np.ones(patients, dtype=bool), np.asarray(folds) != labels[:, None]])


def mean_loss(deviance: Floats, deaths: Floats) -> tuple[Floats, Floats]:
    """Turn penalties x folds of held-out deviance into a loss per death and its standard error."""
    total, scored = max(deaths.sum(), 1), deaths > 0
    mean = deviance.sum(axis=1) / total
    squares = (deviance[:, scored] / deaths[scored] - mean[:, None]) ** 2
    return mean, np.sqrt(squares @ deaths[scored] / total / max(scored.sum() - 1, 1))
