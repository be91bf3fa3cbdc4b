"""Names for the array types used throughout."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lncsig_core.kernels.types import Bools as Bools
from lncsig_core.kernels.types import Floats as Floats
from lncsig_core.kernels.types import Ints as Ints

Positions: TypeAlias = NDArray[Any]  # integer positions or a boolean mask
Names: TypeAlias = pd.Index


def as_names(names: Iterable[str]) -> Names:
    """Names as an object index, whose look-ups and slices are the quickest."""
    if isinstance(names, pd.Index) and names.dtype == object:
        return names
    return pd.Index(list(names), dtype=object)


def as_floats(values: Any) -> Floats:
    return np.asarray(values, dtype=np.float64, order="C")
