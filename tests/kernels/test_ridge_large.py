import numpy as np
import pytest

from lncsig_core import kernels
from lncsig_core.kernels import ridge


@pytest.mark.parametrize("shape", [(60, 200), (200, 30)])
def test_a_fit_on_the_genes_equals_one_on_their_components(monkeypatch, shape):
    rng = np.random.default_rng(0)
    x, age = (
        5 + rng.normal(size=shape) + rng.normal(size=(shape[0], 1)),
        rng.normal(size=(shape[0], 2)),
    )
    x[:, 3], scale = 7.0, rng.uniform(0.2, 2, shape[1])
    time, event = np.ceil(20 * rng.exponential(np.exp(5 - x[:, 0]))), rng.random(shape[0]) < 0.7
    expected = kernels.cox_ridge(x * scale, time, event, None, covariates=age, penalty=0.5)
    for large in (10**6, 0):
        monkeypatch.setattr(ridge, "_LARGE", large)
        found = kernels.cox_ridge(x, time, event, None, covariates=age, penalty=0.5, scale=scale)
        np.testing.assert_allclose(found.beta, expected.beta * scale, atol=1e-6)
        np.testing.assert_allclose(found.covariate_beta, expected.covariate_beta, atol=1e-5)
        assert found.converged
        assert found.beta[3] == 0
