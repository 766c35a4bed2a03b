"""Conversions between Arrow arrays, NumPy arrays and Python strings."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray

type ArrowArray = pa.Array | pa.ChunkedArray


def to_mask(values: ArrowArray) -> BoolArray:
    """Return the Boolean `values` as a writable NumPy array."""
    return np.array(values.to_numpy(zero_copy_only=False), bool)


def match_pattern(texts: ArrowArray, pattern: str) -> BoolArray:
    """Return a mask of the `texts` that contain a match of the RE2 `pattern`."""
    return to_mask(pc.match_substring_regex(texts, pattern))


def is_all_ascii(texts: ArrowArray) -> bool:
    return bool(pc.all(pc.string_is_ascii(texts), min_count=0).as_py())


def is_all_empty(texts: ArrowArray) -> bool:
    return not to_mask(pc.not_equal(texts, "")).any()


def to_string_array(texts: Sequence[str]) -> pa.Array:
    """Return `texts` as an Arrow array, with each lone surrogate replaced by U+FFFD."""
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:  # a platform truncated a post inside a surrogate pair
        return pa.array([re.sub("[\ud800-\udfff]", "\ufffd", text) for text in texts], pa.string())
