"""Centrality measures."""

import numpy as np

from engine.arrays import FloatArray
from engine.data.network import Network

_DAMPING = 0.85
_ITERATION_COUNT = 60  # bounds the L1 error by 2 * _DAMPING**60, about 1e-4


def compute_pagerank(network: Network) -> FloatArray:
    """Return each node's weighted PageRank on the reversed arcs. The values sum to 1.

    A node ranks high if it influences nodes that rank high. The rank of dangling nodes is redistributed uniformly.
    """
    arcs = network.arcs
    in_strengths = np.bincount(arcs.heads, arcs.weights, network.n_nodes)
    transitions = network.to_adjacency(arcs.weights / in_strengths[arcs.heads])
    ranks = np.full(network.n_nodes, 1 / network.n_nodes)
    for _ in range(_ITERATION_COUNT):
        ranks = _DAMPING * (transitions @ ranks)
        ranks += (1 - ranks.sum()) / network.n_nodes
    return ranks


def find_max_out_degree_node(network: Network) -> str:
    """Return the id of the node with the highest out-degree. Ties go to the first node."""
    return network.ids[int(network.out_degrees.argmax())]
