"""A local baseline: the source has had the most time to infect its neighbors."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.progress import Progress
from engine.source.components import InfectedComponent, Snapshot
from engine.source.locators.base import Locator, rank_by_component
from engine.source.ranking import Ranking


@dataclass(frozen=True, eq=False)
class InfectedShare(Locator):
    """Maximize the fraction of out-neighbors that are infected."""

    key = "infected_share"
    title = "Infected share"
    summary = "The node with the largest fraction of its neighbours infected. It ignores topics."
    display_order = 80
    uses_model = False

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        return rank_by_component(snapshot, _score_nodes, progress)


def _score_nodes(component: InfectedComponent, progress: Progress) -> FloatArray:
    # Every rate is 1, so the sums of rates are neighbor counts.
    infected_counts = np.bincount(component.entry_nodes, component.out_rates, component.size)
    fractions = infected_counts / np.maximum(infected_counts + component.boundary_rates, 1)
    return np.where(component.candidate_mask, fractions, -np.inf)
