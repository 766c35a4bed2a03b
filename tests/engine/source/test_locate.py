"""The contract of every registered locator."""

from datetime import datetime

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.network import Network
from engine.errors import InputError, Stopped
from engine.source.locate import locate
from engine.source.locators.registry import LOCATORS
from engine.spread.models.si import SI
from tests.support.factories.networks import build_network, networks
from tests.support.factories.snapshots import simulate_snapshot

pytestmark = [pytest.mark.parametrize("method", LOCATORS), pytest.mark.filterwarnings("error")]

CYCLIC_GRAPH = nx.barabasi_albert_graph(60, 3, seed=0)


def assert_well_formed(estimate, infected):
    assert len(set(estimate.ranking)) == len(estimate.ranking)
    assert set(infected) <= set(estimate.ranking)
    assert estimate.informative or estimate.notes
    if estimate.gives_probabilities:
        assert list(estimate.probability.index) == estimate.ranking
        assert estimate.probability.sum() == pytest.approx(estimate.n_sources)
        assert estimate.probability.max() <= 1 + 1e-9
        assert (np.diff(estimate.probability) <= 1e-9).all()


@given(network=networks(max_node_count=20), data=st.data())
def test_any_snapshot_gives_valid_estimate(method, network, data):
    infected = data.draw(st.sets(st.sampled_from(network.ids), min_size=1))
    assert_well_formed(locate(network, infected, method=method), infected)


@given(network=networks(max_node_count=20), data=st.data())
@settings(max_examples=20)
def test_estimated_sources_are_suspects_for_any_evidence(method, network, data):
    infected = sorted(data.draw(st.sets(st.sampled_from(network.ids), min_size=1)))
    count = data.draw(st.integers(1, min(3, len(infected))))
    times = data.draw(st.dictionaries(st.sampled_from(infected), st.integers(0, 3)))
    suspects = {*sorted(infected, key=lambda node: times.get(node, -1))[:count], *network.ids[::2]}
    seen = data.draw(st.sampled_from([1, 0.5]))
    options = {"effort": 0.1} if "effort" in LOCATORS[method].get_parameters() else {}
    estimate = locate(
        network, infected, None, method, seen=seen, times=times, suspects=suspects, n_sources=count, **options
    )
    assert_well_formed(estimate, infected)
    assert set(estimate.sources) <= suspects


def test_unknown_ids_are_dropped_and_reported(method):
    estimate = locate(build_network("ab", "bc", "cd"), ["zed", "b", "c"], method=method)
    assert (sorted(estimate.ranking[:2]), estimate.unknown) == (["b", "c"], ("zed",))
    assert "zed" in estimate.notes[estimate.note_codes.index("unknown_ids")]


def test_earliest_node_ranks_first_if_all_times_are_known(method):
    times = {"a": datetime(2024, 1, 3), "b": datetime(2024, 1, 2), "c": datetime(2024, 1, 1)}
    estimate = locate(build_network("ab", "bc", "cd"), list(times), method=method, times=times)
    assert (estimate.sources, estimate.earliest) == (["c"], ("c",))


def test_earliest_node_outside_network_is_uninformative(method):
    estimate = locate(build_network("ab", "bc"), ["a", "b", "zed"], method=method, times={"zed": 1, "a": 2})
    assert (estimate.sources, estimate.earliest) == ([], ("zed",))


def test_two_sources_are_found_in_separate_components(method):
    path = Network.from_networkx(nx.path_graph(20))
    assert sorted(locate(path, [2, 3, 4, 12, 13, 14], method=method, n_sources=2).sources) == ["13", "3"]


@pytest.mark.parametrize("node", ["a", "x"])
def test_single_infected_node_is_source(method, node):
    estimate = locate(build_network("ab", "bc", "xx"), [node], method=method)
    assert (estimate.ranking[0], estimate.informative, estimate.notes) == (node, True, ())


def test_locate_is_uninformative_for_fully_infected_component(method):
    estimate = locate(build_network("ab", "bc", "xy"), ["a", "b", "c"], method=method)
    assert not estimate.informative
    assert estimate.note_codes[0] == "saturated"


def test_locate_is_uninformative_for_isolated_infections(method):
    assert not locate(build_network("ab", "xy"), ["a", "x"], method=method).informative


def test_larger_component_ranks_first(method):
    estimate = locate(build_network("pa", "ab", "bc", "cq", "xy"), ["x", "a", "b", "c"], method=method)
    assert estimate.ranking[0] == "b"
    assert estimate.note_codes[0] == "disconnected"


def test_top_node_reaches_all_infected_nodes(method):
    estimate = locate(build_network("ab", "bc", "cd", "de", directed=True), list("abcde"), method=method)
    assert (estimate.ranking[0], estimate.informative) == ("a", True)


