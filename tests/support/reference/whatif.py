"""Exact expected reach on small graphs, by enumeration of every live-arc graph."""

import math
from itertools import product

import networkx as nx

import engine


def build_small_network(seed):
    """Return a random directed network that is small enough for `enumerate_live_graphs`."""
    return engine.Network.from_networkx(nx.gnm_random_graph(7, 9, seed=seed, directed=True))


def enumerate_live_graphs(network, model):
    """Return (probability, live arcs) for each live-arc graph of an independent cascade or linear threshold model."""
    arcs = zip(network.ids_of(network.arcs.tails), network.ids_of(network.arcs.heads), strict=True)
    arc_probabilities = list(zip(arcs, model.compute_arc_strengths(network), strict=True))
    # Each group is one independent draw, which makes at most one of its arcs live.
    if isinstance(model, engine.IndependentCascade):
        groups = [[entry] for entry in arc_probabilities]
    else:
        groups = [[(arc, p) for arc, p in arc_probabilities if arc[1] == node] for node in network.ids]
    draws = [[*group, (None, 1 - sum(p for _, p in group))] for group in groups]

    live_graphs = []
    for outcome in product(*draws):
        probability = math.prod(p for _, p in outcome)
        if probability > 1e-12:
            live_graphs.append((probability, [arc for arc, _ in outcome if arc is not None]))
    return live_graphs


def compute_exact_reach(live_graphs, sources, blocked=()):
    """Return the expected number of nodes that are reachable from `sources` without entering `blocked`."""
    return sum(probability * len(_find_reachable(arcs, sources, blocked)) for probability, arcs in live_graphs)


def _find_reachable(arcs, sources, blocked):
    reachable = set()
    frontier = set(sources)
    while frontier:
        reachable |= frontier
        frontier = {head for tail, head in arcs if tail in frontier and head not in blocked} - reachable
    return reachable
