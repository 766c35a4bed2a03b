"""The rumor center, TopicCenter and SamplePath."""

import math
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from engine.data.network import Network
from engine.source.algorithms.bfs_trees import score_bfs_trees
from engine.source.algorithms.eccentricity import EXACT_RANK_COUNT, compute_hop_eccentricities
from engine.source.evaluation.hops import compute_hop_distance
from engine.source.locate import locate
from tests.support.factories.networks import build_network
from tests.support.factories.snapshots import build_component, simulate_snapshot
from tests.support.reference.source import (
    build_rate_graph,
    compute_next_probabilities,
)


def test_rumor_center_of_path_is_its_middle():
    assert locate(build_network("da", "ab", "bc"), ["a", "b", "c"], method="rumor_center").ranking[0] == "b"


@given(st.integers(0, 1000))
def test_rumor_centrality_counts_permitted_orders(seed):
    tree = nx.random_labeled_tree(6, seed=seed)
    counts = np.zeros(6)
    for order in permutations(tree):
        counts[order[0]] += all(set(tree[node]) & set(order[:rank]) for rank, node in enumerate(order) if rank)
    scores = score_bfs_trees(build_component(Network.from_networkx(tree), range(6)), None)
    assert np.exp(scores.log_rumor_centrality) == pytest.approx(counts)


def compute_reference_score(graph, infected, root):
    def sort_neighbors_by_rate(node):
        return sorted(set(graph[node]) & set(infected), key=lambda other: -graph[node][other]["weight"])

    links = list(nx.generic_bfs_edges(graph, root, neighbors=sort_neighbors_by_rate))
    order = [root, *(child for _, child in links)]
    tree = nx.DiGraph(links)
    if len(order) < len(infected):
        return 0
    probability = math.prod(
        compute_next_probabilities(graph, order[:rank])[order[rank]] for rank in range(1, len(order))
    )
    return probability * math.factorial(len(order)) / math.prod(len(nx.descendants(tree, node)) + 1 for node in order)


@given(st.integers(0, 1000), st.booleans())
def test_topic_center_matches_reference_scores(seed, directed):
    network, infected = simulate_snapshot(nx.barabasi_albert_graph(30, 2, seed=seed), 10, seed, directed=directed)
    ranking = locate(network, infected, method="topic_center").ranking
    scores = [compute_reference_score(build_rate_graph(network), infected, node) for node in ranking]
    assert scores == pytest.approx(sorted(scores, reverse=True), rel=1e-6, abs=0)


@pytest.mark.parametrize("method", ["rumor_center", "topic_center"])
def test_centers_do_not_overflow_on_large_snapshot(method):
    assert locate(Network.from_networkx(nx.path_graph(403)), range(1, 402), method=method).ranking[0] == "201"


@given(st.integers(0, 1000), st.integers(2, 25), st.sampled_from([0, 1]), st.booleans(), st.booleans())
def test_sample_path_top_ranks_match_all_pairs_dijkstra(seed, size, weight_sigma, directed, relays_through_all):
    network, infected = simulate_snapshot(
        nx.barabasi_albert_graph(50, 2, seed=seed), size, seed, weight_sigma, directed
    )
    graph = build_rate_graph(network) if relays_through_all else build_rate_graph(network).subgraph(infected)
    max_rate = network.arcs.weights.max()
    distances = {}
    for node, delays in nx.all_pairs_dijkstra_path_length(
        graph, weight=lambda tail, head, link: max_rate / link["weight"]
    ):
        if set(infected) <= set(delays):
            times = [delays[sender] for sender in infected]
            distances[node] = (round(max(times), 8), sum(times))
    best = sorted(distances.values())[:EXACT_RANK_COUNT]
    through = "everyone" if relays_through_all else "infected"
    top_nodes = locate(network, infected, method="sample_path", through=through).ranking[: len(best)]
    assert np.array([distances[node] for node in top_nodes]) == pytest.approx(np.array(best))


@given(st.integers(0, 1000), st.integers(1, 140), st.booleans())
def test_hop_eccentricities_match_dijkstra(seed, count, directed):
    graph = Network.from_networkx(nx.gnm_random_graph(140, 600, seed=seed, directed=directed)).to_adjacency()
    distances = dijkstra(graph)[:, :count]
    eccentricities, distance_sums = compute_hop_eccentricities(graph, np.arange(count), None)
    assert (eccentricities == distances.max(axis=1)).all()
    assert (distance_sums == distances.sum(axis=1)).all()


def test_sample_path_reports_uninfected_top_node():
    estimate = locate(build_network("ha", "hb", "hc"), ["a", "b", "c"], method="sample_path")
    assert estimate.ranking[0] == "h"
    assert estimate.informative
    assert "uninfected_source" in estimate.note_codes


def test_sample_path_depends_on_seed_only_with_sampled_delays():
    network = Network.from_networkx(nx.path_graph(9))

    def collect_top_nodes(delays):
        return {locate(network, range(7), method="sample_path", delays=delays, rng=rng).ranking[0] for rng in range(20)}

    assert collect_top_nodes("expected") == {"3"}
    assert len(collect_top_nodes("sampled")) > 1


def test_hop_distance_ignores_direction_and_weight():
    network = build_network(("a", "b", 9), "cb", "xy", directed=True)
    assert [compute_hop_distance(network, "a", other) for other in "abcx"] == [0, 1, 2, None]
