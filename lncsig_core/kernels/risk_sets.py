"""Patients sorted so that every risk set is a running sum."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compilation import compiled
from .types import Bools, Floats, Ints, Ties

ROW, LAST, BEFORE, START = range(4)


class RiskSets(NamedTuple):
    """Rows run by stratum, then from the latest time back, with deaths last among ties.

    With `total` the running sum of risks within a stratum, death k has the denominator
    `(1 - share[k]) * total[deaths[k, LAST]] + share[k] * total[deaths[k, BEFORE]]`.
    BEFORE is the row ahead of the tied deaths, or one past the end, where `total` holds 0.
    START is the stratum's first row. Breslow's rule has every share 0.
    """

    order: Ints
    bounds: Ints
    deaths: NDArray[np.uint64]  # unsigned, which spares numba a test for negative indices
    share: Floats


def risk_sets(
    time: Floats, event: Bools, ties: Ties, strata: NDArray[Any] | None = None
) -> RiskSets:
    """Sort the patients once and index their deaths."""
    time, event = np.array(time, dtype=np.float64), np.array(event, dtype=np.bool_)
    if not len(time):
        raise ValueError("a Cox model needs at least one patient")
    if strata is None:
        order, bounds = np.lexsort((event, -time)), np.array([0, len(time)])
    else:
        _, codes, sizes = np.unique(strata, return_inverse=True, return_counts=True)
        order, bounds = np.lexsort((event, -time, codes)), np.append(0, sizes.cumsum())
    return index_deaths(time, event, ties, order, bounds)


def index_deaths(time: Floats, event: Bools, ties: Ties, order: Ints, bounds: Ints) -> RiskSets:
    """Index the deaths among patients already sorted."""
    if ties not in ("efron", "breslow"):
        raise ValueError(f"ties must be 'efron' or 'breslow', not {ties!r}")
    count = np.count_nonzero(event)
    sets = RiskSets(order, bounds, np.empty((count, 4), np.uint64), np.empty(count))
    index_sorted(sets, time, event, ties == "efron")
    return sets


def patient_rows(x: Floats | None, patients: int) -> Floats:
    """Check a matrix's height, since compiled code does not; a vector is one column."""
    if x is None:
        return np.empty((patients, 0))
    x = np.asarray(x, dtype=np.float64)
    if x.ndim not in (1, 2) or len(x) != patients:
        raise ValueError(f"expected one row for each of {patients} patients, not shape {x.shape}")
    return x if x.ndim == 2 else x[:, None]


@compiled
def index_sorted(sets: RiskSets, time: Floats, event: Bools, efron: bool) -> None:
    """Fill `deaths` and `share` for the patients in `order`."""
    order, bounds, deaths, share = sets
    k = 0
    for stratum in range(len(bounds) - 1):
        first = k
        for i in range(bounds[stratum], bounds[stratum + 1]):
            if event[order[i]]:
                deaths[k, ROW], deaths[k, START] = i, bounds[stratum]
                k += 1
            if i + 1 < bounds[stratum + 1] and time[order[i + 1]] == time[order[i]]:
                continue
            for tied in range(first, k):
                before = np.int64(deaths[first, ROW]) - 1
                deaths[tied, LAST] = i
                deaths[tied, BEFORE] = before if before >= bounds[stratum] else len(order)
                share[tied] = (tied - first) / (k - first) if efron else 0.0
            first = k
