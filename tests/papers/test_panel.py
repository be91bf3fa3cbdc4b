import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import lncsig_core
import support
from lncsig_core import Cohort, Context, Matrix, Outcome, Samples, kernels
from lncsig_core.kernels import Centred
from lncsig_panel.normal_scores import Knots, NormalScores
from lncsig_panel.panel import Panel
from lncsig_panel.student import NOISE_LEVEL, imitate
from lncsig_panel.teacher import _evidence, ridge_weights, strong_genes


def samples_of(values):
    patients, genes = ([f"{i:04}" for i in range(count)] for count in values.shape)
    return Samples(Matrix(values, patients, genes, "log2"))


def outcome_of(risk, rng):
    death, end = rng.exponential(size=len(risk)) / np.exp(risk), rng.exponential(2, len(risk))
    return Outcome(np.minimum(death, end), death <= end)


def one_process(rng, patients):
    """A third of 600 genes follow, weakly, the one process that decides survival."""
    process = rng.normal(size=patients)
    genes = rng.normal(size=(patients, 600))
    genes[:, :200] += 0.5 * process[:, None]
    return stats.zscore(genes), process


def strong_of(genes, outcome):
    count = genes.shape[1]
    return strong_genes(Centred.of(genes, 1.0), np.full(count, 1 / count), genes[:, :0], outcome)


def test_normal_scores_of_skewed_values_match_the_rank_transform():
    values = np.random.default_rng(1).lognormal(size=(2000, 3))
    samples = samples_of(values)
    scores = NormalScores(damp=False).learn(samples, Context())(samples).values
    expected = stats.norm.ppf(stats.rankdata(values, axis=0) / 2001).clip(-2, 2)
    np.testing.assert_allclose(scores, expected, atol=0.15)  # nine knots stand for 2,000


@given(arrays(float, (12, 3), elements=st.sampled_from([0, 0, 0, 1, 2.5, 7, 1e6])))
def test_normal_scores_keep_order_and_bounds_whatever_the_ties(values):
    values[:2] = [[0], [1]]
    mapping = NormalScores().learn(samples_of(values), Context())
    rising = np.repeat([[-1e9], [0], [0.5], [1], [7], [1e9]], 3, axis=1)
    scores = mapping(samples_of(rising)).values
    assert (np.diff(scores, axis=0) >= 0).all()
    np.testing.assert_allclose(scores[[0, -1]], [-mapping.limit, mapping.limit])


def test_genes_that_barely_vary_are_damped_and_constant_ones_dropped():
    values = np.random.default_rng(1).normal(size=(50, 1)) * [0, 0.1, 1, 10]
    mapping = NormalScores().learn(samples_of(values), Context())
    np.testing.assert_allclose(mapping.limit, 2 / np.sqrt([101, 2, 1.01]))


@pytest.mark.parametrize("knots", [np.arange(9.0)[::-1], np.zeros(9), np.arange(5.0)])
def test_damaged_knots_are_refused(knots):
    with pytest.raises(ValueError, match="rising order"):
        Knots(["A"], knots[None], np.ones(1))


def test_teacher_matches_scikit_survival():
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.util import Surv

    rng = np.random.default_rng(2)
    values, prior = rng.normal(size=(60, 9)), rng.uniform(0.01, 0.3, 8)
    outcome = outcome_of(values[:, 0] + values[:, 1], rng)
    peer = CoxPHSurvivalAnalysis(alpha=np.append(0, 1 / prior))
    peer.fit(values, Surv.from_arrays(outcome.event, outcome.time))
    ours = ridge_weights(Centred.of(values[:, 1:], 1.0), prior, values[:, :1], outcome)
    np.testing.assert_allclose(ours, peer.coef_[1:], atol=1e-5)


@pytest.mark.parametrize("patients", [25, 90])
def test_student_matches_exhaustive_forward_selection(patients):
    rng = np.random.default_rng(3)
    genes = stats.zscore(rng.normal(size=(patients, 40)) + rng.normal(size=(patients, 1)))
    weights = rng.normal(size=40)
    _, singular, axes = np.linalg.svd(genes, full_matrices=False)
    shrunk = singular**6 / (singular**4 + (NOISE_LEVEL * np.sum(singular**2) / patients) ** 2)
    covariance = axes.T * shrunk @ axes / patients
    np.fill_diagonal(covariance, 1)
    target = covariance @ weights

    def solve(panel):
        return np.linalg.solve(covariance[np.ix_(panel, panel)], target[panel])

    student, panel = imitate(Centred.of(genes, 1.0), weights, 6), []
    for size in range(1, 7):
        options = [[*panel, gene] for gene in range(40) if gene not in panel]
        panel = max(options, key=lambda option: solve(option) @ target[option])
        assert list(student.order[:size]) == panel
        np.testing.assert_allclose(student.weights(size), solve(panel))
        share = solve(panel) @ target[panel] / (weights @ target)
        assert student.reproduced[size - 1] == pytest.approx(share)


