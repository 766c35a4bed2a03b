"""Scores of the breadth-first tree from each candidate, for TopicCenter and the rumor center."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.graph.trees import accumulate_subtree_sizes
from engine.jit import kernel
from engine.parallel import map_parallel
from engine.progress import Progress
from engine.source.components import InfectedComponent

_ENTRIES_PER_BATCH = 5_000_000


class TreeScores(NamedTuple):
    """The scores of each node as the root. Both are -inf for a non-candidate."""

    log_rumor_centrality: FloatArray  # R, the number of infection orders that the tree permits
    log_order_probability: FloatArray  # H, the probability of the breadth-first order itself


def score_bfs_trees(component: InfectedComponent, progress: Progress) -> TreeScores:
    """Return the scores of the breadth-first tree from each node of `component`."""
    scores = TreeScores(*np.full((2, component.size), -np.inf))
    roots = np.flatnonzero(component.candidate_mask)
    batch_size = _ENTRIES_PER_BATCH // (len(component.neighbors) + component.size) + 1
    batches = [roots[start : start + batch_size] for start in range(0, len(roots), batch_size)]

    def score_batch(batch: IntArray) -> None:
        _score_roots(
            component.indptr,
            component.neighbors,
            component.out_rates,
            component.in_rates,
            component.boundary_rates,
            batch,
            scores.log_rumor_centrality,
            scores.log_order_probability,
        )

    list(map_parallel(score_batch, batches, None, progress))
    return scores


@kernel
def _score_roots(
    indptr: IntArray,
    neighbors: IntArray,
    out_rates: FloatArray,
    in_rates: FloatArray,
    boundary_rates: FloatArray,
    roots: IntArray,
    log_rumor_centrality: FloatArray,
    log_order_probability: FloatArray,
) -> None:
    """Write the two scores of each of `roots`. Every root must reach all nodes."""
    size = len(boundary_rates)
    order = np.empty(size, np.int64)
    ranks = np.empty(size, np.int64)  # the inverse of `order`; `size` for an unvisited node
    parents = np.empty(size, np.int64)
    subtree_sizes = np.empty(size, np.int64)
    for root in roots:
        for node in range(size):
            ranks[node] = size
            subtree_sizes[node] = 1
        order[0] = root
        ranks[root] = 0
        parents[root] = -1
        visited_count = 1
        log_probability = 0.0
        # The total rates from the nodes infected so far: to uninfected nodes, and to the rest of the component.
        boundary_rate = 0.0
        internal_rate = 0.0
        for rank in range(size):
            node = order[rank]
            incoming_rate = 0.0
            outgoing_rate = 0.0
            for entry in range(indptr[node], indptr[node + 1]):
                neighbor = neighbors[entry]
                if ranks[neighbor] < rank:
                    incoming_rate += in_rates[entry]
                    continue
                outgoing_rate += out_rates[entry]
                if ranks[neighbor] == size and out_rates[entry] > 0:
                    order[visited_count] = neighbor
                    ranks[neighbor] = visited_count
                    parents[neighbor] = node
                    visited_count += 1
            if rank:
                log_probability += math.log(incoming_rate / (max(internal_rate, incoming_rate) + boundary_rate))
            internal_rate += outgoing_rate - incoming_rate
            boundary_rate += boundary_rates[node]
        log_order_probability[root] = log_probability

        accumulate_subtree_sizes(order, parents, subtree_sizes)
        # Computed in log space: the factorial overflows float64 above 170 nodes.
        log_order_count = math.lgamma(size)
        for rank in range(size - 1, 0, -1):
            if subtree_sizes[order[rank]] > 1:
                log_order_count -= math.log(subtree_sizes[order[rank]])
        log_rumor_centrality[root] = log_order_count
