"""Sources, blocked nodes and parameter values that are given as pandas objects."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine
from engine.spread.parameter_arrays import resolve_arc_values, resolve_node_values
from tests.support.factories.models import KARATE
from tests.support.factories.networks import build_network
from tests.support.factories.uploads import capture_input_error

TABLE = pd.DataFrame({"node": [5, 33, 1], "text_id": ["5", "33", "1"], "opinion": [1, -1, 1]})
NO_SPREAD = engine.NegativeCascade(p=0)


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (pd.Series({"5": 1, "33": -1}), {"5": 1, "33": -1}),
        (pd.Series({"5": 1, "33": 1}), {"5": 1, "33": 1}),
        (pd.Series({5: 1, 33: 1}), {"5": 1, "33": 1}),
        (pd.Series({0: 1, 1: -1}), {"0": 1, "1": -1}),
        (TABLE.set_index("node")["opinion"], {"5": 1, "33": -1, "1": 1}),
        (TABLE["node"], {"5": 1, "33": 1, "1": 1}),
        (TABLE["node"][1:], {"33": 1, "1": 1}),
        (TABLE["text_id"][2:], {"1": 1}),
        (TABLE.set_index("opinion")["text_id"], {"5": 1, "33": 1, "1": 1}),
        (pd.Series([5, 33]), {"5": 1, "33": 1}),
    ],
)
def test_series_of_sources_gives_expected_opinions(sources, expected):
    run = engine.simulate(KARATE, NO_SPREAD, sources)
    assert dict(zip(run.infected, run.opinions.tolist(), strict=True)) == expected
    probability = engine.simulate_many(KARATE, NO_SPREAD, sources, runs=2).probability
    assert set(probability.index[probability > 0]) == set(expected)


@pytest.mark.parametrize(
    "sources",
    [
        pd.Series([1]),
        TABLE["node"][2:],
        TABLE["opinion"],
        pd.Series({"5": 16, "33": 17}),
        pd.Series({5: 16, 33: 17}),
        pd.Series({"5": "1"}),
        pd.Series({"5": True, "33": False}),
        pd.Series({"5": 1, "33": None}, dtype="Int64"),
        pd.Series([1, -1], ["5", "5"]),
        {5: 1, "5": -1},
        pd.DataFrame([[5, 33]]),
    ],
)
def test_ambiguous_or_invalid_sources_are_rejected(sources):
    assert "sources" in capture_input_error(engine.simulate, KARATE, NO_SPREAD, sources).parameters


def test_blocked_accepts_a_column_and_rejects_scores_by_id():
    run = engine.simulate(KARATE, engine.SI(), ["0"], blocked=TABLE["node"])
    assert run.infected == engine.simulate(KARATE, engine.SI(), ["0"], blocked=[5, 33, 1]).infected
    error = capture_input_error(engine.simulate, KARATE, engine.SI(), ["0"], blocked=pd.Series({"5": 16, "33": 17}))
    assert "blocked" in error.parameters


def test_series_of_node_values_is_aligned_by_id():
    network = build_network("ab", "bc")
    assert resolve_node_values(network, pd.Series({"c": 0.3, "a": 0.1, "b": 0.2})).tolist() == [0.1, 0.2, 0.3]
    assert resolve_node_values(network, pd.Series([0.3, 0.1, 0.2])).tolist() == [0.3, 0.1, 0.2]


@pytest.mark.parametrize("index", [[0, 1, 2], ["0", "1", "x"], ["0", "1", "1"]])
def test_series_of_node_values_with_unusable_index_is_rejected(index):
    with pytest.raises(engine.InputError):
        resolve_node_values(engine.Network.from_networkx(nx.path_graph([2, 0, 1])), pd.Series(0.5, index))


def test_series_of_link_values_is_aligned_by_link():
    network = build_network("ab", "bc", directed=True)
    assert resolve_arc_values(network, pd.Series({("b", "c"): 0.2, ("a", "b"): 0.1})).tolist() == [0.1, 0.2]
    assert resolve_arc_values(network, pd.Series([0.2, 0.1])).tolist() == [0.2, 0.1]


def test_frame_of_interests_is_aligned_by_id():
    interests = np.random.default_rng(0).random((KARATE.n_nodes, 2))
    reversed_frame = pd.DataFrame(interests, KARATE.ids)[::-1]
    expected = engine.TopicSI(interests, [1, 0]).compute_rates(KARATE)
    np.testing.assert_allclose(engine.TopicSI(reversed_frame, [1, 0]).compute_rates(KARATE), expected)
