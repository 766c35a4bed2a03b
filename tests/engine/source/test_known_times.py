"""Known times: the forms that they take, and those that no infection order permits."""

import math
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.network import Network
from engine.errors import InputError
from engine.source.components import Snapshot
from engine.source.infection_tree import likeliest_tree
from engine.source.locate import locate
from engine.source.locators.registry import LOCATORS
from engine.source.order_check import permits_order

PATH = Network.from_networkx(nx.path_graph("abcde"))


def has_valid_order(graph, times, source_count):
    """Try every order of the graph's nodes."""
    for order in permutations(graph):
        known_times = [times[node] for node in order if node in times]
        has_senders = (
            any(graph.has_edge(sender, order[index]) for sender in order[:index])
            for index in range(source_count, len(order))
        )
        if known_times == sorted(known_times) and all(has_senders):
            return True
    return False


@given(st.integers(0, 10_000), st.booleans(), st.integers(1, 2), st.dictionaries(st.integers(0, 4), st.integers(0, 3)))
@settings(max_examples=200, derandomize=True)
def test_permits_order_matches_brute_force(seed, directed, source_count, times):
    graph = nx.gnp_random_graph(5, 0.45, seed=seed, directed=directed)
    network = Network.from_networkx(graph)
    node_times = np.array([times.get(node, np.nan) for node in graph], float)
    snapshot = Snapshot(network, network.arcs.weights, np.arange(5), source_count, node_times)
    actual = permits_order(snapshot, observed_fraction=1)
    expected = has_valid_order(graph, times, source_count)
    assert actual >= expected
    if source_count == 1 and not directed:
        assert actual == expected


@pytest.mark.parametrize("method", LOCATORS)
@pytest.mark.parametrize(
    ("network", "times"),
    [
        (PATH, {"a": 1, "c": 2, "b": 3}),
        (PATH, {"a": 1, "b": 2, "d": 3}),
        (Network.from_networkx(nx.path_graph("abcde", nx.DiGraph)), {"c": 1, "b": 2, "a": 3}),
    ],
    ids=["skips a node", "disconnected", "against the links"],
)
def test_conflicting_times_are_uninformative(method, network, times):
    estimate = locate(network, list(times), method=method, times=times)
    assert (estimate.informative, estimate.sources, estimate.note_codes[0]) == (False, [], "time_conflict")
    if estimate.gives_probabilities:
        assert estimate.probability.tolist() == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("arguments", [{"seen": 0.5}, {"n_sources": 2}])
def test_missed_infections_or_more_sources_resolve_time_conflict(arguments):
    times = {"a": 1, "c": 2, "b": 3}
    estimate = locate(Network.from_networkx(nx.cycle_graph("abcd")), times, times=times, **arguments)
    assert "time_conflict" not in estimate.note_codes


def test_times_accept_date_text_and_timestamps():
    expected = locate(PATH, list("abcd"), times={"b": 1, "d": 2}).probability
    for times in ({"b": "2024-03-01", "d": "2 March 2024"}, {"b": pd.Timestamp("2024-03-01"), "d": "2024-03-01 00:01"}):
        pd.testing.assert_series_equal(locate(PATH, list("abcd"), times=times).probability, expected)


@pytest.mark.parametrize("time", [math.nan, math.inf, pd.NaT, None])
def test_missing_or_infinite_time_is_rejected(time):
    with pytest.raises(InputError) as locate_error:
        locate(PATH, ["a", "b"], times={"a": 1, "b": time})
    with pytest.raises(InputError) as tree_error:
        likeliest_tree(PATH, ["a", "b"], "a", times={"b": time})
    for error in (locate_error.value, tree_error.value):
        assert (error.code, error.values) == ("invalid_node_time", {"node": "b"})


def test_nan_age_is_rejected():
    with pytest.raises(InputError) as error:
        locate(PATH, ["a", "b"], age=math.nan)
    assert (error.value.code, error.value.parameters) == ("out_of_range", ("age",))


def test_estimate_is_predetermined_if_evidence_leaves_one_candidate():
    assert locate(PATH, list("abc"), suspects=["a", "e"]).predetermined
    assert locate(PATH, list("abc"), times={"a": 1, "b": 2, "c": 3}).predetermined
    assert not locate(PATH, list("abc"), suspects=["a", "b"]).predetermined
