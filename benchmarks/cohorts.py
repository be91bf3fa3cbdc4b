"""Compare the lncsig method with every other recipe, on real and simulated cohorts.

    python benchmarks/cohorts.py DATA --out DIR [--parts PART ...] [--jobs N]

DATA has a folder for each cohort, with expression.tsv.gz, clinical.tsv and any of normal, cnv and
protein.tsv.gz. The tables are printed as Markdown. A second run goes on from the fits in DIR.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import lncsig_core

OURS = "lncsig"
COHORTS = {  # each with its scale, and the covariates of uva8's screen and the clinical baseline
    "meso_tcga": ("standardized", ["age", "stage"]),
    "acc_tcga": ("standardized", ["age", "stage"]),
    "cesc_tcga": ("counts", ["age", "stage"]),
    "gbm_tcga": ("counts", ["age"]),
    "brca_tcga_paired": ("counts", ["age", "stage"]),
    "hnsc_tcga": ("linear", ["age", "stage"]),
    "glioma_tcga_mrna": ("standardized", ["age", "grade"]),
    "luad_tcga_mrna": ("standardized", ["age", "stage"]),
    "blca_tcga_mrna": ("standardized", ["age", "stage"]),
}
PAIRS = {
    "luad_tcga_mrna": "luad_gse50081",
    "blca_tcga_mrna": "blca_gse1827",
    "brca_gse25066": "brca_gse16446",
}
SIMULATIONS = {
    "5 independent genes of 0.8, 300 patients": {"effect": 0.8, "correlation": 0},
    "5 independent genes of 0.5, 300 patients": {"effect": 0.5, "correlation": 0},
    "5 independent genes of 0.8, 150 patients": {"effect": 0.8, "correlation": 0, "patients": 150},
    "5 genes of 0.5 in modules, 150 patients": {"effect": 0.5, "patients": 150},
    "15 genes of 0.3 in modules, 300 patients": {"effect": 0.3, "planted": 15},
    "noise, 300 patients": {"effect": 0},
}
DRAWS = 10
GENERAL = [OURS, "ridge", "cox-lasso"]
PAPERS = {  # each with the layers that it needs
    "uva8": set[str](),
    "isis-stepwise": set[str](),
    "rbsurv": set[str](),
    "lncrindiv": {"normal"},
    "three-stage": {"cnv", "protein"},
    "two-stage": {"cnv"},
}
SHORTENED = {"rbsurv": {"rbsurv": {"repeats": 50}}}  # 1,000 would outlast all the rest together
SIZES = {f"size-{size}": {OURS: {"size": size}} for size in (3, 5, 10, 50)}
Tables = Iterator[tuple[str, pd.DataFrame]]


def files(folder: Path, layers: tuple[str, ...] = ()) -> dict[str, Any]:
    scale = COHORTS[folder.name][0] if folder.name in COHORTS else None
    found = {layer: path for layer in layers if (path := folder / f"{layer}.tsv.gz").exists()}
    expression = {"path": folder / "expression.tsv.gz", "scale": scale}
    return {"expression": expression, "clinical": folder / "clinical.tsv", **found}


def run(options: argparse.Namespace, name: str, **spec: Any) -> lncsig_core.Result:
    lean = {"evaluate": ["concordance"], "analyse": [], "combine": None, "report": False}
    result = lncsig_core.run(lean | spec, options.out / name, jobs=options.jobs)
    for method, cause in result.failures.items():
        print(f"{name}: {method} failed: {cause}\n")
    return result


def harrell(table: pd.DataFrame, basis: str) -> pd.DataFrame:
    main_endpoint = ~table["cohort"].str.contains(":")
    return table[(table["metric"] == "harrell_c") & (table["basis"] == basis) & main_endpoint]


def margins(result: lncsig_core.Result, basis: str) -> pd.DataFrame:
    """Our C less each rival's, on the patients that both scored, with its standard error."""
    pairs = harrell(result.comparisons, basis)
    pairs = pairs[(pairs["method"] == OURS) | (pairs["versus"] == OURS)]
    first = pairs["method"] == OURS
    columns = {
        "rival": pairs["versus"].where(first, pairs["method"]),
        "margin": pairs["difference"].where(first, -pairs["difference"]),
        "se": (pairs["high"] - pairs["low"]) / (2 * 1.96),
    }
    return pd.DataFrame(columns)


def mean_margins(results: list[lncsig_core.Result], basis: str) -> pd.DataFrame:
    """The interval is for the mean over these very cohorts, taken as independent."""
    rows = {}
    for rival, group in pd.concat(margins(result, basis) for result in results).groupby("rival"):
        mean, half = group["margin"].mean(), 1.96 * np.linalg.norm(group["se"]) / len(group)
        rows[rival] = {
            "Cohorts": len(group),
            "lncsig ahead in": (group["margin"] > 0).sum(),
            "Mean margin": f"{mean:+.3f} ({mean - half:+.3f} to {mean + half:+.3f})",
        }
    return pd.DataFrame(rows).T


