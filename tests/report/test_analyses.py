import numpy as np
import pandas as pd
import pytest
from attrs import frozen

import lncsig_core
from lncsig_core import Analyse, InputError, Table
from support import QUICK, files_of, run, simulation, spec

seen = []


@frozen
class Probe(Analyse):
    name = "probe"
    by_default = True

    def analyse(self, applied, context):
        seen.append(applied)
        yield Table("draw", "Draw", pd.DataFrame({"value": [context.rng.random()]}))

    def across(self, tables):
        yield Table("draws", "Draws", pd.concat(own["draw"] for _, own in tables))


@frozen
class Faulty(Analyse):
    name = "faulty"

    def analyse(self, applied, context):
        yield Table("half", "Half done", pd.DataFrame())
        raise ValueError("went wrong")


@frozen
class OnNormals(Probe):
    name = "on-normals"
    by_default = False
    needs = frozenset({"normal"})


@pytest.fixture(autouse=True)
def plugin():
    seen.clear()
    with lncsig_core.using(Probe, Faulty, OnNormals):
        yield


def two_cohorts():
    other = simulation(platform="array", validation=60).cohorts["validation"]
    return {"a": simulation(normals=20).cohorts["discovery"], "b": other}


def test_an_application_holds_what_the_signature_saw():
    result = run(cohorts=two_cohorts(), covariates=["age", "sex"], analyse=["probe"])
    assert "b" in result.study.aligned
    assert [(each.cohort.name, each.basis) for each in seen] == [
        ("a", "apparent"),
        ("b", "external"),
    ]
    for applied in seen:
        assert applied.signature.model(applied.features) == pytest.approx(applied.score)
        assert np.array_equal(applied.clinical.age, applied.cohort.samples.design().values[:, 0])
        assert (applied.resampled is not None) == (applied.cohort.name == "a")
    assert list(result.analyses["quick"]) == ["a/draw", "b/draw", "draws"]


def test_default_analyses_wait_until_they_are_asked_for():
    result = run(report=True)
    assert not seen
    assert {"discovery/draw", "discovery/members"} <= set(result.analyses["quick"])
    result.analyses["quick"]
    assert len(seen) == 1


def test_a_faulty_analysis_is_named_and_the_others_finish(tmp_path):
    result = lncsig_core.run(spec(analyse=["faulty", "probe", "probe"]), tmp_path, jobs=1)
    assert result.failures == {"analyse faulty": "ValueError: went wrong (quick, discovery)"}
    written = sorted(path.name for path in tmp_path.glob("analyses/quick/discovery/*"))
    assert written == ["draw-2.csv", "draw.csv"]


def test_a_missing_layer_is_a_sentence_or_if_no_cohort_has_it_an_error():
    result = run(cohorts=two_cohorts(), analyse=["on-normals"])
    assert result.analyses.findings("quick")[1].outputs == [
        "The analysis 'on-normals' needs `normal`, which cohort 'b' does not have."
    ]
    with pytest.raises(InputError, match="analyse 'on-normals': it needs `normal`"):
        lncsig_core.check(spec(analyse=["on-normals"]))


def test_analyses_are_the_same_when_resumed_and_skip_an_empty_signature(tmp_path):
    methods = {"quick": QUICK, "empty": QUICK | {"screen": {"cox": {"p": 1e-30}}}}
    settings = {"analyse": ["probe", "members", "cox-table"], "covariates": ["age"]}
    assert run(methods, two_cohorts(), tmp_path, **settings).analyses["empty"] == {}
    first = files_of(tmp_path)
    assert "analyses/quick/draws.csv" in first
    assert run(methods, two_cohorts(), tmp_path, **settings).timings["fits_computed"] == 0
    assert files_of(tmp_path) == first
