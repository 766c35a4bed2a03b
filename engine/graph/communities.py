"""Community detection by the Louvain method (Blondel et al. 2008)."""

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.jit import kernel
from engine.randomness import Rng, create_generator

_MAX_SWEEPS = 20  # later sweeps move very few nodes


def detect_communities(network: Network, *, rng: Rng = 0) -> IntArray:
    """Return each node's community, numbered by descending size. Link direction is ignored."""
    generator = create_generator(rng)
    adjacency = network.to_symmetric_adjacency()
    membership = np.arange(network.n_nodes)
    while True:
        node_count = adjacency.shape[0]
        labels = _move_nodes(
            adjacency.indptr.astype(np.int64),
            adjacency.indices.astype(np.int64),
            adjacency.data,
            generator.permutation(node_count),
        )
        unique_labels, communities = np.unique(labels, return_inverse=True)
        if len(unique_labels) == node_count:
            size_ranks = np.argsort(np.argsort(-np.bincount(membership), kind="stable"))
            return size_ranks[membership]
        # Contract each community to one node of the next level.
        membership = communities[membership]
        indicator = csr_array((np.ones(node_count), (np.arange(node_count), communities)))
        adjacency = (indicator.T @ adjacency @ indicator).tocsr()


@kernel
def _move_nodes(indptr: IntArray, heads: IntArray, weights: FloatArray, order: IntArray) -> IntArray:
    """Move each node in `order` to the adjacent community with the highest modularity gain, and return the labels."""
    node_count = len(order)
    degrees = np.zeros(node_count)
    total_weight = 0.0
    for node in range(node_count):
        for arc in range(indptr[node], indptr[node + 1]):
            degrees[node] += weights[arc]
            total_weight += weights[arc]

    labels = np.arange(node_count)
    volumes = degrees.copy()
    weight_by_label = np.zeros(node_count)  # of the current node's arcs
    for _ in range(_MAX_SWEEPS):
        move_count = 0
        for node in order:
            current_label = labels[node]
            volumes[current_label] -= degrees[node]
            for arc in range(indptr[node], indptr[node + 1]):
                if heads[arc] != node:
                    weight_by_label[labels[heads[arc]]] += weights[arc]
            best_label = current_label
            best_gain = weight_by_label[current_label] - volumes[current_label] * degrees[node] / total_weight
            for arc in range(indptr[node], indptr[node + 1]):
                label = labels[heads[arc]]
                gain = weight_by_label[label] - volumes[label] * degrees[node] / total_weight
                if gain > best_gain:
                    best_label = label
                    best_gain = gain
            for arc in range(indptr[node], indptr[node + 1]):
                weight_by_label[labels[heads[arc]]] = 0.0
            labels[node] = best_label
            volumes[best_label] += degrees[node]
            move_count += best_label != current_label
        if move_count == 0:
            break
    return labels
