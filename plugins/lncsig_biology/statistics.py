"""Tests for many genes at once, each on the patients who have a value."""

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from lncsig_biology.layers import FEWEST
from lncsig_core import Application, Floats, as_floats, kernels

Correlation: TypeAlias = Literal["pearson", "spearman"]


def correlate(
    markers: pd.DataFrame, genes: pd.DataFrame, method: Correlation
) -> list[pd.DataFrame]:
    """For each marker, by gene: r, a two-sided P from the t distribution, and how many patients.

    Spearman's ranks are taken before gaps are paired off.
    """
    from scipy.special import stdtr

    markers, genes = markers.align(genes, join="inner", axis=0)
    if method == "spearman":
        markers, genes = markers.rank(), genes.rank()
    has_x, has_y = (as_floats(frame.notna()) for frame in (markers, genes))
    x, y = (np.nan_to_num(as_floats(frame - frame.mean())) for frame in (markers, genes))
    n, sum_x, sum_y = has_x.T @ has_y, x.T @ has_y, has_x.T @ y
    with np.errstate(divide="ignore", invalid="ignore"):
        spread_x, spread_y = (x * x).T @ has_y - sum_x**2 / n, has_x.T @ (y * y) - sum_y**2 / n
        r = np.clip((x.T @ y - sum_x * sum_y / n) / np.sqrt(spread_x * spread_y), -1, 1)
        r[(n < FEWEST) | (spread_x < 1e-18) | (spread_y < 1e-18)] = np.nan
        p = 2 * stdtr(n - 2, -np.abs(r) * np.sqrt((n - 2) / (1 - r * r)))
    columns = zip(r, p, n.astype(int), strict=True)
    return [pd.DataFrame({"r": a, "p": b, "patients": c}, genes.columns) for a, b, c in columns]


def welch(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """By gene: the difference in means, Welch's t and its two-sided P."""
    from scipy.special import stdtr

    (a, m), (b, n) = ((group.var() / group.count(), group.count()) for group in (first, second))
    difference = first.mean() - second.mean()
    t = difference / np.sqrt((a + b).where(a + b > 0))
    df = (a + b) ** 2 / (a**2 / (m - 1) + b**2 / (n - 1))
    return pd.DataFrame({"difference": difference, "t": t, "p": 2 * stdtr(df, -t.abs())})


def overlap_p(shared: Any, population: Any, first: Any, second: Any) -> Floats:
    """The hypergeometric chance that two sets of these sizes share at least so many."""
    from scipy.stats import hypergeom

    return np.asarray(hypergeom.sf(np.asarray(shared) - 1, population, first, second))


def fdr(p: pd.Series) -> pd.Series:
    """Benjamini-Hochberg over the tests that could be made."""
    adjusted = np.full(len(p), np.nan)
    adjusted[p.notna()] = kernels.benjamini_hochberg(as_floats(p.dropna()))
    return pd.Series(adjusted, p.index)


def cox(applied: Application, genes: pd.DataFrame) -> pd.DataFrame:
    """By gene: the univariate Cox coefficient per SD, and its Wald P. Gaps take the median."""
    outcome = applied.cohort.outcome.take(applied.cohort.samples.ids.get_indexer(genes.index))
    table = pd.DataFrame(np.nan, genes.columns, ["cox_beta", "cox_p"])
    if outcome.events and not genes.empty:
        z = np.nan_to_num(
            as_floats((genes - genes.median()) / genes.std().where(lambda sd: sd > 0))
        )
        fit = kernels.cox_screen(z, outcome.time, outcome.event)
        table[:] = np.column_stack([np.where(fit.usable, fit.beta, np.nan), fit.wald_p])
    return table


def rank_sum_p(first: pd.Series, second: pd.Series) -> float:
    """Wilcoxon's two-sided test, by the normal approximation with continuity correction."""
    from scipy.stats import mannwhitneyu

    first, second = first.dropna(), second.dropna()
    if first.empty or second.empty or pd.concat([first, second]).nunique() < 2:
        return np.nan
    return float(mannwhitneyu(first, second, method="asymptotic").pvalue)
