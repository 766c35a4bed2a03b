import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.cascade import Cascade, InhibitionIntervals
from engine.data.network import Network
from engine.errors import InputError
from engine.graph.layout import Layout
from engine.views.player.graph_payload import build_graph_payload, compute_graph_id
from engine.views.player.scene_payload import encode_scene
from engine.views.player.timeline import build_timeline
from engine.views.scene import Coloring, Marker, NodeGroup, Scene
from tests.support.exports import decode_graph
from tests.support.factories.networks import build_network, networks


def build_line_layout(network):
    return Layout(network.fingerprint, np.column_stack([np.arange(network.n_nodes), np.zeros(network.n_nodes)]))


def build_decoded_graph(network, **arguments):
    return decode_graph(build_graph_payload(network, build_line_layout(network), **arguments).compressed_json)


def build_path_cascade(times, opinions=None, uninfected_count=0, **fields):
    """Return a cascade along a path graph, whose last `uninfected_count` nodes it does not reach."""
    nodes = np.arange(len(times))
    network = Network.from_networkx(nx.path_graph(len(times) + uninfected_count))
    opinions = np.ones(len(times), int) if opinions is None else np.array(opinions)
    return Cascade(network, nodes, np.array(times, float), nodes - 1, opinions, **fields)


@given(networks())
def test_graph_payload_contains_every_node_and_link(network):
    graph = build_decoded_graph(network)
    labels = [node["label"] for node in graph["nodes"]]
    expected_graph = network.to_networkx()
    actual_graph = type(expected_graph)((labels[edge["from"]], labels[edge["to"]]) for edge in graph["edges"])
    assert labels == list(network.ids)
    assert actual_graph.edges == expected_graph.edges
    assert [node["degree"] for node in graph["nodes"]] == [expected_graph.degree(label) for label in labels]
    assert graph["directed"] == network.directed
    assert graph["notice"] == ""
    assert graph["options"]["physics"]["enabled"] is False


def test_truncated_graph_keeps_highest_degrees_and_reports_omissions():
    graph = build_decoded_graph(build_network("xa", "ab", "bc", "ca", "cy"), max_nodes=3, max_links=2)
    assert [node["label"] for node in graph["nodes"]] == ["a", "b", "c"]
    assert len(graph["edges"]) == 2
    assert "best-connected nodes are shown. Not drawn: 2 nodes and 3 links" in graph["notice"]


def test_truncated_graph_prefers_neighbors_of_priority_nodes_to_hubs():
    network = build_network("ha", "hb", "hc", "hd", "dx", "xy", "yz")
    graph = build_decoded_graph(network, priority_nodes=network.require_indices(["y"]), max_nodes=4)
    assert [node["label"] for node in graph["nodes"]] == ["x", "y", "z"]
    assert "coloured nodes is shown. Not drawn: 5 nodes and 5 links" in graph["notice"]


def test_layout_of_other_network_is_rejected():
    with pytest.raises(InputError) as error:
        build_graph_payload(build_network("ab"), build_line_layout(build_network("ac")))
    assert error.value.code == "network_mismatch"


def test_graph_id_depends_on_node_labels():
    graph = nx.path_graph(2)
    unlabeled_network = Network.from_networkx(graph)
    nx.set_node_attributes(graph, {0: "Ana", 1: "Bo"}, "name")
    layout = build_line_layout(unlabeled_network)
    assert compute_graph_id(unlabeled_network, layout) != compute_graph_id(Network.from_networkx(graph), layout)


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from([1, -1])), min_size=1, max_size=40), st.integers(2, 50))
def test_timeline_counts_are_exact_after_downsampling(events, max_frames):
    times, opinions = zip(*sorted(events), strict=True)
    cascade = build_path_cascade(times, opinions, signed=True)
    timeline = build_timeline(cascade, max_frames)
    assert len(timeline.times) <= max_frames
    assert timeline.times[[0, -1]].tolist() == cascade.times[[0, -1]].tolist()
    assert timeline.playback_positions[0] == 0
    assert (np.diff(timeline.playback_positions) > 0).all()
    for frame, time in enumerate(timeline.times):
        frame_opinions = cascade.until(time).opinions.tolist()
        assert timeline.positive_counts[frame] == frame_opinions.count(1)
        assert timeline.negative_counts[frame] == frame_opinions.count(-1)


def test_inhibition_ends_at_interval_end_or_infection():
    intervals = InhibitionIntervals(np.array([2, 3, 4]), np.array([1.0, 1.0, 4.0]), np.array([np.inf, 2.0, np.inf]))
    cascade = build_path_cascade([0, 1, 3], uninfected_count=2, inhibition_intervals=intervals, discrete_time=True)
    timeline = build_timeline(cascade)
    assert timeline.times.tolist() == [0, 1, 2, 3, 4]
    assert timeline.inhibited_counts.tolist() == [0, 2, 1, 0, 1]
    assert timeline.playback_positions.tolist() == [0, 0.25, 0.5, 0.75, 1]


def test_late_outlier_does_not_dominate_playback():
    timeline = build_timeline(build_path_cascade([*np.linspace(0, 1, 100), 1_000]))
    assert timeline.playback_positions[-2] > 0.8


def test_scene_payload_counts_and_marks_nodes_that_are_not_drawn():
    cascade = build_path_cascade([0, 1, 2, 3])
    network = cascade.network
    graph = build_graph_payload(network, build_line_layout(network), max_nodes=2)
    base = Coloring([NodeGroup("All", "red")], np.zeros(4, int), intensities=np.array([0, np.nan, 7, 0]))
    scene = Scene(base=base, cascade=cascade, markers=[Marker(3, "End")], tooltips={0: "omitted", 2: "drawn"})
    payload = json.loads(encode_scene(network, graph, scene))
    assert payload["cascade"]["infectedCounts"] == [1, 2, 3, 4]
    assert payload["cascade"]["sourceCounts"] == [1, 1, 1, 1]
    assert payload["cascade"]["nodes"] == [0, 1]
    assert payload["cascade"]["parents"] == [-1, 0]
    assert payload["cascade"]["sourceEvents"] == []
    assert payload["base"]["groups"][0]["count"] == 4
    assert payload["base"]["intensities"] == [0, 1]
    assert payload["markers"] == [{"node": -1, "x": 300, "y": 0, "label": "End"}]
    assert payload["tooltips"] == {"1": "drawn"}
