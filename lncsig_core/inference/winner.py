"""What the best method's concordance is worth, given that it was picked as the best."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from lncsig_core.inference.comparisons import DRAWS, Multipliers
from lncsig_core.inference.judged import Judged
from lncsig_core.inference.variance import ALPHA, shifted
from lncsig_core.steps.context import stream
from lncsig_core.steps.cox import Z_95

# Intervals use an upper bound of the folds' covariance; a correction needs its typical size.
TYPICAL = 0.75


@frozen
class Winner:
    """The method ranked first among `candidates`, by resampled Harrell's C.

    naive: that C, which owes something to luck.
    corrected: the C to expect of whichever method wins.
    low, high: a 95% interval for the winner's C that holds whichever method had won.
    """

    method: str
    naive: float
    corrected: float
    low: float
    high: float
    candidates: int


def crown(ranked: Sequence[Judged], leads: Sequence[float], multipliers: Multipliers) -> Winner:
    """Bootstrap bias-corrected cross-validation (Tsamardinos et al. 2018), on influences.

    Each bootstrap sample picks its best method, which the patients left out then judge. Those
    patients were scored by signatures that the sampled ones trained, so the plain rule keeps
    part of the luck. Scaling the influences up by the folds' covariance removes that part too.
    The result is at least the candidates' mean, which a pick at random would give.

    leads: the first method's paired lead over each, its own being zero.
    """
    first = ranked[0].concordance
    value = first.value - np.array(leads)
    influence = np.array([each.concordance.influence for each in ranked])
    spread = np.linalg.norm(influence, axis=1)
    inflation = np.array([each.predictions.inflation for each in ranked])
    influence *= np.sqrt(1 + TYPICAL * (inflation - 1))[:, None]

    rng, patients = stream(multipliers.seed, "winner"), influence.shape[1]
    picked, left_out = [], []
    for _ in range(DRAWS // 200):
        counts = rng.poisson(size=(200, patients))
        picked.append((value + (counts - 1.0) @ influence.T).argmax(axis=1))
        left_out.append(((counts == 0) * np.e - 1) @ influence.T)
    errors = np.vstack(left_out)
    judged = value + errors - errors.mean(axis=0)
    expected = judged[np.arange(DRAWS), np.concatenate(picked)].mean()
    corrected = float(min(max(expected, value.mean()), first.value))

    lucky = [
        multipliers.errors(each.concordance) / scale
        for each, scale in zip(ranked, spread, strict=True)
        if scale
    ]
    reach = Z_95
    if len(lucky) > 1:
        reach = max(Z_95, float(np.quantile(np.max(lucky, axis=0), 1 - ALPHA / 2)))
    low = shifted(first.value, -reach * float(spread[0] * np.sqrt(inflation[0])), "logit")
    low = np.nan if np.isnan(first.low) else min(low, corrected)
    return Winner(ranked[0].method, first.value, corrected, low, first.high, len(ranked))
