"""The player as HTML that opens offline, and embeds only the data that it displays."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from engine.data.network import Network
from engine.views.player.assets import build_loader_script, encode_inline_json, read_asset
from engine.views.player.encodings import (
    DEGREE_ENCODING,
    build_column_encodings,
    build_network_encodings,
    build_scene_encodings,
)
from engine.views.player.graph_payload import build_graph_payload
from engine.views.player.responses import build_node_cards, serialize_encodings
from engine.views.player.scene_payload import encode_scene
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.pseudonyms.scene import pseudonymize_scene
from engine.views.scene import Scene

if TYPE_CHECKING:
    from engine.graph.layout import Layout


def player_head() -> str:
    """Return the script element that all results of `player_fragment` in a page share.

    Returns
    -------
    str
        HTML to include once, anywhere in the page.
    """
    template = encode_inline_json({"html": read_asset("player.html"), "css": read_asset("player.css")})
    script = f"{build_loader_script('entries/standalone.js')}(await entryModule).mountPlayers({template});"
    return f'<script type="module">\n{script}\n</script>'


def player_fragment(
    network: Network,
    layout: Layout,
    scene: Scene,
    *,
    height: int = 520,
    pseudonymizer: Pseudonymizer | None = None,
    include_text: bool = False,
    color_by: str = "",
    size_by: str = "",
) -> str:
    """Return the HTML of one graph view. Its theme follows the page's CSS `color-scheme`.

    Parameters
    ----------
    network : Network
        The network to draw.
    layout : Layout
        The node positions, from `lay_out`.
    scene : Scene
        The content to draw on the network.
    height : int, default=520
        The minimum height in pixels.
    pseudonymizer : Pseudonymizer, optional
        Replaces `network` and `layout` with its own, which have no ids or columns, and redacts posts.
    include_text : bool, default=False
        Whether to embed each node's id, posts and columns.
    color_by, size_by : str, default=""
        The initial entries of the view's color and size menus, such as "Links" or "Column: age".

    Returns
    -------
    str
        An HTML element, for `player_page` or for a page that includes `player_head()`.
    """
    if pseudonymizer is not None:
        pseudonymizer.require_same_nodes(network)
        scene = pseudonymize_scene(scene, pseudonymizer)
        network = pseudonymizer.network
        layout = pseudonymizer.layout
    graph = build_graph_payload(network, layout, scene.priority_nodes)
    scene_json = encode_scene(network, graph, scene)

    scene_encodings = build_scene_encodings(scene)
    column_encodings = build_column_encodings(network)
    encodings = scene_encodings | build_network_encodings(network) | column_encodings
    embedded_names = {*scene_encodings, DEGREE_ENCODING, color_by, size_by}
    if include_text:
        embedded_names.update(column_encodings)
    encodings = {name: encoding for name, encoding in encodings.items() if name in embedded_names}

    view = {
        "graph": graph.compressed_json,
        "scene": scene_json,
        "height": height,
        "selectedEncodings": {
            "color": color_by if color_by in encodings else "",
            "size": size_by if size_by in encodings else "",
        },
        "encodings": serialize_encodings(encodings, graph, selected_names=encodings),
        "cards": build_node_cards(network, graph, scene, range(len(graph.drawn_nodes))) if include_text else {},
    }
    return f'<div class="headwater-view"><script type="application/json">{encode_inline_json(view)}</script></div>'


def player_page(fragment: str, title: str = "Headwater") -> str:
    """Return a complete HTML document that opens offline.

    Parameters
    ----------
    fragment : str
        The document's body: HTML that contains any number of results of `player_fragment`.
    title : str, default="Headwater"
        The document's title.

    Returns
    -------
    str
        The document. Save it as UTF-8.
    """
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n"
        "<style>:root { color-scheme: light dark; }</style>\n"
        f"{fragment}\n{player_head()}\n</html>\n"
    )
