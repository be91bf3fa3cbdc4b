"""The log-normal fit against R, the stages against plain least squares, and the recipes."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sksurv.nonparametric import CensoringDistributionEstimator
from sksurv.util import Surv

import lncsig_core
from lncsig_core import Cohort, Context, InputError, Matrix, Outcome, Samples
from lncsig_core.steps.context import Record
from lncsig_three_stage.lognormal import fit_lognormal
from lncsig_three_stage.stages import Aft, ThreeStage, TwoStage
from support import cli, real, resampled_c, run, scores, simulation, spec

R = json.loads((Path(__file__).parents[1] / "reference/aft.json").read_text())
OUTCOME = Outcome(R["time"], R["event"])
BOTH = {"three": "three-stage", "two": "two-stage"}
SIZE = {"patients": 400, "genes": 40, "planted": 3, "effect": 0.5, "proteins": 8}


def matrix(values, names):
    return Matrix(values, [f"p{i}" for i in range(len(values))], list(names))


def layered():
    """Gene c has no copy number, and protein P has a gap."""
    rng, x = np.random.default_rng(0), np.array(R["x"])
    cnv, protein = x[:, :2] + rng.normal(size=(70, 2)), x + rng.normal(size=(70, 3))
    protein[3, 0] = np.nan
    layers = {"cnv": matrix(cnv, "ab"), "protein": matrix(protein, "PQR")}
    return Cohort(Samples(matrix(x, "abc")).with_layers(**layers), OUTCOME)


def test_aft_matches_survreg():
    samples, context = Samples(matrix(np.array(R["x"]), "abc")), Context(record=Record())
    model = Aft(penalty=0)(Cohort(samples, OUTCOME), context)
    tables, curves = context.record.tables, model.curves(samples)
    sd = np.std(R["x"], axis=0, ddof=1)
    found = {
        "beta": model.weights,
        "se": tables[""].se / sd,
        "sigma": model.sigma,
        "loglik": tables["summary"].loglik[0],
        "mean": -model(samples),
        "median": curves.median(),
        "alive_at_1000": curves.at(np.array([0.0, 1000]))[:, 1],
    }
    for name, value in found.items():
        np.testing.assert_allclose(value, R[name], rtol=1e-5, err_msg=name)


def test_ridge_matches_a_general_optimiser_with_more_terms_than_patients():
    outcome, x = OUTCOME.take(np.arange(12)), np.random.default_rng(1).normal(size=(12, 15))
    x -= x.mean(axis=0)

    def loss(theta):
        sigma = np.exp(theta[-1])
        law = stats.norm(theta[0] + x @ theta[1:-1], sigma), np.log(outcome.time)
        fit = np.where(outcome.event, law[0].logpdf(law[1]), law[0].logsf(law[1])).sum()
        return 0.5 * 12 * ((theta[1:-1] / sigma) ** 2).sum() / 2 - fit

    expected = optimize.minimize(loss, np.r_[7, np.zeros(16)]).x
    found = fit_lognormal(x, outcome, 0.5)
    assert np.r_[found.intercept, found.beta, np.log(found.sigma)] == pytest.approx(
        expected, abs=1e-4
    )
    with pytest.raises(InputError, match="no finite fit"):
        fit_lognormal(x, outcome, 0)


@pytest.mark.parametrize("loci", ["own", "all"])
@pytest.mark.parametrize("variant", ["two", "three", "split", "targets"])
def test_folded_weights_equal_the_stages_run_one_by_one(variant, loci, tmp_path):
    cohort = layered()
    x, cnv, protein = (
        stats.zscore(np.where(np.isnan(m.values), np.nanmedian(m.values, axis=0), m.values), ddof=1)
        for m in (cohort.samples.expression, *map(cohort.samples.layer, ("cnv", "protein")))
    )

    def fitted(y, causes):
        causes = np.column_stack([np.ones(70), causes])
        return causes @ np.linalg.pinv(causes, 1e-10) @ y

    copies = [cnv[:, [0]], cnv[:, [1]], cnv[:, []]] if loci == "own" else [cnv] * 3
    c = np.column_stack([fitted(x[:, gene], copies[gene]) for gene in range(3)])
    parts = np.hstack([c, x - c])
    unexplained = protein - fitted(protein, parts)
    (tmp_path / "map.csv").write_text("gene,protein\na,P\nb,P\nc,R\nother,Q\n")
    own = [
        protein[:, p] - fitted(protein[:, p], parts[:, g])
        for p, g in ((0, [0, 1, 3, 4]), (2, [2, 5]))
    ]
    settings = {"penalty": 0.2, "loci": loci}
    step, design = {
        "two": (TwoStage(**settings), [parts]),
        "three": (ThreeStage(**settings), [x, unexplained]),
        "split": (ThreeStage(**settings, split=True), [parts, unexplained]),
        "targets": (ThreeStage(**settings, targets=tmp_path / "map.csv"), [x, *own]),
    }[variant]
    expected = fit_lognormal(design := np.column_stack(design), OUTCOME, 0.2)
    model = step(cohort, Context())
    assert -model(cohort.samples) == pytest.approx(expected.intercept + design @ expected.beta)
    assert model(cohort.samples.take(np.array([3]))) == model(cohort.samples)[3]


def difference(result, metric):
    row = result.comparisons.query("metric == @metric and basis == 'resampled'").iloc[0]
    return (row.difference if row.method == "three" else -row.difference), row.p


@pytest.fixture(scope="module")
def informative(tmp_path_factory):
    out, cohorts = tmp_path_factory.mktemp("stages"), simulation(**SIZE, protein_effect=0.6).cohorts
    return run(BOTH, cohorts, out, evaluate=["concordance", "mspe"]), out


def test_three_stages_beat_two_when_proteins_carry_signal(informative):
    result, _ = informative
    (gain, p), (error, _) = difference(result, "harrell_c"), difference(result, "mspe_ipcw")
    assert gain > 0.05 and p < 0.01 and error < 0
    assert set(result.signatures["two"].genes) >= set(simulation(**SIZE).planted)


def test_three_stages_do_not_beat_two_when_proteins_carry_none():
    result = run(BOTH, simulation(**SIZE).cohorts)
    assert (resampled_c(result) > 0.62).all()
    assert difference(result, "harrell_c")[0] < 0.01


def test_recipes_score_a_half_on_noise():
    result = run(BOTH, simulation(**SIZE | {"effect": 0.0, "patients": 800}).cohorts)
    assert resampled_c(result).to_numpy() == pytest.approx(0.5, abs=0.04)


def test_prediction_error_matches_its_definition(informative):
    result, _ = informative
    clinical = simulation(**SIZE, protein_effect=0.6).cohorts["discovery"]["clinical"]
    table = scores(result, "three").merge(clinical)
    censoring = CensoringDistributionEstimator().fit(Surv.from_arrays(table.event, table.time))
    deaths = table[table.event == 1]
    error, weight = (
        (np.log(deaths.time) + deaths.score) ** 2,
        1 / censoring.predict_proba(deaths.time - 0.5),
    )
    found = result.metrics.query(
        "method == 'three' and basis == 'resampled' and cohort == 'discovery'"
    )
    found = found.set_index("metric").value
    assert found["mspe"] == pytest.approx(error.mean())
    assert found["mspe_ipcw"] == pytest.approx(np.average(error, weights=weight))


def test_saved_signature_scores_one_patient(informative, tmp_path):
    result, out = informative
    cohort = simulation(**SIZE, protein_effect=0.6).cohorts["discovery"]
    patient = scores(result, "three", "apparent").iloc[5]
    cohort["expression"]["path"][[patient["sample"]]].to_csv(tmp_path / "expression.csv")
    cohort["clinical"].iloc[[5]].to_csv(tmp_path / "clinical.csv", index=False)
    command = ["score", out / "signatures/three.json", tmp_path / "expression.csv"]
    command += ["--clinical", tmp_path / "clinical.csv"]
    for layer in ("cnv", "protein"):
        assert f"--{layer}" in cli(*command).stderr
        cohort[layer][[patient["sample"]]].to_csv(tmp_path / f"{layer}.csv")
        command += [f"--{layer}", tmp_path / f"{layer}.csv"]
    assert pd.read_csv(io.StringIO(cli(*command).stdout)).score[0] == pytest.approx(patient.score)
    cohort["protein"].iloc[1:].to_csv(tmp_path / "protein.csv")
    assert "lacks PROT001" in cli(*command).stderr


def test_two_stage_keeps_to_the_patients_with_protein_if_there_are_any():
    cohort = simulation(**SIZE).cohorts["discovery"]
    methods = BOTH | {"all": {"two-stage": {"same_patients": False}}}
    result = run(methods, {"c": cohort | {"protein": cohort["protein"].iloc[:, :150]}})
    counts = result.predictions.query("basis == 'resampled'").method.value_counts()
    assert counts.to_dict() == {"all": 400, "two": 150, "three": 150}
    assert result.tables["two"]["cox"].equals(result.tables["three"]["cox"])
    without = {name: layer for name, layer in cohort.items() if name != "protein"}
    assert scores(run({"two": "two-stage"}, {"c": without}), "two").score.equals(
        scores(result, "all").score
    )


def test_a_map_that_matches_nothing_is_refused(tmp_path):
    (tmp_path / "map.csv").write_text("protein,gene\nPROT001,LNC001\n")
    methods = {"m": {"three-stage": {"targets": tmp_path / "map.csv"}}}
    with pytest.raises(InputError, match=r"map\.csv: no row has a measured lncRNA and then"):
        lncsig_core.check(spec(methods, simulation(**SIZE).cohorts))


def test_runs_on_real_layers(shared):
    result = run(BOTH, {"hnsc": real(shared / "hnsc_tcga", "cnv", "protein")})
    assert set(result.predictions.query("basis == 'apparent'").method.value_counts()) == {135}
    assert resampled_c(result).between(0.35, 0.65).all()
