import pandas as pd
import pytest

from engine.errors import Stopped
from engine.io.readers.networks import read_network
from tests.support.factories.uploads import (
    capture_input_error,
    get_diagnostic,
    get_diagnostic_codes,
    get_link_weights,
    get_skipped_lines,
    make_upload,
)


def read_csv_network(edges, nodes=None, **options):
    return read_network(make_upload(edges, "edges.csv"), nodes and make_upload(nodes, "nodes.csv"), **options)


def test_ids_are_verbatim_in_order_of_first_occurrence():
    network = read_csv_network("source,target\n05,5\n5.0,NaN\n#tag,9007199254740993\nN/A,05\n")
    assert network.ids == ("05", "5", "5.0", "NaN", "#tag", "9007199254740993", "N/A")


def test_no_break_space_and_spreadsheet_error_are_reported_by_line():
    network = read_csv_network("source,target\nAna Li,ben\nAna\u00a0Li,cai\ncai,#N/A\n")
    assert network.ids == ("Ana Li", "ben", "cai", "#N/A")
    assert get_diagnostic(network, "id_no_break_spaces").lines == (3,)
    assert get_diagnostic(network, "id_spreadsheet_errors").lines == (4,)


def test_nul_padding_is_removed_from_ids():
    assert read_network(pd.DataFrame({"source": ["ana", "ana\0"], "target": ["ben", "cai"]})).n_nodes == 3


def test_ids_in_scientific_notation_are_reported():
    assert "rounded_ids" in get_diagnostic_codes(read_csv_network("source,target\n1.18E+18,a\n"))


@pytest.mark.parametrize("variant", ["Ana", "ana.", "@ana", "ａna", "ana\u200b"])
def test_near_duplicate_ids_are_reported_and_not_merged(variant):
    network = read_csv_network(f"source,target\nana,ben\n{variant},ben")
    assert network.n_nodes == 3
    assert "2 ids" in get_diagnostic(network, "near_duplicate_ids").text


@pytest.mark.parametrize(
    ("content", "options", "expected_links"),
    [
        ("source,target\na,b", {}, {"a-b"}),
        ("target,source\na,b", {"directed": True}, {"b>a"}),
        ("Follower ID,Followee ID\na,b", {}, {"b>a"}),
        ("truster,trustee\na,b", {"directed": True}, {"b>a"}),
        ("author,retweeter\na,b", {}, {"a>b"}),
        ("follower,followee\na,b", {"source": "follower", "target": "followee"}, {"b>a"}),
        ("follower,followee\na,b", {"directed": False}, {"a-b"}),
        ("Source,Target,Type\na,b,Directed", {}, {"a>b"}),
        ("Source,Target,Type\na,b,Undirected", {}, {"a-b"}),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected", {}, {"a>b", "b>c", "c>b"}),
        ("# Directed graph: votes\n1\t2", {}, {"1>2"}),
        ("x,y,z\na,b,c", {"source": "Z", "target": "x", "directed": True}, {"c>a"}),
    ],
)
def test_direction_is_inferred_unless_given(content, options, expected_links):
    assert set(get_link_weights(read_csv_network(content, **options))) == expected_links


def test_inferred_direction_is_reported():
    diagnostic = get_diagnostic(read_csv_network("truster,trustee\na,b"), "direction_inferred")
    assert "from “trustee” to “truster”" in diagnostic.text


@pytest.mark.parametrize(
    ("content", "options", "link_count"),
    [
        ("ana,ben\nben,cai", {}, 2),
        ("ana,ben\ncai,dev", {}, 2),
        ("ana,ben\ncai,dev", {"header": True}, 1),
        ("Actor 1,Actor 2\nana,ben", {}, 1),
        ("user1,user2\nuser2,user3", {"header": False}, 2),
        ("Friends, spring\n\nana,ben\nben,cai", {}, 2),
        ("left,right\n1,2", {}, 1),
        ("go,to\nto,from\nfrom,go", {}, 3),
    ],
)
def test_first_row_is_header_only_with_evidence(content, options, link_count):
    assert read_csv_network(content, **options).n_edges == link_count


def test_isolated_first_row_of_connected_network_is_header():
    ring = "".join(f"n{index},n{(index + 1) % 12}\n" for index in range(12))
    assert read_csv_network("giver,taker\n" + ring).n_nodes == 12
    assert read_csv_network("giver,taker\n" + ring, header=False).n_nodes == 14
    assert read_csv_network("giver,taker\nlone,pair\n" + ring).n_nodes == 16


@pytest.mark.parametrize(
    ("cells", "expected_weights"),
    [
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1,250", "0.5"], [1250, 0.5]),
        (["1.250", "1.000,5"], [1250, 1000.5]),
        (["1 250 000", "1e-2"], [1_250_000, 0.01]),
        (["−2", "50%"], [-2, 0.5]),
        (["", "3"], [1, 3]),
    ],
)
def test_number_format_is_inferred_per_column(cells, expected_weights):
    network = read_csv_network("from;to;weight\na;b;{}\nb;c;{}".format(*cells))
    assert network.links.weights.tolist() == expected_weights


@pytest.mark.parametrize("content", ['from,to,weight\na,b,"1,250"', "from;to;weight\na;b;1.250"])
def test_ambiguous_number_error_suggests_valid_spelling(content):
    error = capture_input_error(read_csv_network, content)
    assert (error.code, error.values) == ("ambiguous_number", {"line": 2, "candidates": (1.25, 1250)})
    assert "1.2500" in str(error)
    corrected_content = content.replace("1,250", "1.250").replace("1.250", "1.2500")
    assert get_link_weights(read_csv_network(corrected_content)) == {"a-b": 1.25}


