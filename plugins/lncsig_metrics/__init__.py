"""The standard measures of a prognostic model: discrimination, accuracy, calibration, utility."""

from lncsig_core import Step, hookimpl
from lncsig_metrics.brier import Brier
from lncsig_metrics.calibration import Calibration
from lncsig_metrics.decision import Decision
from lncsig_metrics.discrimination import Auc, Concordance, OverTime
from lncsig_metrics.groups import LogRank
from lncsig_metrics.prediction_error import PredictionError


@hookimpl
def lncsig_steps() -> list[type[Step]]:
    return [Concordance, Auc, Brier, LogRank, Calibration, Decision, OverTime, PredictionError]
