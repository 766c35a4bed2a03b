import contextlib
import csv
import datetime
import gzip
import json

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.errors import InputError
from engine.io.formats.tables import read_table
from engine.io.readers.content_detection import detect_content_kind
from tests.support.factories.uploads import (
    capture_input_error,
    get_diagnostic_codes,
    get_link_weights,
    get_skipped_lines,
    make_parquet,
    make_upload,
    make_workbook,
    make_zip,
)

LONG_ID = 1234567890123456789
GRAPH = nx.Graph([("1", "2", {"weight": 2.5}), ("2", "3", {"weight": 1.0})])
CSV = "source,target,weight\n1,2,2.5\n2,3,1\n"
RECORDS = [{"source": 1, "target": 2, "weight": 2.5}, {"source": 2, "target": 3}]
# Each file contains GRAPH.
NETWORK_FILES = {
    "GEXF": "\n".join(nx.generate_gexf(GRAPH)),
    "GraphML": "\n".join(nx.generate_graphml(GRAPH)),
    "Pajek": "\n".join(nx.generate_pajek(GRAPH)),
    "node-link": json.dumps(nx.node_link_data(GRAPH, edges="links"), indent=1),
    "Cytoscape": json.dumps(nx.cytoscape_data(GRAPH)),
    "GML": "graph [ node [ id 1 ] edge [ source 1 target 2 value 2.5 ] # note\n edge [ source 2 target 3 ] ]",
    "Matrix Market": "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 2.5\n3 2 1\n",
    "matrix": "who,1,2,3\n1,0,2.5,0\n2,2.5,0,1\n3,0,1,0\n",
    "matrix with an empty corner": ";1;2;3\n1;;2,5;\n2;2,5;;1\n3;;1;\n",
    "triangular matrix": ",1,2,3\n1,,,\n2,2.5,,\n3,0,1,\n",
    "unlabeled matrix": "0 2.5 0\n2.5 0 1\n0 1 0\n",
    "JSON list": json.dumps(RECORDS),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "API response pages": "\n".join(json.dumps({"data": [record], "meta": {}}) for record in RECORDS),
    "Excel": make_workbook(Empty=[], Sheet=[["Title"], [], ["source", "target", "weight"], [1, 2.0, 2.5], [2, "3", 1]]),
    "Parquet": make_parquet(source=[1.0, 2.0], target=[2, 3], weight=[2.5, None]),
    "zip": make_zip({"data/": "", "data/a.csv": CSV, "README.txt": "Hello", "__MACOSX/data/._a.csv": "?"}),
}
NETWORK_FILES["gzipped GEXF"] = gzip.compress(NETWORK_FILES["GEXF"].encode())
NETWORK_FILES["zipped workbook"] = make_zip({"a.xlsx": NETWORK_FILES["Excel"]})

ENTITY_PROLOG = '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'
INVALID_FILES = [
    (ENTITY_PROLOG + '<gexf><node id="&b;"/></gexf>', "xml_entities"),
    (make_zip({"[Content_Types].xml": ENTITY_PROLOG + "<Types>&b;</Types>"}), "invalid_workbook"),
    (NETWORK_FILES["GraphML"][:-30], "invalid_xml"),
    (NETWORK_FILES["GML"][:-1], "invalid_gml"),
    (NETWORK_FILES["Matrix Market"][:-6], "entry_count_mismatch"),
    (NETWORK_FILES["Parquet"][:-9], "invalid_parquet"),
    (NETWORK_FILES["Excel"][:-99], "damaged_archive"),
    ("*Vertices 99999999999\n", "network_too_large"),
    ("[" * 100_000, "nesting_too_deep"),
    ('[{"a":' + "[" * 500 + "]" * 500 + "}]", "nesting_too_deep"),
]

MULTI_SHEET_WORKBOOK = make_workbook(
    Ratings=[["user", "item", "rating", "time"], ["a", "x", 4.125, datetime.datetime(2024, 3, 4, 12)]],
    Nodes=[["id", "text"], ["a", "two\nlines"], [None, "no id"]],
    Edges=[["source", "target"], ["a", LONG_ID], ["b"]],
)

