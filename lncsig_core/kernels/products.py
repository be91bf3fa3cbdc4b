"""Products with chosen rows of a matrix. Four at a time stream from memory twice as fast as one.

Spare places in the last four repeat the last row.
"""

from .compilation import inner
from .types import Floats, Ints


@inner
def _dots(
    x: Floats, a: int, b: int, c: int, d: int, vector: Floats, length: int, out: Floats
) -> None:
    s0 = s1 = s2 = s3 = 0.0
    r0, r1, r2, r3 = x[a], x[b], x[c], x[d]
    for i in range(length):
        s0 += r0[i] * vector[i]
        s1 += r1[i] * vector[i]
        s2 += r2[i] * vector[i]
        s3 += r3[i] * vector[i]
    out[a], out[b], out[c], out[d] = s0, s1, s2, s3


@inner
def multiply(square: Floats, vector: Floats, k: int, out: Floats) -> None:
    """The first k rows and columns times the vector."""
    for a in range(0, k, 4):
        _dots(square, a, min(a + 1, k - 1), min(a + 2, k - 1), min(a + 3, k - 1), vector, k, out)


@inner
def dot_rows(x: Floats, rows: Ints, count: int, vector: Floats, out: Floats) -> None:
    """`out[j] = x[j] @ vector`, for j among the first `count` of `rows`."""
    last = count - 1
    for a in range(0, count, 4):
        b, c, d = rows[min(a + 1, last)], rows[min(a + 2, last)], rows[min(a + 3, last)]
        _dots(x, rows[a], b, c, d, vector, x.shape[1], out)


@inner
def combine_rows(x: Floats, rows: Ints, count: int, weights: Floats, out: Floats) -> None:
    """`out` becomes the sum of `weights[j] * x[j]`, for j among the first `count` of `rows`."""
    last = count - 1
    for i in range(x.shape[1]):
        out[i] = 0.0
    for a in range(0, count, 4):
        b, c, d = rows[min(a + 1, last)], rows[min(a + 2, last)], rows[min(a + 3, last)]
        r0, r1, r2, r3 = x[rows[a]], x[b], x[c], x[d]
        w0, w1 = weights[rows[a]], weights[b] * (a + 1 < count)
        w2, w3 = weights[c] * (a + 2 < count), weights[d] * (a + 3 < count)
        for i in range(x.shape[1]):
            out[i] += w0 * r0[i] + w1 * r1[i] + w2 * r2[i] + w3 * r3[i]
