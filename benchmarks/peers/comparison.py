"""The five papers' recipes as one `lncsig run`, against the sum of the same calls in R."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml

import lncsig_core
from lncsig_core import kernels

from . import Case, Timed, run_script

RECIPES = ["lncrindiv", "isis-stepwise", "rbsurv", "uva8", "three-stage"]
FOLDS = 5


def write_spec(folder: Path, simulation: Any, **settings: Any) -> Path:
    path = simulation.save(folder)
    spec = {
        "cohorts": yaml.safe_load(path.read_text())["cohorts"],
        "methods": RECIPES,
        "resampling": {"folds": FOLDS, "repeats": 1},
    }
    path.write_text(yaml.safe_dump(spec | settings))
    return path


def inputs() -> Any:
    return lncsig_core.simulate(patients=500, genes=15_000, planted=10, effect=0.4, validation=0)


def ours(simulation: Any) -> Timed:
    """The whole process: start-up, reading, six fits of each recipe, evaluation and the report."""
    with tempfile.TemporaryDirectory() as folder:
        spec = write_spec(Path(folder), simulation)
        command = [sys.executable, "-m", "lncsig_core", "run", spec, "--out", f"{folder}/out"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, "--jobs", "1"], check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timed(sum(after[:2]) - sum(before[:2]), None)


def one_fold(simulation: Any) -> dict[str, Any]:
    drawn = simulation.drawn["discovery"]
    clinical = drawn.clinical.iloc[: len(drawn.clinical) * (FOLDS - 1) // FOLDS]
    counts = drawn.matrices["expression"][clinical["sample"]].to_numpy(float).T
    cpm = counts / clinical[["library_size"]].to_numpy() * 1e6
    return {
        "x": np.log2(cpm[:, (counts > 0).mean(axis=0) > 0.5] + 1),
        "expressed": cpm[:, np.median(cpm, axis=0) >= 1],
        "time": clinical["time"].to_numpy(float),
        "event": clinical["event"].to_numpy(bool),
    }


def agree(simulation: Any, _: None, theirs: int) -> tuple[bool, str]:
    """The later steps draw at random, and are checked by their own cases."""
    fold = one_fold(simulation)
    mine = int((kernels.cox_screen(fold["x"], fold["time"], fold["event"]).lr_p < 0.05).sum())
    return mine == theirs, f"{mine} and {theirs} genes pass a fold's Cox screen"


def in_r(simulation: Any) -> Timed:
    return run_script("comparison.R", **one_fold(simulation), fits=[FOLDS + 1])


TITLE = "Five recipes, 5 folds, 500 x 15,000, whole process"
PEERS = {"survival, glmnet, rbsurv and SIS": in_r}
CASES = [Case("comparison", TITLE, inputs, ours, PEERS, agree, 100)]
