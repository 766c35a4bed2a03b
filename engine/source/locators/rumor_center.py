"""The rumor center (Shah and Zaman, "Rumors in a Network: Who's the Culprit?", 2011)."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.progress import Progress
from engine.source.algorithms.bfs_trees import score_bfs_trees
from engine.source.components import InfectedComponent, Snapshot
from engine.source.locators.base import Locator, rank_by_component
from engine.source.ranking import Ranking


@dataclass(frozen=True, eq=False)
class RumorCenter(Locator):
    """Maximize the number of infection orders that a node's breadth-first tree permits (Eq. 4 of Zang et al.)."""

    key = "rumor_center"
    title = "Rumor centre"
    summary = "The node from which the infected could have been reached in the most orders. It ignores topics."
    display_order = 40
    uses_model = False

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        return rank_by_component(snapshot, _score_nodes, progress)


def _score_nodes(component: InfectedComponent, progress: Progress) -> FloatArray:
    return score_bfs_trees(component, progress).log_rumor_centrality