@pytest.mark.parametrize("count", [10, 60, 200])
def test_evidence_is_the_same_from_any_genes_with_the_same_inner_products(count):
    rng = np.random.default_rng(8)
    genes, age = rng.normal(size=(30, 10)), rng.normal(size=(30, 1))
    outcome = outcome_of(genes[:, 0] + age[:, 0], rng)
    repeated = Centred.of(np.tile(genes, count // 10), 1.0)
    found = [*_evidence(repeated, np.full(count, 1 / count), (1, 5), age, outcome)]
    for size, evidence in zip((1, 5), found, strict=True):
        fit = kernels.cox_ridge(
            genes, outcome.time, outcome.event, None, covariates=age, penalty=10 / size / 30
        )
        risk = genes @ fit.beta + age @ fit.covariate_beta
        at_risk = outcome.time[:, None] >= outcome.time[outcome.event]
        expected = (at_risk * np.exp(risk)[:, None] / (np.exp(risk) @ at_risk)).sum(axis=1)
        centred = genes - genes.mean(axis=0)
        spread = np.linalg.slogdet(np.eye(10) + size / 10 * centred.T * expected @ centred)[1]
        loglik = kernels.cox_loglik(risk, outcome.time, outcome.event)
        assert evidence == pytest.approx(loglik - (fit.beta @ fit.beta * 10 / size + spread) / 2)


def test_strong_genes_are_found_only_where_they_are_the_truth():
    rng = np.random.default_rng(4)
    genes, process = one_process(rng, 250)
    sparse = outcome_of(genes[:, -5:] @ [0.8, -0.8, 0.8, -0.8, 0.8], rng)
    found = strong_of(genes, sparse)
    assert sorted(found[:5]) == [595, 596, 597, 598, 599]
    assert len(found) <= 6
    assert strong_of(genes, outcome_of(1.5 * process, rng)) == []
    assert strong_of(genes, outcome_of(0 * process, rng)) == []


def test_panel_recovers_a_process_that_no_single_gene_shows():
    rng = np.random.default_rng(5)
    genes, process = one_process(rng, 600)
    cohort = Cohort(samples_of(genes), outcome_of(process, rng))
    model = Panel()(cohort.take(np.arange(100)), Context())
    assert len(model.features) == 20
    assert np.corrcoef(model(cohort.samples)[100:], process[100:])[0, 1] > 0.8


@pytest.mark.parametrize(
    ("columns", "events", "kept"),
    [([0, 0], 20, 0), ([1, 0, 2], 20, 2), ([1, 2], 0, 0), ([1], 1, 1)],
)
def test_degenerate_cohorts(columns, events, kept):
    rng = np.random.default_rng(6)
    values = (rng.normal(size=(30, 3)) * [0, 1, 1])[:, columns]
    cohort = Cohort(samples_of(values), Outcome(np.arange(30) + 1, np.arange(30) < events))
    model = Panel()(cohort, Context())
    assert len(model.features) == kept
    assert np.isfinite(model(cohort.samples)).all()


def test_covariates_take_the_place_of_genes_that_only_echo_them():
    rng = np.random.default_rng(7)
    values, age = rng.normal(size=(300, 40)), rng.normal(size=300)
    values[:, 0] = age + 0.3 * values[:, 0]
    outcome, samples = outcome_of(age + 0.6 * values[:, 1], rng), samples_of(values)
    ids = [f"P{name}" for name in samples.ids]
    clinical = {"sample": ids, "time": 1 + 1000 * outcome.time, "event": 1 * outcome.event}
    cohort = {
        "expression": {
            "path": pd.DataFrame(values.T, [f"G{i}" for i in range(40)], ids),
            "scale": "standardized",
        },
        "clinical": pd.DataFrame(clinical | {"age": 60 + 10 * age}),
    }
    methods = {"alone": {"lncsig": 1}, "added": {"lncsig": {"size": 1, "covariates": True}}}
    tables = support.run(methods, {"made": cohort}, covariates=["age"], resampling=None).tables
    assert list(tables["alone"]["panel"].gene) == ["G0"]
    assert list(tables["added"]["panel"].gene) == ["age", "G1"]
    assert tables["added"]["panel"].beta[0] == pytest.approx(0.1, abs=0.025)


def test_recipe_gives_nested_panels_that_score_from_their_own_genes(tmp_path):
    result = support.run({"lncsig": "lncsig", "small": {"lncsig": {"size": 4}}}, out=tmp_path)
    sizes = result.tables["lncsig"]["panel-sizes"]
    signature = lncsig_core.load_signature(tmp_path / "signatures" / "small.json")
    assert sizes.kept.sum() == len(result.signatures["lncsig"].genes) == 20
    assert set(support.simulation().planted) < set(signature.genes) == set(sizes.gene[:4])
    assert support.resampled_c(result).min() > 0.7

    cohort = support.simulation().drawn["discovery"]
    patient = cohort.matrices["expression"].loc[list(signature.genes)].iloc[:, :1]
    alone = signature.score(patient, clinical=cohort.clinical[:1])
    apparent = support.scores(result, "small", "apparent").set_index("sample").score
    assert alone.score.iloc[0] == pytest.approx(apparent[patient.columns[0]])


def test_noise_gives_no_held_out_accuracy():
    noise = support.simulation(patients=400, genes=300, effect=0, clinical_effect=0)
    result = support.run({"lncsig": "lncsig"}, noise.cohorts)
    assert result.leaderboard.apparent[0] > 0.58
    assert support.resampled_c(result)["lncsig"] == pytest.approx(0.5, abs=0.05)
