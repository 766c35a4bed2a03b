"""Selection of the nodes that may be infected but unobserved. Sampling over the whole network would be too slow."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.network import Network
from engine.source.components import normalize_rates

# The number of nodes to select by each score, per expected unobserved infection.
_EXPOSED_NODE_FACTOR = 10
_ORIGIN_NODE_FACTOR = 28
_MIN_NODE_COUNT = 100
_MAX_NODE_COUNT = 10_000
_PROPAGATION_STEPS = 4
# A path is not considered if the probability that all its nodes are unobserved is below this.
_MIN_PATH_PROBABILITY = 1e-6


def select_latent_nodes(
    network: Network, rates: FloatArray, infected: IntArray, observed_fraction: float, suspect_mask: BoolArray | None
) -> IntArray:
    """Return the indices of the uninfected nodes to treat as possibly infected.

    These are the suspects, the nodes with the highest exposure or origin scores, and the nodes on short paths that
    connect the infected nodes and the suspects.
    """
    is_live = rates > 0
    tails = network.arcs.tails[is_live]
    heads = network.arcs.heads[is_live]
    size = network.n_nodes
    adjacency = csr_array((np.ones(2 * len(tails)), (np.r_[tails, heads], np.r_[heads, tails])), shape=(size, size))
    is_infected = np.isin(np.arange(size), infected)

    is_selected = is_infected.copy() if suspect_mask is None else is_infected | suspect_mask
    max_path_length = math.log(_MIN_PATH_PROBABILITY) / math.log1p(-observed_fraction)
    is_selected[_find_steiner_nodes(adjacency, np.flatnonzero(is_selected), max_path_length)] = True

    exposures, origins = _score_nodes(tails, heads, normalize_rates(rates[is_live]), is_infected, observed_fraction)
    for scores, factor in ((exposures, _EXPOSED_NODE_FACTOR), (origins, _ORIGIN_NODE_FACTOR)):
        target_count = factor * len(infected) * (1 - observed_fraction) / observed_fraction
        top_nodes = np.argsort(-scores, kind="stable")[: int(np.clip(target_count, _MIN_NODE_COUNT, _MAX_NODE_COUNT))]
        is_selected[top_nodes[scores[top_nodes] > 0]] = True

    nodes = np.flatnonzero(is_selected)
    _, labels = connected_components(adjacency[nodes][:, nodes], directed=False)
    is_connected_to_infected = np.isin(labels, labels[is_infected[nodes]])
    return nodes[is_connected_to_infected & ~is_infected[nodes]]


def _score_nodes(
    tails: IntArray, heads: IntArray, rates: FloatArray, is_infected: BoolArray, observed_fraction: float
) -> tuple[FloatArray, FloatArray]:
    """Return the exposure score and the origin score of each node. Both are 0 for an infected node.

    Exposure is the rate at which the item reaches the node. Origin is the probability that a random walk from the node
    reaches an observed infection through unobserved nodes.
    """
    size = len(is_infected)
    miss_probability = 1 - observed_fraction
    transition_probabilities = rates / np.bincount(tails, rates, size)[tails]
    exposures, origins = np.zeros((2, size))
    for _ in range(_PROPAGATION_STEPS):
        arc_exposures = np.where(is_infected[tails], rates, miss_probability * np.minimum(exposures[tails], rates))
        exposures = np.bincount(heads, arc_exposures, size).astype(np.float64)
        arc_origins = transition_probabilities * np.where(is_infected, 1, miss_probability * origins)[heads]
        origins = np.bincount(tails, arc_origins, size).astype(np.float64)
    return exposures * ~is_infected, origins * ~is_infected


def _find_steiner_nodes(adjacency: csr_array, terminals: IntArray, max_path_length: float) -> IntArray:
    """Return the nodes of an approximate Steiner forest of `terminals`, with paths up to about `max_path_length`."""
    distances, predecessors, nearest_terminals = dijkstra(
        adjacency,
        indices=terminals,
        unweighted=True,
        min_only=True,
        return_predecessors=True,
        limit=max_path_length / 2 + 1,
    )
    # Keep the arcs that cross between the Voronoi cells of two terminals, by ascending length of the path through them.
    tails, heads = adjacency.nonzero()
    is_crossing = (nearest_terminals[tails] >= 0) & (nearest_terminals[tails] < nearest_terminals[heads])
    tails, heads = tails[is_crossing], heads[is_crossing]
    order = np.argsort(distances[tails] + distances[heads], kind="stable")
    tails, heads = tails[order], heads[order]

    pair_keys = nearest_terminals[tails].astype(np.int64) * len(distances) + nearest_terminals[heads]
    _, shortest_arcs = np.unique(pair_keys, return_index=True)
    # The rank of an arc serves as its weight, so the spanning tree's weights identify the selected arcs.
    pairs = (nearest_terminals[tails[shortest_arcs]], nearest_terminals[heads[shortest_arcs]])
    terminal_graph = csr_array((shortest_arcs + 1.0, pairs), shape=adjacency.shape)
    tree_arcs = minimum_spanning_tree(terminal_graph).data.astype(np.int64) - 1

    layers = [np.concatenate([tails[tree_arcs], heads[tree_arcs]])]
    while len(layers[-1]):
        parents = predecessors[layers[-1]]
        layers.append(parents[parents >= 0])
    return np.concatenate(layers)
