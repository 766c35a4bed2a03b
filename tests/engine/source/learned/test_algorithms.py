"""The learned locator's numerical parts, against independent references."""

import networkx as nx
import numpy as np
import pytest
from scipy.special import softmax

import engine
from engine.source.learned.conformal import compute_threshold
from engine.source.learned.logit import fit_logit
from engine.source.learned.model import evaluate_holdout
from engine.source.learned.subgraph import compute_component_sizes, compute_harmonic_reach, extract_arcs


@pytest.mark.parametrize("size", [1, 8, 150])
def test_subgraph_measures_match_networkx(size):
    graph = nx.gnp_random_graph(300, 0.01, seed=0, directed=True)
    graph.add_edges_from((0, node) for node in range(1, 300, 2))  # a hub, whose neighbors are searched at size 8
    network = engine.Network.from_networkx(graph)
    nodes = [0, *np.random.default_rng(0).permutation(np.arange(1, 300))[: size - 1].tolist(), -1]
    expected = nx.DiGraph(graph.subgraph(nodes))
    expected.add_node(-1)
    scratch = np.zeros(300, np.int32)

    tails, heads = extract_arcs(network.arcs.indptr, network.arcs.heads, np.array(nodes, np.int32), scratch)

    assert {(nodes[tail], nodes[head]) for tail, head in zip(tails, heads, strict=True)} == set(expected.edges)
    assert not scratch.any()
    distances = [nx.single_source_shortest_path_length(expected, node, cutoff=6).values() for node in nodes]
    expected_reach = [sum(1 / distance for distance in values if distance) for values in distances]
    np.testing.assert_allclose(compute_harmonic_reach(tails, heads, len(nodes)), expected_reach)
    expected_sizes = [len(nx.node_connected_component(expected.to_undirected(), node)) for node in nodes]
    assert compute_component_sizes(tails, heads, len(nodes)).tolist() == expected_sizes


def test_sampled_reach_approximates_closed_form_on_large_star():
    leaves = np.arange(999, dtype=np.int32)
    center = np.full(999, 999, np.int32)
    reach = compute_harmonic_reach(np.concatenate([center, leaves]), np.concatenate([leaves, center]), 1_000)
    np.testing.assert_allclose(reach, [1 + 998 / 2] * 999 + [999], rtol=0.01)


def test_logit_recovers_planted_weights():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(4_000, 5, 3)) * [1, 100, 1]
    weights = np.array([1.0, -0.005, 0.0])
    sources = (features @ weights + rng.gumbel(size=(4_000, 5))).argmax(axis=1)
    indptr = np.arange(0, 20_001, 5)
    fitted = fit_logit(features.reshape(-1, 3), indptr, indptr[:-1] + sources)
    np.testing.assert_allclose(fitted * [1, 100, 1], [1, -0.5, 0], atol=0.07)


@pytest.mark.parametrize(("count", "level", "covered_count"), [(20, 0.9, 18), (25, 0.9, 23), (9, 0.9, 9), (10, 0.5, 5)])
def test_threshold_has_exact_leave_one_out_coverage(count, level, covered_count):
    scores = np.arange(1.0, count + 1)
    thresholds = [compute_threshold(np.delete(scores, index), level) for index in range(count)]
    assert (scores >= thresholds).sum() == covered_count


def test_record_counts_ties_in_proportion():
    probabilities = softmax(np.array([2.0, 2, 1, 0, 0, 0, 0, 0]))
    _, record = evaluate_holdout([probabilities] * 12, (0, 2, 7) * 4, training_count=10)
    assert record.top_1 == pytest.approx((1 / 2 + 0 + 0) / 3)
    assert record.top_5 == pytest.approx((1 + 1 + 2 / 5) / 3)
    assert (record.random_top_1, record.random_top_5) == (1 / 8, 5 / 8)
    assert (record.coverage, record.set_size) == (1, 8)
