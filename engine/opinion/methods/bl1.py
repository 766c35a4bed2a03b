"""BL1: the popularity baseline (Garg, King and Lyu 2012, section 4)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.candidates import Scorer
from engine.opinion.context import FitContext
from engine.opinion.exposures import Exposures
from engine.opinion.history import RatingHistory


class Bl1(OpinionMethod):
    """Scores a candidate by the rating count of its item."""

    key = "bl1"
    title = "BL1"
    summary = "The more ratings an item has, the likelier anyone is to rate it."
    display_order = 10
    uses_neighbors = False

    def fit(self, history: RatingHistory, context: FitContext) -> list[OpinionPredictor]:
        return [PopularityPredictor(self)]

    def score_counts(self, positive_counts: IntArray, total_counts: IntArray, n_nodes: int) -> FloatArray:
        """Return the scores of items with the given positive and total rating counts."""
        return total_counts / n_nodes


@dataclass(frozen=True, eq=False)
class PopularityPredictor(OpinionPredictor):
    """A predictor with no learned state, which applies `method.score_counts` to each item."""

    method: Bl1

    def build_scorer(self, history: RatingHistory, cutoff_time: float) -> Scorer:
        def score_exposures(exposures: Exposures, block: range) -> FloatArray:
            positive_counts, total_counts = history.count_ratings_before(exposures.items, exposures.rating_times)
            scores = self.method.score_counts(positive_counts, total_counts, history.network.n_nodes)
            # Raters outside the network can raise a score above 1.
            return np.minimum(scores, 1)

        return score_exposures
