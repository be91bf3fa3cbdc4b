"""Conversions between the scales that expression comes on."""

import numpy as np

from lncsig_core.data.arrays import Floats
from lncsig_core.data.matrix import Scale
from lncsig_core.data.samples import Samples
from lncsig_core.errors import InputError


def _per_million(samples: Samples) -> Floats:
    if samples.library_size is None:
        raise InputError("counts need a library size")
    return samples.values * (1e6 / samples.library_size)[:, None]


def to_cpm(samples: Samples) -> Samples:
    """Counts per million of each sample's library size."""
    return samples.with_values(_per_million(samples), scale="linear")


def to_log2(samples: Samples, offset: float = 1.0) -> Samples:
    """log2(x + offset) of linear values or of counts per million; other scales are unchanged."""
    if samples.scale not in ("counts", "linear"):
        return samples
    values = _per_million(samples) if samples.scale == "counts" else samples.values.copy()
    values += offset
    return samples.with_values(np.log2(values, out=values), scale="log2")


def converted(samples: Samples, scale: Scale) -> Samples:
    """The samples on `scale` as far as a change of unit can bring them; counts stand as CPM."""
    if scale == "log2":
        return to_log2(samples)
    if scale in ("linear", "counts") and samples.scale == "log2":
        return samples.with_values(np.maximum(np.exp2(samples.values) - 1, 0), scale="linear")
    return to_cpm(samples) if (samples.scale, scale) == ("counts", "linear") else samples
