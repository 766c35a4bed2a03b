"""BL2: the popularity baseline, weighted by agreement (Garg, King and Lyu 2012, section 4)."""

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.opinion.methods.bl1 import Bl1


class Bl2(Bl1):
    """Scores a candidate by |P - N| * (P + N), for its item's P positive and N negative ratings."""

    key = "bl2"
    title = "BL2"
    summary = "The more ratings an item has, and the more they agree, the likelier anyone is to rate it."
    display_order = 20

    def score_counts(self, positive_counts: IntArray, total_counts: IntArray, n_nodes: int) -> FloatArray:
        return np.abs(2 * positive_counts - total_counts) * total_counts / n_nodes**2