def test_weight_column_can_be_selected_or_ignored():
    content = "source,target,weight,calls\na,b,2,7\nb,c,lots,8\nc,d,4,9"
    assert get_skipped_lines(read_csv_network(content)) == [3]
    assert get_link_weights(read_csv_network(content, weight="calls")) == {"a-b": 7, "b-c": 8, "c-d": 9}
    assert get_link_weights(read_csv_network(content, weight=False)) == {"a-b": 1, "b-c": 1, "c-d": 1}


def test_unnamed_column_of_unix_times_is_not_weight():
    assert not read_csv_network("1 2 1700000000\n2 3 1700000500").weighted


@pytest.mark.parametrize(
    ("content", "code", "values"),
    [
        ("user,item,rating,time\na,b,5,1", "not_an_edge_table", {"content": "ratings"}),
        ("id,name,text\n1,Ana,hello", "not_an_edge_table", {"content": "nodes"}),
        ("id,age,city\n1,30,Rome\n2,41,Rome", "not_an_edge_table", {"content": "nodes"}),
        ("target,weight\na,1", "not_an_edge_table", {"content": "one_endpoint"}),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\nd,0,0,0", "matrix_labels_mismatch", {}),
        ("ana -> ben", "arrow_notation", {}),
        ("ana\nben", "single_column", {}),
        ("source,target\na,\nb,", "no_usable_rows", {}),
    ],
)
def test_table_without_links_is_rejected(content, code, values):
    error = capture_input_error(read_csv_network, content)
    assert (error.code, error.values) == (code, values)


def test_unknown_column_error_names_parameter():
    error = capture_input_error(read_csv_network, "source,target\na,b", source="from")
    assert (error.code, error.parameters, error.values["value"]) == ("unknown_column", ("source",), "from")


def test_node_table_sets_node_order_and_reports_match_rate_first():
    network = read_csv_network("source,target\na,b\nb,c\nc,d", "zip,id\n01,c\n2.50,z\nNA,a\n3,Total")
    assert network.ids == ("c", "z", "a", "b", "d")
    assert set(get_link_weights(network)) == {"a-b", "b-c", "c-d"}
    assert network.nodes["zip"].dropna().to_dict() == {"c": "01", "z": "2.50", "a": "NA"}
    assert network.diagnostics[0].values == {"match_count": 2, "id_count": 4, "near_match_count": 0}


def test_duplicate_node_rows_join_texts_and_keep_first_name():
    network = read_csv_network("source,target\na,b", "id,name,text\na,Ana,one\nb,Ben,two\na,Anna,three")
    assert network.nodes.loc["a"].tolist() == ["Ana", "one\nthree"]
    assert get_diagnostic(network, "duplicate_nodes_merged").lines == (4,)


@pytest.mark.parametrize(
    "nodes", ["id,handle\n1,a\n2,b", "a,cats\nb,dogs", "wer,was\na,cats\nb,dogs", "id\na\nb", "code,x\na,1\nb,2"]
)
def test_id_column_is_detected_by_matches(nodes):
    assert read_csv_network("source,target\nb,a", nodes).ids == ("a", "b")


@pytest.mark.parametrize(
    ("node_id", "parameters"), [("ANA", ("loose_ids",)), ("@ana", ("loose_ids",)), ("7.0", ("loose_ids",)), ("zed", ())]
)
def test_no_match_error_suggests_loose_ids_only_for_near_matches(node_id, parameters):
    error = capture_input_error(read_csv_network, "source,target\nana,7", f"id,text\n{node_id},hello")
    assert (error.code, error.file, error.parameters) == ("no_matching_ids", "nodes.csv", parameters)


def test_integral_floats_in_dataframe_become_integer_ids():
    edges = pd.DataFrame({"source": [1234567890123, 2, None], "target": [2, 3, 4], "weight": [1.234, 2, 3]})
    network = read_network(edges, pd.DataFrame({"text": ["hi"]}, index=pd.Index([3], name="node")))
    assert network.ids == ("3", "1234567890123", "2")
    assert get_link_weights(network) == {"1234567890123-2": 1.234, "2-3": 2}


def test_progress_callback_can_stop_read():
    with pytest.raises(Stopped):
        read_csv_network("a,b", progress=lambda fraction: fraction < 0.5)


@pytest.mark.parametrize(
    ("edges", "nodes", "options", "expected_size"),
    [
        ("text/vis_coauthors/edges.csv", "text/vis_coauthors/nodes.csv.gz", {}, (4_964, 13_997)),
        ("text/wikispeedia/edges.csv.gz", "text/wikispeedia/nodes.csv.gz", {"directed": True}, (4_589, 119_769)),
        ("ratings/ciao/trust.csv.gz", None, {}, (7_317, 111_781)),
        ("networks/email_enron.csv.gz", None, {}, (36_692, 183_831)),
        ("formats/out.arenas-jazz", None, {}, (198, 2_742)),
    ],
)
def test_public_networks_have_published_sizes(shared, edges, nodes, options, expected_size):
    network = read_network(shared / "data" / edges, nodes and shared / "data" / nodes, **options)
    assert (network.n_nodes, network.n_edges) == expected_size
