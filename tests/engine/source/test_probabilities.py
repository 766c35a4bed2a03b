"""The handling of a locator that gives probabilities but does not handle evidence itself."""

import networkx as nx
import pandas as pd
import pytest

import engine
from engine.source.locators.base import Locator
from engine.source.locators.registry import LOCATORS
from engine.source.ranking import Ranking
from tests.support.factories.networks import build_network
from tests.support.factories.repost_logs import build_star_log

NETWORK = build_network("ab", "bc", "bx", "cy")


class DegreeLocator(Locator):
    key = "degree"
    gives_probabilities = True

    def rank_nodes(self, snapshot, rng, progress):
        weights = snapshot.network.out_degrees[snapshot.infected] + 1.0
        return Ranking(snapshot.infected, probabilities=weights / weights.sum())


@pytest.fixture(autouse=True)
def register_locator(monkeypatch):
    monkeypatch.setitem(LOCATORS, DegreeLocator.key, DegreeLocator)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, {"b": 4 / 9, "c": 3 / 9, "a": 2 / 9}),
        ({"suspects": ["a", "c"]}, {"c": 3 / 5, "a": 2 / 5, "b": 0}),
        ({"times": {"a": 1, "c": 2}}, {"b": 4 / 6, "a": 2 / 6, "c": 0}),
        ({"doubt": 0.5}, {"b": 7 / 18, "c": 6 / 18, "a": 5 / 18}),
    ],
)
def test_probabilities_are_sorted_and_conditioned_on_evidence(arguments, expected):
    estimate = engine.locate(NETWORK, ["a", "b", "c"], method="degree", **arguments)
    assert estimate.ranking == list(expected)
    assert estimate.probability.to_dict() == pytest.approx(expected)


def test_each_region_holds_one_source():
    path = engine.Network.from_networkx(nx.path_graph(12))
    estimate = engine.locate(path, [0, 1, 7, 8], method="degree", n_sources=2)
    assert estimate.probability.to_dict() == pytest.approx({"0": 0.4, "1": 0.6, "7": 0.5, "8": 0.5})


def test_each_probabilistic_method_has_its_own_calibration():
    network = engine.Network.from_networkx(nx.barabasi_albert_graph(60, 2, seed=0))
    both = engine.evaluate_locators(network, engine.SI(), 8, ["jordan_center", "posterior", "degree"], cascades=20)
    assert both.probabilistic_methods == ["posterior", "degree"]
    for method in both.probabilistic_methods:
        alone = engine.evaluate_locators(network, engine.SI(), 8, [method], cascades=20)
        pd.testing.assert_series_equal(both.calibration(method), alone.calibration())


@pytest.mark.parametrize(
    ("methods", "expected"),
    [(["jordan_center", "degree"], ["degree", "jordan_center"]), (["jordan_center"], ["posterior", "jordan_center"])],
)
def test_backtest_primary_method_is_first_with_probabilities(methods, expected):
    log = build_star_log(12)
    result = engine.backtest(log.network, log.cascades, methods=methods)
    assert result.method == expected[0]
    assert result.trials.summary().index.tolist() == expected