def test_reverse_arcs_are_added_if_no_node_reaches_all(method):
    estimate = locate(build_network("ac", "bc", "cd", directed=True), ["a", "b", "c"], method=method)
    is_likelihood_based = method in {"posterior", "topic_center"}
    assert estimate.ranking[0] in ({"a", "b"} if is_likelihood_based else {"a", "b", "c"})
    assert "reverse_arcs" in estimate.note_codes


def test_zero_weight_link_does_not_connect_components(method):
    estimate = locate(build_network("ab", ("b", "c", 0), "cd"), ["b", "c"], method=method)
    assert "disconnected" in estimate.note_codes


@pytest.mark.parametrize("rate", [1e-200, 1e200])
def test_locate_ignores_scale_of_rates(method, rate):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, 12, seed=0)
    assert locate(network, infected, SI(rate=rate), method).ranking == locate(network, infected, SI(), method).ranking


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("graph", [CYCLIC_GRAPH, nx.balanced_tree(2, 5)], ids=["cyclic", "tree"])
def test_extreme_rate_ratios_give_valid_estimate(method, graph, directed):
    network, infected = simulate_snapshot(graph, 30, seed=1, weight_sigma=40, directed=directed)
    assert_well_formed(locate(network, infected, method=method), infected)


def test_locate_ignores_order_and_duplicates_of_infected(method):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, 25, seed=0)
    expected = locate(network, infected, method=method).ranking
    assert locate(network, infected[::-1] * 2, method=method).ranking == expected


def test_seed_breaks_ties(method):
    ring = Network.from_networkx(nx.cycle_graph(8))
    assert {locate(ring, range(4), method=method, rng=rng).ranking[0] for rng in range(20)} == {"1", "2"}


def test_progress_increases_to_one_and_can_cancel(method):
    network, infected = simulate_snapshot(CYCLIC_GRAPH, 25, seed=0)
    fractions = []
    locate(network, infected, method=method, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    with pytest.raises(Stopped):
        locate(network, infected, method=method, progress=lambda fraction: False)


@pytest.mark.parametrize(
    ("arguments", "code", "parameter"),
    [
        ({"infected": []}, "no_nodes", "infected"),
        ({"infected": ["zed"]}, "unknown_node", None),
        ({"infected": pd.Series({"a": 0.9, "b": 0.1})}, "ambiguous_node_argument", "infected"),
        ({"seen": 0}, "out_of_range", "seen"),
        ({"n_sources": 2}, "out_of_range", "n_sources"),
        ({"suspects": []}, "no_nodes", "suspects"),
        ({"suspects": ["b"]}, "too_few_suspects", "suspects"),
        ({"suspects": pd.Series({"a": 0.9, "b": 0.1})}, "ambiguous_node_argument", "suspects"),
        ({"times": [1]}, "invalid_times", "times"),
        ({"times": {"b": 1}}, "time_for_uninfected_node", "times"),
        ({"times": {"a": "noon"}}, "invalid_node_time", "times"),
        ({"model": "posterior"}, "invalid_model", "model"),
        ({"age": -1}, "out_of_range", "age"),
        ({"doubt": 2}, "out_of_range", "doubt"),
        ({"rng": -1}, "invalid_rng", "rng"),
        ({"color": 1}, "unknown_parameter", "color"),
        ({"method": "oracle"}, "unknown_choice", "method"),
    ],
)
def test_invalid_argument_raises_coded_error(method, arguments, code, parameter):
    with pytest.raises(InputError) as error:
        locate(build_network("ab"), **{"infected": ["a"], "method": method, **arguments})
    assert error.value.code == code
    assert parameter is None or parameter in error.value.parameters


def test_series_of_ids_is_accepted(method):
    network = build_network("da", "ab", "bc")
    expected = locate(network, ["a", "b", "c"], method=method).ranking
    assert locate(network, pd.Series(["a", "b", "c"]), method=method).ranking == expected


def test_probabilities_are_available_only_with_tag(method):
    estimate = locate(build_network("ab"), ["a"], method=method)
    assert estimate.gives_probabilities == LOCATORS[method].gives_probabilities
    if estimate.gives_probabilities:
        assert estimate.credible_set() == ["a"]
    else:
        with pytest.raises(InputError) as error:
            estimate.credible_set()
        assert error.value.code == "no_probabilities"


def test_doubt_applies_only_with_probabilities(method):
    network = build_network("da", "ab", "bc")
    if LOCATORS[method].gives_probabilities:
        assert locate(network, list("abc"), method=method, doubt=1).probability.tolist() == pytest.approx([1 / 3] * 3)
    else:
        with pytest.raises(InputError) as error:
            locate(network, list("abc"), method=method, doubt=1)
        assert (error.value.code, error.value.parameters) == ("unknown_parameter", ("doubt",))
