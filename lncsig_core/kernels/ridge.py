"""Ridge Cox regression on the genes' principal components, however many genes there are.

The components are orthogonal, so a diagonal matrix preconditions conjugate gradients well, and
all folds share each matrix product. One fit of a large matrix does not repay finding them, and
runs the same solver on the genes themselves.
"""

from collections.abc import Callable, Iterator

import attrs
import numpy as np
from scipy import linalg

from .compilation import compiled
from .folds import mean_loss, training_masks
from .likelihood import (
    RESIDUAL,
    Folds,
    add_scaled,
    all_patients_loglik,
    curvature,
    dot,
    fold_risk_sets,
    loglik_at,
    residuals,
    saturated_loglik,
)
from .risk_sets import patient_rows
from .types import Bools, Floats, Ints, Ties

_BLOCK = 2048
_PER_DECADE = 5
_PATIENCE, _MARGIN = 3, 12.0
_STEPS = 1000
_LARGE = 600  # patients and genes


@attrs.frozen(eq=False)
class CoxRidge:
    """A ridge fit, with the held-out deviance per death of each penalty tried."""

    beta: Floats
    covariate_beta: Floats
    penalty: float
    penalties: Floats
    loss: Floats
    se: Floats
    converged: bool


@attrs.frozen(eq=False)
class _Coordinates:
    """What the solver moves. |beta|^2 is the sum of `stiffness` times their squares.

    squares: each one's sum of squares over the patients.
    risk, pull: coordinates to linear predictors, and its transpose; a row for each fold.
    beta: one fold's coordinates to the genes' coefficients.
    """

    stiffness: Floats
    squares: Floats
    risk: Callable[[Floats], Floats]
    pull: Callable[[Floats], Floats]
    beta: Callable[[Floats], Floats]


def cox_ridge(
    x: Floats,
    time: Floats,
    event: Bools,
    folds: Ints | None,
    *,
    covariates: Floats | None = None,
    penalty: float | None = None,
    scale: Floats | None = None,
    ties: Ties = "breslow",
) -> CoxRidge:
    """Minimise -loglik / n + penalty * |beta / scale|^2 / 2 on the columns as given.

    Covariates are not penalised. Without `penalty`, the folds choose one; with it they are unused.
    """
    if (folds is None and penalty is None) or (penalty is not None and not penalty > 0):
        raise ValueError("ridge needs a positive penalty, or folds to choose one")
    n = len(time)
    x, covariates = patient_rows(x, n), patient_rows(covariates, n)
    order, sets = fold_risk_sets(time, event, ties, training_masks(None if penalty else folds, n))
    shifted = covariates - covariates[0]
    centred = shifted - shifted.mean(axis=0)
    norms = np.linalg.norm(centred, axis=0)
    norms[norms == 0] = 1.0
    fixed = linalg.orth(centred / norms, rcond=1e-7) if centred.size else centred
    scale = np.ones(x.shape[1]) if scale is None else scale
    if penalty and min(x.shape) > _LARGE:
        space = _on_genes(x, scale, fixed, order)
    else:
        space = _on_components(x, scale, fixed, order)
    stiffness, spectrum = space.stiffness, 1 / space.stiffness[fixed.shape[1] :]

    penalties = np.array([penalty] if penalty else _grid(spectrum * max(sets.counts[0], 1) / n**2))
    position, eta = np.zeros((len(sets.counts), len(stiffness))), np.zeros(sets.training.shape)
    sizes, saturated = sets.training.sum(axis=1, keepdims=True), saturated_loglik(sets)
    deviances, totals, solutions = [], [], []
    for value in penalties:
        loglik, converged = _minimise(space, sets, sizes * value * stiffness, position, eta)
        joint = all_patients_loglik(sets, eta[1:])
        deviances.append(2 * (saturated[0] - joint - saturated[1:] + loglik[1:]))
        totals.append(deviances[-1].sum())
        solutions.append((position[0].copy(), converged))
        best = int(np.argmin(totals))
        if len(totals) > best + _PATIENCE and totals[-1] > totals[best] + _MARGIN:
            break

    chosen, converged = solutions[best]
    beta = space.beta(chosen)
    rest = space.risk(chosen[None])[0, order.argsort()] - x @ beta
    covariate_beta = np.linalg.lstsq(centred / norms, rest - rest.mean(), rcond=1e-7)[0] / norms
    loss, se = mean_loss(np.array(deviances), (sets.counts[0] - sets.counts[1:]).astype(float))
    tried = penalties[: len(loss)]
    return CoxRidge(beta, covariate_beta, float(tried[best]), tried, loss, se, converged)


def _on_components(x: Floats, scale: Floats, fixed: Floats, order: Ints) -> _Coordinates:
    spectrum, components = _components(x, scale, fixed)
    design, first = np.hstack([fixed, components])[order], fixed.shape[1]

    def beta(position: Floats) -> Floats:
        dual = components @ (position[first:] / spectrum)
        scaled = np.concatenate([np.empty(0), *(dual @ part for part in _blocks(x, scale))])
        return np.asarray(scale * scaled)

    stiffness = np.append(np.zeros(first), 1 / spectrum)
    return _Coordinates(
        stiffness, np.ones(len(stiffness)), lambda a: a @ design.T, lambda r: r @ design, beta
    )


