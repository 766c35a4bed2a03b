"""The contact rates that locators derive from a model."""

import math

import networkx as nx
import numpy as np
import pytest

from engine.data.network import Network
from engine.source.assumption import assume_equal_rates, estimate_age
from engine.source.locate import locate
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.models.linear_threshold import LinearThreshold
from engine.spread.models.polarity_threshold import PolarityThreshold
from engine.spread.models.si import SI
from engine.spread.models.topic_si import TopicSI
from engine.spread.simulate import simulate
from tests.support.factories.networks import build_network
from tests.support.factories.snapshots import simulate_snapshot
from tests.support.reference.source import (
    build_rate_graph,
    compute_reference_posterior,
)

NETWORK, INFECTED = simulate_snapshot(nx.barabasi_albert_graph(30, 2, seed=0), 7, seed=0)
INTERESTS = np.random.default_rng(0).dirichlet([0.3] * 3, 30)


def assert_uses_rates(estimate, rates):
    assert estimate.probability.to_dict() == pytest.approx(
        compute_reference_posterior(build_rate_graph(NETWORK, rates), INFECTED)
    )


def test_topic_model_sets_rates():
    model = TopicSI(INTERESTS, [1, 0, 0], gain=6, offset=6, half_life=math.inf)
    estimate = locate(NETWORK, INFECTED, model)
    assert_uses_rates(estimate, model.compute_rates(NETWORK))
    assert estimate.spread == model.title


def test_decaying_rates_are_evaluated_at_half_of_age():
    model = TopicSI(INTERESTS, [1, 0, 0], gain=6, offset=6)
    assert_uses_rates(locate(NETWORK, INFECTED, model, age=4), model.compute_rates(NETWORK, 2))
    age = estimate_age(NETWORK, NETWORK.get_indices(INFECTED), model)
    assert_uses_rates(locate(NETWORK, INFECTED, model), model.compute_rates(NETWORK, age / 2))


def test_estimate_age_is_close_to_true_age():
    network = Network.from_networkx(nx.random_regular_graph(8, 2000, seed=0))
    model = SI(rate=0.1)
    cascades = [simulate(network, model, ["0"], rng=rng, max_infected=100) for rng in range(30)]
    ratios = [estimate_age(network, cascade.nodes, model) / cascade.times[-1] for cascade in cascades]
    assert np.median(ratios) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("model", [IndependentCascade(), LinearThreshold(), PolarityThreshold()])
def test_discrete_time_model_is_approximated_by_si(model):
    estimate = locate(NETWORK, INFECTED, model)
    assert_uses_rates(estimate, model.compute_arc_strengths(NETWORK))
    assert f"SI with rates in proportion to the link strengths of {model.title}" in estimate.assumption


@pytest.mark.parametrize("method", ["posterior", "topic_center", "sample_path"])
def test_model_with_zero_rates_is_uninformative(method):
    assert not locate(build_network("ab", "bc"), ["a", "b"], IndependentCascade(p=0), method).informative


def test_rumor_center_ignores_model():
    estimate = locate(NETWORK, INFECTED, TopicSI(INTERESTS, [1, 0, 0], gain=6), "rumor_center")
    assert estimate.ranking == locate(NETWORK.without_weights(), INFECTED, method="rumor_center").ranking
    assert estimate.spread == assume_equal_rates(NETWORK).description
