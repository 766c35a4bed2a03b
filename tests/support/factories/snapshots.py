"""Synthetic snapshots for the source locators."""

import networkx as nx
import numpy as np

from engine.data.network import Network
from engine.source.components import Snapshot
from tests.support.reference.source import build_rate_graph, compute_next_probabilities


def simulate_snapshot(graph, size, seed, weight_sigma=1.0, directed=False):
    """Return a network with log-normal weights on `graph`, and the first `size` ids of an SI cascade from node 0."""
    rng = np.random.default_rng(seed)
    graph = graph.to_directed() if directed else graph.copy()
    if directed:
        graph.remove_edges_from([(tail, head) for tail, head in graph.edges if tail > head and rng.random() < 0.3])
    nx.set_edge_attributes(graph, {link: rng.lognormal(sigma=weight_sigma) for link in graph.edges}, "weight")
    network = Network.from_networkx(graph)
    rate_graph = build_rate_graph(network)
    infected = ["0"]
    while len(infected) < size:
        probabilities = compute_next_probabilities(rate_graph, infected)
        infected.append(str(rng.choice(list(probabilities), p=list(probabilities.values()))))
    return network, infected


def build_component(network, infected):
    """Return the only component of a connected snapshot, with the link weights as rates."""
    (component,) = Snapshot(network, network.arcs.weights, network.require_indices(infected)).components
    return component
