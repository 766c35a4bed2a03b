"""The posterior under suspects, known times, several sources and missed infections."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.network import Network
from engine.errors import InputError
from engine.source.components import Snapshot
from engine.source.infection_tree import likeliest_tree
from engine.source.known_times import read_known_times
from engine.source.locate import locate
from engine.source.locators.posterior import Posterior
from tests.support.factories.networks import build_network
from tests.support.factories.snapshots import simulate_snapshot
from tests.support.reference.source import (
    build_rate_graph,
    compute_latent_posterior,
    compute_reference_posterior,
    compute_total_variation,
)

CYCLIC_GRAPH = nx.barabasi_albert_graph(40, 2, seed=1)


def build_partial_times(infected):
    return {node: index // 5 for index, node in enumerate(infected) if index % 3 == 2}


@pytest.mark.parametrize("size", [8, 15])
def test_suspects_condition_the_posterior(size):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, size, seed=0)
    unconditioned = compute_reference_posterior(build_rate_graph(network), infected)
    suspects = infected[1::3]
    expected = {
        node: unconditioned[node] * (node in suspects) / sum(map(unconditioned.get, suspects)) for node in infected
    }
    assert compute_total_variation(locate(network, infected, suspects=suspects).probability, expected) < 0.03


@given(st.integers(0, 1000), st.integers(1, 3), st.booleans())
def test_exact_posterior_with_times_and_sources_matches_reference(seed, source_count, has_times):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, 8, seed)
    times = build_partial_times(infected) if has_times else None
    expected = compute_reference_posterior(build_rate_graph(network), infected, source_count, times)
    assert (
        compute_total_variation(locate(network, infected, times=times, n_sources=source_count).probability, expected)
        < 0.002
    )


@pytest.mark.parametrize(("source_count", "has_times"), [(1, True), (2, False), (2, True)])
def test_sampled_posterior_with_times_and_sources_matches_reference(source_count, has_times):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, 15, seed=4)
    times = build_partial_times(infected) if has_times else None
    expected = compute_reference_posterior(build_rate_graph(network), infected, source_count, times)
    estimate = locate(network, infected, times=times, n_sources=source_count)
    assert compute_total_variation(estimate.probability, expected) / source_count < 0.03


def test_times_are_informative_on_fully_infected_network():
    network, infected = simulate_snapshot(nx.barabasi_albert_graph(15, 2, seed=1), 15, seed=0)
    times = build_partial_times(infected)
    expected = compute_reference_posterior(build_rate_graph(network), infected, 1, times)
    assert compute_total_variation(locate(network, infected, times=times).probability, expected) < 0.03


@pytest.mark.parametrize("links_per_node", [1, 2], ids=["tree", "cyclic"])
def test_posterior_with_latent_nodes_matches_reference(links_per_node):
    graph = nx.barabasi_albert_graph(11, links_per_node, seed=2)
    graph.add_edges_from(("uninfected", node) for node in range(0, 11, 2))
    network = Network.from_networkx(graph)
    observed = ["1", "3", "4", "7", "8"]
    snapshot = Snapshot(
        network,
        # The snapshot multiplies boundary rates by the observed fraction, but this node is known to be uninfected.
        rates=np.where(network.arcs.heads == network.get_indices("uninfected"), 1 / 0.6, 1.0),
        infected=network.get_indices(observed),
        observed_fraction=0.6,
        latent_nodes=network.get_indices(sorted(set(network.ids) - {"uninfected", *observed})),
    )
    ranking = Posterior(effort=2).rank_nodes(snapshot, np.random.default_rng(0), None)
    actual = dict(zip(network.ids_of(ranking.nodes), ranking.probabilities, strict=True))
    expected = compute_latent_posterior(build_rate_graph(network), observed, 0.6, "uninfected")
    assert compute_total_variation(actual, expected) < 0.03


def test_unobserved_hub_ranks_first_for_its_infected_leaves():
    star = Network.from_networkx(nx.star_graph(4))
    star = Network.from_networkx(nx.compose(star.to_networkx(), nx.Graph((str(n), f"x{n}") for n in range(1, 5))))
    estimate = locate(star, [1, 2, 3, 4], seen=0.8)
    assert estimate.ranking[0] == "0"
    assert "80% of infections seen" in estimate.assumption
    assert "0" not in locate(star, [1, 2, 3, 4]).ranking


def test_suspects_are_certain_if_their_count_equals_source_count():
    estimate = locate(build_network("ab", "cd", "ef"), list("abce"), suspects=["a", "b"], n_sources=2)
    assert estimate.probability.to_dict() == pytest.approx({"a": 1, "b": 1, "c": 0, "e": 0})


def test_doubt_mixes_with_uniform_and_preserves_ranking():
    estimate = locate(build_network("da", "ab", "bc"), ["a", "b", "c"], doubt=0.25)
    assert list(estimate.probability.items()) == [
        (node, pytest.approx(0.75 * probability + 0.25 / 3))
        for node, probability in (("c", 1 / 2), ("b", 3 / 8), ("a", 1 / 8))
    ]


@pytest.mark.parametrize("directed", [False, True])
def test_likeliest_tree_uses_highest_rate_earlier_parent(directed):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, 25, seed=0, directed=directed)
    tree = likeliest_tree(network, infected, "0").to_frame()
    graph = build_rate_graph(network)
    order = tree["node"].tolist()
    assert (order[0], sorted(order)) == ("0", sorted(infected))
    for index, (node, parent) in enumerate(zip(order[1:], tree["parent"][1:], strict=True), start=1):
        assert parent == max(set(graph.pred[node]) & set(order[:index]), key=lambda tail: graph[tail][node]["weight"])


def test_likeliest_tree_prefers_two_strong_links_to_one_weak_link():
    network = build_network(("s", "a", 9), ("a", "b", 9), ("s", "b", 0.1), "bx")
    assert likeliest_tree(network, ["s", "a", "b"], "s").to_frame()["parent"].tolist()[1:] == ["s", "a"]


def test_likeliest_tree_keeps_only_required_latent_nodes():
    path = Network.from_networkx(nx.path_graph(9))
    assert likeliest_tree(path, [3, 5], 3, seen=0.7).infected == ["3", "4", "5"]
    with pytest.raises(InputError) as error:
        likeliest_tree(path, [3, 4], 8)
    assert error.value.code == "suspect_not_infected"


def test_read_known_times_parses_dates_and_rejects_line_without_time():
    network = build_network(("Smith, J", "b"))
    times = read_known_times(network, "Smith, J, 2024-03-02\n\nb\t2024-03-01 09:30")
    assert times["Smith, J"] - times["b"] == 14.5 * 3600
    with pytest.raises(InputError) as error:
        read_known_times(network, "b")
    assert (error.value.code, error.value.values) == ("missing_node_time", {"line": "b"})
