"""TopicCenter (Zang, Zhang, Zhou and Guo, "Topic-aware Source Locating in Social Networks", WWW 2015 Companion)."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.progress import Progress
from engine.source.algorithms.bfs_trees import score_bfs_trees
from engine.source.components import InfectedComponent, Snapshot
from engine.source.locators.base import Locator, rank_by_component
from engine.source.ranking import Ranking


@dataclass(frozen=True, eq=False)
class TopicCenter(Locator):
    """Maximize H · R (Eq. 7). The breadth-first order, higher rates first, approximates the most likely order."""

    key = "topic_center"
    title = "TopicCenter"
    summary = "Rumor centrality, weighted by the probability that the item took that route and infected no other node."
    display_order = 20

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        return rank_by_component(snapshot, _score_nodes, progress)


def _score_nodes(component: InfectedComponent, progress: Progress) -> FloatArray:
    scores = score_bfs_trees(component, progress)
    return scores.log_order_probability + scores.log_rumor_centrality
