import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest


@pytest.fixture(scope="session")
def r():
    """The inputs and answers of tests/reference/kernels.R."""
    stored = json.loads((Path(__file__).parents[1] / "reference" / "kernels.json").read_text())
    arrays = {
        key: np.array(stored[key]) for key in ("x", "time", "event", "site", "shift", "folds")
    }
    arrays["time"] = arrays["time"].astype(float)
    return SimpleNamespace(**(stored | arrays), outcome=(arrays["time"], arrays["event"]))


@pytest.fixture(scope="session")
def draw():
    """Make awkward patients from a seed: tied times, and every third gene a sparse count."""

    def patients(seed, n, p):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
        death, lost = rng.exponential(np.exp(-0.6 * x[:, 0])), rng.exponential(2, n)
        x[:, 2::3] = rng.poisson(np.exp(x[:, 2::3] - 3))
        return x, np.ceil(np.minimum(death, lost) * rng.choice([4, 400])), death <= lost

    return patients
