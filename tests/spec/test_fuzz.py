"""Whatever is done to a spec or a signature, the outcome is a result or an InputError."""

import contextlib
import copy
import json

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import lncsig_core
from lncsig_core import InputError
from support import QUICK, run, simulation

SPEC = {
    "seed": 1,
    "cohorts": {"a": {"simulate": {"patients": 30, "genes": 8, "mrna": 0}, "study": "x"}},
    "covariates": ["age"],
    "resampling": {"folds": 3, "repeats": 1},
    "horizons": [1],
    "methods": {
        "a": QUICK | {"stratify": {"quantile": {"grid": [0.3, [0.2, 0.6]]}}},
        "b": {"uva8": {"trials": 5, "cox.fdr": 0.1}},
        "c": {"genes": ["LNC001"]},
        "d": {"fit": {"weights": {"genes": {"LNC001": 1}}}},
    },
    "evaluate": ["concordance", {"auc": {"horizons": [1]}}],
    "analyse": [{"subgroups": {"factors": [{"column": "age", "cuts": [60]}]}}],
    "nulls": {"permutations": 1},
    "report": {"leading": 1},
}
WORDS = [
    "grid",
    "cox",
    "none",
    "fit",
    "path",
    "type",
    "age",
    ".",
    "/",
    "~x",
    "nan",
    "\0",
    "a" * 300,
]
ATOMS = st.one_of(
    st.sampled_from([*WORDS, None, True, 0, -1, 1, 2, 0.5, 1e308, 10**30, [], {}, [[]]]),
    st.text(max_size=4),
)
VALUES = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=3,
)
RAW = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 3),
        st.sampled_from(
            [*(bytes([c]) for c in b"{}[]:,\"'&*!%|>?#-\\\n\t 0\xff"), b"<<: ", b"\\U"]
        ),
    ),
    max_size=2,
)


def damaged(data, value):
    """A copy with one or two parts replaced, renamed or removed."""
    value = copy.deepcopy(value)
    for _ in range(data.draw(st.integers(0, 2))):
        holder = value
        while holder:
            key = data.draw(
                st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
            )
            if (
                isinstance(holder[key], dict | list)
                and holder[key]
                and data.draw(st.integers(0, 4))
            ):
                holder = holder[key]
                continue
            action = data.draw(st.sampled_from(["replace", "replace", "remove", "rename"]))
            if action == "replace":
                holder[key] = copy.deepcopy(data.draw(VALUES))
            elif action == "rename" and isinstance(holder, dict):
                holder[data.draw(st.sampled_from(WORDS))] = holder.pop(key)
            else:
                del holder[key]
            break
    return value


def garbled(data, text):
    raw = bytearray(text.encode())
    for place, length, insert in data.draw(RAW) if data.draw(st.booleans()) else ():
        raw[int(place * len(raw)) : int(place * len(raw)) + length] = insert
    return raw


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(st.data())
def test_specs(folder, data):
    (folder / "s.yaml").write_bytes(garbled(data, yaml.safe_dump(damaged(data, SPEC))))
    try:
        assert lncsig_core.check(folder / "s.yaml").fits > 0
    except InputError as error:
        assert "s.yaml" in str(error)


@pytest.fixture(scope="module")
def signatures(folder):
    methods = {
        "linear": QUICK | {"fit": {"cox": {"covariates": True}}},
        "trees": QUICK | {"transform": ["tmm", "log2"], "fit": {"forest": {"trees": 2}}},
        "pairs": "lncrindiv",
        "stages": {"three-stage": {"top": 2}},
        "panel": {"lncsig": 3},
    }
    cohorts = simulation(normals=40, proteins=2).cohorts
    run(methods, cohorts, out=folder, covariates=["age", "sex"], resampling=None)
    return [json.loads((folder / f"signatures/{name}.json").read_text()) for name in methods]


@pytest.mark.filterwarnings("ignore")
@given(st.data())
def test_signatures(folder, signatures, data):
    saved = signatures[data.draw(st.integers(0, len(signatures) - 1))]
    text = json.dumps(saved | damaged(data, {"signature": saved["signature"]}))
    (folder / "s.json").write_bytes(garbled(data, text))
    cohort = simulation(normals=40, proteins=2).cohorts["discovery"]
    given_too = {name: cohort[name] for name in ("clinical", "cnv", "protein")}
    with contextlib.suppress(InputError):
        signature = lncsig_core.load_signature(folder / "s.json")
        scored = signature.score(cohort["expression"]["path"].iloc[:, :2], **given_too)
        assert np.isfinite(scored.score).all()
