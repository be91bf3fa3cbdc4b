"""Every built-in step passes the suite, and every check can fail."""

import numpy as np
import pytest
from attrs import field, frozen

import lncsig_core
from lncsig_core import Fit, GeneWise, LinearModel, Model, Transform, kernels
from lncsig_core.conformance.checks import CHECKS
from lncsig_core.conformance.suite import run_check

test_built_in_steps = lncsig_core.conformance_test("lncsig", examples=1)


def marginal(cohort):
    return kernels.cox_screen(cohort.values, cohort.time, cohort.event).beta


def fit_step(function, needs_features=True):
    members = {
        "name": "broken",
        "fit": lambda self, cohort, context: function(cohort),
        "needs_features": needs_features,
    }
    return frozen(type("Broken", (Fit,), members))


def linear(weights, **options):
    return fit_step(lambda cohort: LinearModel(cohort.genes, weights(cohort)), **options)


def modifying(cohort):
    cohort.outcome.time[0] += 1
    return marginal(cohort)


@frozen(eq=False)
class BatchCentred(Model):
    def score(self, samples):
        return samples.values[:, 0] - samples.values[:, 0].mean()


@frozen(eq=False)
class Forgetful(Model):
    weight: float = field(converter=lambda weight: weight + 1)

    def score(self, samples):
        return self.weight * samples.values[:, 0]


@frozen(eq=False)
class WithinSample(GeneWise):
    def apply(self, samples):
        return samples.with_values(samples.values - samples.values.mean(axis=1, keepdims=True))


@frozen
class NotGeneWise(Transform):
    name = "broken"

    def learn(self, samples, context):
        return WithinSample(samples.genes)


BROKEN = {
    "same_seed_same_result": linear(lambda c: np.random.default_rng().random(len(c.genes))),
    "inputs_not_modified": linear(modifying),
    "order_irrelevant": linear(lambda c: marginal(c) * np.arange(len(c.genes))),
    "patients_independent": fit_step(lambda c: BatchCentred(c.genes)),
    "restriction_keeps_features": NotGeneWise,
    "higher_is_riskier": linear(lambda c: -marginal(c)),
    "survives_saving": fit_step(lambda c: Forgetful(c.genes, 1.0)),
    "copes_with_constant_genes": linear(lambda c: 1 / c.values.std(axis=0)),
    "copes_with_ties": linear(lambda c: marginal(c) / np.median(np.diff(np.sort(c.time)))),
    "copes_with_an_empty_screen": fit_step(lambda c: LinearModel([c.genes[0]], [1]), False),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", CHECKS)
def test_each_check_fails_on_a_step_that_breaks_it(name):
    with lncsig_core.using(BROKEN[name]), pytest.raises((AssertionError, IndexError)):
        run_check(BROKEN[name], name, 1, 80)


def test_a_sound_step_of_the_same_make_passes_all():
    assert set(lncsig_core.check_plugin(linear(marginal)).result) == {"passed"}
