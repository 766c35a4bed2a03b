"""An indexed binary min-heap of nodes by time, on flat arrays."""

from typing import NamedTuple, Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel
from engine.randomness import Index


class NodeHeap(NamedTuple):
    """`times` and `nodes` are in heap order. `positions` maps a node to its heap index, for decrease-key."""

    times: FloatArray
    nodes: IntArray
    positions: IntArray

    @classmethod
    def allocate(cls, n_nodes: int) -> Self:
        """Allocate an empty heap. The caller keeps track of its size."""
        return cls(
            times=np.empty(n_nodes + 1),
            nodes=np.empty(n_nodes + 1, np.uint32),
            positions=np.empty(n_nodes + 1, np.uint32),
        )


@inline_kernel
def sift_up(heap: NodeHeap, position: Index, time: float, node: Index) -> None:
    """Store `node` with the key `time`. `position` is the heap size to insert, or its index to decrease its key."""
    times, nodes, positions = heap
    one = np.uint64(1)
    index = np.uint64(position)
    while index > 0 and times[(index - one) >> one] > time:
        parent = (index - one) >> one
        parent_node = nodes[parent]
        times[index] = times[parent]
        nodes[index] = parent_node
        positions[parent_node] = index
        index = parent
    times[index] = time
    nodes[index] = node
    positions[node] = index


@inline_kernel
def pop_min(heap: NodeHeap, heap_size: int) -> None:
    """Remove the root of a heap with `heap_size` entries.

    Bottom-up deletion: the gap moves down to a leaf and the last entry sifts up from there, which saves one branch at
    each level.
    """
    times, nodes, positions = heap
    one = np.uint64(1)
    last = np.uint64(heap_size - 1)
    last_time = times[last]
    times[last] = np.inf
    index = np.uint64(0)
    while index + index + one < last:
        child = index + index + one
        child += np.uint64(times[child + one] < times[child])
        child_node = nodes[child]
        times[index] = times[child]
        nodes[index] = child_node
        positions[child_node] = index
        index = child
    sift_up(heap, index, last_time, nodes[last])
