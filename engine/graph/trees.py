"""Algorithms on forests that are stored as parent arrays."""

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel


@kernel
def accumulate_subtree_sizes(order: IntArray, parents: IntArray, sizes: FloatArray | IntArray) -> None:
    """Replace each node's weight in `sizes` with the total weight of its subtree, in place.

    `order` lists the nodes of the forest with parents before their children. `parents` and `sizes` are indexed by
    node, and a negative parent marks a root.
    """
    for index in range(len(order) - 1, -1, -1):
        node = order[index]
        if parents[node] >= 0:
            sizes[parents[node]] += sizes[node]
