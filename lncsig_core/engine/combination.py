"""A score combined with the covariates, the combination learned within each split.

A model's scores of its own training patients are too good, and would crowd out the covariates.
So the combination is learned on scores from inner folds (pre-validation; Tibshirani and Efron
2002), and each model's scores are put on one scale by their training mean and SD.
"""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from lncsig_core import kernels
from lncsig_core.data.arrays import Floats
from lncsig_core.engine.fitting import Fitted, Scored
from lncsig_core.engine.splits import Split
from lncsig_core.engine.study import Study
from lncsig_core.steps.curves import Baseline
from lncsig_core.steps.fit import weighted_sum
from lncsig_core.steps.gaps import coded, learn_codings
from lncsig_core.steps.signature import Scores
from lncsig_core.steps.stratify import Cutoffs


def _standardized(fitted: Fitted, cohort: str) -> Floats:
    return (fitted.scored[cohort].scores.score - fitted.centre) / (fitted.spread or np.inf)


class Combiner:
    """Combines any method's score with the covariates on one split."""

    def __init__(self, study: Study, split: Split) -> None:
        self.train, self.split = study.train.name, split
        samples = study.train.cohort.samples
        codings = learn_codings(samples.select([]).take(split.train))  # without copying the genes
        datasets = study.validate if split.role == "final" else ()
        self.designs = {
            dataset.name: coded(dataset.cohort.samples, codings).design(samples.covariate_names())
            for dataset in (study.train, *datasets)
            if all(coding.name in dataset.cohort.samples.covariates for coding in codings)
        }

    def __call__(self, outer: Fitted, inner: Sequence[Fitted]) -> Fitted:
        inner = [fitted for fitted in inner if self.train in fitted.scored]
        rows = np.concatenate([fitted.scored[self.train].rows for fitted in inner])
        score = np.concatenate([_standardized(fitted, self.train) for fitted in inner])
        x = np.column_stack([self.designs[self.train].values[rows], score])
        outcome = self.split.outcome.take(rows)
        weights = kernels.cox_fit(x, outcome.time, outcome.event).beta
        if weights[-1] <= 0:  # no sign is ever flipped: such a score adds nothing
            weights = np.append(kernels.cox_fit(x[:, :-1], outcome.time, outcome.event).beta, 0.0)
        learned = weighted_sum(x, weights)
        baseline, cutoffs = Baseline.learn(learned, outcome), Cutoffs([np.median(learned)])

        scored = {}
        for cohort in outer.scored.keys() & self.designs.keys():
            held = outer.scored[cohort].rows
            both = np.column_stack(
                [self.designs[cohort].values[held], _standardized(outer, cohort)]
            )
            risk = weighted_sum(both, weights)
            scored[cohort] = Scored(held, Scores(risk, cutoffs.groups(risk), baseline.curves(risk)))
        return evolve(outer, scored=scored, groups=cutoffs.count)
