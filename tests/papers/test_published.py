import numpy as np
import pandas as pd
import pytest

import lncsig_core
from lncsig_core import GeneList, InputError, make_method
from support import QUICK, real, run, scores, simulation

COHORT = simulation().cohorts["discovery"]
CLINICAL, COUNTS = COHORT["clinical"], COHORT["expression"]["path"]
LOGGED = np.log2(COUNTS / CLINICAL.library_size.to_numpy() * 1e6 + 1)
PUBLISHED = {
    "peng2": ["peng2"],
    "shen10": ["shen10"],
    "wan11": ["wan11"],
    "uva8-published": ["uva8"],
    "uva9": ["uva8", "uva9"],
    "breast12": ["breast12"],
}


def listed(recipe):
    return next(step for step in make_method(recipe).walk() if isinstance(step, GeneList)).listed()


def with_genes(ids, **settings):
    expressed = COUNTS.sum(axis=1).nlargest(len(ids)).index
    matrix = COUNTS.rename(index=dict(zip(expressed, ids, strict=True)))
    return {"c": COHORT | {"expression": matrix, **settings}}


@pytest.mark.parametrize("recipe", PUBLISHED)
def test_published_ids_are_the_resolved_ones(shared, recipe):
    table = pd.read_csv(shared / "reference/published_genes.tsv", sep="\t")
    assert set(listed(recipe)) == set(table.ensembl_id[table.signature.isin(PUBLISHED[recipe])])


def test_a_published_signature_keeps_its_weights_and_learns_its_scaling():
    weights = pd.Series(make_method("uva8-published").fit.genes)
    cohorts = with_genes(weights.index)
    cpm = (cohorts["c"]["expression"].loc[weights.index] / CLINICAL.library_size.to_numpy()).T
    table = scores(run({"quick": "uva8-published"}, cohorts))
    held = table[table.fold == 1].set_index("sample").score
    train = cpm.drop(held.index)
    expected = ((cpm.loc[held.index] - train.mean()) / train.std()) @ weights
    np.testing.assert_allclose(held, expected)


def test_missing_genes_are_an_error_unless_allowed_and_then_shown():
    *present, absent = listed("shen10")
    with pytest.raises(InputError, match=f"1 of its 10 genes are not measured.*{absent}"):
        run(["shen10"], with_genes(present))
    result = run({"s": {"shen10": {"missing": "allow"}}}, with_genes(present))
    assert result.metrics.note.str.contains("9 of 10 genes").all()
    assert result.leaderboard.note[0] == "9 of 10 genes"


def test_on_its_own_study_it_is_apparent_and_unranked():
    result = run({"s": "shen10", "quick": QUICK}, with_genes(listed("shen10"), study="TCGA-CESC"))
    assert set(result.metrics.query("method == 's'").basis) == {"apparent"}
    assert result.leaderboard.set_index("method")["rank"].isna().to_dict() == {
        "quick": False,
        "s": True,
    }


def test_a_gene_list_reaches_genes_of_other_biotypes():
    first, second = simulation().planted
    biotype = np.where(COUNTS.index == first, "pseudogene", "lncRNA")
    annotation = pd.DataFrame({"symbol": COUNTS.index, "biotype": biotype})
    cohorts = {"c": COHORT | {"annotation": annotation, "biotype": "lncRNA"}}
    result = run({"list": {"genes": [first, second]}, "ridge": "ridge"}, cohorts)
    assert result.signatures["list"].genes == [first, second]
    assert first not in result.signatures["ridge"].genes


@pytest.mark.parametrize(
    "text", ["{}\n{}\n", "Gene\r\n{}\r\n\r\n{}", "p;symbol\n1;{}\n2;{}", "{}, {}"]
)
def test_a_users_gene_list(tmp_path, text):
    (tmp_path / "genes.txt").write_text(text.format(*simulation().planted))
    result = run({"m": {"genes": tmp_path / "genes.txt"}}, resampling=None)
    assert result.signatures["m"].genes == simulation().planted


@pytest.mark.parametrize(
    "text",
    [
        "gene,coefficient\n{},0.5\n{},-2",
        "Table 2\n\nGene;HR;Coef\n{};1,6;0,5\n{};0,1;-2\n",
        '"coef"\t"p"\n"{}"\t0.5\t0.1\n"{}"\t-2\t0.1\n',
    ],
)
def test_a_users_coefficient_table(tmp_path, text):
    genes = simulation().planted
    (tmp_path / "w.csv").write_text(text.format(*genes))
    result = run({"quick": {"coefficients": tmp_path / "w.csv"}}, resampling=None)
    np.testing.assert_allclose(
        scores(result, basis="apparent").score, LOGGED.loc[genes].T @ [0.5, -2]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,HR\nLNC001,1.5", "no column is headed coefficient"),
        ("gene,beta\nLNC001,1\nLNC002,high", "line 3: 'high' is not a number"),
        ("gene,beta\nLNC001,1\nLNC001,2", "line 3: the gene 'LNC001' is blank, listed twice"),
    ],
)
def test_a_doubtful_coefficient_table_is_refused(tmp_path, text, message):
    (tmp_path / "w.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        run({"m": {"coefficients": tmp_path / "w.csv"}})


@pytest.mark.parametrize("platform", ["rnaseq", "array"])
def test_a_saved_signature_enters_unchanged(tmp_path, platform):
    cohorts = simulation(validation=60, validation_platform=platform).cohorts
    first = run(None, cohorts, out=tmp_path)
    method = {"quick": {"signature": tmp_path / "signatures/quick.json"}}
    expected = scores(first, basis="external")[["sample", "score", "group"]]
    again = scores(run(method, {"new": cohorts["validation"]}))
    assert (
        again.sort_values("sample")[list(expected)].to_numpy().tolist()
        == expected.to_numpy().tolist()
    )
    assert set(run(method, cohorts).metrics.basis) == {"apparent", "external"}


def test_analyses_see_a_saved_signature_as_scoring_does(tmp_path):
    run(None, simulation(platform="array").cohorts, out=tmp_path)
    method = {"quick": {"signature": tmp_path / "signatures/quick.json"}}
    cohort = simulation(platform="array", validation=60).cohorts["validation"]
    linear = {"path": 2 ** cohort["expression"]["path"] - 1, "scale": "linear"}
    logged, converted = (
        run(method, {"new": given | {"align": False}}, analyse=["members"]).analyses["quick"]
        for given in (cohort, cohort | {"expression": linear})
    )
    pd.testing.assert_frame_equal(converted["new/members"], logged["new/members"])


def test_published_signatures_run_on_a_real_cohort(shared):
    folder = shared / "gbm_tcga"
    cohort = real(folder) | {
        "expression": folder / "all_genes.tsv.gz",
        "annotation": shared / "reference/genes.tsv.gz",
        "biotype": "lncRNA",
    }
    names = ["peng2", "shen10", "wan11", "uva8-published"]
    result = run({name: {name: {"missing": "allow"}} for name in names}, {"gbm": cohort})
    assert result.leaderboard.resampled.between(0.35, 0.65).all()
    assert len(result.signatures["uva8-published"].genes) == 8


def test_all_are_listed():
    assert set(lncsig_core.catalogue("signature").name) == set(PUBLISHED)
