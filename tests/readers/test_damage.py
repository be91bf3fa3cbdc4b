"""Whatever has happened to a file, reading it gives a result or an InputError."""

import contextlib
import gzip
import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lncsig_core import InputError
from lncsig_core.readers.dataset import read_samples
from lncsig_core.readers.small_files import read_rows, read_table

MATRICES = [
    "gene P1 P2 P3\nA 120.5 80.25 3\nB 0 1.5 NA\nA 1 2 3\n2-Sep 4 5 6",
    "id futime fustat age A B\nP1 400 1 50 1 20\nP2 500 0 60 3 4\nP3 9 1 70 5 6",
    "Gene~Symbol Locus~ID Cytoband P1 P2\nA 1 1p1 -1 1\nB 2 1p2 0 2",
    "#1.2\n2 2\nName Description P1 P2\nENSG00000000001.1 A 1 2\nENSG00000000002 B 3 4",
    "ENSG00000000001.1 5\nENSG00000000002.1 7\n__no_feature 9",
    "gene_id gene_name gene_type unstranded stranded_first\nENSG00000000001 A lncRNA 5 6",
    """!Series_geo_accession "GSE1"\n!Sample_geo_accession "P1" "P2"
    !Sample_characteristics_ch1 "os_days:~50" "os_days:~24"\n!Sample_platform_id "GPL1" "GPL1"
    !series_matrix_table_begin\n"ID_REF" "P1" "P2"\n"1_at" 7.5 8.5\n!series_matrix_table_end""",
]
CLINICAL = [
    "sample time event age stage library_size\nP1 1200 1 61.5 II 900\nP2 340 0 NA IV 800",
    "#Patient~Identifier a b\nPATIENT_ID OS_MONTHS OS_STATUS\nP1 5 1:DECEASED\nP2 6 0:LIVING",
    """case_id case_submitter_id vital_status days_to_death days_to_last_follow_up age
    u P1 Dead 500 '-- 50\nv P2 Alive '-- 600 60\nv P2 Alive '-- 700 60""",
]
ANNOTATIONS = [
    "id symbol biotype chrom start end\nENSG00000000001 A lncRNA 1 5 9\nENSG00000000002 B x 1 5 9",
    '1 x gene 1 9 . + . gene_id~"ENSG00000000001";~gene_name~"A";~gene_type~"lncRNA";',
    "^Annotation\n!platform_table_begin\nID Gene~symbol\n1_at A\n!platform_table_end",
]
PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r\"',;|# .-+:=(0129eE\0\xff"),
    *(word.encode() for word in ("", "NA", "inf", "1e999", "1e308", "time", "P1", "²", "\ufeff")),
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 1, 3, 12, 999]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)


def damaged(data, edits):
    for place, length, piece in edits:
        start = int(place * len(data))
        data = data[:start] + piece + data[start + length :]
    return data


def saved(text, way):
    if way in ("text", "gzip"):
        return gzip.compress(text.encode(), mtime=0) if way == "gzip" else text.encode()
    rows = pd.Series(text.splitlines()).str.split("\t", expand=True)
    getattr(rows.rename(columns=str), way)(buffer := io.BytesIO(), index=False)
    return buffer.getvalue()


def read_every_way(files, expression, clinical, annotation):
    source = files.source(expression, clinical, annotation=annotation)
    for read in (
        lambda: files.read(expression, clinical, annotation=annotation),
        lambda: files.read(expression, None, covariates=("age",)),
        lambda: read_samples(source, ("age",), expected_scale="counts"),
        lambda: read_rows(source.expression.path),
        lambda: read_table(source.clinical.path),
    ):
        with contextlib.suppress(InputError):
            assert read() is not None


@pytest.mark.filterwarnings("error", "ignore:.*set `unit")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.tuples(*map(st.sampled_from, (MATRICES, CLINICAL, ANNOTATIONS))),
    st.integers(0, 2),
    st.sampled_from(["text"] * 5 + ["gzip", "to_parquet", "to_excel"]),
    EDITS,
)
def test_a_damaged_file_is_read_or_refused(files, texts, which, way, edits):
    contents = [files.tabbed(text).encode() for text in texts]
    contents[which] = damaged(saved(files.tabbed(texts[which]), way), edits)
    read_every_way(files, *contents)


@pytest.mark.parametrize(
    "texts",
    [
        (MATRICES[-1].replace('"GSE1"', ""), CLINICAL[0], ANNOTATIONS[0]),
        (MATRICES[0], CLINICAL[-1].replace("age", "case_submitter_id"), ANNOTATIONS[0]),
        (MATRICES[0], CLINICAL[0], ANNOTATIONS[-1].replace("1_at A", "")),
    ],
    ids=["a field without a value", "a column twice", "a platform without probes"],
)
def test_rare_damage(files, texts):
    read_every_way(files, *texts)
