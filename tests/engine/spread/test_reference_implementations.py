"""The kernels against reference implementations that use the same random draws, and against other libraries."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import engine
from engine.randomness import derive_seed, derive_stream_key, draw_uniform
from engine.spread.kernels.process import DELAY_STREAM, INFLUENCE_STREAM, QUALITY_STREAM, THRESHOLD_STREAM
from tests.support.factories.networks import networks
from tests.support.reference.peers import build_cynetdiff_samplers, build_eon_sampler

seeds = st.integers(0, 2**32)
GRAPH = nx.barabasi_albert_graph(300, 3, seed=0)
NETWORK = engine.Network.from_networkx(GRAPH)
SOURCES = [0, 50]


def draw_from_stream(seed, stream, index):
    """Return the uniform variate that run 0 draws for the node or arc `index`."""
    return draw_uniform(np.uint64(derive_stream_key(derive_seed(seed), 0, stream)), int(index))


def simulate_reference_lt_ps(network, sources, quality, slope, seed):
    """Return the `(step, opinion)` of each active node, and the set of inhibited `(node, step)` pairs."""
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        (tail, head, weight)
        for tail, head, weight in network.to_networkx().to_directed().edges(data="weight")
        if weight
    )
    active = {node: (0, opinion) for node, opinion in sources.items()}
    inhibited = set()
    for step in range(1, network.n_nodes + 1):
        opinions = {node: opinion for node, (_, opinion) in active.items()}
        for node in graph.nodes - opinions.keys():
            net_weight = sum(opinions.get(tail, 0) * weight for tail, _, weight in graph.in_edges(node, data="weight"))
            net_weight /= graph.in_degree(node, "weight") or 1
            probability = expit(slope * (abs(net_weight) - draw_from_stream(seed, THRESHOLD_STREAM, node)))
            draw = draw_from_stream(seed, INFLUENCE_STREAM, node)
            if net_weight > 0 and draw < probability:
                active[node] = (step, 1 if draw_from_stream(seed, QUALITY_STREAM, node) < quality else -1)
            if net_weight < 0 and draw > 1 - probability:
                inhibited.add((node, step))
    return active, inhibited


def assert_equal_means(sizes, peer_sizes):
    standard_error = math.sqrt(np.var(sizes) / len(sizes) + np.var(peer_sizes) / len(peer_sizes))
    assert np.mean(sizes) == pytest.approx(np.mean(peer_sizes), abs=4 * standard_error)


@given(networks(), seeds)
def test_si_times_equal_shortest_paths_under_drawn_delays(network, seed):
    arcs = network.arcs
    graph = nx.DiGraph()
    graph.add_node(0)
    for arc, (tail, head, weight) in enumerate(zip(arcs.tails, arcs.heads, arcs.weights, strict=True)):
        graph.add_edge(tail, head, weight=-math.log(draw_from_stream(seed, DELAY_STREAM, arc)) / weight)
    run = engine.simulate(network, engine.SI(), ["0"], rng=seed)
    expected = nx.single_source_dijkstra_path_length(graph, 0)
    assert dict(zip(run.nodes, run.times, strict=True)) == pytest.approx(expected)


@given(networks(), seeds)
def test_lt_ps_matches_reference_implementation(network, seed):
    sources = {"0": 1, "1": -1}
    expected_active, expected_inhibited = simulate_reference_lt_ps(network, sources, quality=0.6, slope=20, seed=seed)
    run = engine.simulate(network, engine.PolarityThreshold(quality=0.6, slope=20), sources, rng=seed)
    assert dict(zip(run.infected, zip(run.times, run.opinions, strict=True), strict=True)) == expected_active
    inhibited = {
        (network.ids[node], step)
        for node, start_time, end_time in zip(*run.inhibition_intervals, strict=True)
        for step in range(1, network.n_nodes + 1)
        if start_time <= step < end_time
    }
    assert inhibited == expected_inhibited


@pytest.mark.parametrize(
    "model", [engine.IndependentCascade(0.15), engine.IndependentCascade("weighted"), engine.LinearThreshold()]
)
def test_ic_and_lt_mean_sizes_match_cynetdiff(model):
    pytest.importorskip("cynetdiff")
    sample_sizes, _ = build_cynetdiff_samplers(GRAPH, model, SOURCES)
    assert_equal_means(engine.simulate_many(NETWORK, model, SOURCES, 10_000).sizes, sample_sizes(10_000))


def test_si_mean_size_matches_eon():
    pytest.importorskip("EoN")
    sample_sizes = build_eon_sampler(GRAPH, 0.5, SOURCES, max_time=0.6)
    runs = engine.simulate_many(NETWORK, engine.SI(0.5), SOURCES, 10_000, max_time=0.6)
    assert_equal_means(runs.sizes, sample_sizes(600))
