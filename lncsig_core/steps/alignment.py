"""Telling that samples are on another scale than training's, and bringing them onto it."""

import numpy as np
from attrs import evolve, field, frozen

from lncsig_core.data.arrays import Floats, Names, as_floats, as_names, moments
from lncsig_core.data.matrix import Scale
from lncsig_core.data.samples import Samples
from lncsig_core.data.scale import to_log2
from lncsig_core.errors import InputError, some
from lncsig_core.steps.learned import Learned

SENTINELS = 200
FEWEST_TO_ALIGN = 10


def with_library_size(samples: Samples, summed_over: Names | None) -> Samples:
    """Counts with a library size that means what training's did."""
    absent = summed_over
    if summed_over is not None and "all_genes" in samples.provides:
        absent = summed_over.difference(samples.layer_genes("all_genes"), sort=False)
        if not len(absent):
            counts = samples.layer("all_genes", summed_over).values
            return evolve(samples, library_size=np.nansum(counts, axis=1), summed_over=summed_over)
    if samples.library_size is not None and samples.summed_over is None:
        return samples
    if absent is None:
        raise InputError("training counts came with a library_size column, and these have none")
    raise InputError(
        "these counts have no library_size column, and lack genes "
        f"that training's library size was summed over: {some(absent)}"
    )


@frozen(eq=False)
class Profile(Learned):
    """Mean and SD in training, on the log scale, of some genes by which to judge new samples."""

    genes: Names = field(converter=as_names)
    mean: Floats
    sd: Floats

    def __attrs_post_init__(self) -> None:
        self.check_lengths(self.genes, self.mean, self.sd)

    @classmethod
    def learn(cls, samples: Samples, include: Names) -> "Profile":
        spread = samples.genes[:: max(len(samples.genes) // SENTINELS, 1)]
        chosen = samples.select(spread.union(include[:SENTINELS]))
        mean, sd = moments(to_log2(chosen).values)
        return cls(chosen.genes[sd > 0], mean[sd > 0], sd[sd > 0])

    def _deviations(self, samples: Samples) -> Floats:
        shared = self.genes.isin(samples.genes)
        z = (to_log2(samples.select(self.genes[shared])).values - self.mean[shared]) / self.sd[
            shared
        ]
        return as_floats(z[:, ~np.isnan(z).all(axis=0)])

    def cohort_differs(self, samples: Samples, fewest_genes: int = 1) -> str | None:
        """How a cohort's typical gene differs by more than case mix would explain, if it does."""
        z = self._deviations(samples)
        if len(z) < FEWEST_TO_ALIGN or z.shape[1] < fewest_genes:
            return self.patients_differ(samples)
        mean, sd = moments(z)
        shift, ratio = np.median(np.abs(mean)), np.median(sd)
        if shift > 1:
            return f"its typical gene lies {shift:.1f} SD from the training mean"
        if not 2 / 3 <= ratio <= 3 / 2:
            return f"its typical gene has {ratio:.2g} times the training SD"
        return self.patients_differ(samples)

    def patients_differ(self, samples: Samples) -> str | None:
        """How the typical patient, judged alone, is too far out to be on this scale, if so."""
        z = np.abs(self._deviations(samples))
        if not z.size:
            return None
        distance = np.median(np.nanmedian(z[~np.isnan(z).all(axis=1)], axis=1))
        # A real patient can be extreme in a few genes, but not in most of many.
        limit = 3 if z.shape[1] >= 10 else 5 if z.shape[1] >= 3 else 20
        if distance > limit:
            return f"its typical value lies {distance:.1f} SD from the training mean"
        return None


@frozen(eq=False)
class Alignment(Learned):
    """Training mean and SD of the features after the `position` mappings that set the unit."""

    position: int
    scale: Scale
    genes: Names = field(converter=as_names)
    mean: Floats
    sd: Floats

    def __attrs_post_init__(self) -> None:
        self.check_lengths(self.genes, self.mean, self.sd)

    @classmethod
    def learn(cls, position: int, features: Samples) -> "Alignment":
        return cls(position, features.scale, features.genes, *moments(features.values))

    def apply(self, samples: Samples, like: Samples | None = None) -> Samples:
        """Give each gene its training mean and SD, judging by `like` or else by the samples."""
        values = to_log2(samples.select(self.genes)).values
        basis = values if like is None else to_log2(like.select(self.genes)).values
        if len(basis) < FEWEST_TO_ALIGN:
            raise InputError(
                f"alignment learns each gene's mean and SD, and needs {FEWEST_TO_ALIGN} "
                f"or more samples; there are {len(basis)}"
            )
        mean, sd = moments(basis)
        z = np.nan_to_num((values - mean) / np.where(sd > 0, sd, np.inf))
        return samples.with_values(self.mean + self.sd * z, scale=self.scale, genes=self.genes)
