from pathlib import Path

import pytest

import lncsig_core
from lncsig_biology.files import read_edges, read_gene_sets, read_regions, read_targets
from lncsig_core import InputError


def test_gene_sets_keep_names_and_drop_padding_and_repeats(write):
    text = "\ufeffcell cycle; G1\tsee the web page\tNA\tA\tA\t\t\r\n\r\nb\t\t B \r\nempty\tna\r\n"
    assert read_gene_sets(write(text)) == {"cell cycle; G1": ["NA", "A"], "b": ["B"], "empty": []}


@pytest.mark.parametrize(
    "text",
    [
        "Type,Chromosome,Start,End\namplification,chr7,1000,2000\n",
        "Unique Name\tRegion Limits\nAmplification Peak 1\tchr7:1000-2000(probes 1:9)\n",
        "chr;start;end;type\n7;1.000;2.000;gain\n",
        "region\ttype\n7:1,000-2,000\tgain\n",
    ],
)
def test_regions_in_each_layout(write, text):
    expected = {"chrom": "7", "start": 1000, "end": 2000, "change": "gain"}
    assert read_regions(write(text)).to_dict("records") == [expected]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_gene_sets, "a,about,X,Y\n", "line 1 is not a gene set"),
        (read_gene_sets, "a\t\tX\na\t\tY\n", "line 2 gives the set 'a' again"),
        (read_gene_sets, "", "holds no gene set"),
        (read_targets, "mirna\tprotein\nmiR-1\tX\n", "no column is called 'gene'"),
        (read_edges, "a\tb\nX\tY\n", "no column is called 'source'"),
        (read_regions, "gene\ttype\nX\tgain\nY\tneutral\n", "line 3: 'neutral' is not gain"),
        (read_regions, "chr\tstart\tend\ttype\n1\t9\t5\tgain\n", "line 2: 9 to 5 is not"),
        (
            read_regions,
            "chr\tstart\tend\ttype\n1\t\t5\tgain\n2\t1\t5\tloss\n",
            "line 2 has no 'start'",
        ),
        (read_regions, "chr\tstart\tend\ttype\nchr 1?\t1\t5\tgain\n", "not the name of a chrom"),
        (read_regions, "region\ttype\n7p11\tgain\n", "line 2: '7p11' is not like"),
    ],
)
def test_faults_name_file_and_place(write, read, text, message):
    with pytest.raises(InputError, match=f"file.tsv: .*{message}"):
        read(write(text))


@pytest.mark.parametrize(
    ("step", "settings", "message"),
    [
        ("gsea", {"gene_sets": "one word\n"}, "line 1 is not a gene set"),
        ("cerna", {"targets": "a\tb\nX\tY\n"}, "no column is called 'mirna'"),
        ("coexpression", {"gene_sets": "cycle\t\tX\n", "sets": "cycel"}, "Did you mean 'cycle'"),
        ("over-representation", {"gene_sets": "a\t\tX\n", "of": "roc"}, "roc picks no genes"),
        ("subgroups", {"factors": {"column": "age", "cuts": [60, 40]}}, "rising numbers"),
    ],
)
def test_a_spec_is_refused_before_fitting(write, step, settings, message):
    given = {k: write(v) if k in ("gene_sets", "targets") else v for k, v in settings.items()}
    cohorts = {"c": {"simulate": {"patients": 40, "genes": 20, "mrna": 20}}}
    with pytest.raises(InputError, match=message):
        lncsig_core.check({"cohorts": cohorts, "methods": ["ridge"], "analyse": [{step: given}]})


@pytest.mark.parametrize("genes", [1000, 1310, 2000])
def test_the_specs_gene_sets_are_the_simulators(genes):
    path = Path(__file__).parents[2] / "specs" / "inputs" / f"gene-sets-{genes}.gmt"
    drawn = lncsig_core.simulate(genes=genes, patients=20, validation=0)
    assert read_gene_sets(path) == drawn.gene_sets
