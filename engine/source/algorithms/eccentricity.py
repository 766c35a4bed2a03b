"""The maximum and the sum of each node's shortest-path distances to a set of target nodes."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from engine.arrays import FloatArray, IntArray
from engine.progress import Progress, report_progress, scale_progress

EXACT_RANK_COUNT = 5
# The cost of one Dijkstra search, in units of advancing one target by one step in `compute_hop_eccentricities`.
_DIJKSTRA_COST = 1_000
_BATCH_SIZE = 64  # one bit of a uint64 per target


def compute_eccentricities(graph: csr_array, targets: IntArray, progress: Progress) -> tuple[FloatArray, FloatArray]:
    """Return each node's maximum distance to `targets`, and the sum of its distances.

    Both are exact for the `EXACT_RANK_COUNT` nodes with the lowest maximum, and lower bounds for the others. A reverse
    search from one target raises the bounds of all nodes. The loop evaluates the node with the lowest bound exactly,
    searches from its farthest target, and stops when no other node can enter the top ranks.
    """
    reverse_graph = csr_array(graph.T)
    size = graph.shape[0]
    eccentricities, distance_sums = np.zeros((2, size))
    is_exact = np.zeros(size, np.bool_)
    is_searched = np.zeros(len(targets), np.bool_)

    def search_from_target(index: int) -> None:
        distances = dijkstra(reverse_graph, indices=targets[index])
        distances[is_exact] = 0
        np.maximum(eccentricities, distances, out=eccentricities)
        np.add(distance_sums, distances, out=distance_sums)
        is_searched[index] = True

    is_unweighted = bool((graph.data == 1).all())
    search_from_target(0)
    while not is_searched.all():
        report_progress(progress, float(is_searched.mean()) / 2)
        top_values = np.sort(eccentricities[is_exact])[:EXACT_RANK_COUNT]
        threshold = top_values[-1] * (1 + 1e-9) if len(top_values) == EXACT_RANK_COUNT else np.finfo(float).max
        candidates = np.flatnonzero(~is_exact & (eccentricities <= threshold))
        if not len(candidates):
            break
        exact_count = is_exact.sum()
        # Unit weights cause thousands of ties. Switch once the searches have cost as much as the alternative will.
        if is_unweighted and (exact_count - EXACT_RANK_COUNT) * _DIJKSTRA_COST / len(targets) > threshold:
            return compute_hop_eccentricities(graph, targets, scale_progress(progress, 0.5, 1))
        if exact_count >= len(targets):  # with this many ties, searching from every target is cheaper
            search_from_target(int(is_searched.argmin()))
            continue
        node = candidates[eccentricities[candidates].argmin()]
        lower_bound = eccentricities[node]
        target_distances = dijkstra(graph, indices=node)[targets]
        eccentricities[node] = target_distances.max()
        distance_sums[node] = target_distances.sum()
        is_exact[node] = True
        if eccentricities[node] > lower_bound * (1 + 1e-9):
            search_from_target(int(target_distances.argmax()))
    return eccentricities, distance_sums


def compute_hop_eccentricities(
    graph: csr_array, targets: IntArray, progress: Progress
) -> tuple[FloatArray, FloatArray]:
    """Return the exact result of `compute_eccentricities` for unit weights, by bit-parallel breadth-first search."""
    size = graph.shape[0]
    eccentricities, distance_sums = np.zeros((2, size))
    tails = np.flatnonzero(np.diff(graph.indptr))  # the nodes with an outgoing arc
    heads = graph.indices.astype(np.intp)
    offsets = graph.indptr[tails]
    for start in range(0, len(targets), _BATCH_SIZE):
        report_progress(progress, start / len(targets))
        batch = targets[start : start + _BATCH_SIZE]
        visited_bits = np.zeros(size, np.uint64)
        visited_bits[batch] = np.uint64(1) << np.arange(len(batch), dtype=np.uint64)
        distance = 0
        while True:
            new_bits = np.bitwise_or.reduceat(visited_bits[heads], offsets) & ~visited_bits[tails]
            if not new_bits.any():
                break
            distance += 1
            frontier = tails[new_bits > 0]
            new_bits = new_bits[new_bits > 0]
            visited_bits[frontier] |= new_bits
            eccentricities[frontier] = np.maximum(eccentricities[frontier], distance)
            distance_sums[frontier] += float(distance) * np.bitwise_count(new_bits)
        misses_target = np.bitwise_count(visited_bits) < len(batch)
        eccentricities[misses_target] = np.inf
        distance_sums[misses_target] = np.inf
    return eccentricities, distance_sums
