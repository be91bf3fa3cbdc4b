"""LncRIndiv's pairs and calls, against the same work in plain numpy and scipy."""

from typing import Any

import numpy as np
import scipy
from scipy import stats

from lncsig_core import Context, Matrix, Samples
from lncsig_lncrindiv.lncrindiv import LncRIndiv

from . import Case, Timed, timed


def inputs(samples: int = 200, genes: int = 5000) -> dict[str, Any]:
    """Log intensities; tumours vary more than normals, and three genes in ten are shifted."""
    rng = np.random.default_rng(0)
    level, sd = rng.normal(6, 2, genes), rng.uniform(0.6, 1.4, genes)
    shift = rng.normal(size=genes) * (rng.random(genes) < 0.3)
    return {
        "normal": level + 0.5 * sd * rng.normal(size=(samples, genes)),
        "tumour": level + shift + sd * rng.normal(size=(samples, genes)),
    }


def ours(data: dict[str, Any]) -> Timed:
    genes = [f"{gene:05}" for gene in range(data["normal"].shape[1])]
    tumour, normal = (
        Matrix(data[name], [f"{name}{row}" for row in range(len(data[name]))], genes, "log2")
        for name in ("tumour", "normal")
    )
    samples = Samples(tumour).with_layers(normal=normal)

    def work() -> Any:
        return LncRIndiv().learn(samples, Context()).signed(tumour)

    found = timed(work)
    calls = np.zeros(tumour.values.shape)
    calls[:, found.answer.genes.astype(int)] = found.answer.values
    return Timed(found.seconds, calls)


def plain(normal: Any, tumour: Any) -> Any:
    """Vectorised over partners, with one Fisher test for each distinct table."""
    before, after = stats.rankdata(normal, axis=1), stats.rankdata(tumour, axis=1)
    normals, tumours = (np.ascontiguousarray(r.T, dtype=np.float32) for r in (before, after))
    lower, upper, tables = [], [], []
    for gene, own in enumerate(normals):
        kept = np.count_nonzero(normals > own, axis=1)
        above = np.flatnonzero(kept > 0.95 * len(normal))
        others = tumours[above]
        orders = (normals[above] < own, others > tumours[gene], others < tumours[gene])
        counts = [kept[above], *(np.count_nonzero(order, axis=1) for order in orders)]
        tables.append(
            np.ravel_multi_index(counts, shape := (max(len(normal), len(tumour)) + 1,) * 4)
        )
        lower.append(np.full(len(above), gene))
        upper.append(above)
    distinct, which = np.unique(np.concatenate(tables), return_inverse=True)
    a, b, c, d = np.unravel_index(distinct, shape)
    p = np.array([stats.fisher_exact(t).pvalue for t in np.c_[a, b, c, d].reshape(-1, 2, 2)])
    reversal = (stats.false_discovery_control(p[which]) < 0.1) & (a * d > b * c)[which]
    lower, upper = np.concatenate(lower)[reversal], np.concatenate(upper)[reversal]

    direction = np.sign(after.mean(axis=0) - before.mean(axis=0))
    alike = (direction[lower] == direction[upper]) & (direction[lower] != 0)
    lower, upper = lower[alike], upper[alike]
    genes, partners = np.where(direction[lower] > 0, (lower, upper), (upper, lower))
    order = np.lexsort((stats.variation(np.vstack([before, after]))[partners], genes))
    found, starts = np.unique(genes[order], return_index=True)
    calls = np.zeros(tumour.shape)
    for gene, candidates in zip(found, np.split(partners[order], starts[1:]), strict=True):
        flipped = direction[gene] * (tumour[:, [gene]] - tumour[:, candidates[:3]]) > 0
        calls[:, gene] = direction[gene] * (flipped.mean(axis=1) > 0.5)
    return calls


def peer(data: dict[str, Any]) -> Timed:
    return timed(lambda: plain(**data), f"{np.__version__}, {scipy.__version__}")


def agree(data: dict[str, Any], mine: Any, theirs: Any) -> tuple[bool, str]:
    differ = int((mine != theirs).sum())
    return not differ, f"{differ} of {np.count_nonzero(theirs):,} calls differ"


TITLE = "LncRIndiv pairs and calls, 200 + 200 x 5,000"
CASES = [Case("lncrindiv", TITLE, inputs, ours, {"numpy and scipy": peer}, agree, 20)]
