"""Confidence intervals, deadlines and common random numbers in `compare`."""

import networkx as nx
import numpy as np
import pytest

import engine
from engine import Block, Scenario
from engine.graph.centrality import find_max_out_degree_node
from tests.support.factories.models import KARATE, build_model, parametrize_models
from tests.support.factories.networks import build_network
from tests.support.reference.whatif import build_small_network, compute_exact_reach, enumerate_live_graphs


def test_intervals_have_nominal_coverage():
    network = build_small_network(1)
    model = engine.IndependentCascade(0.5)
    source = find_max_out_degree_node(network)
    neighbor = network.ids[network.arcs.heads[network.arcs.indptr[int(source)]]]
    live_graphs = enumerate_live_graphs(network, model)
    baseline_reach = compute_exact_reach(live_graphs, [source])
    blocked_reach = compute_exact_reach(live_graphs, [source], [neighbor])
    exact_values = [baseline_reach, blocked_reach - baseline_reach, blocked_reach / baseline_reach - 1]

    baseline = Scenario(model, [source])
    is_covered = []
    for seed in range(600):
        comparison = engine.compare(network, [baseline, baseline.plus(Block([neighbor]))], 300, rng=seed, workers=1)
        intervals = [comparison.mean(0), comparison.difference(1), comparison.effect(1)]
        is_covered.append(
            [interval.low <= exact <= interval.high for interval, exact in zip(intervals, exact_values, strict=True)]
        )
    assert np.mean(is_covered, axis=0) == pytest.approx(0.95, abs=0.027)  # Three standard errors.


def test_default_si_deadline_infects_quarter_of_reachable_nodes():
    network = engine.Network.from_networkx(nx.disjoint_union(nx.cycle_graph(400), nx.path_graph(400)))
    assert engine.compare(network, [Scenario(engine.SI(), [0])]).mean(0).value == pytest.approx(100, rel=0.1)


def test_generator_gives_common_random_numbers():
    scenario = Scenario(engine.IndependentCascade(0.3), iter(["0"]))
    assert engine.compare(KARATE, [scenario, scenario], rng=np.random.default_rng(1)).effect(1) == (0, 0, 0)


def test_continuous_time_deadline_does_not_apply_to_discrete_time_model():
    path = build_network("ab", "bc", "cd", "de")
    continuous = Scenario(engine.SI(50), ["a"])
    discrete = Scenario(engine.IndependentCascade(1), ["a"])
    continuous_mean = engine.compare(path, [continuous]).mean(0).value
    assert engine.compare(path, [continuous, discrete]).to_frame()["mean"].tolist() == [continuous_mean, 5]
    assert engine.compare(path, [discrete, continuous]).to_frame()["mean"].tolist() == [5, continuous_mean]


@parametrize_models
def test_typical_run_has_median_size(model_class):
    scenario = Scenario(build_model(model_class, KARATE), ["0"], [Block(["2"], 1)])
    comparison = engine.compare(KARATE, [scenario], 51)
    assert len(comparison.typical_run(0)) == np.median(comparison.outcomes[0])
