"""Making the training and validation cohorts agree in genes, scale and covariates."""

import numpy as np
from attrs import evolve

from lncsig_core.data.cohort import Dataset
from lncsig_core.data.ledger import Ledger
from lncsig_core.data.samples import Samples
from lncsig_core.data.scale import converted
from lncsig_core.errors import InputError, some
from lncsig_core.steps.alignment import FEWEST_TO_ALIGN
from lncsig_core.steps.gaps import Impute, coded, learn_codings
from lncsig_core.steps.library import NoLibrarySize, summed, with_library_size
from lncsig_core.steps.profile import Profile

NEARLY_ALL_READS = 0.9


def narrowed(train: Dataset, other: Dataset, ledger: Ledger, notes: list[str]) -> Dataset:
    """The training cohort without the genes that `other` does not measure."""
    genes, theirs = train.cohort.genes, other.cohort.samples
    shared = genes.isin(theirs.genes[np.isnan(theirs.values).mean(axis=0) <= Impute().max_missing])
    if not shared.any():
        raise InputError(
            f"'{other.name}' shares no gene with '{train.name}': it has "
            f"{some(theirs.genes, 3)}, against {some(genes, 3)}. An `annotation` can match "
            "ids to symbols"
        )
    if not shared.all():
        ledger.add(train.name, "gene", genes[~shared], "dropped", f"not measured in {other.name}")
        notes.append(
            f"{(~shared).sum():,} of {len(genes):,} genes are not measured in '{other.name}' "
            f"and are dropped; {shared.sum():,} remain."
        )
    samples = train.cohort.samples.keep(shared)
    reserve = samples.reserve.intersection(theirs.genes.append(theirs.reserve))
    if samples.scale == theirs.scale == "counts":
        # Normalising by all genes must mean the same genes in both cohorts.
        common = samples.layer_genes("all_genes").intersection(theirs.layer_genes("all_genes"))
        same = common.equals(samples.genes)  # then one copy serves for both
        whole = samples.expression if same else samples.layer("all_genes", common)
        samples = samples.with_layers(all_genes=whole)
    return train.with_samples(evolve(samples, reserve=reserve))


def comparable(train: Samples, other: Samples, align: bool | None) -> tuple[Samples, str | None]:
    """A validation cohort's samples ready for scoring, and why they need aligning, if they do."""
    reason = None
    if other.scale != train.scale:
        reason = f"its scale is {other.scale}, not {train.scale}"
    elif train.scale == "counts":
        try:
            other = _with_like_library_size(train, other)
        except NoLibrarySize as error:
            reason = str(error)
    if reason is None:
        deviations = Profile.learn(train, train.genes[:0]).against(other)
        on_trust = train.summed_over is not None and other.summed_over is None
        reason = deviations.of_cohort() or (deviations.of_level() if on_trust else None)
    if align is False:
        return converted(other, train.scale), None
    reason = reason or ("the spec asks for it" if align else None)
    if reason and len(other) < FEWEST_TO_ALIGN:
        raise InputError(f"{len(other)} patients are too few to align, and {reason}")
    return other, reason


def _with_like_library_size(train: Samples, other: Samples) -> Samples:
    """Where the shared genes hold nearly all of training's reads, the rest are allowed for."""
    shared = train.layer_genes("all_genes")
    if train.summed_over is not None and len(shared) < len(train.summed_over):
        share = np.median(np.nansum(train.layer("all_genes").values, axis=1) / train.library_size)
        if share >= NEARLY_ALL_READS:
            other = summed(other, shared)
            return evolve(other, library_size=other.library_size / share)
    return with_library_size(other, train.summed_over)


def with_usable_covariates(
    dataset: Dataset, train: Dataset, ledger: Ledger, notes: list[str]
) -> Dataset:
    """A covariate that would mostly be filled in says nothing, and would flatter any signature."""
    samples = dataset.cohort.samples
    codings = [c for c in learn_codings(train.cohort.samples) if c.name in samples.covariates]
    coded(samples, codings)  # refuses text where training had numbers
    for coding in codings:
        unknown = coding.unknown(samples.covariates[coding.name]).to_numpy()
        fault = f"'{coding.name}' is missing or has a level unseen in training"
        share = f"{fault} in {unknown.mean():.0%} of '{dataset.name}'"
        if dataset is train and unknown.all():
            raise InputError(f"the covariate '{coding.name}' is missing in every patient")
        if dataset is not train and unknown.mean() > 0.5:
            notes.append(f"{share}, so it is not used there.")
            samples = evolve(samples, covariates=samples.covariates.drop(columns=coding.name))
            continue
        reason = f"{fault}: the training median or commonest level is used"
        ledger.add(dataset.name, "patient", samples.ids[unknown], "imputed", reason)
        if unknown.mean() > Impute().max_missing:
            notes.append(f"{share}; filling it in weakens the clinical baseline.")
    return dataset.with_samples(samples)
