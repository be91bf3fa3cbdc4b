"""R's stored answers, and a way to call one step and read its tables."""

import json
from pathlib import Path

import numpy as np

from lncsig_core import Cohort, Context
from lncsig_core.steps.context import Record


def stored(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_bytes())


def arrays(answer):
    return np.array(answer["x"]), np.array(answer["time"], float), np.array(answer["event"])


def cohort_of(answer):
    return Cohort.from_arrays(*arrays(answer))


def recorded(step, *inputs):
    """What the step gives, and the tables and notes that it leaves in a final fit."""
    context = Context(record=Record())
    return step(*inputs, context), context.record


def drawn(seed, patients, genes, effects=(), followed=2.0, skewed=False):
    """Genes, tied times and events, with the first genes' log hazard ratios given."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, genes)) + 0.5 * rng.normal(size=(patients, 1))
    death = rng.exponential(np.exp(-x[:, : len(effects)] @ np.array(effects)))
    lost = rng.exponential(followed, patients)
    if skewed:
        x = np.exp(x) * (rng.random(x.shape) < rng.random(genes))
    return x, np.ceil(30 * np.minimum(death, lost)), death <= lost
