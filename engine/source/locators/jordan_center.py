"""The Jordan center of the infected subgraph."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.progress import Progress
from engine.source.algorithms.hop_counts import count_hops
from engine.source.components import InfectedComponent, Snapshot
from engine.source.locators.base import Locator, rank_by_component
from engine.source.ranking import Ranking


@dataclass(frozen=True, eq=False)
class JordanCenter(Locator):
    """Minimize the eccentricity in hops."""

    key = "jordan_center"
    title = "Jordan centre"
    summary = "The node whose farthest infected node is the fewest hops away. It ignores topics."
    display_order = 50
    uses_model = False

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        return rank_by_component(snapshot, _score_nodes, progress)


def _score_nodes(component: InfectedComponent, progress: Progress) -> FloatArray:
    return -count_hops(component, progress).eccentricities
