"""One adapter, and the learners that go through it."""

from abc import abstractmethod
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs import validators as must

from lncsig_core import Cohort, Context, Fit, Floats, LinearModel, Model, Names
from lncsig_sksurv.trees import Trees

COUNT = [must.ge(1), must.le(100_000)]
SHARE = [must.gt(0.0), must.le(1.0)]


@frozen
class Adapter(Fit):
    """Fits a scikit-survival estimator, and keeps what it learned as plain data."""

    holds_gil = True

    @abstractmethod
    def estimator(self, seed: int) -> Any: ...

    @abstractmethod
    def model(self, fitted: Any, features: Names) -> Model: ...

    def times(self, cohort: Cohort) -> Floats:
        return cohort.time

    def fit(self, cohort: Cohort, context: Context) -> Model:
        from sksurv.util import Surv

        estimator = self.estimator(int(context.rng.integers(2**31)))
        outcome = Surv.from_arrays(cohort.event, self.times(cohort))
        return self.model(estimator.fit(cohort.values.copy(), outcome), cohort.genes)


@frozen
class Forest(Adapter):
    """Grow a random survival forest; the score is its expected number of events.

    trees: how many.
    min_leaf: the fewest patients in a leaf.
    """

    name = "forest"
    citation = "Ishwaran, Kogalur, Blackstone and Lauer 2008, Ann Appl Stat 2:841"
    trees: int = field(default=200, validator=COUNT)
    min_leaf: int = field(default=10, validator=COUNT)

    def times(self, cohort: Cohort) -> Floats:
        """Each split visits every distinct time, though only those of events change a risk set."""
        kept = np.append(cohort.time.min(), np.unique(cohort.time[cohort.event]))
        return kept[np.searchsorted(kept, cohort.time, "right") - 1]

    def estimator(self, seed: int) -> Any:
        from sksurv.ensemble import RandomSurvivalForest

        return RandomSurvivalForest(
            self.trees, min_samples_leaf=self.min_leaf, low_memory=True, random_state=seed
        )

    def model(self, fitted: Any, features: Names) -> Model:
        return Trees.of([tree.tree_ for tree in fitted.estimators_], 1 / self.trees, features)


@frozen
class Boosting(Adapter):
    """Boost regression trees on the Cox likelihood.

    trees: how many.
    rate: the learning rate.
    depth: of each tree.
    subsample: the share of patients that each tree sees.
    features: the share of genes tried at each split.
    """

    name = "boosting"
    citation = "Ridgeway 1999, Comput Sci Stat 31:172"
    trees: int = field(default=100, validator=COUNT)
    rate: float = field(default=0.1, validator=SHARE)
    depth: int = field(default=2, validator=COUNT)
    subsample: float = field(default=0.5, validator=SHARE)
    features: float = field(default=0.3, validator=SHARE)

    def estimator(self, seed: int) -> Any:
        from lncsig_sksurv.boosting import CoxBoosting

        return CoxBoosting(
            n_estimators=self.trees,
            learning_rate=self.rate,
            max_depth=self.depth,
            subsample=self.subsample,
            max_features=self.features,
            random_state=seed,
        )

    def model(self, fitted: Any, features: Names) -> Model:
        return Trees.of([tree.tree_ for tree in fitted.estimators_[:, 0]], self.rate, features)


@frozen
class Svm(Adapter):
    """Fit a linear survival support vector machine that ranks patients. Z-score the genes first.

    alpha: the weight of the ranking loss against the penalty; smaller shrinks more.
    """

    name = "svm"
    citation = "Pölsterl, Navab and Katouzian 2015, ECML PKDD, LNCS 9285:243"
    alpha: float = field(default=1e-4, validator=must.gt(0))

    def estimator(self, seed: int) -> Any:
        from sksurv.svm import FastSurvivalSVM

        return FastSurvivalSVM(self.alpha, max_iter=100, tol=1e-6, random_state=seed)

    def model(self, fitted: Any, features: Names) -> Model:
        return LinearModel.of(features, -fitted.coef_)  # its own weights rank by survival time
