"""The subgraph that a snapshot induces, and its centralities in time linear in its size."""

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel

_PIVOTS_PER_BATCH = 64  # the bits of a uint64
_MAX_PIVOT_COUNT = 256
_MAX_HOP_COUNT = 6
_BINARY_SEARCH_COST = 16


@kernel
def extract_arcs(indptr: IntArray, heads: IntArray, nodes: IntArray, local_indices: IntArray) -> IntArray:
    """Return the tails and heads of the arcs between `nodes`, as two rows of indices into `nodes`.

    Negative `nodes` have no arcs. `local_indices` is scratch space: a zero for each node of the network.
    """
    for index, node in enumerate(nodes):
        if node >= 0:
            local_indices[node] = index + 1
    local_tails = []
    local_heads = []
    for tail, node in enumerate(nodes):
        if node < 0:
            continue
        neighbors = heads[indptr[node] : indptr[node + 1]]
        if len(neighbors) > _BINARY_SEARCH_COST * len(nodes):  # a hub: search its sorted neighbors instead of scanning
            for head, other in enumerate(nodes):
                if neighbors[np.searchsorted(neighbors[:-1], other)] == other:
                    local_tails.append(tail)
                    local_heads.append(head)
        else:
            for neighbor in neighbors:
                if local_indices[neighbor]:
                    local_tails.append(tail)
                    local_heads.append(local_indices[neighbor] - 1)
    for node in nodes:
        if node >= 0:
            local_indices[node] = 0
    return np.stack((np.array(local_tails, np.int32), np.array(local_heads, np.int32)))


@kernel
def compute_harmonic_reach(tails: IntArray, heads: IntArray, node_count: int) -> FloatArray:
    """Return each node's sum of 1 / distance to the nodes within `_MAX_HOP_COUNT` hops.

    Above `_MAX_PIVOT_COUNT` nodes, the nodes beyond one hop are estimated from the first ones, so the order of the
    nodes must be random. One breadth-first search serves 64 pivots, with a bit for each.
    """
    pivot_count = min(node_count, _MAX_PIVOT_COUNT)
    reach = np.zeros(node_count)
    for tail in tails:
        reach[tail] += 1
    for start in range(0, pivot_count, _PIVOTS_PER_BATCH):
        reached = np.zeros(node_count, np.uint64)
        for pivot in range(start, min(start + _PIVOTS_PER_BATCH, pivot_count)):
            reached[pivot] = np.uint64(1) << np.uint64(pivot - start)
        for hop_count in range(1, _MAX_HOP_COUNT + 1):
            previous = reached.copy()
            for arc in range(len(tails)):
                reached[tails[arc]] |= previous[heads[arc]]
            if hop_count > 1:
                for node in range(node_count):
                    reach[node] += _count_bits(reached[node] ^ previous[node]) / hop_count * node_count / pivot_count
    return reach


@kernel
def compute_component_sizes(tails: IntArray, heads: IntArray, node_count: int) -> IntArray:
    """Return the size of each node's weakly connected component. SciPy's set-up would dominate on small snapshots."""
    roots = np.arange(node_count)
    for arc in range(len(tails)):
        tail_root = _find_root(roots, tails[arc])
        roots[tail_root] = _find_root(roots, heads[arc])
    for node in range(node_count):
        roots[node] = _find_root(roots, node)
    return np.bincount(roots)[roots]


@kernel
def _find_root(roots: IntArray, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node


@kernel
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count
