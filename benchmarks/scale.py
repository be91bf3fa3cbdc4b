"""Time and memory of whole commands: start-up, a second core, and growing cohorts.

    python benchmarks/scale.py [start] [cores] [growth]

These are wall times, so run it on an idle machine. It needs Linux, for peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from peers import comparison

import lncsig_core

LNCSIG = [sys.executable, "-m", "lncsig_core"]
SIZES = [(60, 6_000), (500, 6_000), (5_000, 6_000), (500, 60_000)]
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
GROWING = ["cox-lasso", "ridge", "lncsig"]


def measure(command: list[object], **environment: str) -> tuple[float, float]:
    """Seconds, and the peak memory in GB of the largest process."""
    started = time.perf_counter()
    # Through a small process, since a child's peak starts from its parent's.
    done = subprocess.run(
        [sys.executable, "-c", PEAK, *map(str, command)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        check=True,
    )
    return time.perf_counter() - started, int(done.stdout) * 1024 / 1e9


def start(folder: Path) -> None:
    quickstart = Path(__file__).parents[1] / "specs/quickstart.yaml"
    print("| Command | Seconds |\n|---|---|")
    for label, out in (("first run, compiling", "cold"), ("later runs", "warm")):
        command = [*LNCSIG, "run", quickstart, "--out", folder / out]
        seconds, _ = measure(command, NUMBA_CACHE_DIR=str(folder / "cache"))
        print(f"| quickstart, {label} | {seconds:.1f} |")
    lncsig_core.simulate(validation=0).save(folder / "data")
    files = folder / "data/discovery"
    score = [folder / "warm/signatures/cox-lasso.json", files / "expression.tsv.gz"]
    for label, command in {
        'python -c "import numpy, pandas"': [sys.executable, "-c", "import numpy, pandas"],
        "lncsig --help": [*LNCSIG, "--help"],
        "lncsig list": [*LNCSIG, "list"],
        "lncsig score": [*LNCSIG, "score", *score, "--clinical", files / "clinical.tsv"],
    }.items():
        print(f"| `{label}` | {min(measure(command)[0] for _ in range(7)):.2f} |")


def cores(folder: Path) -> None:
    spec = comparison.write_spec(folder, comparison.inputs())
    print("| Jobs | Seconds | Peak GB |\n|---|---|---|")
    seconds = {}
    for jobs in (2, 1):
        seconds[jobs], peak = measure(
            [*LNCSIG, "run", spec, "--out", folder / str(jobs), "--jobs", jobs]
        )
        print(f"| {jobs} | {seconds[jobs]:.1f} | {peak:.2f} |", flush=True)
    print(f"\nTwo jobs are {seconds[1] / seconds[2]:.2f} times as fast as one.")


def growth(folder: Path) -> None:
    print("| Patients x genes | Seconds | Peak GB | 4 x matrix + 1 GB |\n|---|---|---|---|")
    for patients, genes in SIZES:
        root = folder / f"{patients}x{genes}"
        only_lncrna = {"validation": 0, "normals": 0, "mrna": 0, "proteins": 0}
        path = lncsig_core.simulate(patients=patients, genes=genes, **only_lncrna).save(root)
        cohorts = yaml.safe_load(path.read_text())["cohorts"]
        spec = {"cohorts": cohorts, "methods": GROWING, "resampling": {"repeats": 1}}
        path.write_text(yaml.safe_dump(spec))
        seconds, peak = measure([*LNCSIG, "run", path, "--out", root / "out"])
        limit = 4 * 8 * patients * genes / 1e9 + 1
        print(
            f"| {patients:,} x {genes:,} | {seconds:.1f} | {peak:.2f} | {limit:.2f} |", flush=True
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, cores, growth)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[name](Path(temporary))
        print()
