import networkx as nx
import pytest
from hypothesis import given

from engine.graph.centrality import compute_pagerank, find_max_out_degree_node
from tests.support.factories.networks import build_network, networks


@given(networks())
def test_pagerank_matches_networkx_on_reversed_graph(network):
    expected = nx.pagerank(network.to_networkx().to_directed().reverse(), tol=1e-10, max_iter=1_000)
    assert compute_pagerank(network) == pytest.approx([expected[node] for node in network.ids], abs=1e-4)


def test_max_out_degree_node_ignores_incoming_links_and_prefers_first():
    network = build_network("az", "bz", "by", "cz", "cy", directed=True)
    assert find_max_out_degree_node(network) == "b"
