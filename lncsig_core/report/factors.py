"""Each clinical factor as a predictor on its own, tested as the methods are."""

from collections.abc import Iterator

import numpy as np

from lncsig_core import kernels
from lncsig_core.data.arrays import Ints
from lncsig_core.data.cohort import Cohort
from lncsig_core.engine.result import Result
from lncsig_core.engine.splits import Split, final_split, resampled_splits
from lncsig_core.steps.curves import Baseline
from lncsig_core.steps.evaluate import Basis, Fold, Predictions
from lncsig_core.steps.gaps import Coding


def factor_predictions(result: Result, cohort: str) -> Iterator[Predictions]:
    """Held-out predictions of a Cox model on each covariate that the cohort has."""
    spec, train = result.spec, result.study.train
    tested = next(each.cohort for each in result.study.datasets if each.name == cohort)
    basis: Basis = "external"
    splits = [(final_split(train.cohort.outcome), np.arange(len(tested)))]
    if cohort == train.name and spec.resampling:
        basis = "resampled"
        splits = [(s, s.test) for s in resampled_splits(train, spec.resampling, spec.seed)]
    for name in tested.samples.covariates:
        folds = (_fold(name, train.cohort, split, tested, rows) for split, rows in splits)
        if found := tuple(filter(None, folds)):
            yield Predictions(name, cohort, basis, tested.outcome, found, spec.horizons)


def _fold(name: str, train: Cohort, split: Split, tested: Cohort, rows: Ints) -> Fold | None:
    """None if the training patients do not differ in the factor."""
    column, outcome = train.samples.covariates[name].iloc[split.train], split.outcome
    if column.nunique() < 2:
        return None
    coding, outcome = Coding.learn(column), outcome.take(split.train)
    design = coding.apply(column).values
    beta = kernels.cox_fit(design, outcome.time, outcome.event).beta
    score = coding.apply(tested.samples.covariates[name].iloc[rows]).values @ beta
    group = (score > np.median(design @ beta)).astype(np.int64)
    curves = Baseline.learn(design @ beta, outcome).curves(score)
    everyone = np.arange(len(rows))
    return Fold(split.repeat, split.fold, rows, score, group, 2, curves, everyone, len(design))
