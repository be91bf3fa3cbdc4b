"""From a plan to a result."""

import time
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from attrs import evolve

from lncsig_core.data.ledger import Entry, Ledger
from lncsig_core.engine.combination import Combiner
from lncsig_core.engine.fitting import Fitted, Inputs
from lncsig_core.engine.nulls import Null, RandomSignatures
from lncsig_core.engine.plan import Plan
from lncsig_core.engine.predictions import folds_of, gather, predictions_frame, with_endpoints
from lncsig_core.engine.result import Result
from lncsig_core.engine.schedule import Fits, Progress, fit_all
from lncsig_core.engine.stability import overlap, stability
from lncsig_core.engine.store import Store
from lncsig_core.engine.workers import Workers, one_thread
from lncsig_core.errors import some
from lncsig_core.inference.assess import assess
from lncsig_core.inference.folds import held_out_c
from lncsig_core.steps.evaluate import Predictions

ALIGNED = "aligned: groups and calibration assume the training case mix"


def run_plan(plan: Plan, *, workers: Workers, store: Store | None, progress: Progress) -> Result:
    study, started = plan.study, time.perf_counter()
    validate = {dataset.name: dataset.cohort.samples for dataset in study.validate}
    overrides = {name: source.align for name, source in plan.spec.cohorts.items()}
    aligned, seed = frozenset(study.aligned), plan.spec.seed
    inputs = Inputs(study.train.cohort, validate, aligned, overrides, seed)
    with one_thread():
        fits = fit_all(inputs, plan.work(), workers=workers, store=store, progress=progress)
        timings = {
            "fits_computed": fits.computed,
            "fits_reused": fits.reused,
            "fitting_seconds": round(time.perf_counter() - started, 3),
        }
        return _conclude(plan, fits, timings, progress)


def _conclude(plan: Plan, fits: Fits, timings: dict[str, float], progress: Progress) -> Result:
    spec, study, splits = plan.spec, plan.study, (plan.final, *plan.folds)
    failures = {name: cause for name in spec.methods if (cause := fits.failure(name, splits))}
    finished = [name for name in spec.methods if name not in failures]
    final = {name: fits.of(name, [plan.final])[0][1] for name in finished}
    folds = {name: [fitted for _, fitted in fits.of(name, plan.folds)] for name in finished}
    notes = [*study.notes, *_notes(final)]

    predictions = [
        found
        for name in finished
        for found in gather(name, fits.of(name, splits), study, spec.horizons)
    ]
    combined = {} if spec.baseline in failures else _combinations(plan, fits, finished, notes)
    resampled = [found for found in predictions if found.basis == "resampled"]
    nulls = tuple(_nulls(plan, fits, resampled, final, progress))
    evaluated = with_endpoints(predictions, study)
    progress("Evaluating", 0, 1)
    assessment = assess(
        evaluated,
        spec.evaluate,
        seed=spec.seed,
        baseline=spec.baseline if spec.baseline in final else None,
        combined=combined,
        caveats=_caveats(plan, evaluated, final),
    )
    progress("Evaluating", 1, 1)

    features = {name: fitted.features for name, fitted in final.items()}
    seconds = {
        name: round(sum(f.seconds for f in (final[name], *folds[name])), 3) for name in final
    }
    return Result(
        spec=spec,
        study=study,
        assessment=assessment,
        leaderboard=_leaderboard(assessment.leaderboard, final, folds, study.caveats),
        predictions=predictions_frame(predictions, study),
        stability=stability(
            features, {n: [f.features for f in fs] for n, fs in folds.items() if fs}
        ),
        overlap=overlap(features),
        ledger=_ledger(plan, final).to_frame(),
        final=final,
        evaluated=tuple(evaluated),
        null_draws=nulls,
        failures={**failures, **assessment.failures},
        notes=tuple(notes),
        timings={**timings, "method_seconds": seconds},
    )


def _notes(final: Mapping[str, Fitted]) -> list[str]:
    """Each note once, with the methods that gave it."""
    methods: dict[str, list[str]] = {}
    for name, fitted in final.items():
        unsaved = () if fitted.exportable else ("not exportable: its model is not plain data",)
        for note in (*fitted.reported.notes, *unsaved):
            methods.setdefault(note, []).append(name)
    return [f"{some(names, 4)}: {note}" for note, names in methods.items()]


