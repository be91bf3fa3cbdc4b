"""Filters that drop genes by their expression in the training samples."""

from typing import Literal

import numpy as np
from attrs import field, frozen
from attrs import validators as must

from lncsig_core import Context, Floats, Keep, Mapping, Samples, Transform, best, to_cpm, to_log2


def _levels(samples: Samples, context: Context) -> Floats | None:
    """Expression in linear units (CPM for counts), if it can be had."""
    if samples.scale == "log2":
        # Values that start at zero or above are log2(x + 1).
        return np.exp2(samples.values) - float(samples.values.min() >= 0)
    if samples.scale in ("counts", "linear"):
        return (to_cpm(samples) if samples.scale == "counts" else samples).values
    context.note(f"skipped, since {samples.scale} values have no expression level")
    return None


@frozen
class Detected(Transform):
    """Keep genes that are detected in enough samples.

    above: detected means above this level, in linear units (CPM for counts).
    share: a gene must be detected in more than this share of samples.
    samples: or else in at least this many.
    """

    name = "detected"
    above: float = field(default=0.0, validator=must.ge(0))
    share: float = field(default=0.5, validator=[must.ge(0), must.lt(1)])
    samples: int | None = field(default=None, validator=must.optional(must.ge(1)))

    def learn(self, samples: Samples, context: Context) -> Mapping | None:
        if not self.above and samples.scale in ("counts", "linear", "log2"):
            # On a log scale, zero is the matrix's lowest value, whatever was added to it.
            detected = samples.values > (samples.values.min() if samples.scale == "log2" else 0)
        elif (levels := _levels(samples, context)) is not None:
            detected = levels > self.above
        else:
            return None
        count = detected.sum(axis=0)
        kept = count >= self.samples if self.samples else count > self.share * len(samples)
        return Keep(samples.genes[kept])


@frozen
class Expressed(Transform):
    """Keep genes whose typical level is high enough.

    minimum: the lowest level kept, in linear units (CPM for counts).
    statistic: what is compared with it.
    """

    name = "expressed"
    minimum: float = field(default=1.0, validator=must.ge(0))
    statistic: Literal["median", "mean"] = "median"

    def learn(self, samples: Samples, context: Context) -> Mapping | None:
        if (levels := _levels(samples, context)) is None:
            return None
        if self.statistic == "mean":
            return Keep(samples.genes[levels.mean(axis=0) >= self.minimum])
        # Counting settles every gene but those split exactly in half, and needs no sort.
        twice = 2 * (levels >= self.minimum).sum(axis=0)
        kept, close = twice > len(samples), twice == len(samples)
        kept[close] = np.median(levels[:, close], axis=0) >= self.minimum
        return Keep(samples.genes[kept])


@frozen
class Variable(Transform):
    """Keep genes that vary.

    top: keep only this many, with the largest variance on the log scale.
    """

    name = "variable"
    top: int | None = field(default=None, validator=must.optional(must.ge(1)))

    def learn(self, samples: Samples, context: Context) -> Mapping | None:
        kept = np.ptp(samples.values, axis=0) > 0
        if self.top:
            kept &= best(to_log2(samples).values.var(axis=0), self.top)
        return Keep(samples.genes[kept])
