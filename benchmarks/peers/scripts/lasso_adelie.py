"""adelie's Cox lasso on the given penalties, cross-validated if there are folds.

It runs in its own Python, because it needs numpy 1. `cv_grpnet` takes neither folds nor
penalties, so the folds are fitted here, without its extra work of finding each one's grid.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

try:
    import adelie
except ImportError:
    print("adelie is not installed (see --peer-python)", file=sys.stderr)
    sys.exit(3)

folder = Path(sys.argv[1])
shapes = json.loads((folder / "shapes.json").read_text())
data = {key: np.fromfile(folder / key).reshape(shape, order="F") for key, shape in shapes.items()}


def model(rows):
    stop = data["time"][rows]
    return adelie.glm.cox(np.zeros(len(stop)), stop, data["event"][rows], tie_method="breslow")


def path(rows):
    x = np.asfortranarray(data["x"][rows])
    scale = x.std(axis=0)
    state = adelie.grpnet(
        (x - x.mean(axis=0)) / scale,
        model(rows),
        lmda_path=data["penalties"],
        intercept=False,
        early_exit=False,
        progress_bar=False,
    )
    return state.betas.toarray() / scale


def work():
    everyone = np.ones(len(data["time"]), dtype=bool)
    beta = path(everyone)
    if "folds" not in data:
        return beta
    losses, whole = [], model(everyone)
    for fold in np.unique(data["folds"]):
        rows = data["folds"] != fold
        part, etas = model(rows), path(rows) @ data["x"].T
        losses.append([whole.loss(eta) - rows.mean() * part.loss(eta[rows]) for eta in etas])
    return np.argmin([sum(step) for step in zip(*losses, strict=False)])


runs = []
while len(runs) < 5 and sum(runs) < 3:
    start = time.process_time()
    answer = work()
    runs.append(time.process_time() - start)
report = {"seconds": min(runs), "answer": answer.tolist(), "version": adelie.__version__}
(folder / "report.json").write_text(json.dumps(report))
