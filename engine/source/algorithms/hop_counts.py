"""Hop distances within an infected component, by bit-parallel breadth-first search."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.progress import Progress, report_progress
from engine.source.components import InfectedComponent

_BATCH_SIZE = 64  # one bit of a uint64 per target


class HopCounts(NamedTuple):
    """The maximum and the sum of each node's distances to the other nodes. Both are infinite for a non-candidate."""

    eccentricities: FloatArray
    distance_sums: FloatArray


def count_hops(component: InfectedComponent, progress: Progress) -> HopCounts:
    """Return the eccentricity and the distance sum of each node of `component`."""
    eccentricities, distance_sums = np.zeros((2, component.size))
    for start in range(0, component.size, _BATCH_SIZE):
        report_progress(progress, start / component.size)
        _search_batch(component.indptr, component.neighbors, component.in_rates, start, eccentricities, distance_sums)
    eccentricities[~component.candidate_mask] = np.inf
    distance_sums[~component.candidate_mask] = np.inf
    return HopCounts(eccentricities, distance_sums)


@kernel
def _search_batch(
    indptr: IntArray,
    neighbors: IntArray,
    in_rates: FloatArray,
    start: int,
    eccentricities: FloatArray,
    distance_sums: FloatArray,
) -> None:
    """Search along reversed arcs from the `_BATCH_SIZE` nodes from `start` on, and update the two outputs."""
    size = len(eccentricities)
    no_bits = np.uint64(0)
    visited_bits = np.zeros(size, np.uint64)
    frontier_bits = np.zeros(size, np.uint64)
    next_bits = np.zeros(size, np.uint64)
    frontier = np.empty(size, np.int64)
    next_frontier = np.empty(size, np.int64)
    frontier_size = min(_BATCH_SIZE, size - start)
    for bit in range(frontier_size):
        frontier[bit] = start + bit
        frontier_bits[start + bit] = np.uint64(1) << np.uint64(bit)
        visited_bits[start + bit] = frontier_bits[start + bit]
    distance = 0
    while frontier_size:
        distance += 1
        next_size = 0
        for index in range(frontier_size):
            node = frontier[index]
            for entry in range(indptr[node], indptr[node + 1]):
                neighbor = neighbors[entry]
                new_bits = frontier_bits[node] & ~visited_bits[neighbor]
                if new_bits != no_bits and in_rates[entry] > 0:
                    if next_bits[neighbor] == no_bits:
                        next_frontier[next_size] = neighbor
                        next_size += 1
                    next_bits[neighbor] |= new_bits
        frontier_size = next_size
        for index in range(frontier_size):
            node = next_frontier[index]
            new_bits = next_bits[node]
            frontier[index] = node
            frontier_bits[node] = new_bits
            visited_bits[node] |= new_bits
            next_bits[node] = no_bits
            eccentricities[node] = max(eccentricities[node], distance)
            bit_count = 0
            while new_bits != no_bits:
                new_bits &= new_bits - np.uint64(1)
                bit_count += 1
            distance_sums[node] += distance * bit_count
