"""Simulated probabilities against closed forms, on small graphs."""

import math

import networkx as nx
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import ks_2samp

import engine
from engine.spread.kernels.influence import compute_threshold_influence
from tests.support.factories.models import KARATE
from tests.support.factories.networks import build_network
from tests.support.factories.uploads import capture_input_error

RUN_COUNT = 40_000
STRONG_TOPICS = engine.TopicSI.presets["Strong topics"]
PAIR = build_network("uv", directed=True)


def assert_mean_size(expected, network, model, sources, **options):
    """Assert that the mean cascade size is within four standard errors of `expected`."""
    sizes = engine.simulate_many(network, model, sources, RUN_COUNT, **options).sizes
    assert sizes.mean() == pytest.approx(expected, abs=4 * sizes.std() / math.sqrt(RUN_COUNT) + 1e-12)


@pytest.mark.parametrize(
    ("parameters", "receiver_interests", "expected"),
    [
        ({}, (0.8, 0.2), 0.8009),
        ({}, (0.2, 0.8), 0.5940),
        (STRONG_TOPICS, (0.8, 0.2), 0.7973),
        (STRONG_TOPICS, (0.2, 0.8), 0.2027),
    ],
)
def test_topic_si_rate_matches_worked_example(parameters, receiver_interests, expected):
    model = engine.TopicSI([(0.9, 0.1), receiver_interests], (1, 0), **parameters)
    assert model.compute_rates(PAIR)[0] == pytest.approx(expected, abs=5e-5)


def test_lt_ps_matches_worked_example():
    net_weight = 0.3 + 0.2 - 0.4
    assert compute_threshold_influence(net_weight, 0.15, 20.0) == pytest.approx(0.269, abs=5e-4)
    assert compute_threshold_influence(-net_weight, 0.15, 20.0) == 0
    network = build_network(("a", "v", 0.3), ("b", "v", 0.2), ("c", "v", 0.4), ("d", "v", 0.1), directed=True)
    assert_mean_size(3 + expit(-1), network, engine.PolarityThreshold(threshold=0.15), {"a": 1, "b": 1, "c": -1})


def test_ic_mean_size_on_triangle():
    p = 0.3
    triangle = build_network("ab", "bc", "ca")
    assert_mean_size(1 + 2 * (p + (1 - p) * p * p), triangle, engine.IndependentCascade(p), ["a"])


@pytest.mark.parametrize(("p", "expected_size"), [(0, 1), (1, 3)])
def test_ic_is_deterministic_at_extreme_probabilities(p, expected_size):
    assert_mean_size(expected_size, build_network("ab", "bc"), engine.IndependentCascade(p), ["a"])


def test_weight_fractions_multiply_in_ic_and_add_in_lt():
    network = build_network(("a", "v", 1), ("b", "v", 2), ("c", "v", 5), ("d", "v", 0), directed=True)
    assert_mean_size(4 - 7 / 8 * 6 / 8, network, engine.IndependentCascade("weighted"), ["a", "b", "d"])
    assert_mean_size(3 + 3 / 8, network, engine.LinearThreshold(), ["a", "b", "d"])
    assert_mean_size(4, network, engine.LinearThreshold(), ["a", "b", "c"])


def test_si_on_path_is_poisson_process():
    path = engine.Network.from_networkx(nx.path_graph(40))
    assert_mean_size(1 + 2 * 1.5, path, engine.SI(rate=2), [0], max_time=1.5)


def test_si_rates_are_weights_normalized_to_unit_mean():
    network = build_network(("a", "b", 10), ("a", "c", 30), directed=True)
    assert_mean_size(3 - math.exp(-0.5) - math.exp(-1.5), network, engine.SI(), ["a"], max_time=1)


def test_topic_si_with_decay_matches_integrated_hazard_over_two_hops():
    interests = np.array([(0.6, 0.4), (0.7, 0.3), (0.9, 0.1)])

    def compute_hazard(time, sender):
        return 2 * expit(6 * (interests[sender] + np.array([1, 0]) / (1 + time / 0.3)) - 6) @ interests[sender + 1]

    def compute_survival(start_time, end_time, sender):
        return math.exp(-quad(compute_hazard, start_time, end_time, args=(sender,))[0])

    def compute_second_hop_density(time):
        return compute_hazard(time, 0) * compute_survival(0, time, 0) * (1 - compute_survival(time, 2, 1))

    expected = 2 - compute_survival(0, 2, 0) + quad(compute_second_hop_density, 0, 2)[0]
    model = engine.TopicSI(interests, (1, 0), gain=6, offset=6, half_life=0.3, rate=2)
    assert_mean_size(expected, build_network("ab", "bc", directed=True), model, ["a"], max_time=2)


def test_topic_si_single_attempt_is_bernoulli_trial_with_exponential_delay():
    model = engine.TopicSI([(0.9, 0.1), (0.2, 0.8)], (1, 0), attempts="one")
    assert_mean_size(1 + 0.5940 * (1 - math.exp(-1)), PAIR, model, ["u"], max_time=1)


