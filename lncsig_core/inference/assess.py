"""Everything that a run concludes from its predictions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from lncsig_core.inference.comparisons import Difference, Multipliers, compare, difference
from lncsig_core.inference.judged import HARRELL, Judged
from lncsig_core.inference.leaderboard import against, leaderboard, rank
from lncsig_core.inference.meta import across_cohorts
from lncsig_core.inference.winner import Winner, crown
from lncsig_core.steps.evaluate import Evaluate, Predictions
from lncsig_core.steps.outputs import Chart, Table

# With more methods, only Harrell's C is compared, and only with the best and the baseline.
ALL_PAIRS_UP_TO = 20

METRICS = "method cohort basis metric horizon value low high patients events note"
COMPARISONS = "method versus cohort basis metric difference low high p p_adjusted horizon"
ADDED_VALUE = "method cohort basis clinical alone combined difference low high p_adjusted"


@frozen(eq=False)
class Assessment:
    """metrics, comparisons: the tables of those names.

    added_value: Harrell's C of the covariates, a score and both, and the gain of both over the
        covariates, on the same patients.
    external: random-effects summaries across external cohorts.
    failures: the cause, for each evaluate step that raised.
    """

    metrics: pd.DataFrame
    comparisons: pd.DataFrame
    leaderboard: pd.DataFrame
    winner: Winner | None
    added_value: pd.DataFrame
    external: pd.DataFrame
    outputs: list[tuple[Predictions, Table | Chart]]
    failures: dict[str, str]


def assess(
    predictions: Sequence[Predictions],
    evaluators: Sequence[Evaluate],
    *,
    seed: int,
    baseline: str | None = None,
    combined: Mapping[str, Sequence[Predictions]] = MappingProxyType({}),
    caveats: Mapping[tuple[str, str], str] = MappingProxyType({}),
) -> Assessment:
    """Evaluate, compare and rank the methods.

    baseline: the name of the method that uses the covariates alone.
    combined: by method, the predictions of its score combined with the covariates. They are
        compared with the baseline, and not ranked.
    caveats: by method and cohort, a note for all those rows of `metrics`.
    """
    judged = _judge(predictions, evaluators)
    few = len({each.method for each in judged}) <= ALL_PAIRS_UP_TO
    joint = {
        method: _by_setting(_judge(combined[method], evaluators if few else (), apparent=False))
        for method in sorted(combined)
    }
    ranked: list[Judged] = []
    leads: dict[str, Difference] = {}
    winner = None
    compared: list[tuple[Any, ...]] = []
    added: list[tuple[Any, ...]] = []
    for setting, rivals in _by_setting(judged).items():
        multipliers = Multipliers(seed, len(rivals[0].scored))
        keys = dict.fromkeys(key for each in rivals for key in each.paired) if few else [HARRELL]
        families = {key: compare(combinations(rivals, 2), key, multipliers) for key in keys}
        order = rank(rivals, families[HARRELL])
        if order and setting[1] == "resampled" and not rivals[0].predictions.endpoint:
            ranked, leads = order, against(order[0].method, families[HARRELL])
            winner = _winner(ranked, leads, multipliers)
        anchors = {baseline, *(each.method for each in (ranked or order)[:1])}
        for family in families.values():
            listed = (each for each in family if few or {each.method, each.versus} & anchors)
            compared += _rows(
                (e.reversed() if e.method == baseline else e for e in listed), setting
            )

        alone = {each.method: each for each in rivals}
        if baseline in alone:
            clinical = alone[baseline]
            both = {m: found[setting][0] for m, found in joint.items() if setting in found}
            pairs = [(each, clinical) for each in both.values()]
            gains = {key: compare(pairs, key, multipliers) for key in keys}
            compared += _rows((each for family in gains.values() for each in family), setting)
            added += _added_value(alone, both, gains[HARRELL], setting)

    return Assessment(
        metrics=_table(_metric_rows(judged, caveats), METRICS).astype({"horizon": float}),
        comparisons=_table(compared, COMPARISONS).astype({"horizon": float}),
        leaderboard=leaderboard(judged, ranked, leads),
        winner=winner,
        added_value=_table(added, ADDED_VALUE),
        external=across_cohorts(judged),
        outputs=[(each.predictions, output) for each in judged for output in each.outputs],
        failures=_failures(judged),
    )


def _judge(
    predictions: Sequence[Predictions], evaluators: Sequence[Evaluate], apparent: bool = True
) -> list[Judged]:
    """In order of the methods' names, so that their order in the spec changes nothing."""
    followed = (each.among(np.isfinite(each.outcome.time)) for each in predictions)
    ordered = sorted((each for each in followed if each.folds), key=lambda each: each.method)
    final = {(each.method, each.cohort): each for each in ordered if each.basis == "apparent"}
    return [
        Judged.of(each, final.get((each.method, each.cohort)), evaluators)
        for each in ordered
        if apparent or each.basis != "apparent"
    ]


def _by_setting(judged: Sequence[Judged]) -> dict[tuple[str, str], list[Judged]]:
    """The held-out predictions by cohort and basis, resampled ones first."""
    settings: dict[tuple[str, str], list[Judged]] = {}
    for basis in ("resampled", "external"):
        for each in sorted(judged, key=lambda each: each.predictions.cohort):
            if each.predictions.basis == basis:
                settings.setdefault((each.predictions.cohort, basis), []).append(each)
    return settings


def _winner(
    ranked: Sequence[Judged], leads: Mapping[str, Difference], multipliers: Multipliers
) -> Winner:
    rivals = [each for each in ranked[1:] if each.method in leads]
    gaps = [0.0, *(leads[each.method].value for each in rivals)]
    return crown([ranked[0], *rivals], gaps, multipliers)


def _rows(differences: Iterable[Difference], setting: tuple[str, str]) -> Iterator[tuple[Any, ...]]:
    for each in differences:
        names = (each.method, each.versus, *setting, each.first.name)
        yield (*names, each.value, *each.interval, each.p, each.p_adjusted, each.first.horizon)


def _added_value(
    alone: Mapping[str, Judged],
    both: Mapping[str, Judged],
    gains: Sequence[Difference],
    setting: tuple[str, str],
) -> Iterator[tuple[Any, ...]]:
    by_name = {gain.method: gain for gain in gains}
    for method, joint in both.items():
        if (gain := by_name.get(joint.method)) and method in alone:
            own = difference(alone[method], alone[gain.versus], HARRELL)
            values = (gain.second.value, own.first.value if own else np.nan, gain.first.value)
            yield (method, *setting, *values, gain.value, *gain.interval, gain.p_adjusted)


def _metric_rows(
    judged: Sequence[Judged], caveats: Mapping[tuple[str, str], str]
) -> Iterator[tuple[Any, ...]]:
    for each in judged:
        method, cohort = each.method, each.predictions.cohort
        counts = (int(each.scored.sum()), int(each.predictions.outcome.event[each.scored].sum()))
        for metric in each.metrics:
            names = (method, cohort, each.predictions.basis, metric.name, metric.horizon)
            note = "; ".join(filter(None, (metric.note, caveats.get((method, cohort)))))
            yield (*names, metric.value, metric.low, metric.high, *counts, note)


def _failures(judged: Sequence[Judged]) -> dict[str, str]:
    """Each step's first failure."""
    failures: dict[str, str] = {}
    for each in judged:
        place = f"{each.method}, {each.predictions.cohort}, {each.predictions.basis}"
        for step, cause in each.failures.items():
            failures.setdefault(f"evaluate {step}", f"{cause} ({place})")
    return failures


def _table(rows: Iterable[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=columns.split())
