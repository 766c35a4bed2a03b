"""Data that the browser receives only on request: the values of an encoding, and a node's posts and columns."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from engine.data.network import Network
from engine.views.player.encodings import VisualEncoding
from engine.views.player.graph_payload import GraphPayload
from engine.views.player.scene_payload import encode_coloring
from engine.views.scene import Scene

MAX_POSTS = 20
MAX_TEXT_LENGTH = 2_000  # characters of one post or cell


def serialize_encodings(
    encodings: Mapping[str, VisualEncoding], graph: GraphPayload, selected_names: Collection[str]
) -> str:
    """Return JSON that lists all `encodings`, with the data of those in `selected_names`."""
    payloads = []
    for name, encoding in encodings.items():
        payload: dict[str, Any] = {"name": name, "isNumeric": encoding.is_numeric}
        if name in selected_names:
            coloring, values = encoding.compute()
            payload["coloring"] = encode_coloring(coloring, graph)
            if values is not None:
                drawn_values = values[graph.drawn_nodes].tolist()
                payload["values"] = [value if math.isfinite(value) else None for value in drawn_values]
        payloads.append(payload)
    return json.dumps(payloads)


def build_node_cards(
    network: Network, graph: GraphPayload, scene: Scene, display_indices: Sequence[int]
) -> dict[int, dict[str, Any]]:
    """Return the card of each node in `display_indices`. `scene.posts` replaces the text column, which joins them."""
    nodes = graph.drawn_nodes[list(display_indices)].tolist()
    table = network.nodes.iloc[nodes]
    text_column = network.find_column("text")
    cards = {}
    for display_index, node, row in zip(display_indices, nodes, table.to_numpy(object), strict=True):
        cells = {column: str(cell) for column, cell in zip(table.columns, row, strict=True) if not _is_missing(cell)}
        text = cells.pop(text_column, None)
        posts = [text] if text else []
        if scene.posts:
            posts = list(scene.posts(node))
        fields = [("Id", network.ids[node]), *cells.items()]
        cards[display_index] = {
            "fields": [[str(name), _truncate_text(value)] for name, value in fields if value != network.labels[node]],
            "posts": [_truncate_text(str(post)) for post in posts[:MAX_POSTS]],
            "omittedPostCount": max(len(posts) - MAX_POSTS, 0),
        }
    return cards


def _is_missing(cell: Any) -> bool:
    return pd.api.types.is_scalar(cell) and (pd.isna(cell) or cell == "")


def _truncate_text(text: str) -> str:
    return text if len(text) <= MAX_TEXT_LENGTH else text[: MAX_TEXT_LENGTH - 1] + "…"