def test_lt_ps_converges_to_lt_with_perfect_quality_and_steep_slope():
    sizes = engine.simulate_many(KARATE, engine.PolarityThreshold(quality=1, slope=1e6), [0], RUN_COUNT).sizes
    lt_sizes = engine.simulate_many(KARATE, engine.LinearThreshold(), [0], RUN_COUNT).sizes
    assert sizes.mean() == pytest.approx(lt_sizes.mean(), abs=4 * lt_sizes.std() * math.sqrt(2 / RUN_COUNT))


@pytest.mark.parametrize(
    ("interests", "item", "expected_code"),
    [
        ([(1, 0)] * 3, (1, 0), "node_count_mismatch"),
        ([(1, 0)] * 2, (1, 0, 0), "topic_count_mismatch"),
        ([(1, 0)] * 2, (0, 0), "invalid_topic_mix"),
        ([(1, 0)] * 2, "football", "non_numeric_mix"),
    ],
)
def test_topic_si_rejects_invalid_inputs(interests, item, expected_code):
    error = capture_input_error(lambda: engine.simulate(PAIR, engine.TopicSI(interests, item), ["u"]))
    assert error.code == expected_code


@pytest.mark.parametrize(
    ("model_class", "activation_probability", "inhibition_probability"),
    [(engine.IndependentActivation, 0.352, 0.312), (engine.WeightProportional, 0.369, 0.295)],
)
def test_ia_and_wp_match_worked_examples(model_class, activation_probability, inhibition_probability):
    network = build_network("av", "bv", "cv", directed=True)
    sources = {"a": 1, "b": 1, "c": -1}
    model = model_class(p_positive={("a", "v"): 0.3, ("b", "v"): 0.2, ("c", "v"): 0.9}, p_negative=0.4)
    assert_mean_size(3 + activation_probability, network, model, sources)
    runs = [engine.simulate(network, model, sources, rng=seed) for seed in range(2_000)]
    interval_counts = [len(run.inhibition_intervals.nodes) for run in runs]
    assert np.mean(interval_counts) == pytest.approx(inhibition_probability, abs=0.04)


@pytest.mark.parametrize("model_class", [engine.IndependentActivation, engine.WeightProportional])
def test_ia_and_wp_reduce_to_ic_with_perfect_quality(model_class):
    model = model_class(p_positive=0.2, p_negative=0.9, quality=1)
    sizes = engine.simulate_many(KARATE, model, [0], RUN_COUNT).sizes
    ic_sizes = engine.simulate_many(KARATE, engine.IndependentCascade(0.2), [0], RUN_COUNT).sizes
    assert ks_2samp(sizes, ic_sizes).pvalue > 0.001


def test_ic_n_infects_same_nodes_as_ic_and_orders_parents_randomly():
    network = build_network("av", "bv", "vw", directed=True)
    probabilities = {("a", "v"): 1, ("b", "v"): 0.5, ("v", "w"): 0.5}
    opinions = []
    for seed in range(2_000):
        run = engine.simulate(network, engine.NegativeCascade(probabilities, 0.8), {"a": 1, "b": -1}, rng=seed)
        ic_run = engine.simulate(network, engine.IndependentCascade(probabilities), ["a", "b"], rng=seed)
        assert run.infected == ic_run.infected
        assert run.opinions[-1] <= run.opinions[2]
        opinions.append(run.opinions[2])
    # The negative source is first with probability 0.5, and then succeeds with probability 0.5.
    assert np.mean(np.array(opinions) > 0) == pytest.approx(0.75 * 0.8, abs=0.04)


def test_lt_with_fixed_thresholds_is_deterministic_and_ignores_opinions():
    network = build_network("av", "bv", "aw", "vx", directed=True)
    model = engine.LinearThreshold(weights=0.1, threshold={"a": 0, "b": 0, "v": 0.2, "w": 0.2, "x": 0.1})
    assert_mean_size(4, network, model, {"a": 1, "b": -1})


def test_link_values_follow_edge_order_and_apply_in_both_directions():
    network = build_network("cb", "ab", "ca")
    sequence = [float(set(link) == {"a", "b"}) for link in network.to_networkx().edges]
    mapping = {("b", "a"): 1, ("c", "b"): 0, ("a", "c"): 0}
    for p in (sequence, mapping):
        assert engine.simulate(network, engine.IndependentCascade(p), ["a"]).infected == ["a", "b"]


@pytest.mark.parametrize(
    ("p", "expected_code"),
    [([0.1, 0.1], "invalid_parameter_values"), ([2], "invalid_parameter_values"), ({}, "missing_parameter_value")],
)
def test_invalid_link_values_are_rejected(p, expected_code):
    assert capture_input_error(engine.simulate, PAIR, engine.IndependentCascade(p), ["u"]).code == expected_code
