import copy
import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import engine
from engine.data.cascade import SOURCE, Cascade, InhibitionIntervals
from engine.data.labels import LabelFormatter, render_text
from engine.graph.layout import Layout
from engine.views.player.page import player_fragment
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer, assign_pseudonyms
from engine.views.results.cascade import build_cascade_table, describe_cascade
from engine.views.results.topics.summary import build_topic_coloring
from engine.views.scene import Coloring, Marker, NodeGroup, Scene
from tests.support.exports import decode_contents, decode_views

NODES = list("abcdefghij")  # i and j have no links
LINKS = ["ac", "ad", "ae", "bf", "bg", "cf", "eh"]


def build_network(node_ids, links=(), **columns):
    graph = nx.empty_graph(node_ids)
    graph.add_edges_from(links)
    for column, values in columns.items():
        nx.set_node_attributes(graph, dict(zip(node_ids, values, strict=True)), column)
    return engine.Network.from_networkx(graph)


def build_scene(network):
    """Return a scene with ties in every list, each of which is in row order."""
    sources, reached, inhibited = (np.sort(network.get_indices(list(ids))) for ids in ("ab", "cdefg", "hi"))
    parents = network.get_indices(["a" if node_id in "cde" else "b" for node_id in network.ids_of(reached)])
    cascade = Cascade(
        network,
        nodes=np.append(sources, reached),
        times=np.repeat([0.0, 1.0], [2, 5]),
        parents=np.append([SOURCE, SOURCE], parents),
        opinions=np.ones(7, np.int8),
        inhibition_intervals=InhibitionIntervals(inhibited, np.ones(2), np.full(2, np.inf)),
        discrete_time=True,
    )
    scores = np.array([NODES.index(node_id) / 10 for node_id in network.ids])
    return Scene(
        highlight=replace(
            Coloring.from_nodes(NodeGroup("Reached", "red"), reached, network.n_nodes), intensities=scores
        ),
        cascade=cascade,
        markers=[Marker(node, "Source") for node in sources.tolist()],
        measures={"Score": scores},
        focus=network.ids.index("h"),
    )


def export_view(network, scene, pseudonymizer):
    layout = Layout(network.fingerprint, np.arange(2.0 * network.n_nodes).reshape(-1, 2))
    return player_fragment(network, layout, scene, pseudonymizer=pseudonymizer, include_text=True, size_by="Score")


def test_rank_of_a_pseudonym_is_uniform_over_keys():
    network = build_network(range(1, 6))
    ranks = np.array([Pseudonymizer(network, f"key {index}").ranks for index in range(500)])
    assert all(chisquare(np.bincount(column)).pvalue > 1e-3 for column in ranks.T)


def test_pseudonyms_are_random_without_a_key():
    network = build_network(range(50))
    assert Pseudonymizer(network).labels != Pseudonymizer(network).labels


def test_pseudonyms_are_distinct_and_contain_no_numeric_id():
    pseudonyms = assign_pseudonyms(build_network(range(5_000)), "key")
    assert len(set(pseudonyms)) == 5_000
    assert not any(character.isdigit() for character in "".join(pseudonyms))


def test_pseudonym_never_equals_an_id_or_a_label():
    first, second = assign_pseudonyms(build_network("ab"), "key")
    network = build_network(["a", "b", first], name=["", second.lower(), ""])
    assert not {first, second} & set(assign_pseudonyms(network, "key"))


def test_pseudonymizer_overrides_every_method_of_the_formatter():
    assert {name for name in vars(LabelFormatter) if not name.startswith("_")} <= set(vars(Pseudonymizer))


@settings(max_examples=10, deadline=None)
@given(st.permutations(NODES))
def test_pseudonymized_export_does_not_depend_on_the_row_order(node_ids):
    exports = []
    for network in (build_network(NODES, LINKS), build_network(node_ids, LINKS)):
        scene = build_scene(network)
        pseudonymizer = Pseudonymizer(network, "key")
        table = build_cascade_table(scene.cascade, pseudonymizer).to_csv()
        sentence = describe_cascade(scene.cascade, None, pseudonymizer)
        exports.append((export_view(network, scene, pseudonymizer), table, sentence))
    assert exports[0] == exports[1]


def test_each_pseudonym_keeps_the_links_and_values_of_its_node():
    network = build_network(NODES, LINKS, text=[f"wrote {100 + index}" for index in range(10)])
    pseudonymizer = Pseudonymizer(network)
    (view,) = decode_views(export_view(network, build_scene(network), pseudonymizer))
    id_by_pseudonym = dict(zip(pseudonymizer.labels, network.ids, strict=True))
    ids = [id_by_pseudonym[node["label"]] for node in view["graph"]["nodes"]]
    indices = [NODES.index(node_id) for node_id in ids]
    scene = view["scene"]
    cascade = scene["cascade"]
    parents = {
        ids[node]: ids[parent] for node, parent in zip(cascade["nodes"], cascade["parents"], strict=True) if parent >= 0
    }

    assert sorted("".join(sorted(ids[edge["from"]] + ids[edge["to"]])) for edge in view["graph"]["edges"]) == LINKS
    assert parents == {"c": "a", "d": "a", "e": "a", "f": "b", "g": "b"}
    assert {ids[node] for node, _, _ in cascade["inhibitionIntervals"]} == {"h", "i"}
    assert {ids[marker["node"]] for marker in scene["markers"]} == {"a", "b"}
    assert ids[scene["focus"]["node"]] == "h"
    assert scene["highlight"]["intensities"] == view["encodings"][0]["values"] == [index / 10 for index in indices]
    assert [card["posts"] for card in view["cards"].values()] == [[f"wrote {100 + index}"] for index in indices]


def test_plain_tooltip_is_omitted():
    network = build_network(["ana", "ben"])
    assert "friend" not in decode_contents(
        export_view(network, Scene(tooltips={0: "A friend of ben"}), Pseudonymizer(network))
    )


def test_deferred_text_survives_copying_and_pickling():
    label = build_topic_coloring(["ana"], np.zeros(1, int)).groups[0].label
    pseudonymizer = Pseudonymizer(build_network("a"))
    for duplicate in (copy.deepcopy(label), pickle.loads(pickle.dumps(label))):
        assert (duplicate, render_text(duplicate, pseudonymizer)) == ("ana", "Topic 1")
