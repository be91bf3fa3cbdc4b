import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import lncsig_core
from lncsig_core import Context, Matrix, Samples, make_method
from support import QUICK, real, resampled_c, run, scores, simulation, spec

COHORT = simulation().cohorts["discovery"]
CLINICAL = COHORT["clinical"]
CPM = COHORT["expression"]["path"] / CLINICAL.library_size.to_numpy() * 1e6
LOGGED = np.log2(CPM + 1)
Y = Surv.from_arrays(CLINICAL.event == 1, CLINICAL.time)


def on(matrix, scale):
    return {"c": {"expression": {"path": matrix, "scale": scale}, "clinical": CLINICAL}}


def final(method, cohorts=None, **settings):
    result = run({"m": method}, cohorts, resampling=None, **settings)
    return result.tables["m"], result.signatures["m"]


def kept(step, values, scale="linear"):
    matrix = Matrix(np.array(values, float).T, range(len(values[0])), "abcd"[: len(values)], scale)
    transform = make_method({"transform": step, "fit": "cox"}).transform[1]
    return "".join(transform.learn(Samples(matrix), Context()).genes)


def test_filters():
    values = [[0, 0, 0, 9], [0, 0, 2, 2], [0, 0.5, 1.2, 3], [4, 4, 4, 4]]
    assert kept("detected", values) == "cd"
    assert kept({"detected": {"above": 1, "samples": 2}}, values) == "bcd"
    assert kept("expressed", values) == "bd"
    assert kept({"expressed": {"minimum": 2, "statistic": "mean"}}, values) == "ad"
    assert kept("variable", values) == kept("zscore", values) == "abc"
    assert kept({"variable": {"top": 1}}, values) == "a"
    assert kept("detected", np.log2(np.add(values, 0.001)), "log2") == "cd"


@pytest.mark.parametrize("recipe", ["cox-lasso", "ridge"])
def test_a_recipe_gives_the_same_on_counts_cpm_and_logs(recipe):
    cohorts = (None, on(CPM, "linear"), on(LOGGED, "log2"))
    results = [run({"quick": recipe}, cohort) for cohort in cohorts]
    for other in results[1:]:
        np.testing.assert_allclose(scores(other).score, scores(results[0]).score, atol=1e-6)
    assert results[2].notes == ("quick: log2: skipped, since the values are log2",)


def test_a_transform_that_leaves_no_gene_is_an_error():
    method = {"transform": {"expressed": {"minimum": 1e9}}, "fit": "ridge"}
    failures = lncsig_core.run(spec({"m": method})).failures
    assert "transform 'expressed': none of the 60 genes is left" in failures["m"]


def test_the_cox_screen_adjusts_for_numbers_and_categories():
    screen = {"cox": {"fdr": 0.05, "covariates": True}}
    method = {"transform": ["detected", "log2"], "screen": screen, "fit": "cox"}
    table = final(method, covariates=["age", "site"])[0]["cox"].set_index("gene")
    design = pd.get_dummies(CLINICAL[["age", "site"]], drop_first=True, dtype=float)
    for gene in simulation().planted:
        x = design.assign(gene=LOGGED.loc[gene].to_numpy())
        expected = CoxPHSurvivalAnalysis(ties="efron").fit(x, Y).coef_[-1]
        assert table.beta[gene] == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(table.fdr, false_discovery_control(table.p))
    assert table.kept.equals(table.fdr < 0.05)


def test_the_logrank_screen_splits_at_the_median():
    table = final(QUICK | {"screen": "logrank"})[0]["logrank"].set_index("gene")
    for gene in table.index[table.p.notna()][:10]:
        high = LOGGED.loc[gene] > LOGGED.loc[gene].median()
        assert table.p[gene] == pytest.approx(compare_survival(Y, high.to_numpy())[1])


def test_constant_collinear_and_separated_genes_never_win():
    first, second = simulation().planted
    matrix = LOGGED.loc[[first, second]].copy()
    matrix.loc["CONSTANT"], matrix.loc["SEPARATED"] = 3.0, -CLINICAL.time.rank().to_numpy()
    tables, signature = final({"screen": {"cox": {"top": 4}}, "fit": "cox"}, on(matrix, "log2"))
    assert tables["cox"].set_index("gene").flag.dropna().to_dict() == {
        "CONSTANT": "constant",
        "SEPARATED": "separated",
    }
    assert signature.genes == [first, second]
    matrix.loc["TWIN"] = 2 * matrix.loc[first]
    assert final({"fit": "cox"}, on(matrix, "log2"))[1].genes == [first, second]


@pytest.mark.parametrize("fit", ["cox", "lasso", "elastic-net", "ridge"])
def test_covariates_are_not_penalised(fit):
    cohorts = simulation(patients=400, effect=0, clinical_effect=0.8).cohorts
    method = QUICK | {"screen": {"random": 3}, "fit": {fit: {"covariates": True}}}
    result = run({"m": method}, cohorts, covariates=["stage", "sex"], resampling=None)
    found, alone = (result.signatures[name].signature.model for name in ("m", "clinical"))
    np.testing.assert_allclose(found.covariate_weights, alone.covariate_weights, atol=0.03)
    assert alone.covariate_weights[0] > 0.4


def test_cut_offs_are_frozen_training_quantiles():
    result = run({"quick": QUICK | {"stratify": {"quantile": [1 / 3, 2 / 3]}}})
    assert scores(result, basis="apparent").group.value_counts().to_dict() == dict.fromkeys(
        ["low", "middle", "high"], 30
    )
    assert scores(result).group.value_counts().nunique() > 1


def test_uva8_recovers_planted_genes():
    truth = simulation(patients=400, genes=300, planted=4, effect=0.6)
    tables, signature = final("uva8", truth.cohorts)
    assert set(truth.planted) <= set(signature.genes)
    assert set(tables["consensus"].gene[:4]) == set(truth.planted)
    assert len(tables["consensus-trials"]) == 100
    genes = tables["consensus"].query("kept").set_index("gene")
    effects = truth.truth.set_index("gene").effect[truth.planted]
    # The recipe takes no logs, which weakens effects that are linear in the log.
    assert (genes["median"][truth.planted] / effects).between(0.4, 1.2).all()


def test_real_cohorts(shared):
    meso = {"meso": real(shared / "meso_tcga", scale="standardized")}
    result = run(["cox-lasso", "ridge"], meso, resampling={"folds": 5, "repeats": 1})
    assert (resampled_c(result) > 0.65).all()
    assert final("uva8", meso)[1].genes
    gbm = {"gbm": real(shared / "gbm_tcga")}
    tables, _ = final({"transform": "expressed", "screen": {"cox": {"top": 1}}, "fit": "cox"}, gbm)
    assert len(tables["cox"]) == 1237
