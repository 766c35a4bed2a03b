"""Heuristics that select nodes without simulation. They are the baselines of every search."""

from enum import StrEnum

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.graph.centrality import compute_pagerank
from engine.whatif.cutoff import restrict_network
from engine.whatif.scenario import Scenario


class Heuristic(StrEnum):
    """A selection heuristic. Its value is its row label in the results of `score_seeds` and `score_against`."""

    DEGREE = "Degree"
    PAGERANK = "PageRank"
    RANDOM = "Random"
    SOURCE_NEIGHBORS = "Sources' neighbours"
    SOURCE_DEGREE = "Best-linked sources"


def select_by_heuristics(
    network: Network, k: int, sources: IntArray, rng: np.random.Generator, excluded_nodes: IntArray | None = None
) -> dict[Heuristic, list[int]]:
    """Return the `k` node indices that each applicable heuristic selects. `excluded_nodes` defaults to `sources`."""
    if excluded_nodes is None:
        excluded_nodes = sources
    node_count = network.n_nodes
    degrees = network.out_degrees.astype(float)
    if network.link_history is not None and np.isfinite(network.link_history.cutoff_time):
        # `node_count` includes nodes from after the cutoff, so it must not affect the caller's later draws.
        rng = rng.spawn(1)[0]
    scores = {
        Heuristic.DEGREE: degrees,
        Heuristic.PAGERANK: compute_pagerank(network),
        Heuristic.RANDOM: rng.random(node_count),
    }
    # An offset of `node_count` exceeds every degree, so it ranks a group first and orders that group by degree.
    if len(sources):
        is_neighbor = np.bincount(network.to_adjacency()[sources].indices, minlength=node_count) > 0
        scores[Heuristic.SOURCE_NEIGHBORS] = degrees + is_neighbor * node_count
    if not np.isin(sources, excluded_nodes).all():
        scores[Heuristic.SOURCE_DEGREE] = degrees + np.bincount(sources, minlength=node_count) * node_count
    return {heuristic: select_top_nodes(score, k, excluded_nodes) for heuristic, score in scores.items()}


def select_default_targets(network: Network, scenario: Scenario, k: int) -> tuple[list[str], list[str]]:
    """Return the ids of up to `k` nodes to block, and of up to `k` correction sources.

    Both are the non-sources of highest out-degree, except that an ongoing scenario blocks its active sources.
    """
    degrees = restrict_network(network, scenario.cutoff).out_degrees.astype(float)
    sources = network.get_indices(scenario.sources)
    hubs = np.array(select_top_nodes(degrees, k, sources), int)
    if scenario.cutoff is not None:
        hubs = hubs[degrees[hubs] > 0]  # A node without links may be known only from later data.
    blocked_nodes = hubs
    if scenario.ongoing:
        active_sources = np.setdiff1d(sources, network.get_indices(scenario.inactive_sources))
        if len(active_sources):
            blocked_nodes = active_sources[np.argsort(-degrees[active_sources], kind="stable")[:k]]
    return network.ids_of(blocked_nodes), network.ids_of(hubs)


def select_top_nodes(scores: FloatArray, count: int, excluded_nodes: IntArray) -> list[int]:
    """Return the indices of the `count` highest `scores` outside `excluded_nodes`. The lower index wins a tie."""
    order = np.argsort(-scores, kind="stable")
    return order[~np.isin(order, excluded_nodes)][:count].tolist()