# Valid as ratings, as cascades and as a repost log.
EVENTS = pd.DataFrame(
    [
        ["1", "ana", "pan", 4.5, "25/03/2024 10:00", "Hi #pan", ""],
        ["2", "ben", "pan", 1, "2024-03-26T10:00+02:00", "RT @ana: Hi", "1"],
        ["3", "cai", "pot", 5, "Mar 27, 2024", "RT @dev: Oh", "9"],
    ],
    columns=["id", "user", "item", "rating", "time", "text", "parent"],
)
EVENT_FILES = {
    "CSV": EVENTS.to_csv(index=False),
    "Unix times": EVENTS.assign(time=[1711360800, 1711360801, 1711360802]).to_csv(index=False, sep=";"),
    "JSON Lines": EVENTS.to_json(orient="records", lines=True),
    "JSON": EVENTS.to_json(orient="records"),
    "Parquet": make_parquet(**EVENTS),
    "Excel": make_workbook(Sheet=[list(EVENTS), *EVENTS.to_numpy().tolist()]),
}

FUZZ_TOKENS = [
    b'"', b"[", b"]", b"{", b"}", b"<", b">", b"\n", b" ", b"\0", b"\xff", b"-1", b"9" * 30, b"null", b"&#0;",
]  # fmt: skip
MUTATIONS = st.lists(
    st.tuples(st.integers(0, 9_999), st.integers(0, 4), st.sampled_from(FUZZ_TOKENS) | st.binary(max_size=4)),
    max_size=3,
)


def read_network_content(content):
    return engine.read_network(make_upload(content))


def make_mutated_upload(content, mutations):
    data = bytearray(make_upload(content).getvalue())
    for offset, length, replacement in mutations:
        start = offset % len(data)
        data[start : start + (length or len(replacement))] = replacement
    return make_upload(bytes(data))


@pytest.mark.parametrize("content", NETWORK_FILES.values(), ids=NETWORK_FILES)
def test_all_formats_give_same_network(content):
    assert get_link_weights(read_network_content(content)) == {"1-2": 2.5, "2-3": 1}


def test_public_graph_files_have_expected_sizes(shared):
    directory = shared / "data/formats"
    rows = list(csv.DictReader((directory / "expected.csv").read_text().splitlines()))
    assert len(rows) == 20
    for row in rows:
        name = row["file"]
        if name.endswith("-nodes.csv"):
            network = engine.read_network(directory / name.replace("nodes", "edges"), directory / name)
            assert network.n_nodes == int(row["nodes"])
            continue
        network = engine.read_network(directory / name)
        expected = int(row["nodes"]), int(row["distinct_links"]), row["directed"] == "true"
        assert (network.n_nodes, network.n_edges, network.directed) == expected, name
        assert detect_content_kind(directory / name) in ("links", None)


@pytest.mark.parametrize(
    ("name", "node_count", "link_count"),
    [
        ("bom.csv", 3, 3),
        ("long-ids.csv", 5, 4),
        ("ids-like-missing.csv", 5, 4),
        ("one-bad-row.csv", 4, 3),
        ("title-and-semicolons.csv", 4, 4),
        ("unicode-text.txt", 3, 2),
        ("no-header.csv", 4, 3),
        ("followers.csv", 4, 3),
        ("repeats.csv", 3, 2),
    ],
)
def test_irregular_edge_tables_have_expected_sizes(shared, name, node_count, link_count):
    network = engine.read_network(shared / "inputs" / name)
    assert (network.n_nodes, network.n_edges) == (node_count, link_count)


@pytest.mark.parametrize(
    ("content", "expected_links"),
    [
        ("*Vertices 4\n*Arcs\n1 2\n*Edgeslist\n2 3 4\n", {"1>2", "2>3", "3>2", "2>4", "4>2"}),
        ("*Vertices 2\n*Matrix\n0 0\n1 0\n", {"2>1"}),
        ('<gexf><graph><edge source="a" target="b" type="directed"/></graph></gexf>', {"a>b"}),
        (",a,b,c\na,0,1,1\nb,0,0,1\nc,0,0,0\n", {"a>b", "a>c", "b>c"}),
        ('"a" "b" "c"\n"a" 0 1 0\n"b" 0 0 0\n"c" 1 0 0\n', {"a>b", "c>a"}),
        ('{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}], "directed": true}', {"b>a"}),
    ],
)
def test_direction_follows_graph_file(content, expected_links):
    assert set(get_link_weights(read_network_content(content))) == expected_links


def test_graph_file_provides_labels_attributes_and_positions():
    nodes = "".join(
        f'node [ id {index} label "N&amp;{index}" age {index}0 graphics [ x {index**2} y {-index} ] ]'
        for index in range(5)
    )
    network = read_network_content(f"graph [ {nodes} node [ id 5 ] edge [ source 0 target 4 ] ]")
    assert network.labels[1] == "N&1"
    assert network.nodes["age"]["2"] == "20"
    positions = engine.lay_out(network).positions
    rescaled = (positions[:5] - positions[0]) * 16 / (positions[4, 0] - positions[0, 0])
    assert np.allclose(rescaled, [[index**2, -index] for index in range(5)], atol=0.05)
    assert positions[5, 1] > positions[:5, 1].max()


