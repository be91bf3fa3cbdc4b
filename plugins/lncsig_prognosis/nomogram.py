"""A nomogram of the score and the covariates."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from attrs import frozen

from lncsig_core import (
    DAYS_PER_YEAR,
    Application,
    Chart,
    Context,
    Floats,
    kernels,
    shortened,
    some,
    years_text,
)
from lncsig_prognosis.groups import covariate_terms
from lncsig_prognosis.roc import SCORE, AtHorizons
from lncsig_prognosis.wording import Outputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SURVIVAL_MARKS = np.array([0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.01])
LETTER_WIDTH = 0.014  # as a share of an axis's length


def _round_values(values: Floats) -> Floats:
    """Round numbers that span the values, or the values themselves if they are few."""
    from matplotlib.ticker import MaxNLocator

    if len(distinct := np.unique(values)) <= 6:
        return distinct
    return np.asarray(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(distinct[0], distinct[-1]))


def _marks(applied: Application, name: str, design: pd.DataFrame, beta: Floats) -> pd.Series:
    """The log hazard at each labelled value of one predictor."""
    if list(design.columns) == [name]:
        values = _round_values(design[name].to_numpy())
        return pd.Series(values * beta[0], [f"{value:.4g}" for value in values + 0.0])
    levels = [column.removeprefix(f"{name}=") for column in design.columns]
    given = applied.cohort.samples.covariates[name].dropna().astype(str)
    reference = given[~given.isin(levels)].mode()
    return pd.Series([0.0, *beta], [next(iter(reference), "other"), *levels])


@frozen
class Nomogram(AtHorizons):
    """A nomogram from a Cox model of the score and the covariates in the training cohort."""

    name = "nomogram"

    def analyse(self, applied: Application, context: Context) -> Outputs:
        if applied.basis != "apparent":
            return
        horizons, reasons = self.observed(applied)
        yield from reasons
        if not horizons:
            return
        outcome = applied.cohort.outcome
        designs = covariate_terms(applied) | {SCORE: pd.DataFrame({SCORE: applied.score})}
        x = np.hstack(list(designs.values()))
        fit = kernels.cox_fit(x, outcome.time, outcome.event)
        owner = np.repeat(list(designs), [design.shape[1] for design in designs.values()])
        lost = [n for n in designs if not (fit.usable[owner == n].all() and (owner == n).any())]
        if lost:
            yield f"The nomogram leaves out what has no finite effect of its own: {some(lost)}."
            kept = ~np.isin(owner, lost)
            x, owner = x[:, kept], owner[kept]
            fit = kernels.cox_fit(x, outcome.time, outcome.event)
        if not (fit.ok and fit.beta.any()):
            yield "There is no nomogram: its Cox model cannot be fitted."
            return
        marks = {
            name: _marks(applied, name, design, fit.beta[owner == name])
            for name, design in designs.items()
            if name not in lost
        }
        per_point = max(np.ptp(effect) for effect in marks.values()) / 100
        points = {name: (effect - effect.min()) / per_point for name, effect in marks.items()}
        eta, floor = x @ fit.beta, sum(effect.min() for effect in marks.values())
        totals = _round_values(np.linspace(0, sum(p.max() for p in points.values()), 7))
        times, hazard = kernels.baseline_hazard(eta - eta.mean(), outcome.time, outcome.event)
        steps = np.arange(0.0, 101, 10)
        scales = [("Points", "points", pd.Series(steps, [f"{step:g}" for step in steps]))]
        for name, values in points.items():
            if len(values) > 2 and name not in designs[name]:  # many levels would crowd one line
                scales += [
                    (f"{name}: {level}", "points", pd.Series([0, value], ["", f"{value:.0f}"]))
                    for level, value in values.sort_values().items()
                ]
            else:
                scales.append((name, "points", values))
        scales += [("Total points", "total", pd.Series(totals, [f"{t:g}" for t in totals]))]
        for horizon in horizons:
            base = hazard[np.searchsorted(times / DAYS_PER_YEAR, horizon, side="right") - 1]
            total = (np.log(-np.log(SURVIVAL_MARKS) / base) + eta.mean() - floor) / per_point
            at = pd.Series(total, [f"{mark:g}" for mark in SURVIVAL_MARKS])
            scales.append(
                (f"Survival at {years_text(horizon)}", "total", at[at.between(0, totals[-1])])
            )
        data = pd.concat(
            pd.DataFrame({"axis": axis, "label": at.index, "scale": scale, "points": at.to_numpy()})
            for axis, scale, at in scales
        )
        text = (
            "Read each predictor's points from the top line, add them, and read survival below "
            "the total. The model is fitted to the training patients, so it overstates the score's "
            "weight and how far apart patients lie; validate it before use."
        )
        yield Chart("nomogram", "Nomogram", data, _draw, text, (7.4, 0.3 + 0.5 * len(scales)))


def _draw(figure: "Figure", data: pd.DataFrame) -> None:
    axes = figure.subplots()
    ends = data.groupby("scale")["points"].max()
    lines = data.groupby(["axis", "scale"], sort=False)
    for row, ((name, scale), marks) in enumerate(lines):
        marks = marks.sort_values("points", kind="stable")
        x = marks["points"] / ends[scale]
        colour = "0.1" if name in ("Points", "Total points") else "C0"
        axes.plot(x, np.full(len(x), row), "-|", color=colour, linewidth=1, markersize=5)
        # A label goes above the line if there is room, else below, else it is left to the data.
        taken = {-0.2: -np.inf, 0.22: -np.inf}
        for at, label in zip(x, marks["label"].map(lambda text: shortened(text, 16)), strict=True):
            half = LETTER_WIDTH * (len(label) + 1) / 2
            side = next((side for side, edge in taken.items() if at - half > edge), None)
            if side and label:
                axes.text(at, row + side, label, ha="center", va="center", size=7.5)
                taken[side] = at + half
    axes.set_yticks(range(len(lines)), [shortened(name, 32) for (name, _), _ in lines])
    axes.set(xlim=(-0.1, 1.08), ylim=(len(lines) - 0.5, -0.5), xticks=[], frame_on=False)
    axes.tick_params(length=0)
    axes.grid(False)
