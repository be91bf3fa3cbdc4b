"""What a method learns: everything needed to score a new patient."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from attrs import evolve, field, frozen

from lncsig_core.data.arrays import Floats, Ints, Names, as_names
from lncsig_core.data.matrix import Scale
from lncsig_core.data.samples import Samples
from lncsig_core.data.scale import converted
from lncsig_core.errors import InputError, some
from lncsig_core.steps.alignment import Alignment
from lncsig_core.steps.blockwise import Scratch
from lncsig_core.steps.curves import Baseline, Curves
from lncsig_core.steps.fit import Model
from lncsig_core.steps.gaps import Coding, coded
from lncsig_core.steps.learned import Learned
from lncsig_core.steps.library import NoLibrarySize, with_library_size
from lncsig_core.steps.profile import Profile
from lncsig_core.steps.stratify import Cutoffs
from lncsig_core.steps.transform import Mapping


@frozen(eq=False)
class Scores:
    """A signature's verdict on some samples. Group 0 has the lowest risk."""

    score: Floats
    group: Ints
    curves: Curves


def transformed(samples: Samples, mappings: Sequence[Mapping]) -> Samples:
    if not mappings:
        return samples
    samples = samples.narrowed(mappings[0].genes)
    return Scratch().mapped(samples, lambda some: reduce(lambda s, m: m(s), mappings, some))


def checked_score(model: Model, features: Samples) -> Floats:
    score = model(features)
    if score.shape != (len(features),):
        raise ValueError(
            f"the model gave scores of shape {score.shape} for {len(features)} patients"
        )
    if not np.isfinite(score).all():
        patients = some(features.ids[~np.isfinite(score)], 3)
        raise ValueError(f"the model gave a NaN or infinite score for {patients}")
    return score


@frozen(eq=False, kw_only=True)
class Signature(Learned):
    """Frozen mappings, a model and cut-offs.

    scale: of the expression that it was learned on.
    baseline: turns scores into survival curves, unless the model has its own.
    summed_over: the genes behind training's library size, if it reads one that was summed.
    profile, alignment: for data on another scale; None where only ranks in a sample matter.
    aliases: other names of its genes, as (alias, gene).
    trained_on: digests of the training patients' names, to recognise them in a later study.
    """

    scale: Scale
    mappings: tuple[Mapping, ...] = field()
    codings: tuple[Coding, ...]
    model: Model
    cutoffs: Cutoffs
    baseline: Baseline | None
    summed_over: Names | None = None
    profile: Profile | None = None
    alignment: Alignment | None = None
    aliases: tuple[tuple[str, str], ...] = ()
    trained_on: tuple[str, ...] = ()

    @mappings.validator
    def _has_input(self, _: object, mappings: tuple[Mapping, ...]) -> None:
        if not mappings:
            raise ValueError("the first mapping, which names the input genes, is missing")

    @property
    def genes(self) -> Names:
        """The genes that scoring reads."""
        return self.mappings[0].genes

    @property
    def needs(self) -> frozenset[str]:
        return self.model.needs.union(*(mapping.needs for mapping in self.mappings))

    def features(self, samples: Samples, *, align: bool | Samples = False) -> Samples:
        """What the model sees. `align` may give other samples of the cohort to align by."""
        samples = coded(self.named(samples), self.codings)
        if align is not False and self.alignment is not None:
            aligned = self.alignment.apply(samples, None if align is True else self.named(align))
            features = transformed(aligned, self.mappings[self.alignment.position :])
        else:
            features = transformed(samples, self.mappings)
        return features.select(self.model.features)

    def score(self, samples: Samples, *, align: bool | Samples = False) -> Scores:
        features = self.features(samples, align=align)
        score = checked_score(self.model, features)
        curves = self.baseline.curves(score) if self.baseline else self.model.curves(features)
        if curves is None:
            raise ValueError("the model gave no survival curves")
        return Scores(score, self.cutoffs.groups(score), curves)

    def named(self, samples: Samples) -> Samples:
        """The samples with our genes under our names. A missing one is an error."""
        samples = samples.including(self.genes) if len(samples.reserve) else samples
        absent = self.genes[samples.genes.get_indexer(self.genes) < 0]
        if not len(absent):
            return samples
        rows: dict[str, set[str]] = {gene: set() for gene in absent}
        for alias, gene in [*zip(absent, absent, strict=True), *self.aliases]:
            if gene in rows and (row := samples.find(alias)) and row not in self.genes:
                rows[gene].add(row)
        renamed = {next(iter(found)): gene for gene, found in rows.items() if len(found) == 1}
        if missing := list(absent.difference(list(renamed.values()), sort=False)):
            raise InputError(f"these genes of the signature are missing: {some(missing, 20)}")
        genes = as_names(renamed.get(gene, gene) for gene in samples.genes)
        return samples.with_values(samples.values, genes=genes)

    def on_training_scale(self, samples: Samples, *, each: bool = False) -> Samples:
        """New samples, ready to be scored without alignment; an error if they plainly are not.

        With `each`, one patient who is far out is enough.
        """
        samples = self.named(samples)
        if self.profile is None:
            if samples.scale == "standardized" and len(self.genes):
                raise InputError("standardized values cannot be ranked within a sample")
            return samples
        if samples.scale != self.scale:
            raise InputError(f"the values are {samples.scale}, and training's were {self.scale}")
        samples = self.with_library_size(samples)
        deviations = self.profile.against(self.as_profiled(samples))
        on_trust = self.summed_over is not None and samples.summed_over is None
        if on_trust and (reason := deviations.of_level()):
            raise NoLibrarySize(f"{reason}, whose library size was a sum over its file's genes")
        if reason := (each and deviations.of_patients()) or deviations.of_cohort():
            raise InputError(f"this is not on the training scale: {reason}")
        return samples

    def with_library_size(self, samples: Samples) -> Samples:
        wanted = samples.scale == "counts" and "library_size" in self.needs
        return with_library_size(samples, self.summed_over) if wanted else samples

    def prepared(self, samples: Samples, align: bool | None = None) -> tuple[Samples, bool]:
        """A cohort ready to be scored, and whether it is to be aligned: as told, or if needed."""
        samples = self.named(samples)
        if self.alignment is None:
            return self.on_training_scale(samples), False
        if align is not None:
            return (
                samples if align else self.with_library_size(converted(samples, self.scale))
            ), align
        try:
            return self.on_training_scale(samples), False
        except InputError:
            return samples, True

    def as_profiled(self, samples: Samples) -> Samples:
        """Counts are judged per million only if the signature reads them so."""
        if samples.scale == "counts" and "library_size" not in self.needs:
            return evolve(samples, library_size=np.full(len(samples), 1e6))
        return samples
