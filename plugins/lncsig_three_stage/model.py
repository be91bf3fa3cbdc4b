"""The fitted stages. All are linear, so they fold into one weight for each measurement."""

import numpy as np
from attrs import field, frozen

from lncsig_core import (
    Curves,
    Floats,
    InputError,
    Learned,
    Model,
    Names,
    Samples,
    as_floats,
    as_names,
    some,
    weighted_sum,
)


@frozen(eq=False)
class LogNormalCurves(Curves):
    """S(t) = 1 - Phi((log t - mean) / sigma)."""

    mean: Floats
    sigma: float

    def at(self, times: Floats) -> Floats:
        from scipy.special import ndtr

        with np.errstate(divide="ignore"):
            return as_floats(ndtr((self.mean[:, None] - np.log(times)) / self.sigma))

    def median(self) -> Floats:
        return np.exp(np.clip(self.mean, -200, 200))


@frozen(eq=False)
class LayerWeights(Learned):
    """What copy number or protein adds to log time. `fill` stands in for a gap."""

    layer: str
    names: Names = field(converter=as_names)
    fill: Floats
    weights: Floats

    def __attrs_post_init__(self) -> None:
        self.check_lengths(self.names, self.fill, self.weights)

    def __call__(self, samples: Samples) -> Floats:
        if len(lacking := samples.ids[~samples.covered_by([self.layer])]):
            raise InputError(f"{self.layer} is not given for {some(lacking)}")
        if len(absent := self.names.difference(samples.layer_genes(self.layer))):
            raise InputError(f"the {self.layer} layer lacks {some(absent, 20)}")
        values = samples.layer(self.layer, self.names).values
        return weighted_sum(np.where(np.isnan(values), self.fill, values), self.weights)


@frozen(eq=False)
class LogNormalModel(Model):
    """The risk score is minus the expected log time, in days."""

    intercept: float
    weights: Floats
    layers: tuple[LayerWeights, ...]
    sigma: float

    def __attrs_post_init__(self) -> None:
        self.check_lengths(self.features, self.weights)

    @property
    def needs(self) -> frozenset[str]:
        return frozenset(part.layer for part in self.layers)

    def score(self, samples: Samples) -> Floats:
        log_time = self.intercept + weighted_sum(samples.values, self.weights)
        return -sum((part(samples) for part in self.layers), log_time)

    def curves(self, samples: Samples) -> Curves:
        return LogNormalCurves(-self(samples), self.sigma)
