"""Which methods are drawn together, in which order, and under which colours and names."""

from itertools import chain, repeat

import pandas as pd

from lncsig_core.engine.result import Result
from lncsig_core.report.style import INK

# Tol's muted palette: safe for colour-blind readers, and unlike the one that risk groups take.
METHODS = (
    *("#882255", "#44AA99", "#DDCC77", "#332288", "#CC6677"),
    *("#88CCEE", "#117733", "#999933", "#AA4499"),
)
OTHERS = "#8c959f"
MOST_ROWS = 20


def method_colours(result: Result) -> dict[str, str]:
    """One colour for each method, while the palette lasts. The clinical baseline is black."""
    baseline = result.spec.baseline
    order = dict.fromkeys([*compared(result), *result.leaderboard["method"]])
    others = [method for method in order if method != baseline]
    colours = dict(zip(others, chain(METHODS, repeat(OTHERS)), strict=False))
    return colours | ({baseline: INK} if baseline else {})


def compared(result: Result) -> list[str]:
    """The methods that are drawn together: those shown in full, then published signatures."""
    recipes = {name: result.spec.methods[name].recipe for name in result.leaderboard["method"]}
    published = [name for name, recipe in recipes.items() if recipe and recipe.published]
    methods = list(dict.fromkeys([*result.detailed, *published]))
    return methods[: len(METHODS) + (result.spec.baseline in methods[: len(METHODS) + 1])]


def ranked(result: Result, table: pd.DataFrame, **wanted: str) -> pd.DataFrame:
    """The rows with the wanted values, in the leaderboard's order."""
    for column, value in wanted.items():
        table = table[table[column] == value]
    places = {method: place for place, method in enumerate(result.leaderboard["method"])}
    table = table[table["method"].isin(places)]
    return table.sort_values("method", key=lambda names: names.map(places), kind="stable")


def first_methods(result: Result, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows that a figure has room for, and a sentence for its caption if some are left out."""
    methods = table["method"].unique()
    kept = table[table["method"].isin([*methods[:MOST_ROWS], *compared(result)])]
    shown = kept["method"].nunique()
    return kept, f" It shows {shown} of {len(methods):,} methods." * (shown < len(methods))


def symbols(result: Result, genes: pd.Series) -> pd.Series:
    """The genes' symbols where the training cohort's annotation has them, else their own names."""
    annotation = result.study.train.annotation
    if annotation is None or "symbol" not in annotation:
        return genes
    return genes.map(annotation["symbol"]).fillna(genes).astype(genes.dtype)


def settings(result: Result) -> list[tuple[str, str]]:
    """Each cohort and endpoint with its basis, which is `apparent` only if there is no other."""
    found: dict[str, str] = {}
    for each in sorted(result.evaluated, key=lambda each: bool(each.endpoint)):
        if found.get(each.cohort, "apparent") == "apparent":
            found[each.cohort] = each.basis
    return list(found.items())
