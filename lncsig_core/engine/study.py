"""The cohorts of a spec, read, made comparable, and checked against its methods."""

from collections.abc import Mapping

import numpy as np
from attrs import evolve, frozen

from lncsig_core.data.arrays import Names
from lncsig_core.data.cohort import Dataset
from lncsig_core.data.ledger import Ledger
from lncsig_core.data.samples import Samples
from lncsig_core.errors import InputError, at, some, unknown
from lncsig_core.readers.dataset import match_genes, read_dataset
from lncsig_core.registry.saved import Saved
from lncsig_core.spec.experiment import Spec
from lncsig_core.steps.alignment import FEWEST_TO_ALIGN, Profile, with_library_size
from lncsig_core.steps.analyse import Analyse
from lncsig_core.steps.gaps import coded, learn_codings
from lncsig_core.steps.method import Method, lacking


@frozen(eq=False)
class Study:
    """The cohorts, and what was found in checking them.

    aligned: for each validation cohort that is aligned with training, the reason.
    seen: the (method, cohort) pairs where the method was built from that cohort.
    caveats: by method, what must be said beside each of its figures.
    """

    train: Dataset
    validate: tuple[Dataset, ...]
    aligned: Mapping[str, str]
    seen: frozenset[tuple[str, str]]
    caveats: Mapping[str, str]
    ledger: Ledger
    notes: tuple[str, ...]

    @property
    def datasets(self) -> tuple[Dataset, ...]:
        return (self.train, *self.validate)


def load_study(spec: Spec) -> Study:
    """Every input error that can be found without fitting is raised here."""
    ledger, notes, aligned = Ledger(), list[str](), {}
    train = _enrolled(read_dataset(spec.train, spec.cohorts[spec.train], spec.covariates, ledger))
    validate = []
    for name in spec.validate:
        source = spec.cohorts[name]
        other = read_dataset(name, source, spec.covariates, ledger, require_covariates=False)
        with at(source.where):
            if len(both := train.patients.intersection(other.patients)):
                raise InputError(
                    f"{len(both)} patients are in both '{train.name}' and the validation cohort "
                    f"'{name}': {some(both, 5)}. Remove them from one, or rename them if they "
                    "are different people"
                )
            other = _enrolled(match_genes(train, other, ledger))
            train = _narrowed(train, other, ledger, notes)
        validate.append(other)
    for position, other in enumerate(validate):
        source = spec.cohorts[other.name]
        with at(source.where):
            samples, reason = _comparable(train.cohort.samples, other.cohort.samples, source.align)
        validate[position] = _with_samples(other, samples)
        if reason:
            aligned[other.name] = reason
            notes.append(f"'{other.name}' is aligned with '{train.name}': {reason}.")
    for dataset in (train, *validate):
        with at(spec.cohorts[dataset.name].where):
            _log_gaps(dataset, train, ledger)
    if unused := spec.cohorts.keys() - {spec.train, *spec.validate}:
        notes.append(f"Neither train nor validate names {some(sorted(unused))}: not read.")

    for step in spec.listed_analyses:
        with at(f"{spec.where}: analyse '{step.name}'"):
            if caveat := _check_analysis(step, (train, *validate)):
                notes.append(f"{step.name}: {caveat}")

    caveats, seen = {}, set()
    for name, entry in spec.methods.items():
        with at(f"{entry.where}: method '{name}'"):
            if isinstance(entry.method.fit, Saved) and entry.method != Method(fit=entry.method.fit):
                raise InputError("a saved signature is a whole method, and takes no other step")
            caveats[name] = entry.method.check(train.cohort)
        for dataset in (train, *validate):
            if any(step.has_seen(dataset.cohort) for step in entry.method.walk()):
                seen.add((name, dataset.name))
                notes.append(f"'{name}' was built from '{dataset.name}': it is apparent there.")
    return Study(train, tuple(validate), aligned, frozenset(seen), caveats, ledger, tuple(notes))


