"""What a benchmark case is made of. To add cases, add a module here with a list named `CASES`.

`cox_screen.py` is a short example.
"""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

HERE = Path(__file__).parent
PROGRAMS: dict[str, str] = {}  # by a script's suffix; set from the command line
MISSING = 3  # a script's exit status when its package is not installed


class MissingPeer(Exception):
    """The peer is not installed."""


@attrs.frozen
class Timed:
    """An answer and the CPU seconds that the whole work takes."""

    seconds: float
    answer: Any
    version: str = ""
    extrapolated: bool = False


@attrs.frozen
class Case:
    """One piece of work. `ours` and each peer get the same `inputs()`."""

    name: str
    title: str
    inputs: Callable[[], Any]
    ours: Callable[[Any], Timed]
    peers: Mapping[str, Callable[[Any], Timed]]
    agree: Callable[[Any, Any, Any], tuple[bool, str]]
    """From the inputs, our answer and the peer's: whether they agree, and the evidence."""
    target: float | None = None


def timed(work: Callable[[], Any], version: str = "") -> Timed:
    """The least CPU time of up to five runs; no run starts once 3 s have been spent after one."""
    runs: list[float] = []
    while len(runs) < 5 and sum(runs[1:]) < 3:
        start = time.process_time()
        answer = work()
        runs.append(time.process_time() - start)
    return Timed(min(runs), answer, version)


def run_script(name: str, **inputs: Any) -> Timed:
    """Run a peer's script from this folder, in its own process.

    An R script finds each input as a variable, and the functions of `prelude.R`. It ends with
    `report(timed(work, answer), "package")`. A Python script is given the exchange folder.
    """
    script = HERE / name
    program = shutil.which(PROGRAMS[script.suffix])
    if program is None:
        raise MissingPeer(f"{PROGRAMS[script.suffix]} not found")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        arrays = {key: np.asarray(value, dtype="<f8") for key, value in inputs.items()}
        for key, array in arrays.items():
            array.T.tofile(folder / key)
        (folder / "shapes.json").write_text(json.dumps({k: a.shape for k, a in arrays.items()}))
        prelude = [HERE / "prelude.R"] if script.suffix == ".R" else []
        done = subprocess.run([program, *prelude, script, folder], capture_output=True, text=True)
        if done.returncode == MISSING:
            raise MissingPeer(done.stderr.strip().splitlines()[-1])
        if done.returncode:
            raise RuntimeError(f"{name} failed:\n{done.stderr}")
        return Timed(**json.loads((folder / "report.json").read_text()))


def cohort(patients: int, genes: int, seed: int = 0) -> dict[str, Any]:
    """Standardised `x` in correlated modules with 10 prognostic genes, `time` and `event`.

    Times are whole days given in years, so some are tied; about 60% of patients die.
    """
    rng = np.random.default_rng(seed)
    modules = rng.normal(size=(patients, max(genes // 20, 1)))
    x = rng.normal(size=(patients, genes)) + 0.7 * modules[:, np.arange(genes) % modules.shape[1]]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    death = rng.exponential(900 * np.exp(-x[:, :10] @ np.resize([0.4, -0.3], min(genes, 10))))
    censoring = rng.exponential(1500, patients)
    years = np.ceil(np.minimum(death, censoring)) / 365.25
    return {"x": x, "time": years, "event": death <= censoring}
