"""Gathering fits into the predictions that evaluation takes."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from attrs import evolve

from lncsig_core.data.cohort import Dataset
from lncsig_core.engine.fitting import Fitted, Scored
from lncsig_core.engine.splits import Split
from lncsig_core.engine.study import Study
from lncsig_core.steps.evaluate import Basis, Fold, Predictions
from lncsig_core.steps.stratify import group_labels

COLUMNS = ["method", "cohort", "basis", "repeat", "fold", "sample", "score", "group"]


def as_fold(split: Split, scored: Scored, groups: int, trained_on: int) -> Fold:
    return Fold(
        repeat=split.repeat,
        fold=split.fold,
        rows=scored.rows,
        score=scored.scores.score,
        group=scored.scores.group,
        groups=groups,
        curves=scored.scores.curves,
        curve_rows=np.arange(len(scored.rows)),
        trained_on=trained_on,
    )


def folds_of(fits: Iterable[tuple[Split, Fitted]], cohort: str) -> tuple[Fold, ...]:
    return tuple(
        as_fold(split, fitted.scored[cohort], fitted.groups, fitted.trained_on)
        for split, fitted in fits
        if cohort in fitted.scored
    )


def gather(
    method: str, fits: Sequence[tuple[Split, Fitted]], study: Study, horizons: tuple[float, ...]
) -> Iterator[Predictions]:
    """A method's predictions on every cohort and basis, from its final fit and its folds."""
    final = [pair for pair in fits if pair[0].role == "final"]
    resampled = [pair for pair in fits if pair[0].role == "fold"]
    wanted: list[tuple[Dataset, Basis, list[tuple[Split, Fitted]]]] = [
        (study.train, "apparent", final),
        (study.train, "resampled", resampled),
    ]
    for dataset in study.validate:
        seen = (method, dataset.name) in study.seen
        wanted.append((dataset, "apparent" if seen else "external", final))
    for dataset, basis, some in wanted:
        if folds := folds_of(some, dataset.name):
            yield Predictions(method, dataset.name, basis, dataset.cohort.outcome, folds, horizons)


def with_endpoints(predictions: Iterable[Predictions], study: Study) -> list[Predictions]:
    """The predictions, each followed by itself against its cohort's further endpoints."""
    endpoints = {dataset.name: dataset.endpoints for dataset in study.datasets}
    found = []
    for main in predictions:
        found.append(main)
        for name, outcome in endpoints[main.cohort].items():
            other = evolve(main, cohort=f"{main.cohort}:{name}", outcome=outcome, endpoint=name)
            if (known := other.among(~np.isnan(outcome.time))).folds:
                found.append(known)
    return found


def predictions_frame(predictions: Iterable[Predictions], study: Study) -> pd.DataFrame:
    ids = {dataset.name: dataset.cohort.samples.ids.to_numpy() for dataset in study.datasets}
    parts = [(p, fold) for p in predictions if not p.endpoint for fold in p.folds]
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    labels = [(p.method, p.cohort, p.basis, f.repeat or None, f.fold or None) for p, f in parts]
    heads = pd.DataFrame(labels, columns=COLUMNS[:5]).astype({"repeat": "Int64", "fold": "Int64"})
    frame = heads.loc[heads.index.repeat([len(fold.rows) for _, fold in parts])]
    return frame.reset_index(drop=True).assign(
        sample=np.concatenate([ids[p.cohort][fold.rows] for p, fold in parts]),
        score=np.concatenate([fold.score for _, fold in parts]),
        group=np.concatenate([np.array(group_labels(f.groups))[f.group] for _, f in parts]),
    )
