"""Split-conformal sets of candidates (Vovk, Gammerman and Shafer 2005)."""

import math

import numpy as np

from engine.arrays import FloatArray

_PROBABILITY_WEIGHT = 5


def compute_conformity(probabilities: FloatArray) -> FloatArray:
    """Return a score that increases with each candidate's probability, and is infinite for the most probable ones.

    It is the larger of the total probability of the candidates that are at most as probable (Romano, Sesia and Candès
    2020), which suits a snapshot of any size, and a multiple of the candidate's own, which keeps the coverage of small
    snapshots when the calibration cases are larger.

    >>> compute_conformity(np.array([0.625, 0.25, 0.0625, 0.0625])).tolist()
    [inf, 1.25, 0.3125, 0.3125]
    """
    ascending = np.sort(probabilities)
    tail_sums = ascending.cumsum()[np.searchsorted(ascending, probabilities, side="right") - 1]
    return np.where(probabilities == ascending[-1], np.inf, np.maximum(tail_sums, _PROBABILITY_WEIGHT * probabilities))


def compute_threshold(calibration_scores: FloatArray, level: float) -> float:
    """Return the conformity that a new source reaches with probability at least `level`.

    `calibration_scores` has the conformity of the source of each calibration case. With too few, the result is 0.

    >>> compute_threshold(np.arange(1.0, 20.0), 0.9), compute_threshold(np.arange(1.0, 9.0), 0.9)
    (2.0, 0.0)
    """
    miss_count = min(math.floor((1 - level) * (len(calibration_scores) + 1) + 1e-9), len(calibration_scores))
    return float(np.sort(calibration_scores)[miss_count - 1]) if miss_count else 0.0
