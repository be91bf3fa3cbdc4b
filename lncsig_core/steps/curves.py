"""Predicted survival curves."""

from abc import ABC, abstractmethod

import numpy as np
from attrs import evolve, frozen

from lncsig_core import kernels
from lncsig_core.data.arrays import Floats, as_floats
from lncsig_core.data.cohort import Outcome
from lncsig_core.steps.learned import Learned


@frozen(eq=False)
class Curves(Learned, ABC):
    """One survival curve for each of some patients."""

    @abstractmethod
    def at(self, times: Floats) -> Floats:
        """Survival probabilities, patients by times (days)."""

    @abstractmethod
    def median(self) -> Floats:
        """Median survival in days; the last training time for a curve that stays above a half."""


@frozen(eq=False)
class CoxCurves(Curves):
    """S(t) = exp(-hazard(t) * risk), with the cumulative baseline hazard given at `times`."""

    times: Floats
    hazard: Floats
    risk: Floats

    def at(self, times: Floats) -> Floats:
        hazard = np.append(0.0, self.hazard)[np.searchsorted(self.times, times, side="right")]
        return as_floats(np.exp(-np.outer(self.risk, hazard)))

    def median(self) -> Floats:
        reached = np.searchsorted(self.hazard, np.log(2) / self.risk)
        return as_floats(self.times[np.minimum(reached, len(self.times) - 1)])


@frozen(eq=False)
class Baseline(Learned):
    """A Cox fit on the training scores, which turns any score into a survival curve."""

    centre: float
    slope: float
    times: Floats
    hazard: Floats

    @classmethod
    def learn(cls, score: Floats, outcome: Outcome) -> "Baseline":
        slope = kernels.cox_fit(score[:, None], outcome.time, outcome.event).beta[0]
        # A negative slope would flip the score's sign in everything computed from the curves.
        flat = cls(float(score.mean()), max(float(slope), 0.0), np.zeros(0), np.zeros(0))
        times, hazard = kernels.baseline_hazard(flat.log_risk(score), outcome.time, outcome.event)
        return evolve(flat, times=times, hazard=hazard)

    def log_risk(self, score: Floats) -> Floats:
        return np.clip(self.slope * (score - self.centre), -200, 200)

    def curves(self, score: Floats) -> Curves:
        return CoxCurves(self.times, self.hazard, np.exp(self.log_risk(score)))
