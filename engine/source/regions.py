"""Support for suspects, known times and multiple sources in locators that do not handle them."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from engine.arrays import FloatArray, IntArray
from engine.progress import Progress, scale_progress
from engine.source.components import Snapshot
from engine.source.locators.base import Locator
from engine.source.probabilities import condition_on_allowed
from engine.source.ranking import Ranking


def rank_by_region(locator: Locator, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
    """Partition `snapshot` into one region per source, rank each with `locator`, and interleave the rankings."""
    regions = _partition_regions(snapshot)
    rankings = []
    for index, region_nodes in enumerate(regions):
        region = snapshot if len(regions) == 1 else replace(snapshot, infected=region_nodes, source_count=1)
        region_progress = scale_progress(progress, index / len(regions), (index + 1) / len(regions))
        rankings.append(locator.rank_nodes(region, rng, region_progress))
    merged = Ranking(
        nodes=_interleave_nodes(snapshot, [_sort_allowed_first(snapshot, ranking.nodes) for ranking in rankings]),
        is_uniform=all(ranking.is_uniform for ranking in rankings),
        notes=tuple(dict.fromkeys(note for ranking in rankings for note in ranking.notes)),
    )
    if not locator.gives_probabilities:
        return merged
    probabilities = np.zeros(snapshot.network.n_nodes)
    for ranking in rankings:
        assert ranking.probabilities is not None
        probabilities[ranking.nodes] += ranking.probabilities
    return condition_on_allowed(snapshot, merged._replace(probabilities=probabilities[merged.nodes]))


def _sort_allowed_first(snapshot: Snapshot, nodes: IntArray) -> IntArray:
    """Stably sort `nodes`: allowed nodes with a known time (the earliest seen), other allowed nodes, then the rest."""
    is_allowed = snapshot.allowed_mask[nodes]
    has_time = np.zeros_like(is_allowed) if snapshot.times is None else ~np.isnan(snapshot.times[nodes])
    return nodes[np.lexsort((~(has_time & is_allowed), ~is_allowed))]


def _interleave_nodes(snapshot: Snapshot, orders: list[IntArray]) -> IntArray:
    """Merge `orders` round-robin, with the allowed nodes first and without duplicates."""
    ranks = np.concatenate([np.arange(len(order)) for order in orders])
    nodes = np.concatenate(orders)
    nodes = nodes[np.lexsort((ranks, ~snapshot.allowed_mask[nodes]))]
    _, first_indices = np.unique(nodes, return_index=True)
    return nodes[np.sort(first_indices)]


def _partition_regions(snapshot: Snapshot) -> list[IntArray]:
    """Return the Voronoi cells of centers that are chosen by farthest-first traversal, larger components first."""
    if snapshot.source_count == 1:
        return [snapshot.infected]
    nodes = np.concatenate([component.nodes for component in replace(snapshot, source_count=1).components])
    adjacency = snapshot.network.to_symmetric_adjacency()[nodes][:, nodes]

    def compute_distances(node: int) -> FloatArray:
        return dijkstra(adjacency, indices=[node], unweighted=True, return_predecessors=False).ravel()

    # The first center is the reachable node that is farthest from an arbitrary one.
    first_center = int(np.nan_to_num(compute_distances(0), posinf=-1).argmax())
    distances = [compute_distances(first_center)]
    while len(distances) < snapshot.source_count:
        distances.append(compute_distances(int(np.min(distances, axis=0).argmax())))
    labels = np.argmin(distances, axis=0)
    return [nodes[labels == label] for label in range(snapshot.source_count)]
