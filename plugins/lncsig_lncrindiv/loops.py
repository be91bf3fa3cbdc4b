"""The compiled loops over pairs of genes. Ranks are samples by genes, in a narrow integer type.

A pair's table has four counts: the normals in which its second gene lies above and below its
first, then the same for tumours. Tied samples are in neither.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lncsig_core import Bools, Floats, Ints, kernels

Ranks: TypeAlias = NDArray[Any]
Tables: TypeAlias = NDArray[np.uint16]

TILE = 512  # partners counted at once, so that their ranks stay in the cache
compiled = kernels.compiled


@compiled
def tie_ranges(values: Floats, order: Ints, lowest: Ranks, highest: Ranks) -> None:
    """For each value, the first and last position of its equals in its sample's sorted order."""
    genes = values.shape[1]
    for s in range(len(values)):
        start = 0
        for end in range(1, genes + 1):
            if end == genes or values[s, order[s, end]] != values[s, order[s, start]]:
                for k in range(start, end):
                    lowest[s, order[s, k]], highest[s, order[s, k]] = start, end - 1
                start = end


@compiled
def _columns(ranks: Ranks, start: int, width: int) -> Ranks:
    """A tile as a contiguous copy, so that its rows do not evict each other from the cache."""
    tile = np.empty((len(ranks), width), dtype=ranks.dtype)
    for s in range(len(ranks)):
        row = ranks[s, start:]
        for j in range(width):
            tile[s, j] = row[j]
    return tile


@compiled
def count_orders(own: Ranks, ranks: Ranks, above: Tables, below: Tables) -> None:
    """In how many samples each gene lies above and below the ranks `own`."""
    width, samples = len(above), len(own)
    for j in range(width):
        above[j] = below[j] = 0
    # Four samples a sweep: loading and storing the counts costs more than comparing.
    for s in range(0, samples - 3, 4):
        a, b, c, d = own[s], own[s + 1], own[s + 2], own[s + 3]
        w, x = ranks[s], ranks[s + 1]
        y, z = ranks[s + 2], ranks[s + 3]
        for j in range(width):
            p, q, r, t = w[j], x[j], y[j], z[j]
            above[j] += (p > a) + (q > b) + (r > c) + (t > d)
            below[j] += (p < a) + (q < b) + (r < c) + (t < d)
    for s in range(samples - samples % 4, samples):
        a, w = own[s], ranks[s]
        for j in range(width):
            above[j] += w[j] > a
            below[j] += w[j] < a


@compiled
def pair_tables(
    normal: Ranks, tumour: Ranks, first: int, last: int, fewest: int, words: Ints
) -> int:
    """Write the tables of genes `first` to `last` with each later gene; return how many.

    Only pairs with one order in at least `fewest` normals are written, each packed in a word.
    """
    genes, written = normal.shape[1], np.uint64(0)
    counts = np.empty((4, TILE), dtype=np.uint16)
    own_normal, own_tumour = normal[:, first:last].T.copy(), tumour[:, first:last].T.copy()
    for tile in range(first, genes, TILE):
        width = min(TILE, genes - tile)
        a, b, c, d = counts[0, :width], counts[1, :width], counts[2, :width], counts[3, :width]
        before, after = _columns(normal, tile, width), _columns(tumour, tile, width)
        for gene in range(first, min(last, tile + width)):
            count_orders(own_normal[gene - first], before, a, b)
            count_orders(own_tumour[gene - first], after, c, d)
            for j in range(width):
                word = np.int64(a[j]) | np.int64(b[j]) << 16 | np.int64(c[j]) << 32
                words[written] = word | np.int64(d[j]) << 48
                written += np.uint64((max(a[j], b[j]) >= fewest) & (tile + j > gene))
    return int(written)


@compiled
def _log_weight(a: int, row: int, column: int, rest: int, log_factorial: Floats) -> float:
    """The log hypergeometric probability of a first cell `a`, up to a constant."""
    lf = log_factorial
    return -(lf[a] + lf[row - a] + lf[column - a] + lf[rest + a])  # type: ignore[no-any-return]


