"""scikit-survival's gradient boosting, with a Cox loss that visits no pairs of patients."""

from typing import Any

from sksurv.ensemble import GradientBoostingSurvivalAnalysis
from sksurv.ensemble.survival_loss import CoxPH

from lncsig_core import Floats, kernels

# Rounding settles ties between splits, so smaller cohorts keep scikit-survival's very trees.
MANY_PATIENTS = 1000


class SortedCoxLoss(CoxPH):  # type: ignore[misc]
    def __call__(self, y_true: Any, raw_prediction: Floats, sample_weight: Any = None) -> float:
        outcome = y_true["time"], y_true["event"]
        return -float(kernels.cox_loglik(raw_prediction.ravel(), *outcome, ties="breslow"))

    def gradient(self, y_true: Any, raw_prediction: Floats, **_: Any) -> Floats:
        return kernels.martingale_residuals(raw_prediction.ravel(), y_true["time"], y_true["event"])


class CoxBoosting(GradientBoostingSurvivalAnalysis):  # type: ignore[misc]
    def _get_loss(self, sample_weight: Floats) -> CoxPH:
        return SortedCoxLoss() if len(sample_weight) > MANY_PATIENTS else CoxPH()
