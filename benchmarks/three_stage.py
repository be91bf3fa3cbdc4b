"""Three stages against two on held-out patients, with and without signal in the proteins.

python benchmarks/three_stage.py [DATA/hnsc_tcga ...]
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd

import lncsig_core

LAYERS = ("expression", "cnv", "protein")


def held_out(cohort: dict[str, Any], repeats: int) -> pd.Series:
    spec = {
        "cohorts": {"cohort": cohort},
        "methods": {"three": "three-stage", "two": "two-stage"},
        "resampling": {"folds": 5, "repeats": repeats},
        "evaluate": ["concordance", "mspe", "brier"],
        "analyse": [],
        "report": False,
    }
    metrics = lncsig_core.run(spec, jobs=1, progress=False).metrics
    wanted = "cohort == 'cohort' and metric in ['harrell_c', 'mspe', 'ibs', 'ibs_km']"
    return metrics.query(wanted).set_index(["basis", "metric", "method"])["value"].sort_index()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cohorts", nargs="*", type=Path, help="folders of real cohorts")
    parser.add_argument("--seeds", type=int, default=10, help="simulated cohorts of each kind")
    options = parser.parse_args()
    columns = {}
    for effect in (0.5, 0.0):
        settings = {"patients": 300, "genes": 200, "proteins": 64, "protein_effect": effect}
        drawn = pd.DataFrame(
            held_out({"simulate": settings | {"seed": seed}}, 1) for seed in range(options.seeds)
        )
        columns[f"protein effect {effect}"] = drawn.mean()
        c = drawn["resampled"]["harrell_c"]
        print(
            f"effect {effect}: three stages lead in {(c.three > c.two).sum()} of {len(c)} cohorts"
        )
    for folder in options.cohorts:
        files = {layer: folder / f"{layer}.tsv.gz" for layer in LAYERS}
        columns[folder.name] = held_out(files | {"clinical": folder / "clinical.tsv"}, 10)
    print(pd.DataFrame(columns).to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
