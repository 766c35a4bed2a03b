"""The output of a locator, and the order of its scores."""

from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.source.estimate import EstimateNote


class Ranking(NamedTuple):
    """The output of a locator.

    With `probabilities`, `locate` derives the order and `is_uniform` from them, so `nodes` may be in any order.
    """

    nodes: IntArray  # network indices, most likely source first; includes every infected node
    is_uniform: bool = False  # whether the locator finds almost no difference between the infected nodes
    notes: tuple[EstimateNote, ...] = ()
    probabilities: FloatArray | None = None  # aligned with `nodes`


def argsort_scores(*scores: FloatArray | IntArray | BoolArray) -> tuple[IntArray, bool]:
    """Return the stable descending order by `scores`, with later arrays breaking ties, and whether all elements tie."""
    keys = -np.round(np.array(scores[::-1], np.float64), 9)  # rounded so that floating-point error breaks no tie
    return np.lexsort(keys), bool((keys == keys[:, :1]).all())
