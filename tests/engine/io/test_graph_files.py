import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.data.links import Links
from engine.io.writers.graph_files import serialize_network
from tests.support.factories.uploads import capture_input_error, make_upload

TEXTS = st.text(max_size=6) | st.sampled_from(
    ["007", "1.50", " a\r\n", "'=1", "<b>&amp;", "_x000B_", "_x0001\x01", "e\u0301"]
)


@st.composite
def attributed_networks(draw):
    ids = draw(st.lists(TEXTS.filter(bool), min_size=1, max_size=5, unique=True))
    nodes = st.integers(0, len(ids) - 1)
    rows = draw(st.lists(st.tuples(nodes, nodes, st.floats(-1e200, 1e200)), max_size=6))
    links = Links(*(np.array([row[index] for row in rows], dtype) for index, dtype in enumerate([int, int, float])))
    column_names = TEXTS | st.sampled_from(["id", "label", "name", "x", "y", "weight"])
    columns = draw(st.dictionaries(column_names, st.lists(TEXTS, min_size=len(ids), max_size=len(ids)), max_size=3))
    attributes = pd.DataFrame(columns, index=range(len(ids)))
    return engine.Network.from_links(ids, links, directed=draw(st.booleans()), nodes=attributes)


@settings(deadline=None)
@given(attributed_networks(), st.sampled_from(["gexf", "graphml"]))
def test_network_round_trips(network, file_format):
    restored = engine.read_network(make_upload(serialize_network(network, file_format)))
    assert (restored.ids, restored.directed, restored.labels) == (network.ids, network.directed, network.labels)
    assert all(map(np.array_equal, restored.links, network.links))
    for name, values in network.nodes.items():
        assert restored.nodes[name].tolist() == values.tolist()


@pytest.mark.parametrize(("suffix", "read_graph"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)])
def test_networkx_reads_typed_attributes(tmp_path, suffix, read_graph):
    edges = make_upload("follower,followee,weight\nb,a,2\nc,a,3")
    network = engine.read_network(edges, make_upload("id,time,zip\na,noon,007"))
    columns = {"time": pd.Series({"b": 1.5}), "topic": ["x", "y", "z"], "probability": np.array([0.25, np.nan, 1e-9])}
    layout = engine.lay_out(network)
    path = tmp_path / f"output.{suffix}"
    engine.write_network(network, path, columns=columns, layout=layout)

    graph = read_graph(path)
    assert sorted(graph.edges(data="weight")) == [("a", "b", 2), ("a", "c", 3)]
    expected = {"time (yours)": "noon", "zip": "007", "topic": "x", "probability": 0.25, "x": layout.positions[0, 0]}
    assert expected.items() <= graph.nodes["a"].items()
    assert graph.nodes["b"]["time"] == 1.5
    assert graph.nodes["c"]["probability"] == 1e-9


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, "unknown_format"),
        ({"format": "gexf", "columns": {"t": [1]}}, "column_length_mismatch"),
        ({"format": "gexf", "columns": {"t": {"z": 1}}}, "unknown_node"),
    ],
)
def test_write_network_rejects_invalid_options(options, code):
    network = engine.read_network(make_upload("a,b"))
    assert capture_input_error(engine.write_network, network, io.BytesIO(), **options).code == code