def _check_analysis(step: Analyse, datasets: tuple[Dataset, ...]) -> str | None:
    """An analysis is checked against the first cohort that it can run on."""
    known = [str(column) for dataset in datasets for column in dataset.clinical]
    if absent := [column for column in step.columns if column not in known]:
        raise unknown("clinical column", absent[0], known)
    cohorts = [dataset.cohort for dataset in datasets]
    able = [cohort for cohort in cohorts if not lacking(step, cohort)]
    if not able:
        raise InputError(f"it needs {lacking(step, cohorts[0])}")
    return step.check(able[0])


def _with_samples(dataset: Dataset, samples: Samples) -> Dataset:
    return evolve(dataset, cohort=dataset.cohort.with_samples(samples))


def _enrolled(dataset: Dataset) -> Dataset:
    samples = dataset.cohort.samples
    reserve = samples.layer_genes("all_genes").difference(samples.genes, sort=False)
    cohort = evolve(dataset.cohort, patients=dataset.patients)
    return evolve(dataset, cohort=cohort.with_samples(evolve(samples, reserve=reserve)))


def _measured(samples: Samples) -> Names:
    return samples.genes[~np.isnan(samples.values).all(axis=0)]


def _narrowed(train: Dataset, other: Dataset, ledger: Ledger, notes: list[str]) -> Dataset:
    """The training cohort without the genes that `other` does not measure."""
    genes = train.cohort.genes
    shared = genes.isin(_measured(other.cohort.samples))
    if not shared.any():
        raise InputError(
            f"'{other.name}' shares no gene with '{train.name}': it has "
            f"{some(other.cohort.genes, 3)}, against {some(genes, 3)}. An `annotation` can match "
            "ids to symbols"
        )
    if not shared.all():
        ledger.add(train.name, "gene", genes[~shared], "dropped", f"not measured in {other.name}")
        notes.append(
            f"{(~shared).sum():,} of {len(genes):,} genes are not measured in '{other.name}' "
            f"and are dropped; {shared.sum():,} remain."
        )
    samples, theirs = train.cohort.samples.keep(shared), other.cohort.samples
    reserve = samples.reserve.intersection(theirs.genes.append(theirs.reserve))
    if samples.scale == theirs.scale == "counts":
        # Normalising by all genes must mean the same genes in both cohorts.
        common = samples.layer_genes("all_genes").intersection(theirs.layer_genes("all_genes"))
        samples = samples.with_layers(all_genes=samples.layer("all_genes", common))
    return _with_samples(train, evolve(samples, reserve=reserve))


def _comparable(train: Samples, other: Samples, align: bool | None) -> tuple[Samples, str | None]:
    """A validation cohort's samples ready for scoring, and why they need aligning, if they do."""
    reason = None
    if other.scale != train.scale:
        reason = f"its scale is {other.scale}, not {train.scale}"
    elif train.scale == "counts":
        try:
            other = with_library_size(other, train.summed_over)
        except InputError as error:
            reason = str(error)
    reason = reason or Profile.learn(train, train.genes[:0]).cohort_differs(other)
    if align is not None:
        reason = (reason or "the spec asks for it") if align else None
    if reason and len(other) < FEWEST_TO_ALIGN:
        raise InputError(f"{len(other)} patients are too few to align, and {reason}")
    return other, reason


def _log_gaps(dataset: Dataset, train: Dataset, ledger: Ledger) -> None:
    samples = dataset.cohort.samples
    codings = [c for c in learn_codings(train.cohort.samples) if c.name in samples.covariates]
    coded(samples, codings)  # refuses text where training had numbers
    for coding in codings:
        patients = samples.ids[coding.unknown(samples.covariates[coding.name]).to_numpy()]
        reason = f"{coding.name} is missing or unseen: training median or commonest level"
        ledger.add(dataset.name, "patient", patients, "imputed", reason)
    if dataset is not train:
        gappy = samples.genes[np.isnan(samples.values).any(axis=0)].intersection(train.cohort.genes)
        ledger.add(dataset.name, "gene", gappy, "imputed", "gaps are filled from training")
