"""The unit of work: some methods learned on one split, and their predictions."""

import time
from collections.abc import Mapping

import numpy as np
import pandas as pd
from attrs import Factory, evolve, frozen

from lncsig_core.data.arrays import Ints, Names
from lncsig_core.data.cohort import Cohort
from lncsig_core.data.ledger import Entry
from lncsig_core.data.samples import Samples
from lncsig_core.engine.splits import Split
from lncsig_core.errors import InputError
from lncsig_core.steps.context import Record
from lncsig_core.steps.learning import Learner, Trained, blaming
from lncsig_core.steps.method import Method
from lncsig_core.steps.serial import is_plain
from lncsig_core.steps.signature import Scores, Signature


@frozen(eq=False)
class Inputs:
    """What a worker is given: no validation cohort's outcomes.

    aligned: the validation cohorts to align with training.
    overrides: each cohort's `align` in the spec, for a signature that was trained elsewhere.
    """

    train: Cohort
    validate: Mapping[str, Samples]
    aligned: frozenset[str]
    overrides: Mapping[str, bool | None]
    seed: int


@frozen(eq=False)
class Scored:
    rows: Ints
    scores: Scores
    aligned: bool = False


@frozen(eq=False)
class Reported:
    """What the final fit's steps reported. `tables` has an entry for each of `method.steps`."""

    tables: tuple[dict[str, pd.DataFrame], ...] = ()
    notes: tuple[str, ...] = ()
    ledger: tuple[Entry, ...] = ()


@frozen(eq=False)
class Fitted:
    """One method on one split. `scored` is by cohort; `centre` and `spread` are of training scores.

    Only the final fit keeps its `signature`, and a resumed one only if it is plain data.
    """

    scored: dict[str, Scored]
    genes: Names
    features: Names
    empty: bool
    exportable: bool
    groups: int
    trained_on: int
    centre: float
    spread: float
    seconds: float
    signature: Signature | None = None
    reported: Reported = Factory(Reported)


def fit_split(
    inputs: Inputs, split: Split, methods: Mapping[str, Method]
) -> dict[str, Fitted | str]:
    """Each method's result, or the cause of its failure. The methods read the same data."""
    first = next(iter(methods.values()))
    samples = inputs.train.samples.including(first.listed_genes(inputs.train.samples))
    covered = samples.covered_by(first.layers(samples))
    train, test = split.train[covered[split.train]], split.test[covered[split.test]]
    cohort = evolve(inputs.train, samples=samples, outcome=split.outcome)
    rows = None if len(train) == len(cohort) else train
    learner = Learner(cohort, (inputs.seed, *split.identity), split.role == "final", rows)
    learner.expect(methods.values())
    results: dict[str, Fitted | str] = {}
    for name, method in sorted(methods.items(), key=lambda item: item[1].keys):
        try:
            results[name] = _fit(inputs, learner, method, samples, test)
        except Exception as error:
            results[name] = f"in {split}, {error}"
    return results


def _fit(inputs: Inputs, learner: Learner, method: Method, samples: Samples, test: Ints) -> Fitted:
    started, cohort = time.perf_counter(), inputs.train.name
    if signature := method.fit.ready_made:
        records = tuple(Record() for _ in method.steps)
        everyone = np.flatnonzero(samples.covered_by(signature.needs))
        score = _score(inputs, method, signature, cohort, samples, everyone).scores.score
        trained = Trained(signature, score, records)
    else:
        trained = learner.learn(method)
    signature, scored, reported = trained.signature, {}, Reported()
    with blaming(method.fit):
        if len(test):
            scored[cohort] = _score(inputs, method, signature, cohort, samples, test)
        if learner.final:
            external, skipped = _external(inputs, method, signature)
            scored |= external
            reported = _reported(method, trained, cohort, skipped)
    return Fitted(
        scored=scored,
        genes=signature.genes,
        features=signature.model.features,
        empty=signature.model.empty,
        exportable=learner.final and is_plain(signature),
        groups=signature.cutoffs.count,
        trained_on=len(learner.cohort if learner.rows is None else learner.rows),
        centre=float(trained.score.mean()),
        spread=float(np.ptp(trained.score) and trained.score.std()),
        seconds=time.perf_counter() - started,
        signature=signature if learner.final else None,
        reported=reported,
    )


def _score(
    inputs: Inputs, method: Method, signature: Signature, cohort: str, samples: Samples, rows: Ints
) -> Scored:
    """Score some of a cohort's samples. Alignment is judged by, and learned from, all of them."""
    align = cohort in inputs.aligned
    if method.fit.ready_made or (cohort in inputs.validate and not signature.alignment):
        samples, align = signature.prepared(samples, inputs.overrides[cohort])
    chosen = samples
    if len(rows) < len(samples):
        chosen = signature.named(samples).narrowed(signature.genes).take(rows)
    return Scored(rows, signature.score(chosen, align=align and samples), align)


def _reported(method: Method, trained: Trained, cohort: str, skipped: list[str]) -> Reported:
    records = trained.records
    by_step = list(zip(method.steps, records, strict=True))
    return Reported(
        tuple(record.tables for record in records),
        (*(f"{step.name}: {note}" for step, record in by_step for note in record.notes), *skipped),
        tuple(
            evolve(entry, cohort=cohort) for record in records for entry in record.ledger.entries
        ),
    )


def _external(
    inputs: Inputs, method: Method, signature: Signature
) -> tuple[dict[str, Scored], list[str]]:
    scored, skipped = {}, []
    for name, samples in inputs.validate.items():
        rows = np.flatnonzero(samples.covered_by(signature.needs))
        try:
            if not len(rows):
                raise InputError(f"no patient has {' and '.join(sorted(signature.needs))}")
            scored[name] = _score(inputs, method, signature, name, samples, rows)
        except InputError as error:
            skipped.append(f"not scored on '{name}': {error}")
    return scored, skipped
