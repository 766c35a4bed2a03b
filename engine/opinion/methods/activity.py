"""A baseline that uses only the recent activity of nodes and items."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.candidates import Scorer
from engine.opinion.context import FitContext
from engine.opinion.exposures import Exposures
from engine.opinion.history import RatingHistory

_RECENT_FRACTION = 0.05
_PSEUDOCOUNT = 0.1  # Added to each recent count, so that no score is 0.


class Activity(OpinionMethod):
    """Scores a candidate by the product of its node's and its item's recent rating counts."""

    key = "activity"
    title = "Activity"
    summary = "People with many recent ratings will rate the items with many recent ratings."
    display_order = 80
    requires_cutoff_time = True
    uses_neighbors = False

    def fit(self, history: RatingHistory, context: FitContext) -> list[OpinionPredictor]:
        is_recent = history.times >= history.get_time_quantile(1 - _RECENT_FRACTION)
        recent_counts = np.bincount(history.nodes[is_recent & (history.nodes >= 0)], minlength=history.network.n_nodes)
        window = float(history.times[-1] - history.times[is_recent][0])
        return [ActivityPredictor(self, recent_counts, window)]


@dataclass(frozen=True, eq=False)
class ActivityPredictor(OpinionPredictor):
    """Each node's rating count in the last `window` of the training period."""

    recent_counts: IntArray
    window: float

    def build_scorer(self, history: RatingHistory, cutoff_time: float) -> Scorer:
        node_counts = self.recent_counts + _PSEUDOCOUNT
        item_counts = history.count_by_item(history.times >= cutoff_time - self.window) + _PSEUDOCOUNT
        total_count = node_counts.sum()

        def score_exposures(exposures: Exposures, block: range) -> FloatArray:
            rates = node_counts[exposures.get_nodes(block)] * item_counts[exposures.items] / total_count
            return -np.expm1(-rates)

        return score_exposures
