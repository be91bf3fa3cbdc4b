"""How often features are selected across folds, and how far methods agree on them."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from lncsig_core.data.arrays import Names


def stability(final: Mapping[str, Names], folds: Mapping[str, Sequence[Names]]) -> pd.DataFrame:
    """For each method and each feature that it ever chose, the share of folds that chose it."""
    tables = []
    for method, chosen in folds.items():
        counts = pd.Series(np.concatenate([*chosen, final[method]]), dtype=object).value_counts()
        in_final = counts.index.isin(final[method])
        table = pd.DataFrame(
            {
                "method": method,
                "gene": counts.index,
                "frequency": (counts.to_numpy() - in_final) / len(chosen),
                "in_final": in_final,
            }
        )
        tables.append(table.sort_values(["frequency", "gene"], ascending=[False, True]))
    if not any(map(len, tables)):
        return pd.DataFrame(columns=["method", "gene", "frequency", "in_final"])
    return pd.concat([table for table in tables if len(table)], ignore_index=True)


def overlap(final: Mapping[str, Names]) -> pd.DataFrame:
    """The features that each two final signatures share, for pairs in which both have some."""
    sets = {method: frozenset(features) for method, features in final.items() if len(features)}
    rows = []
    for (method, first), (versus, second) in combinations(sets.items(), 2):
        shared = len(first & second)
        rows.append((method, versus, shared, shared / (len(first) + len(second) - shared)))
    return pd.DataFrame(rows, columns=["method", "versus", "shared", "jaccard"])
