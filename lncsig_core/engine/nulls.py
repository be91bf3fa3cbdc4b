"""What resampled concordance chance alone would give."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from lncsig_core import kernels
from lncsig_core.data.arrays import Floats, Ints, Names, moments
from lncsig_core.data.cohort import Cohort
from lncsig_core.data.scale import to_log2
from lncsig_core.inference.folds import held_out_c
from lncsig_core.steps.context import stream
from lncsig_core.steps.evaluate import Predictions
from lncsig_core.steps.gaps import Impute

COLUMNS = ["method", "null", "observed", "mean", "draws", "rank", "p", "note"]
LEVELS = 10  # genes are matched within tenths of mean expression
EVENTS_PER_GENE = 3  # with fewer, an unpenalised fit would be a feeble rival


@frozen(eq=False)
class Null:
    """A method's resampled C against `draws` of it under a null; none if `note` says why."""

    method: str
    null: str
    observed: float
    draws: Floats
    note: str = ""

    def row(self) -> tuple[object, ...]:
        draws = self.draws[~np.isnan(self.draws)]
        if not len(draws) or np.isnan(self.observed):
            return (self.method, self.null, self.observed, np.nan, 0, np.nan, np.nan, self.note)
        rank = 1 + int((draws >= self.observed).sum())
        p = rank / (len(draws) + 1)
        return (self.method, self.null, self.observed, draws.mean(), len(draws), rank, p, self.note)


def nulls_frame(nulls: Sequence[Null]) -> pd.DataFrame:
    return pd.DataFrame([null.row() for null in nulls], columns=COLUMNS)


class RandomSignatures:
    """Random gene sets, each fitted in every fold and tested on the fold's held-out patients."""

    def __init__(self, cohort: Cohort, draws: int, seed: int) -> None:
        samples = to_log2(cohort.samples)
        gaps = np.isnan(samples.values)
        usable = (gaps.mean(axis=0) <= Impute().max_missing) & (
            np.fmax.reduce(samples.values) > np.fmin.reduce(samples.values)
        )
        self.cohort, self.draws, self.seed = cohort.with_samples(samples.keep(usable)), draws, seed
        ranks = moments(self.cohort.values)[0].argsort(kind="stable").argsort()
        self.level = ranks * LEVELS // max(len(ranks), 1)

    def null(self, predictions: Predictions, genes: Names, trained: Sequence[Ints]) -> Null:
        """`trained` holds the training rows of each of the predictions' folds."""
        null = Null(predictions.method, "random_signatures", held_out_c(predictions), np.zeros(0))
        members = self.cohort.genes.isin(genes)
        if not members.any():
            return evolve(null, note="the signature has no genes")
        wanted = np.bincount(self.level[members], minlength=LEVELS)
        pools = [np.flatnonzero((self.level == level) & ~members) for level in range(LEVELS)]
        if any(len(pool) < count for pool, count in zip(pools, wanted, strict=True)):
            return evolve(null, note="too few other genes are expressed at its genes' levels")
        draws = np.empty(self.draws)
        for draw in range(self.draws):
            rng = stream(self.seed, "random signature", draw)
            chosen = [rng.choice(p, n, replace=False) for p, n in zip(pools, wanted, strict=True)]
            x = self.cohort.values[:, np.concatenate(chosen)]
            folds = [
                evolve(fold, score=self._scores(x, train, rng)[fold.rows])
                for fold, train in zip(predictions.folds, trained, strict=True)
            ]
            draws[draw] = held_out_c(evolve(predictions, folds=tuple(folds)))
        return evolve(null, draws=draws)

    def _scores(self, x: Floats, train: Ints, rng: np.random.Generator) -> Floats:
        sd = np.nanstd(x[train], axis=0)
        z = np.nan_to_num((x - np.nanmean(x[train], axis=0)) / np.where(sd > 0, sd, np.inf))
        outcome = self.cohort.outcome.take(train)
        if outcome.events >= EVENTS_PER_GENE * x.shape[1]:
            return np.asarray(z @ kernels.cox_fit(z[train], outcome.time, outcome.event).beta)
        folds = kernels.stratified_folds(outcome.event, 5, rng)
        return np.asarray(z @ kernels.cox_ridge(z[train], outcome.time, outcome.event, folds).beta)