def test_nested_fields_are_flattened_with_exact_ids():
    records = [{"user": {"id": LONG_ID}, "tags": [{"text": "a"}, {"text": "b"}]}, {"user": {"id": None}, "tags": []}]
    expected = {"user.id": [str(LONG_ID), ""], "tags.text": ["a b", ""]}
    for content in ("\n".join(map(json.dumps, records)), make_parquet(**pa.Table.from_pylist(records).to_pydict())):
        assert read_table(make_upload(content), max_lines=9).cells.to_pydict() == expected


def test_json_lines_skips_invalid_lines_and_replaces_lone_surrogates():
    content = '{"source": "a", "target": "b\\ud83d"}\n\n{"source": "c", "ta\n[1]\n{"source": "a", "target": "d"}'
    network = read_network_content(content)
    assert network.ids == ("a", "b\ufffd", "d")
    assert get_skipped_lines(network) == [3, 4]


def test_workbook_joins_node_sheet_to_edge_sheet():
    network = read_network_content(MULTI_SHEET_WORKBOOK)
    assert network.nodes["text"]["a"] == "two\nlines"
    assert "rounded_ids" in get_diagnostic_codes(network)


def test_workbook_selects_ratings_sheet():
    ratings = engine.read_ratings(make_upload(MULTI_SHEET_WORKBOOK))
    assert ratings.values[0] == 4.125
    assert ratings.clock.format_time(ratings.times[0]) == "2024-03-04 12:00"


def test_unknown_sheet_raises_input_error():
    file = engine.TableFile(make_upload(MULTI_SHEET_WORKBOOK), sheet="Ties")
    assert capture_input_error(engine.read_network, file).code == "unknown_sheet"


def test_skipped_rows_of_workbook_have_sheet_and_row_number():
    file = make_upload(MULTI_SHEET_WORKBOOK)
    rows = engine.skipped_rows(file, engine.read_network(file).report)
    assert rows[["Sheet", "Line"]].to_numpy().tolist() == [["Nodes", 3], ["Edges", 3]]
    assert rows["text"][0] == "no id"


def test_skipped_rows_of_text_file_are_unparsed():
    file = make_upload('Title\nsource,target\na,b\n"two\nlines",\nc,d,e\nf,f\n')
    rows = engine.skipped_rows(file, engine.read_network(file).report)
    assert rows["Line"].tolist() == [1, 4, 6, 7]
    assert rows["As written"].tolist() == ["Title", '"two\nlines",', "c,d,e", "f,f"]


@pytest.mark.parametrize(("content", "code"), INVALID_FILES, ids=[code for _, code in INVALID_FILES])
def test_invalid_file_error_has_code(content, code):
    assert capture_input_error(read_network_content, content).code == code


@settings(max_examples=100, deadline=None)
@given(st.sampled_from(list(NETWORK_FILES)), MUTATIONS)
def test_mutated_network_file_raises_only_input_error(name, mutations):
    file = make_mutated_upload(NETWORK_FILES[name], mutations)
    detect_content_kind(file)
    with contextlib.suppress(InputError):
        assert isinstance(engine.skipped_rows(file, engine.read_network(file).report), pd.DataFrame)
    with contextlib.suppress(InputError):
        engine.read_network(make_upload(CSV), file)


@pytest.mark.parametrize("content", EVENT_FILES.values(), ids=EVENT_FILES)
def test_event_readers_accept_all_table_formats(content):
    assert len(engine.read_ratings(make_upload(content))) == 3
    assert len(engine.read_cascades(make_upload(content))) == 2
    assert len(engine.read_reposts(make_upload(content)).cascades) == 2


@settings(max_examples=25, deadline=None)
@given(st.sampled_from(list(EVENT_FILES)), MUTATIONS)
def test_mutated_event_file_raises_only_input_error(name, mutations):
    file = make_mutated_upload(EVENT_FILES[name], mutations)
    for reader in (engine.read_ratings, engine.read_cascades, engine.read_reposts):
        with contextlib.suppress(InputError):
            data = reader(file)
            assert isinstance(engine.skipped_rows(file, data.report), pd.DataFrame)
            assert len(getattr(data, "cascades", data).to_frame())
