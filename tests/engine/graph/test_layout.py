import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import KDTree

import engine
from engine.graph.communities import detect_communities
from tests.support.factories.networks import networks

PLANTED_PARTITION = nx.planted_partition_graph(6, 50, 0.15, 0.006, seed=0)


@pytest.mark.parametrize(
    "graph", [PLANTED_PARTITION, nx.les_miserables_graph(), nx.barabasi_albert_graph(400, 2, seed=0)]
)
def test_louvain_modularity_matches_networkx(graph):
    membership = detect_communities(engine.Network.from_networkx(graph))
    partition = nx.utils.groups(dict(zip(graph, membership, strict=True))).values()
    reference_partition = nx.community.louvain_communities(graph, seed=0)
    assert nx.community.modularity(graph, partition) > nx.community.modularity(graph, reference_partition) - 0.02
    assert (np.diff(np.bincount(membership)) <= 0).all()


def test_nearest_nodes_share_planted_community():
    positions = engine.lay_out(engine.Network.from_networkx(PLANTED_PARTITION)).positions
    blocks = np.arange(300) // 50
    assert (blocks[KDTree(positions).query(positions, k=6)[1]] == blocks[:, None]).mean() > 0.9


@pytest.mark.parametrize("file", ["networks/facebook.csv", "networks/power_grid.csv", "ratings/ciao/trust.csv.gz"])
def test_real_networks_have_short_links_and_few_overlaps(shared, file):
    network = engine.read_network(shared / "data" / file)
    positions = engine.lay_out(network).positions
    tails, heads, _ = network.links
    shuffled_tails = np.random.default_rng(0).permutation(tails)
    link_lengths = np.linalg.norm(positions[tails] - positions[heads], axis=1)
    shuffled_lengths = np.linalg.norm(positions[shuffled_tails] - positions[heads], axis=1)
    assert link_lengths.mean() < shuffled_lengths.mean() / 3
    assert (KDTree(positions).query(positions, k=[2])[0] < 0.76).mean() < 0.01


def test_communities_of_sparse_real_network_are_contiguous(shared):
    network = engine.read_network(shared / "data/text/vis_coauthors/edges.csv")
    positions = engine.lay_out(network).positions
    membership = detect_communities(network)
    is_large = np.bincount(membership)[membership] > 100
    assert (
        membership[KDTree(positions).query(positions[is_large], k=50)[1]] == membership[is_large, None]
    ).mean() > 0.9


def test_small_components_are_right_of_largest():
    graph = nx.disjoint_union_all([nx.empty_graph(9), PLANTED_PARTITION, *[nx.path_graph(3)] * 10])
    positions = engine.lay_out(engine.Network.from_networkx(graph)).positions
    assert np.delete(positions, np.s_[9:309], axis=0)[:, 0].min() > positions[9:309, 0].max()


@given(networks())
def test_layout_is_deterministic_and_free_of_overlaps(network):
    positions = engine.lay_out(network).positions
    assert np.array_equal(positions, engine.lay_out(network).positions)
    assert KDTree(positions).query(positions, k=2)[0][:, 1].min() > 0.7


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.star_graph(500), nx.complete_graph(60), nx.path_graph(500)])
def test_degenerate_graphs_get_distinct_finite_positions(graph):
    positions = engine.lay_out(engine.Network.from_networkx(graph)).positions
    assert np.isfinite(positions).all()
    assert len(np.unique(positions, axis=0)) == len(graph)
