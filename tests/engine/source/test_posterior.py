"""The posterior, against closed forms and a brute-force reference."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from engine.data.network import Network
from engine.errors import InputError
from engine.source.algorithms.mcmc import sample_rank_distribution
from engine.source.algorithms.tree_posterior import compute_tree_posterior
from engine.source.locate import locate
from tests.support.factories.networks import build_network
from tests.support.factories.snapshots import build_component, simulate_snapshot
from tests.support.reference.source import (
    build_rate_graph,
    compute_reference_posterior,
    compute_total_variation,
)

CYCLIC_GRAPHS = {
    "scale-free": nx.barabasi_albert_graph(40, 3, seed=1),
    "small world": nx.connected_watts_strogatz_graph(40, 4, 0.1, seed=1),
    "grid": nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 6)),
}


def index_by_id(network, component, values):
    return dict(zip(network.ids_of(component.nodes), values, strict=True))


def test_posterior_on_path_matches_closed_form():
    estimate = locate(build_network("da", "ab", "bc"), ["a", "b", "c"])
    assert estimate.probability.to_dict() == pytest.approx({"a": 1 / 8, "b": 3 / 8, "c": 1 / 2})
    assert estimate.ranking == ["c", "b", "a"]


@pytest.mark.parametrize(("level", "ids"), [(0.1, "c"), (0.5, "c"), (0.51, "cb"), (0.875, "cb"), (1, "cba")])
def test_credible_set_is_shortest_prefix_that_reaches_level(level, ids):
    assert locate(build_network("da", "ab", "bc"), ["a", "b", "c"]).credible_set(level) == list(ids)


@pytest.mark.parametrize("level", [0, 90, float("nan"), "high"])
def test_credible_set_rejects_invalid_level(level):
    with pytest.raises(InputError) as error:
        locate(build_network("ab"), ["a"]).credible_set(level)
    assert (error.value.code, error.value.parameters) == ("out_of_range", ("level",))


@given(st.integers(0, 1000), st.integers(2, 8), st.booleans())
def test_subset_posterior_matches_reference(seed, size, directed):
    network, infected = simulate_snapshot(CYCLIC_GRAPHS["scale-free"], size, seed, directed=directed)
    expected = compute_reference_posterior(build_rate_graph(network), infected)
    assert locate(network, infected).probability.to_dict() == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(2, 11), st.sampled_from([0, 1, 3]), st.booleans())
def test_tree_posterior_matches_reference(seed, size, weight_sigma, directed):
    network, infected = simulate_snapshot(
        nx.barabasi_albert_graph(30, 1, seed=seed), size, seed, weight_sigma, directed
    )
    component = build_component(network, infected)
    expected = compute_reference_posterior(build_rate_graph(network), infected)
    assert compute_total_variation(index_by_id(network, component, compute_tree_posterior(component)), expected) < 1e-3


def test_posterior_on_long_path_is_binomial():
    estimate = locate(Network.from_networkx(nx.path_graph(1002)), range(1, 1001))
    expected = {str(node + 1): binom.pmf(node, 999, 0.5) for node in range(1000)}
    assert compute_total_variation(estimate.probability, expected) < 1e-3


@pytest.mark.parametrize(("family", "directed"), [("scale-free", False), ("small world", True)])
def test_long_chain_converges_to_reference(family, directed):
    network, infected = simulate_snapshot(CYCLIC_GRAPHS[family], 12, seed=2, directed=directed)
    component = build_component(network, infected)
    probabilities = sample_rank_distribution(component, component.prior, 75_000, np.random.default_rng(0))[0]
    assert (
        compute_total_variation(
            index_by_id(network, component, probabilities),
            compute_reference_posterior(build_rate_graph(network), infected),
        )
        < 0.015
    )


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("family", CYCLIC_GRAPHS)
def test_sampled_posterior_matches_reference(family, directed):
    network, infected = simulate_snapshot(CYCLIC_GRAPHS[family], 15, seed=3, directed=directed)
    assert len(build_component(network, infected).neighbors) > 2 * 14, "the snapshot must have cycles"
    expected = compute_reference_posterior(build_rate_graph(network), infected)
    estimate = locate(network, infected)
    assert compute_total_variation(estimate.probability, expected) < 0.03
    assert estimate.notes == ()


def test_component_probability_is_proportional_to_size():
    estimate = locate(build_network("da", "ab", "bc", "dx"), ["a", "b", "c", "x"])
    assert estimate.probability.to_dict() == pytest.approx({"a": 3 / 32, "b": 9 / 32, "c": 3 / 8, "x": 1 / 4})


def test_posterior_is_uniform_on_fully_infected_network():
    estimate = locate(Network.from_networkx(nx.karate_club_graph()), range(34))
    assert estimate.probability.to_numpy() == pytest.approx(1 / 34)


def test_unconverged_sampling_widens_credible_set_and_adds_note():
    network, infected = simulate_snapshot(nx.connected_watts_strogatz_graph(320, 6, 0.02, seed=0), 300, seed=0)
    estimate = locate(network, infected, effort=0.1)
    assert "not_converged" in estimate.note_codes
    assert len(estimate.credible_set(0.9)) > 150


def test_posterior_is_uninformative_with_one_uninfected_node():
    network = Network.from_networkx(nx.random_regular_graph(6, 100, seed=0))
    assert not locate(network, range(99)).informative
