import networkx as nx
import numpy as np
import pytest

from engine.data.network import Network
from engine.errors import InputError
from engine.graph.layout import Layout
from engine.views.player.page import player_fragment, player_page
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.scene import Marker, Scene
from tests.support.exports import decode_contents

GRAPH = nx.path_graph(["id-one", "id-two"])
GRAPH.nodes["id-one"].update(name="Ana", text="her words", city="Lyon")
GRAPH.nodes["id-two"].update(name="Bo")
NETWORK = Network.from_networkx(GRAPH)
LAYOUT = Layout(NETWORK.fingerprint, np.eye(2))
PSEUDONYMIZER = Pseudonymizer(NETWORK)
PSEUDONYM = PSEUDONYMIZER.labels[0]


@pytest.mark.parametrize(
    ("options", "expected_texts"),
    [
        ({}, {"Ana"}),
        ({"color_by": "Column: city"}, {"Ana", "Lyon"}),
        ({"include_text": True}, {"Ana", "id-one", "her words", "Lyon"}),
        ({"pseudonymizer": PSEUDONYMIZER, "color_by": "Column: city", "size_by": "Column: city"}, {PSEUDONYM}),
        ({"pseudonymizer": PSEUDONYMIZER, "include_text": True}, {PSEUDONYM, "her words"}),
    ],
)
def test_fragment_embeds_only_requested_data(options, expected_texts):
    contents = decode_contents(player_fragment(NETWORK, LAYOUT, Scene(markers=[Marker(0, "Ana")]), **options))
    assert ("Column: city" in contents) == ("Lyon" in expected_texts)
    assert {text for text in ("Ana", "id-one", "her words", "Lyon", PSEUDONYM) if text in contents} == expected_texts


def test_text_cannot_close_script_or_title_element():
    markup = "</script></title><!--<marquee>"
    scene = Scene(tooltips={0: markup}, posts=lambda node: [markup])
    html = player_page(player_fragment(NETWORK, LAYOUT, scene, include_text=True), title=markup)
    assert "<marquee>" not in html
    assert decode_contents(html).count(markup) == 3


def test_pseudonymizer_of_other_network_is_rejected():
    pseudonymizer = Pseudonymizer(Network.from_networkx(nx.path_graph(2)))
    with pytest.raises(InputError) as error:
        player_fragment(NETWORK, LAYOUT, Scene(), pseudonymizer=pseudonymizer)
    assert error.value.code == "network_mismatch"
