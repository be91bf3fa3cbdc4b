"""One run with awkward names and awkward results, which several tests look at."""

import numpy as np
import pandas as pd
import pytest
from attrs import frozen

import lncsig_core
from lncsig_core import Analyse, Chart, Cutoffs, Fit, Stratify, Table
from support import QUICK, simulation, spec

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x$", "../a"]


@frozen
class Crash(Fit):
    name = "crash"

    def fit(self, cohort, context):
        raise RuntimeError("no luck")


@frozen
class OutOfReach(Stratify):
    name = "out-of-reach"

    def stratify(self, score, outcome, context):
        return Cutoffs([score.max() + 100])


def _bars(figure, data):
    figure.subplots().barh(data.gene, data.spread)


@frozen
class Spread(Analyse):
    name = "spread"

    def analyse(self, applied, context):
        data = pd.DataFrame({"gene": applied.members, "spread": np.ptp(applied.features.values, 0)})
        yield Table("spread", "Spread", data)
        if applied.basis == "apparent" and applied.method == HOSTILE[0]:
            yield Chart("spread", "Spread", data, _bars)
            yield Chart("broken", "Broken", data, lambda figure, data: data["absent"])


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """The result and its folder. The best genes and the methods have hostile names."""
    drawn = simulation(planted=4, validation=60)
    names = dict(zip(drawn.planted, HOSTILE, strict=True))
    cohorts = {
        new: {
            "expression": old["expression"] | {"path": old["expression"]["path"].rename(names)},
            "clinical": old["clinical"],
        }
        for new, old in zip(("<i>train</i>", "../test"), drawn.cohorts.values(), strict=True)
    }
    methods = {
        HOSTILE[0]: QUICK | {"screen": {"cox": {"top": 8}}},
        "$x$": QUICK | {"stratify": "out-of-reach"},
        "../a": QUICK | {"screen": {"cox": {"p": 1e-30}}},
        "=1+1": QUICK | {"fit": "crash"},
    }
    out = tmp_path_factory.mktemp("awkward") / "out"
    settings = {
        "covariates": ["age", "sex"],
        "horizons": [2],
        "evaluate": ["concordance", "logrank", "over-time", "decision"],
        "analyse": ["spread"],
        "nulls": {"random_signatures": 3},
        "combine": {"folds": 2},
        "report": True,
    }
    with lncsig_core.using(Crash, OutOfReach, Spread):
        return lncsig_core.run(spec(methods, cohorts, **settings), out, jobs=1), out
