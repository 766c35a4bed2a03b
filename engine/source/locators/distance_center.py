"""The distance center of the infected subgraph."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.progress import Progress
from engine.source.algorithms.hop_counts import count_hops
from engine.source.components import InfectedComponent, Snapshot
from engine.source.locators.base import Locator, rank_by_component
from engine.source.ranking import Ranking


@dataclass(frozen=True, eq=False)
class DistanceCenter(Locator):
    """Minimize the sum of the hop distances to the other infected nodes."""

    key = "distance_center"
    title = "Distance centre"
    summary = "The node with the smallest total distance to the infected nodes. It ignores topics."
    display_order = 60
    uses_model = False

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        return rank_by_component(snapshot, _score_nodes, progress)


def _score_nodes(component: InfectedComponent, progress: Progress) -> FloatArray:
    return -count_hops(component, progress).distance_sums
