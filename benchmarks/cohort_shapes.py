"""Simulated cohorts of awkward shapes, as files."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv
from xopen import xopen

import lncsig_core

THINNED = 0.005  # of the reads, which leaves five counts in six at zero


def write_cohort(
    folder: Path, *, ties: bool = False, sparse: bool = False, **settings: int
) -> dict[str, Any]:
    """An entry of a spec's `cohorts`. `ties` rounds times up to whole years."""
    simulation = lncsig_core.simulate(validation=0, **settings)
    drawn, rng = simulation.drawn["discovery"], np.random.default_rng(0)
    folder.mkdir(parents=True)
    files = {"clinical": str(folder / "clinical.csv")}
    for layer, matrix in drawn.matrices.items():
        if sparse and layer in ("expression", "normal", "mrna"):
            matrix[:] = rng.binomial(matrix, THINNED)
        files[layer] = str(folder / f"{layer}.csv.gz")
        with xopen(files[layer], "wb", compresslevel=1) as file:  # pandas takes minutes
            pyarrow.csv.write_csv(pyarrow.table(matrix.reset_index()), file)
    if sparse:
        drawn.clinical["library_size"] *= THINNED
    if ties:
        drawn.clinical["time"] = 365 * np.ceil(drawn.clinical["time"] / 365)
    drawn.clinical.to_csv(files["clinical"], index=False)
    return files
