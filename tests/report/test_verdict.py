import pytest

import lncsig_core
from lncsig_core import InputError
from support import QUICK, cli, run, simulation, write_spec

METHODS = {"quick": QUICK, "one": QUICK | {"screen": {"cox": {"top": 1}}}}


def verdict(effect, methods):
    cohorts = simulation(patients=240, effect=effect).cohorts
    return " ".join(lncsig_core.verdict(run(methods, cohorts, covariates=["sex"], combine={})))


def test_a_real_signal_is_credited():
    text = verdict(1.5, {"quick": QUICK})
    assert text.startswith("quick ranks first of 2 methods")
    assert "That is better than chance" in text and "Its lead is more than luck" in text
    assert "quick adds to the clinical factors (sex)" in text


def test_noise_is_not():
    text = verdict(0.0, METHODS)
    assert "not shown to be better than chance" in text and "Its lead may be luck" in text
    assert "adds nothing to the clinical factors" in text


def test_a_handful_of_events_earns_no_credit():
    cohort = simulation(effect=2.0, censoring=0.75).cohorts["discovery"]
    cohorts = {"c": cohort | {"clinical": {"path": cohort["clinical"], "unit": "days"}}}
    result = run(cohorts=cohorts, resampling={"holdout": 0.3})
    assert result.assessment.winner.naive > 0.8
    text = " ".join(lncsig_core.verdict(result))
    assert "too few for an interval" in text and "better than chance" not in text


def test_the_command_prints_it(tmp_path):
    printed = cli("run", write_spec(tmp_path), "--out", tmp_path / "out", "--jobs", 1).stdout
    assert "quick has a held-out concordance" in printed


def test_the_report_cannot_name_an_unknown_method():
    with pytest.raises(InputError, match="Did you mean 'quick'"):
        run(report={"methods": ["quik"]})