def accuracy(results: list[lncsig_core.Result], basis: str, methods: list[str]) -> pd.DataFrame:
    rows = pd.concat(harrell(result.metrics, basis) for result in results)
    rows["cell"] = [f"{row.value:.3f} ({row.low:.2f}-{row.high:.2f})" for row in rows.itertuples()]
    table = rows.pivot(index="cohort", columns="method", values="cell").loc[rows["cohort"].unique()]
    table.loc["Mean"] = rows.groupby("method")["value"].mean().map("{:.3f}".format)
    return table.reindex(columns=methods).fillna("")


def fit_seconds(result: lncsig_core.Result, method: str) -> float:
    """The least CPU time, of three, to learn the whole chain from the whole cohort."""
    seconds = []
    for _ in range(3):
        learner = lncsig_core.Learner(result.study.train.cohort, final=False)
        with threadpool_limits(1):
            started = time.process_time()
            learner.learn(result.spec.methods[method].method)
            seconds.append(time.process_time() - started)
    return min(seconds)


def resampled(options: argparse.Namespace) -> Tables:
    results = []
    for name, (_, covariates) in COHORTS.items():
        normals = () if name == "cesc_tcga" else ("normal",)  # lncrindiv refuses its three
        cohort = files(options.data / name, (*normals, "cnv", "protein"))
        recipes = GENERAL + [paper for paper, needs in PAPERS.items() if needs <= cohort.keys()]
        spec = {
            "cohorts": {name: cohort},
            "covariates": covariates,
            "methods": {recipe: SHORTENED.get(recipe, recipe) for recipe in recipes} | SIZES,
            "resampling": {"folds": 5, "repeats": 5},
        }
        results.append(run(options, name, **spec))
    yield "Resampled C", accuracy(results, "resampled", [*GENERAL, "clinical"])
    yield "Resampled C of the papers' recipes", accuracy(results, "resampled", list(PAPERS))
    yield "Paired margins", mean_margins(results, "resampled").drop(index=list(SIZES))
    sizes = accuracy(results, "resampled", [*list(SIZES)[:-1], OURS, list(SIZES)[-1]])
    yield "Resampled C by panel size", sizes.map(lambda cell: cell[:5])
    empty = {r.spec.train: r.leaderboard.set_index("method")["empty_folds"] for r in results}
    shares = pd.DataFrame(empty).mean(axis=1).round(2)
    yield "Folds with no signature", shares[shares > 0].to_frame("Share")


def external(options: argparse.Namespace) -> Tables:
    results = []
    for pair in PAIRS.items():
        cohorts = {name: files(options.data / name) for name in pair}
        results.append(run(options, pair[1], cohorts=cohorts, methods=GENERAL, resampling=None))
    yield "External C", accuracy(results, "external", GENERAL)
    yield "External margins", mean_margins(results, "external")


def simulated(options: argparse.Namespace) -> Tables:
    rows = {}
    for number, (label, settings) in enumerate(SIMULATIONS.items()):
        draws = []
        for seed in range(DRAWS):
            genes_only = {"clinical_effect": 0, "normals": 0, "mrna": 0, "proteins": 0}
            spec = {
                "cohorts": {"simulated": {"simulate": settings | genes_only | {"seed": seed}}},
                "methods": GENERAL,
                "resampling": {"folds": 5, "repeats": 1},
            }
            result = run(options, f"simulated-{number}-{seed}", **spec)
            draws.append(harrell(result.metrics, "resampled").set_index("method")["value"])
        values = pd.DataFrame(draws)[GENERAL]
        values["Margin over cox-lasso"] = values[OURS] - values["cox-lasso"]
        rows[label] = {name: f"{c.mean():.3f} ± {c.sem():.3f}" for name, c in values.items()}
    yield f"Resampled C in simulations, mean and SE of {DRAWS} cohorts", pd.DataFrame(rows).T


def speed(options: argparse.Namespace) -> Tables:
    rows, methods = {}, [OURS, "uva8"]
    for name, (_, covariates) in COHORTS.items():
        spec = {"cohorts": {name: files(options.data / name)}, "covariates": covariates}
        result = run(options, f"speed-{name}", methods=methods, resampling=None, **spec)
        ours, theirs = (fit_seconds(result, method) for method in methods)
        rows[name] = {OURS: f"{ours:.3f}", "uva8": f"{theirs:.3f}", "Ratio": f"{theirs / ours:.1f}"}
    yield "CPU seconds for one fit", pd.DataFrame(rows).T


def markdown(table: pd.DataFrame) -> str:
    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main() -> None:
    parts = {part.__name__: part for part in (resampled, external, simulated, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    for part in options.parts:
        for title, table in parts[part](options):
            print(f"## {title}\n\n{markdown(table)}\n", flush=True)


if __name__ == "__main__":
    main()
