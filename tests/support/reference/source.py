"""Slow reference implementations of the source posterior, on NetworkX graphs whose weights are contact rates."""

from functools import cache
from itertools import combinations

import networkx as nx


def build_rate_graph(network, rates=None):
    """Return `network` as a directed graph whose weights are `rates`, by default the link weights."""
    arcs = network.arcs
    graph = nx.DiGraph()
    graph.add_nodes_from(network.ids)
    weights = arcs.weights if rates is None else rates
    graph.add_weighted_edges_from(zip(network.ids_of(arcs.tails), network.ids_of(arcs.heads), weights, strict=True))
    return graph


def compute_next_probabilities(graph, infected):
    """Return the probability that each uninfected neighbor of `infected` is infected next."""
    incoming_rates = {}
    for _, head, rate in graph.out_edges(infected, data="weight"):
        if head not in infected:
            incoming_rates[head] = incoming_rates.get(head, 0) + rate
    return {node: rate / sum(incoming_rates.values()) for node, rate in incoming_rates.items()}


def compute_reference_posterior(graph, infected, source_count=1, times=None):
    """Return the probability that each node is a source, summed over the infection orders that agree with `times`."""
    infected = frozenset(infected)
    times = times or {}

    @cache
    def compute_likelihood(prefix):
        if any(times[node] > times[other] for node in prefix & set(times) for other in set(times) - prefix):
            return 0.0
        if prefix == infected:
            return 1.0
        return sum(
            probability * compute_likelihood(prefix | {node})
            for node, probability in compute_next_probabilities(graph, prefix).items()
            if node in infected
        )

    likelihoods = {sources: compute_likelihood(frozenset(sources)) for sources in combinations(infected, source_count)}
    total = sum(likelihoods.values())
    return {node: sum(value for sources, value in likelihoods.items() if node in sources) / total for node in infected}


def compute_latent_posterior(graph, observed, observed_fraction, uninfected_node):
    """Return the posterior over every infected set that contains `observed`, weighted by its expected duration.

    `uninfected_node` is known to be uninfected, which keeps the total duration finite.
    """
    observed = frozenset(observed)

    @cache
    def compute_weight(prefix):
        weight = sum(
            probability * compute_weight(prefix | {node})
            for node, probability in compute_next_probabilities(graph, prefix).items()
            if node != uninfected_node
        )
        if prefix >= observed:
            boundary_rate = sum(rate for _, head, rate in graph.out_edges(prefix, data="weight") if head not in prefix)
            weight += (1 - observed_fraction) ** len(prefix - observed) / boundary_rate
        return weight

    weights = {node: compute_weight(frozenset([node])) for node in graph if node != uninfected_node}
    return {node: weight / sum(weights.values()) for node, weight in weights.items()}


def compute_total_variation(actual, expected):
    return sum(abs(actual[node] - value) for node, value in expected.items()) / 2
