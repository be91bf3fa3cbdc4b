"""RankComp's partners as sets of bits, so that reversals are counted 64 at a time."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lncsig_core import Bools
from lncsig_lncrindiv.loops import TILE, Ranks, compiled

Sets: TypeAlias = NDArray[np.uint64]  # a row has a bit for each partner in a tile
WORDS = TILE // 64


def packed(members: Bools) -> Sets:
    bits = np.packbits(members, axis=1, bitorder="little")
    return np.pad(bits, [(0, 0), (0, TILE // 8 - bits.shape[1])]).view(np.uint64)


@compiled
def _bit_count(word: Any) -> Any:
    """The compiler knows this form, and makes it one instruction."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    twos = np.uint64(0x3333333333333333)
    word = (word & twos) + (word >> np.uint64(2) & twos)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))


@compiled
def add_reversals(
    ranks: Ranks,
    first: int,
    above: Sets,
    below: Sets,
    falling: Sets,
    rising: Sets,
    asked: Bools,
    net: Ranks,
) -> None:
    """Add to `net` how many stable partners in a tile fell below each gene, less those that rose.

    `above` and `below` are each gene's partners; `falling` and `rising` count in each sample.
    """
    genes, words = ranks.shape[1], np.uint64(WORDS)
    # The partners below each rank. Flat arrays and unsigned indices let the loops vectorise.
    lower = np.empty((genes + 1) * WORDS, dtype=np.uint64)
    over, under = above.reshape(-1), below.reshape(-1)
    for s in range(len(ranks)):
        for i in range(len(lower)):
            lower[i] = 0
        for j in range(min(TILE, genes - first)):
            lower[(ranks[s, first + j] + 1) * WORDS + j // 64] |= np.uint64(1) << np.uint64(j % 64)
        for i in range(genes * WORDS):
            lower[np.uint64(i) + words] |= lower[np.uint64(i)]
        falls, rises = falling[s], rising[s]
        for gene in range(genes):
            if asked[s, gene]:
                own, rank, total = np.uint64(gene) * words, np.uint64(ranks[s, gene]) * words, 0
                for k in range(WORDS):
                    w = np.uint64(k)
                    total += _bit_count(over[own + w] & falls[w] & lower[rank + w])
                    total -= _bit_count(under[own + w] & rises[w] & ~lower[rank + words + w])
                net[s, gene] += total
