"""The signature that is built on calls, and the recipes from end to end."""

import functools
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sksurv.metrics import concordance_index_censored

import lncsig_core
from lncsig_core import Cohort, Context, InputError, Matrix, Outcome, Samples
from lncsig_lncrindiv.any_call import ForwardC
from support import cli, real, resampled_c, run, scores, simulation, spec

SIZE = {"patients": 240, "genes": 150, "normals": 60}
PENG = {
    "ENSG00000203709": [1, 5, 5, 2],  # down against the next three
    "ENSG00000259673": [2, 2, 2, 3],
    "ENSG00000262089": [2, 2, 2, 1],
    "ENSG00000273015": [0, 2, 2, 1],
    "ENSG00000257167": [1, 5, 1, 3],  # up against the next three
    "ENSG00000179818": [3, 3, 3, 2],
    "ENSG00000187621": [3, 3, 3, 3],
    "ENSG00000261879": [3, 9, 3, 4],
}


@functools.cache
def deregulated():
    """A fifth of tumours have one gene far up, a fifth another far down, and they die sooner."""
    cohort, rng = simulation(**SIZE, effect=0.0).cohorts["discovery"], np.random.default_rng(0)
    counts, clinical = cohort["expression"]["path"].copy(), cohort["clinical"].copy()
    genes, hit = counts.median(axis=1).sort_values().index[[90, 110]], rng.random((2, 240)) < 0.2
    counts.loc[genes[0], hit[0]] *= 30
    counts.loc[genes[1], hit[1]] //= 30
    clinical["time"] = np.ceil(rng.exponential(np.where(hit.any(axis=0), 200, 1500)))
    changed = {"expression": {"path": counts, "scale": "counts"}, "clinical": clinical}
    return cohort | changed, counts, genes


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    out, cohorts = tmp_path_factory.mktemp("lncrindiv"), {"discovery": deregulated()[0]}
    analyses = ["rank-pairs", "spike-in", "paired-consistency", "pair-reproducibility"]
    return run(
        {"lncrindiv": "lncrindiv", "rankcomp": "rankcomp"}, cohorts, out, analyse=analyses
    ), out


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.booleans())
def test_forward_selection_matches_one_that_recomputes_concordance(seed, stop):
    rng = np.random.default_rng(seed)
    calls, time, event = rng.random((30, 8)) < 0.2, rng.integers(1, 9, 30), rng.random(30) < 0.7

    def c(members):
        return round(concordance_index_censored(event, time, 1.0 * calls[:, members].any(1))[0], 12)

    order, members = sorted(range(8), key=lambda gene: -c([gene])), []
    for gene in order * (1 if stop else 3):
        if c([*members, gene]) > c(members):
            members.append(gene)
        elif stop:
            break
    samples = Samples(Matrix(calls, map(str, range(30)), list("abcdefgh"), "calls"))
    found = ForwardC(stop).screen(Cohort(samples, Outcome(time, event)), Context())
    assert list(np.flatnonzero(found.kept)) == sorted(members)
    assert found.statistics["c"] == pytest.approx([c([gene]) for gene in range(8)])


def test_recipes_recover_planted_genes(planted):
    result, _ = planted
    assert (resampled_c(result) > 0.62).all()
    up, down = deregulated()[2]
    assert set(result.tables["rankcomp"]["any-call"].gene) >= {f"{up} up", f"{down} down"}
    assert set(result.tables["lncrindiv"]["any-call"].gene) >= {up, down}
    predicted = scores(result, "lncrindiv")
    assert predicted.group.tolist() == predicted.score.map({0: "low", 1: "high"}).tolist()


def test_recipes_score_a_half_on_noise():
    cohorts = simulation(**SIZE | {"patients": 500, "effect": 0.0}).cohorts
    result = run({"lncrindiv": "lncrindiv", "rankcomp": "rankcomp"}, cohorts)
    assert resampled_c(result).to_numpy() == pytest.approx(0.5, abs=0.04)


def test_tumours_like_normals_give_an_empty_signature():
    cohort = simulation(**SIZE).cohorts["discovery"]
    result = run({"m": "lncrindiv"}, {"same": cohort | {"normal": cohort["expression"]}})
    assert resampled_c(result)["m"] == 0.5
    assert result.signatures["m"].genes == []


