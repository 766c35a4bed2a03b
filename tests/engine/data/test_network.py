import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import engine
from engine.io.readers.node_lists import read_node_list
from tests.support.factories.networks import build_network, networks


def test_networkx_round_trip_preserves_attributes():
    graph = nx.DiGraph()
    graph.add_node("007", followers=1234567890123456789)
    graph.add_edge("007", 7, weight=2.5)
    graph.add_node("isolated", text="hello")
    restored = engine.Network.from_networkx(graph).to_networkx()
    assert dict(restored.nodes(data=True)) == {
        "007": {"followers": 1234567890123456789},
        "7": {},
        "isolated": {"text": "hello"},
    }
    assert list(restored.edges(data="weight")) == [("007", "7", 2.5)]


def test_duplicate_links_and_self_loops_are_removed_and_reported():
    network = engine.Network.from_networkx(nx.MultiGraph([("a", "b"), ("b", "a"), ("c", "c")]))
    assert (network.n_nodes, network.n_edges, network.links.weights.tolist()) == (3, 1, [2.0])
    assert [diagnostic.code for diagnostic in network.diagnostics] == ["self_loops_dropped", "duplicate_links_merged"]
    assert "1 repeated link" in network.report
    assert "1 self-loop" in network.report


@pytest.mark.parametrize(
    ("graph", "code"),
    [
        (nx.Graph(), "empty_network"),
        (nx.Graph([(1, "1")]), "duplicate_node_ids"),
        (nx.Graph([(1, 2, {"weight": "heavy"})]), "non_numeric_weights"),
        (nx.Graph([(1, 2, {"weight": float("nan")})]), "invalid_weights"),
    ],
)
def test_from_networkx_rejects_invalid_graph(graph, code):
    with pytest.raises(engine.InputError) as caught:
        engine.Network.from_networkx(graph)
    assert caught.value.code == code


@given(networks())
def test_arcs_match_directed_links_with_positive_weight(network):
    graph = network.to_networkx().to_directed()
    arcs = network.arcs
    expected = sorted((int(u), int(v)) for u, v, weight in graph.edges(data="weight") if weight > 0)
    assert list(zip(arcs.tails.tolist(), arcs.heads.tolist(), strict=True)) == expected
    for node in range(network.n_nodes):
        assert (arcs.tails[arcs.indptr[node] : arcs.indptr[node + 1]] == node).all()
        incoming_arcs = arcs.in_arcs[arcs.in_indptr[node] : arcs.in_indptr[node + 1]]
        assert arcs.tails[incoming_arcs].tolist() == [u for u, v in expected if v == node]
    assert not expected or arcs.weights.mean() == pytest.approx(1)


@given(networks())
def test_flipped_reverses_links_and_is_its_own_inverse(network):
    graph = network.to_networkx()
    assert nx.utils.graphs_equal(network.flipped().to_networkx(), graph.reverse() if network.directed else graph)
    assert network.flipped().flipped().fingerprint == network.fingerprint


def test_fingerprint_depends_on_ids_direction_and_weights():
    variants = [
        build_network("ab"),
        build_network("ac"),
        build_network("ab", directed=True),
        build_network(("a", "b", 2)),
    ]
    assert len({network.fingerprint for network in variants}) == 4


def test_modifying_node_table_does_not_affect_network():
    graph = nx.Graph()
    graph.add_node("a", text="original")
    network = engine.Network.from_networkx(graph)
    table = network.nodes
    table.loc["a", "text"] = "modified"
    assert network.nodes.loc["a", "text"] == "original"


def test_labels_append_id_to_ambiguous_names():
    graph = nx.Graph()
    graph.add_nodes_from(
        [("1", {"Name": "Ana"}), ("2", {"Name": "Ana"}), ("3", {"Name": "4"}), ("4", {}), ("5", {"Name": "Ben"})]
    )
    assert engine.Network.from_networkx(graph).labels == ("Ana (1)", "Ana (2)", "4 (3)", "4", "Ben")


def test_require_indices_reports_unknown_ids():
    assert build_network(("7", "8")).require_indices([8, "7"]).tolist() == [1, 0]
    with pytest.raises(engine.InputError) as caught:
        build_network(("7", "8")).require_indices(["007"])
    assert caught.value.values["ids"] == ("007",)


@pytest.mark.parametrize("text", ["a\nb\n\nc", "a, b,c", "a b c", "a;b\r\nc\tb", "['a', 'b', \"c\"]"])
def test_read_node_list_accepts_any_separator(text):
    assert read_node_list(build_network("ab", "bc"), text) == ["a", "b", "c"]


def test_read_node_list_preserves_separators_in_ids_and_unknown_ids():
    network = build_network(("Doe, Jo", "Ana Li"))
    assert read_node_list(network, "Doe, Jo\nAna Li, No One") == ["Doe, Jo", "Ana Li", "No One"]


def test_cascade_until_excludes_later_events():
    network = build_network("ab", "bc", "cd")
    run = engine.simulate(network, engine.IndependentCascade(p=1), ["a"]).until(1.5)
    frame = run.to_frame()
    assert frame[["node", "time", "opinion"]].to_numpy().tolist() == [["a", 0, 1], ["b", 1, 1]]
    assert frame["parent"].isna().tolist() == [True, False]
    assert np.array_equal(run.parents, [-1, 0])


@given(networks())
def test_degrees_count_arcs(network):
    adjacency = nx.to_numpy_array(network.to_networkx()) > 0
    assert network.out_degrees.tolist() == adjacency.sum(axis=1).tolist()
    assert network.in_degrees.tolist() == adjacency.sum(axis=0).tolist()


@pytest.mark.parametrize("directed", [False, True])
def test_modifying_symmetric_adjacency_does_not_affect_later_calls(directed):
    network = build_network("ab", "bc", directed=directed)
    network.to_symmetric_adjacency().data[:] = 0
    assert network.to_symmetric_adjacency().toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
