"""SamplePath (Zang, Zhang, Zhou and Guo, "Topic-aware Source Locating in Social Networks", WWW 2015 Companion)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from engine.arrays import IntArray
from engine.formatting import format_count
from engine.parameters import parameter
from engine.progress import Progress
from engine.source.algorithms.eccentricity import EXACT_RANK_COUNT, compute_eccentricities
from engine.source.components import REVERSE_RATE_FRACTION, Snapshot, normalize_rates
from engine.source.estimate import EstimateNote
from engine.source.locators.base import REVERSE_ARCS_NOTE, Locator, build_disconnection_notes
from engine.source.ranking import Ranking, argsort_scores

_UNINFECTED_SOURCE_NOTE = EstimateNote("uninfected_source", "The top-ranked node is not itself infected.")


@dataclass(frozen=True, eq=False)
class SamplePath(Locator):
    """Algorithm 1. The first node to receive every id is the one with the lowest delay-weighted eccentricity."""

    key = "sample_path"
    title = "SamplePath"
    summary = "Every infected node broadcasts its id, and the first node to receive all ids ranks first."
    display_order = 30

    delays: str = parameter(
        "expected",
        "Link delays",
        "The time that an id takes to cross a link: its expected delay, or a sampled one as in the paper.",
        choices=("expected", "sampled"),
        advanced=True,
    )
    through: str = parameter(
        "infected",
        "Relay nodes",
        "Which nodes forward ids: only infected nodes, unless they are disconnected; or everyone, as in the paper.",
        choices=("infected", "everyone"),
        advanced=True,
    )

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        infected = snapshot.infected
        graph = self._build_delay_graph(snapshot, rng)
        targets = _select_largest_group(graph, infected)
        notes = build_disconnection_notes(snapshot, "Ids pass between the components through uninfected nodes")
        if len(targets) < len(infected):
            count = format_count(len(infected) - len(targets), "infected node")
            notes += (EstimateNote("unreachable_nodes", f"Left out {count} with no path to the largest group."),)

        eccentricities, distance_sums = compute_eccentricities(graph, targets, progress)
        if np.isinf(eccentricities).all():
            reverse_delays = (graph.T - graph.T.multiply(graph > 0)) / REVERSE_RATE_FRACTION
            eccentricities, distance_sums = compute_eccentricities(csr_array(graph + reverse_delays), targets, None)
            notes += (REVERSE_ARCS_NOTE,)

        nodes = rng.permutation(len(eccentricities))  # breaks ties
        nodes = nodes[np.isfinite(eccentricities[nodes]) | np.isin(nodes, infected)]
        order, _ = argsort_scores(-eccentricities[nodes], -distance_sums[nodes])
        nodes = nodes[order]
        is_infected = np.isin(nodes, infected)
        is_uniform = len(targets) == 1
        if not is_infected[0]:
            notes += (_UNINFECTED_SOURCE_NOTE,)
        elif not is_uniform:
            _, is_uniform = argsort_scores(eccentricities[infected], distance_sums[infected])
        keep_mask = is_infected.copy()
        keep_mask[:EXACT_RANK_COUNT] = True
        return Ranking(nodes[keep_mask], is_uniform, notes)

    def _build_delay_graph(self, snapshot: Snapshot, rng: np.random.Generator) -> csr_array:
        network = snapshot.network
        arcs = network.arcs
        is_live = snapshot.rates > 0
        if self.through == "infected" and len(snapshot.components) == 1:
            # Shortcuts through uninfected nodes would bias the estimate toward the center of the whole network.
            is_live &= np.isin(arcs.tails, snapshot.infected) & np.isin(arcs.heads, snapshot.infected)
        delays = np.zeros(len(is_live))
        delays[is_live] = 1 / normalize_rates(snapshot.rates[is_live])
        if self.delays == "sampled":
            delays *= rng.exponential(size=network.n_edges)[arcs.link_indices]
        graph = network.to_adjacency(delays)
        graph.eliminate_zeros()
        return graph


def _select_largest_group(graph: csr_array, nodes: IntArray) -> IntArray:
    """Return those of `nodes` in the weakly connected component of `graph` that contains the most of them."""
    labels = connected_components(graph, connection="weak")[1][nodes]
    largest_label = labels[np.bincount(labels)[labels].argmax()]
    return nodes[labels == largest_label]