def test_calls_are_exported_and_the_analyses_run(planted):
    _, out = planted
    calls = pd.read_csv(out / "tables/lncrindiv/lncrindiv-calls.csv", index_col="gene")
    members = pd.read_csv(out / "tables/lncrindiv/any-call.csv").gene
    folder = out / "analyses/lncrindiv/discovery"
    shown = pd.read_csv(folder / "calls.csv", index_col="sample")
    assert set(np.unique(calls)) == {-1, 0, 1}
    assert np.array_equal(calls.loc[members, shown.index].T, shown[members])
    assert shown[members].any(axis=1).equals(shown.group == "high")
    changes = pd.read_csv(folder / "paired-changes.csv", index_col="gene").dropna()
    assert (changes.t * calls.sum(axis=1)[changes.index] > 0).all()
    for name in ("spike-in", "paired-consistency", "pair-reproducibility"):
        assert len(pd.read_csv(folder / f"{name}.csv")) > 1


@pytest.mark.parametrize("method", ["lncrindiv", "rankcomp"])
def test_saved_signature_scores_one_patient_in_any_unit(planted, method, tmp_path):
    result, out = planted
    genes, expected = result.signatures[method].genes, scores(result, method, "apparent")
    counts = deregulated()[1]
    for _, patient in expected.drop_duplicates("group").iterrows():
        (7 * np.sqrt(counts.loc[genes, [patient["sample"]]])).to_csv(tmp_path / "one.csv")
        printed = cli("score", out / f"signatures/{method}.json", tmp_path / "one.csv").stdout
        assert pd.read_csv(io.StringIO(printed)).group.tolist() == [patient.group]


def test_signature_reads_only_members_and_partners_and_never_fills_a_gap(planted):
    result, _ = planted
    tables, signature = result.tables["lncrindiv"], result.signatures["lncrindiv"]
    pairs = tables["lncrindiv"][tables["lncrindiv"].gene.isin(tables["any-call"].gene)]
    assert set(signature.genes) == {*pairs.gene, *pairs.partner}
    low = scores(result, "lncrindiv", "apparent").query("group == 'low'")["sample"]
    tiny = deregulated()[1][low] / 1e6
    tiny.loc[pairs.query("direction == 'up'").gene.iloc[0]] = np.nan
    with pytest.warns(UserWarning, match="left out of the calls"):
        assert (signature.score(tiny, scale="linear").group == "low").mean() > 0.9


def peng_cohort(genes):
    names = [f"p{i:02}" for i in range(12)]
    expression = pd.DataFrame(np.tile(list(PENG.values()), 3), list(PENG), names).loc[genes]
    clinical = pd.DataFrame({"sample": names, "time": range(100, 1300, 100), "event": 1})
    return {"c": {"expression": {"path": expression, "scale": "log2"}, "clinical": clinical}}


def test_published_signature_takes_two_of_three_partners():
    result = run({"peng2": "peng2"}, peng_cohort(list(PENG)), resampling=None)
    assert scores(result, "peng2", "apparent").group.tolist() == ["high", "high", "low", "low"] * 3


def test_published_signature_needs_its_genes_unless_allowed():
    cohorts = peng_cohort(list(PENG)[:6])
    with pytest.raises(InputError, match="ENSG00000187621, ENSG00000261879"):
        lncsig_core.check(spec({"m": "peng2"}, cohorts))
    checked = lncsig_core.check(spec({"m": {"peng2": {"missing": "allow"}}}, cohorts))
    assert checked.methods.note[0] == "6 of 8 genes"


def test_published_signature_is_apparent_on_its_own_study():
    cohorts = {"c": peng_cohort(list(PENG))["c"] | {"study": "GSE31210"}}
    assert set(run({"m": "peng2"}, cohorts).metrics.basis) == {"apparent"}


def test_runs_on_real_tumours_and_normals(shared):
    result = run({"m": "lncrindiv"}, {"hnsc": real(shared / "hnsc_tcga", "normal")})
    assert result.tables["m"]["lncrindiv-summary"].normals[0] == 32
    assert 0.4 < resampled_c(result)["m"] < 0.62
