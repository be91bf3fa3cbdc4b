"""The ranking, by resampled Harrell's C on the main endpoint and by nothing else."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lncsig_core.inference.comparisons import Difference
from lncsig_core.inference.judged import Judged
from lncsig_core.inference.variance import ALPHA


def rank(resampled: Sequence[Judged], differences: Sequence[Difference]) -> list[Judged]:
    """Best first: by pairs lost, each on the patients that both scored, then by C, then by name.

    Methods that score the same patients always stand in the order of their C.
    """
    lost = Counter(
        each.method if each.value < 0 else each.versus for each in differences if each.value
    )
    estimable = [each for each in resampled if np.isfinite(each.concordance.value)]
    by_c = sorted(estimable, key=lambda each: (-each.concordance.value, each.method))
    alike: dict[bytes, list[Judged]] = {}
    for each in by_c:
        alike.setdefault(each.scored.tobytes(), []).append(each)
    places = sorted(by_c, key=lambda each: lost[each.method])
    return [alike[each.scored.tobytes()].pop(0) for each in places]


def against(method: str, differences: Sequence[Difference]) -> dict[str, Difference]:
    """`method` less each rival, by rival."""
    forward = {each.versus: each for each in differences if each.method == method}
    return forward | {each.method: each.reversed() for each in differences if each.versus == method}


def leaderboard(
    judged: Sequence[Judged], ranked: Sequence[Judged], leads: Mapping[str, Difference]
) -> pd.DataFrame:
    """One row a method. Those without a resampled C come last, unranked.

    leads: the best method less each other. Their P values are adjusted over all pairs of
        methods, so they hold although the best was picked by looking.
    """
    main = [each for each in judged if not each.predictions.endpoint]
    training, *validation = _cohorts(main)
    found = {(e.method, e.predictions.cohort, e.predictions.basis): e for e in main}
    ranks = {each.method: place for place, each in enumerate(ranked, start=1)}
    rows = []
    for method in [*ranks, *sorted({each.method for each in main} - set(ranks))]:
        held_out, apparent = (found.get((method, training, b)) for b in ("resampled", "apparent"))
        counted = held_out or apparent
        behind = method in leads and leads[method].value > 0 and leads[method].p_adjusted < ALPHA
        row = {
            "method": method,
            "rank": ranks.get(method),
            "resampled": _c(held_out),
            "low": held_out.concordance.low if held_out else np.nan,
            "high": held_out.concordance.high if held_out else np.nan,
            "apparent": _c(apparent),
            "optimism": _c(apparent) - _c(held_out),
            "tied_with_best": method in ranks and not behind,
            "patients": int(counted.scored.sum()) if counted else 0,
        }
        for cohort in validation:
            row[f"external:{cohort}"] = _c(found.get((method, cohort, "external")))
        rows.append(row)
    columns = "method rank resampled low high apparent optimism tied_with_best patients"
    return pd.DataFrame(rows, columns=None if rows else columns.split()).astype({"rank": "Int64"})


def _cohorts(judged: Sequence[Judged]) -> list[str]:
    """The cohorts' names, the training cohort's first."""
    bases: dict[str, set[str]] = {}
    for each in judged:
        bases.setdefault(each.predictions.cohort, set()).add(each.predictions.basis)
    order = sorted(bases, key=lambda c: ("resampled" not in bases[c], "external" in bases[c]))
    return order or [""]


def _c(judged: Judged | None) -> float:
    return judged.concordance.value if judged else np.nan
