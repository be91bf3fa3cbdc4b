"""Harrell's C and the AUC with 95% intervals, against bootstrapping scikit-survival."""

from importlib.metadata import version
from typing import Any

import attrs
import numpy as np

from lncsig_core import DAYS_PER_YEAR, Fold, Outcome, Predictions
from lncsig_core.inference.assess import assess
from lncsig_core.steps.curves import Baseline
from lncsig_metrics.discrimination import Auc, Concordance
from peers import Case, Timed, cohort, timed

YEARS = 2.0
BOOTSTRAPS, TIMED_BOOTSTRAPS = 1000, 200


def inputs() -> dict[str, Any]:
    data = cohort(1000, 20)
    # Times without ties, on which the two libraries' censoring weights are the same.
    days = data["time"] * DAYS_PER_YEAR + np.random.default_rng(1).random(1000)
    score = data["x"][:, :6] @ np.resize([0.4, -0.3], 6)
    return {"score": score, "outcome": Outcome(days, data["event"])}


def ours(data: dict[str, Any]) -> Timed:
    """The whole assessment, with its tables, and Uno's C besides."""
    score, outcome = data["score"], data["outcome"]
    rows, curves = np.arange(len(score)), Baseline.learn(score, outcome).curves(score)
    fold = Fold(0, 0, rows, score, (score > 0) * 1, 2, curves, rows, len(rows))
    predictions = Predictions("method", "cohort", "external", outcome, (fold,), (YEARS,))
    done = timed(lambda: assess([predictions], [Concordance(), Auc()], seed=1).metrics)
    table = done.answer.set_index("metric").loc[["harrell_c", "auc"], ["value", "low", "high"]]
    return attrs.evolve(done, answer=table.to_numpy())


def bootstrap(data: dict[str, Any]) -> Timed:
    from sksurv.metrics import concordance_index_censored, cumulative_dynamic_auc
    from sksurv.util import Surv

    score, outcome = data["score"], data["outcome"]
    y = Surv.from_arrays(outcome.event, outcome.time)

    def both(rows: np.ndarray) -> tuple[float, float]:
        c = concordance_index_censored(outcome.event[rows], outcome.time[rows], score[rows])[0]
        return c, cumulative_dynamic_auc(y, y[rows], score[rows], YEARS * DAYS_PER_YEAR)[1]

    samples = np.random.default_rng(2).integers(len(y), size=(TIMED_BOOTSTRAPS, len(y)))
    done = timed(lambda: [both(rows) for rows in samples])
    ends = np.quantile(done.answer, (0.025, 0.975), axis=0)
    answer = np.column_stack([both(np.arange(len(y))), *ends])
    seconds = done.seconds * BOOTSTRAPS / TIMED_BOOTSTRAPS
    return Timed(seconds, answer, version("scikit-survival"), extrapolated=True)


def agree(_: Any, mine: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
    value, ends = np.abs(mine - theirs)[:, 0].max(), np.abs(mine - theirs)[:, 1:].max()
    return value < 1e-9 and ends < 0.01, f"values within {value:.0e}, limits within {ends:.3f}"


CASES = [
    Case(
        "metrics",
        "C and AUC with intervals, 1,000 patients",
        inputs,
        ours,
        {"1,000 bootstraps of scikit-survival": bootstrap},
        agree,
        target=50,
    )
]