def _on_genes(x: Floats, scale: Floats, fixed: Floats, order: Ints) -> _Coordinates:
    squares = np.concatenate([np.einsum("pg,pg->g", part, part) for part in _blocks(x, scale)])
    scale, first, unsorted = scale * (squares > 0), fixed.shape[1], order.argsort()

    def risk(position: Floats) -> Floats:
        eta = position[:, :first] @ fixed.T + (position[:, first:] * scale) @ x.T
        return np.ascontiguousarray((eta - eta.mean(axis=1, keepdims=True))[:, order])

    def pull(residual: Floats) -> Floats:
        residual = residual[:, unsorted]
        return np.hstack([residual @ fixed, (residual @ x) * scale])

    stiffness = np.append(np.zeros(first), np.ones(len(scale)))
    return _Coordinates(
        stiffness, np.append(np.ones(first), squares), risk, pull, lambda a: a[first:] * scale
    )


def _blocks(x: Floats, scale: Floats) -> Iterator[Floats]:
    """Yield the centred, scaled columns a block at a time; constant ones are exactly zero."""
    for first in range(0, x.shape[1], _BLOCK):
        block = x[:, first : first + _BLOCK] - x[0, first : first + _BLOCK]
        block -= block.mean(axis=0)
        block *= scale[first : first + _BLOCK]
        yield block


def _components(x: Floats, scale: Floats, fixed: Floats) -> tuple[Floats, Floats]:
    """Squared singular values and left vectors of the genes, centred and cleared of `fixed`."""
    n, p = x.shape
    if p > n:
        gram = np.zeros((n, n))
        for block in _blocks(x, scale):
            gram += block @ block.T
        floor = 1e-12 * gram.trace()
        if fixed.size:
            gram -= fixed @ (fixed.T @ gram)
            gram -= (gram @ fixed) @ fixed.T
    else:
        genes = np.hstack([np.empty((n, 0)), *_blocks(x, scale)])
        floor = 1e-12 * np.vdot(genes, genes)
        genes -= fixed @ (fixed.T @ genes)
        gram = genes.T @ genes
    spectrum, vectors = np.linalg.eigh(gram)
    spectrum, vectors = spectrum[spectrum > floor], vectors[:, spectrum > floor]
    return spectrum, vectors if p > n else genes @ (vectors / np.sqrt(spectrum))


def _grid(information: Floats) -> Floats:
    """From shrinking the strongest component 100-fold to barely touching a typical one."""
    if not len(information):
        return np.ones(1)
    top, bottom = np.log10(100 * information.max()), np.log10(np.median(information) / 100)
    return np.asarray(10 ** np.arange(top, bottom, -1 / _PER_DECADE))


def _minimise(
    space: _Coordinates, sets: Folds, stiffness: Floats, position: Floats, eta: Floats
) -> tuple[Floats, bool]:
    """Move every fold's `position` and `eta` to its optimum, by Polak-Ribiere steps."""
    k, n = eta.shape
    conditioner = 1 / (stiffness + space.squares * max(sets.counts[0], 1) / n)
    residual, loglik, previous = np.empty((k, n)), np.empty(k), np.ones(k)
    direction, last = np.zeros(position.shape), np.zeros(position.shape)
    change = np.zeros((k, n))
    for step in range(_STEPS):
        _line_search(sets, stiffness, position, direction, eta, change, residual, loglik)
        slope = space.pull(residual) - stiffness * position
        scaled = slope * conditioner
        size = np.einsum("fa,fa->f", slope, scaled)
        # The whole cohort's fit is the answer; the folds only have to rank the penalties.
        if step and size[0] < 1e-12 and size.max() < 1e-7:
            return loglik, True
        carry = np.maximum(size - np.einsum("fa,fa->f", last, scaled), 0) / previous
        direction = scaled + carry[:, None] * direction
        last, previous, change = slope, np.maximum(size, 1e-300), space.risk(direction)
    return loglik, False


@compiled
def _line_search(
    sets: Folds,
    stiffness: Floats,
    position: Floats,
    direction: Floats,
    eta: Floats,
    change: Floats,
    residual: Floats,
    loglik: Floats,
) -> None:
    """Take damped Newton steps along each fold's direction, which moves eta by `change`."""
    n, r = eta.shape[1], position.shape[1]
    state, bent = np.empty((5, n + 1)), np.empty(n + 1)
    for f in range(len(eta)):
        reach = first = 0.0
        for i in range(n):
            reach = max(reach, abs(change[f, i]))
        for attempt in range(20):
            loglik[f] = loglik_at(sets, f, eta[f], state)
            residuals(sets, f, state)
            slope, bend = dot(state[RESIDUAL], change[f], n), 1e-300
            for a in range(r):
                slope -= stiffness[f, a] * direction[f, a] * position[f, a]
                bend += stiffness[f, a] * direction[f, a] ** 2
            first = first if attempt else abs(slope)
            if abs(slope) <= 0.05 * first + 1e-18 or attempt == 19:
                break
            length = slope / (bend + max(curvature(sets, f, state, change[f], bent), 0.0))
            length /= max(1.0, abs(length) * reach / 2)
            add_scaled(position[f], length, direction[f], r)
            add_scaled(eta[f], length, change[f], n)
        for i in range(n):
            residual[f, i] = state[RESIDUAL, i]
