"""The locators that ignore the model, against independent implementations."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.source.algorithms.hop_counts import count_hops
from engine.source.locate import locate
from engine.source.locators.netsleuth import compute_lowest_eigenvector
from tests.support.factories.snapshots import build_component, simulate_snapshot
from tests.support.reference.source import (
    build_rate_graph,
)

GRAPH = nx.connected_watts_strogatz_graph(150, 4, 0.1, seed=0)


def is_non_increasing(values):
    return bool((np.diff(values) <= 1e-8).all())


@given(st.integers(0, 1000), st.sampled_from([2, 9, 70]), st.booleans())
def test_count_hops_matches_networkx(seed, size, directed):
    network, infected = simulate_snapshot(GRAPH, size, seed, directed=directed)
    component = build_component(network, infected)
    lengths = dict(nx.shortest_path_length(build_rate_graph(network).subgraph(infected)))
    hops = [list(lengths[node].values()) for node in network.ids_of(component.nodes)]
    expected = [[max(row), sum(row)] if len(row) == size else [np.inf] * 2 for row in hops]
    assert np.transpose(count_hops(component, None)).tolist() == expected


@pytest.mark.parametrize("size", [3, 20, 120])
def test_netsleuth_eigenvector_matches_dense_decomposition(size):
    network, infected = simulate_snapshot(GRAPH, size, seed=0, weight_sigma=0)
    component = build_component(network, infected)
    nodes = [int(node) for node in network.ids_of(component.nodes)]
    laplacian = nx.laplacian_matrix(GRAPH, range(150)).toarray()[np.ix_(nodes, nodes)]
    assert compute_lowest_eigenvector(component, None) == pytest.approx(
        np.abs(np.linalg.eigh(laplacian)[1][:, 0]), abs=1e-6
    )


def test_infected_share_ranks_by_fraction_of_infected_neighbors():
    network, infected = simulate_snapshot(GRAPH, 40, seed=0)
    ranking = locate(network, infected, method="infected_share").ranking
    assert is_non_increasing([np.mean([str(other) in infected for other in GRAPH[int(node)]]) for node in ranking])


@pytest.mark.filterwarnings("ignore")
def test_center_rankings_match_cosasi_and_nsdlib():
    cosasi = pytest.importorskip("cosasi")
    nsdlib = pytest.importorskip("nsdlib")
    network, infected = simulate_snapshot(GRAPH, 60, seed=0)
    subgraph = GRAPH.subgraph(map(int, infected))
    for method, scores in [
        ("jordan_center", cosasi.single_source.jordan_centrality(subgraph, GRAPH).data["scores"]),
        ("jordan_center", nsdlib.evaluation_jordan_center(subgraph)),
        ("distance_center", nsdlib.evaluation_closeness_centrality(subgraph)),
    ]:
        assert is_non_increasing([scores[int(node)] for node in locate(network, infected, method=method).ranking])