@compiled
def fisher(a: int, b: int, c: int, d: int, limit: float, log_factorial: Floats) -> float:
    """Fisher's two-sided P of [[a, b], [c, d]]. It may be given as 1 where it is above `limit`."""
    if a * d < b * c:
        a, b, c, d = b, a, d, c
    lf, row, column, rest, total = log_factorial, a + b, a + c, d - a, a + b + c + d
    margins = lf[row] + lf[c + d] + lf[column] + lf[b + d] - lf[total]
    observed = _log_weight(a, row, column, rest, lf)
    term = np.exp(margins + observed)
    mode = (row + 1) * (column + 1) // (total + 2)
    if term > limit or a <= mode:
        return 1.0
    p, k = 0.0, a
    while term > 1e-15 * p:
        p += term
        term *= (row - k) * (column - k) / ((k + 1) * (rest + k + 1))
        k += 1
    # The other tail ends at the last table below the mode that is no likelier than this one.
    lowest = max(0, -rest)
    k, beyond = lowest - 1, mode + 1
    while beyond - k > 1:
        middle = (k + beyond) // 2
        if _log_weight(middle, row, column, rest, lf) <= observed + 1e-7:
            k = middle
        else:
            beyond = middle
    term = np.exp(margins + _log_weight(k, row, column, rest, lf)) if k >= lowest else 0.0
    while term > 1e-15 * p:
        p += term
        term *= k * (rest + k) / ((row - k + 1) * (column - k + 1))
        k -= 1
    return min(p, 1.0)


@compiled
def fisher_each(tables: Ints, limit: float, log_factorial: Floats, p: Floats) -> None:
    for k in range(len(tables)):
        p[k] = fisher(tables[k, 0], tables[k, 1], tables[k, 2], tables[k, 3], limit, log_factorial)


@compiled
def first_partners(
    normal: Ranks,
    tumour: Ranks,
    fewest: int,
    least: int,
    limit: float,
    log_factorial: Floats,
    partners: Ints,
    tables: Ints,
) -> None:
    """For each gene, the first others that lie stably above it and fall below with P <= limit.

    No pair that is reversed in fewer than `least` tumours can reach that P.
    """
    genes, wanted = partners.shape
    counts, found = np.empty((4, TILE), dtype=np.uint16), np.zeros(genes, dtype=np.int64)
    own_normal, own_tumour = normal.T.copy(), tumour.T.copy()
    tile = 0
    while tile < genes:
        width = min(TILE if tile else 128, genes - tile)  # most searches end early
        before, after = _columns(normal, tile, width), _columns(tumour, tile, width)
        for gene in range(genes):
            if found[gene] == wanted:
                continue
            count_orders(own_normal[gene], before, counts[0, :width], counts[1, :width])
            count_orders(own_tumour[gene], after, counts[2, :width], counts[3, :width])
            for j in range(width):
                if (counts[0, j] >= fewest) & (counts[3, j] >= least) and found[gene] < wanted:
                    table = tables[gene, found[gene]]
                    for cell in range(4):
                        table[cell] = counts[cell, j]
                    a, b, c, d = table[0], table[1], table[2], table[3]
                    if a * d > b * c and fisher(a, b, c, d, limit, log_factorial) <= limit:
                        partners[gene, found[gene]] = tile + j
                        found[gene] += 1
        tile += width


@compiled
def stable_orders(own: Ranks, ranks: Ranks, fewest: int, above: Bools, below: Bools) -> None:
    """For each gene, a row of `own`, which of a tile's partners lie stably above and below it."""
    width = ranks.shape[1]
    counts = np.empty((2, width), dtype=np.uint16)
    for gene in range(len(own)):
        count_orders(own[gene], ranks, counts[0], counts[1])
        for j in range(width):
            above[gene, j] = counts[0, j] >= fewest
            below[gene, j] = counts[1, j] >= fewest


@compiled
def fisher_moves(
    above: Ints, below: Ints, net: Ranks, limit: float, log_factorial: Floats, p: Floats
) -> None:
    """Each gene's P in each sample, where `net` of its partners went from above it to below."""
    samples, genes = net.shape
    # A gene's moves recur from sample to sample, so each is tested once.
    known, tested = np.empty(2 * genes), np.zeros(2 * genes, dtype=np.int64)
    for gene in range(genes):
        a, b = above[gene], below[gene]
        for s in range(samples):
            moved = net[s, gene]
            if tested[moved] <= gene:
                tested[moved] = gene + 1
                known[moved] = fisher(a, b, a - moved, b + moved, limit, log_factorial)
            p[s, gene] = known[moved]
