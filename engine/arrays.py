"""Type aliases and helpers for NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]


def freeze_arrays(*arrays: NDArray[Any]) -> None:
    """Make `arrays` read-only, because results are cached and shared between sessions."""
    for array in arrays:
        array.flags.writeable = False
