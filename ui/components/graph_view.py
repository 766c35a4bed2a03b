"""The graph view of every page.

Streamlit resends a component's script and data whenever either changes, so the view consists of three components:

- the graph component holds the player and the network, and rarely changes;
- the invisible scene component passes each new scene to the player;
- the invisible response component answers the player's requests, in a fragment, so that the page does not rerun.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from engine.arrays import IntArray
from engine.data.network import Network
from engine.views.player.assets import build_loader_script, read_asset
from engine.views.player.encodings import build_column_encodings, build_network_encodings, build_scene_encodings
from engine.views.player.graph_payload import GraphPayload, build_graph_payload, compute_graph_id
from engine.views.player.page import player_fragment, player_page
from engine.views.player.responses import build_node_cards, serialize_encodings
from engine.views.player.scene_payload import encode_scene
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.scene import Scene
from ui.state.export_settings import get_export_settings
from ui.state.registry import get_workspace

if TYPE_CHECKING:
    from engine.graph.layout import Layout

_EXPORT_HEIGHT = 640


class _Components(NamedTuple):
    render_graph: Callable[..., object]
    render_scene: Callable[..., object]
    render_response: Callable[..., object]


class _PlayerRequest(NamedTuple):
    """The data that the player currently needs (see web/model/remote-data.js)."""

    color_by: str = ""
    size_by: str = ""
    selected_index: int = -1
    export_mode: str = ""  # "plain", "pseudonyms", "text", or empty for no export


def render_graph_view(
    network: Network,
    layout: Layout,
    scene: Scene,
    *,
    key: str,
    height: int = 520,
    on_click: Callable[[str], None] | None = None,
    click_label: str = "",
) -> None:
    """Draw `scene` on `network`.

    Parameters
    ----------
    network, layout, scene
        The network, its node positions, and the content to draw on it.
    key : str
        The container's key. The player matches the CSS selector `.st-key-<key> .player`.
    height : int, default=520
        The minimum height in pixels. A long legend adds to it.
    on_click : callable, optional
        Called with a node's id before the page reruns. Without it, a click on a node opens the node's card.
    click_label : str, default=""
        If given, a click opens the card, and a button on the card with this label calls `on_click`.
    """
    scene.validate_network(network)
    graph_id = compute_graph_id(network, layout, scene.priority_nodes)
    graph = _get_graph_payload(graph_id, network, layout, scene.priority_nodes)
    scene_key = f"{key}-scene"

    def handle_click() -> None:
        click = st.session_state[scene_key].get("click")
        # A click on the previous graph can arrive after the network has changed.
        if on_click and click and click["graphId"] == graph_id:
            on_click(network.ids[graph.drawn_nodes[click["node"]]])

    components = _register_components()
    graph_data = {"channelId": key, "graphId": graph_id, "compressedGraph": graph.compressed_json, "height": height}
    scene_data = {
        "channelId": key,
        "graphId": graph_id,
        "sceneJson": encode_scene(network, graph, scene),
        "isClickable": on_click is not None,
        "clickLabel": click_label,
    }
    with st.container(key=key, gap=None):
        components.render_graph(key=f"{key}-graph", data=graph_data)
        components.render_scene(key=scene_key, data=scene_data, on_click_change=handle_click)
        _render_response(key, network, layout, graph, scene)


@st.fragment
def _render_response(key: str, network: Network, layout: Layout, graph: GraphPayload, scene: Scene) -> None:
    response_key = f"{key}-response"
    request = _read_request(response_key, graph.graph_id)
    encodings = build_scene_encodings(scene) | build_network_encodings(network) | build_column_encodings(network)
    card_indices = [request.selected_index] if 0 <= request.selected_index < len(graph.drawn_nodes) else []
    response = {
        "channelId": key,
        "graphId": graph.graph_id,
        "encodings": serialize_encodings(encodings, graph, selected_names=(request.color_by, request.size_by)),
        "cards": build_node_cards(network, graph, scene, card_indices),
    }
    if request.export_mode:
        response["exportedPage"] = {"mode": request.export_mode, "html": _export_page(network, layout, scene, request)}
    # Streamlit creates the state "request" only if it has a callback.
    _register_components().render_response(key=response_key, data=response, on_request_change=lambda: None)


def _read_request(response_key: str, graph_id: str) -> _PlayerRequest:
    request = st.session_state.get(response_key, {}).get("request")
    if not request or request["graphId"] != graph_id:
        return _PlayerRequest()
    return _PlayerRequest(
        color_by=request["color"],
        size_by=request["size"],
        selected_index=request["node"],
        export_mode=request["exportMode"],
    )


def _export_page(network: Network, layout: Layout, scene: Scene, request: _PlayerRequest) -> str:
    pseudonymizer = None
    if request.export_mode == "pseudonyms":
        pseudonymizer = Pseudonymizer(network, get_export_settings(get_workspace()).pseudonym_key)
    fragment = player_fragment(
        network,
        layout,
        scene,
        height=_EXPORT_HEIGHT,
        pseudonymizer=pseudonymizer,
        include_text=request.export_mode == "text",
        color_by=request.color_by,
        size_by=request.size_by,
    )
    return player_page(fragment)


@st.cache_resource(max_entries=8, show_spinner=False)
def _get_graph_payload(graph_id: str, _network: Network, _layout: Layout, _priority_nodes: IntArray) -> GraphPayload:
    """Cache the payload by `graph_id`. Streamlit does not hash parameters whose names start with an underscore."""
    return build_graph_payload(_network, _layout, _priority_nodes)


@st.cache_resource(show_spinner=False)
def _register_components() -> _Components:
    register = st.components.v2.component
    return _Components(
        render_graph=register(
            "headwater_graph",
            html=read_asset("player.html"),
            css=read_asset("player.css"),
            js=_build_component_script("entries/graph-component.js"),
        ),
        render_scene=register("headwater_scene", js=_build_component_script("entries/scene-component.js")),
        render_response=register("headwater_response", js=_build_component_script("entries/response-component.js")),
    )


def _build_component_script(entry_path: str) -> str:
    default_export = "export default async (component) => (await entryModule).default(component);\n"
    return build_loader_script(entry_path) + default_export
