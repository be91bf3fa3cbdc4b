"""Conversions between the scales that expression comes on."""

import numpy as np

from lncsig_core.data.samples import Samples
from lncsig_core.errors import InputError


def to_cpm(samples: Samples) -> Samples:
    """Counts per million of each sample's library size."""
    if samples.library_size is None:
        raise InputError("counts need a library size")
    return samples.with_values(
        samples.values * (1e6 / samples.library_size)[:, None], scale="linear"
    )


def to_log2(samples: Samples, offset: float = 1.0) -> Samples:
    """log2(x + offset) of linear values or of counts per million; other scales are unchanged."""
    if samples.scale == "counts":
        samples = to_cpm(samples)
    if samples.scale != "linear":
        return samples
    shifted = samples.values + offset
    return samples.with_values(np.log2(shifted, out=shifted), scale="log2")