def _caveats(
    plan: Plan, evaluated: Sequence[Predictions], final: Mapping[str, Fitted]
) -> dict[tuple[str, str], str]:
    caveats = {}
    for found in evaluated:
        cohort = found.cohort.removesuffix(f":{found.endpoint}")
        aligned = final[found.method].scored[cohort].aligned
        parts = [plan.study.caveats[found.method], ALIGNED if aligned else ""]
        if any(parts):
            caveats[found.method, found.cohort] = "; ".join(filter(None, parts))
    return caveats


def _leaderboard(
    ranking: pd.DataFrame,
    final: Mapping[str, Fitted],
    folds: Mapping[str, Sequence[Fitted]],
    caveats: Mapping[str, str],
) -> pd.DataFrame:
    return ranking.assign(
        genes=[len(final[name].genes) for name in ranking.method],
        empty_folds=[
            np.mean([fitted.empty for fitted in folds[name]]) if folds[name] else np.nan
            for name in ranking.method
        ],
        note=[caveats[name] for name in ranking.method],
    )


def _ledger(plan: Plan, final: Mapping[str, Fitted]) -> Ledger:
    """An entry that several methods made stands once, naming them all."""
    methods: dict[Entry, list[str]] = {}
    for name, fitted in final.items():
        entries = list(fitted.reported.ledger)
        for dataset in plan.study.datasets:
            if scored := fitted.scored.get(dataset.name):
                left = tuple(dataset.cohort.samples.ids.delete(scored.rows))
                reason = "lacks a layer that the method needs"
                entries += [Entry(dataset.name, "patient", left, "dropped", reason)] if left else []
        for entry in entries:
            methods.setdefault(entry, []).append(name)
    made = [evolve(entry, method=some(names, 20)) for entry, names in methods.items()]
    return Ledger([*plan.study.ledger.entries, *made])


def _combinations(
    plan: Plan, fits: Fits, finished: Sequence[str], notes: list[str]
) -> dict[str, list[Predictions]]:
    outer = [split for split in (plan.final, *plan.folds) if split.identity in plan.inner]
    combiners = {split.identity: Combiner(plan.study, split) for split in outer}
    combined = {}
    for name in (name for name in plan.combined if name in finished):
        if cause := fits.failure(name, (s for splits in plan.inner.values() for s in splits)):
            notes.append(f"{name}: not combined with the covariates: {cause}")
            continue
        both = []
        for split, fitted in fits.of(name, outer):
            inner = [found for _, found in fits.of(name, plan.inner[split.identity])]
            both.append((split, combiners[split.identity](fitted, inner)))
        named = (
            evolve(found, method=f"{name}+{plan.spec.baseline}")
            for found in gather(name, both, plan.study, plan.spec.horizons)
        )
        combined[name] = with_endpoints(named, plan.study)
    return combined


def _nulls(
    plan: Plan,
    fits: Fits,
    resampled: Sequence[Predictions],
    final: Mapping[str, Fitted],
    progress: Progress,
) -> Iterator[Null]:
    for found in resampled if plan.permuted else ():
        null = Null(found.method, "permutation", held_out_c(found), np.zeros(0))
        if cause := fits.failure(found.method, (s for splits in plan.permuted for s in splits)):
            yield evolve(null, note=cause)
            continue
        shuffled = (
            evolve(
                found, outcome=s[0].outcome, folds=folds_of(fits.of(found.method, s), found.cohort)
            )
            for s in plan.permuted
        )
        yield evolve(null, draws=np.array([held_out_c(each) for each in shuffled]))
    if draws := plan.spec.nulls.random_signatures:
        random = RandomSignatures(plan.study.train.cohort, draws, plan.spec.seed)
        trained = {(split.repeat, split.fold): split.train for split in plan.folds}
        for done, found in enumerate(resampled):
            progress("Random signatures", done, len(resampled))
            rows = [
                np.intersect1d(
                    trained[f.repeat, f.fold], final[found.method].scored[found.cohort].rows
                )
                for f in found.folds
            ]
            yield random.null(found, final[found.method].genes, rows)
