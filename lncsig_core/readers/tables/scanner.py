"""A compiled parser for the plain decimals of large matrices."""

import numpy as np
from numpy.typing import NDArray

from lncsig_core.data.arrays import Floats, Ints
from lncsig_core.kernels.compilation import compiled

NEWLINE, MINUS, POINT, ZERO, NINE, LETTER_A, LETTER_N = b"\n-.09AN"
MOST_DIGITS = 15  # so many, divided by a power of ten, are rounded correctly
POWERS = np.array([float(10**power) for power in range(MOST_DIGITS + 1)])


@compiled
def scan(text: NDArray[np.uint8], delimiter: int, rows: Ints, out: Floats, first: int) -> bool:
    """Put cell `c` of line `l` in `out[rows[c], first + l]`, unless `rows[c]` is negative.

    The text must end in a newline. Returns False at anything but a short decimal or a gap.
    """
    at, line = 0, first
    while at < len(text):
        if line >= out.shape[1]:
            return False
        for cell in range(len(rows)):
            if rows[cell] < 0:
                while text[at] != delimiter and text[at] != NEWLINE:
                    at += 1
            else:
                negative = text[at] == MINUS
                at += negative
                start, number, point = at, 0, -1
                while True:
                    letter = int(text[np.uintp(at)])  # unsigned: no check for a negative index
                    if ZERO <= letter <= NINE:
                        number = 10 * number + letter - ZERO
                    elif letter == POINT and point < 0:
                        point = at
                    else:
                        break
                    at += 1
                if 0 < at - start - (point >= 0) <= MOST_DIGITS:
                    value = number / POWERS[at - point - 1] if point >= 0 else float(number)
                elif at == start and not negative:
                    value = np.nan
                    at += 2 if text[at] == LETTER_N and text[at + 1] == LETTER_A else 0
                else:
                    return False
                out[np.uintp(rows[cell]), np.uintp(line)] = -value if negative else value
            if text[at] != (NEWLINE if cell == len(rows) - 1 else delimiter):
                return False
            at += 1
        line += 1
    return True
