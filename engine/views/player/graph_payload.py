"""The scene-independent data of the graph view: nodes, positions and links, in the format of pyvis."""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.arrays import IntArray, freeze_arrays
from engine.data.network import Network
from engine.formatting import format_count

if TYPE_CHECKING:
    from engine.graph.layout import Layout

MAX_NODES = 20_000
MAX_LINKS = 150_000
NODE_SPACING = 100  # graph units between adjacent nodes; vis-network rounds coordinates to integers
NOT_DRAWN = -1
_NO_NODES = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class GraphPayload:
    """A network as it is sent to the browser, which identifies a node by its index among the drawn nodes.

    Attributes
    ----------
    graph_id : str
        The result of `compute_graph_id`.
    compressed_json : str
        The graph as JSON, compressed with zlib and encoded in base64.
    drawn_nodes : ndarray of shape (drawn_count,)
        The network's node index for each display index.
    display_indices : ndarray of shape (n_nodes,)
        The display index of each node, or `NOT_DRAWN`.
    positions : ndarray of shape (n_nodes, 2)
        The coordinates of all nodes, in graph units.
    """

    graph_id: str
    compressed_json: str
    drawn_nodes: IntArray
    display_indices: IntArray
    positions: IntArray


def compute_graph_id(network: Network, layout: Layout, priority_nodes: IntArray = _NO_NODES) -> str:
    """Return a hash of all inputs of the payload. The network's fingerprint alone does not cover node labels."""
    network.validate_fingerprint(layout.fingerprint, "The layout")
    digest = hashlib.sha256(json.dumps([network.fingerprint, network.labels]).encode())
    digest.update(layout.positions.tobytes())
    if network.n_nodes > MAX_NODES:
        digest.update(np.unique(priority_nodes).tobytes())
    return digest.hexdigest()[:20]


def build_graph_payload(
    network: Network,
    layout: Layout,
    priority_nodes: IntArray = _NO_NODES,
    *,
    max_nodes: int = MAX_NODES,
    max_links: int = MAX_LINKS,
) -> GraphPayload:
    """Serialize `network` for the browser.

    Above `max_nodes`, it keeps `priority_nodes`, then their neighbors, then the nodes of highest degree. Above
    `max_links`, it keeps an evenly spaced sample of the links.
    """
    # Deferred: pyvis is slow to import. Node and Edge are used directly, because add_node and add_edge take O(n).
    from pyvis.edge import Edge
    from pyvis.node import Node

    graph_id = compute_graph_id(network, layout, priority_nodes)
    degrees = compute_degrees(network)
    drawn_nodes = _select_nodes(network, degrees, priority_nodes, max_nodes)
    display_indices = np.full(network.n_nodes, NOT_DRAWN, np.int32)
    display_indices[drawn_nodes] = np.arange(len(drawn_nodes))
    drawn_links = _select_links(network, display_indices, max_links)
    positions = np.rint(layout.positions * NODE_SPACING).astype(np.int64)

    rows = zip(drawn_nodes.tolist(), positions[drawn_nodes].tolist(), degrees[drawn_nodes].tolist(), strict=True)
    graph = {
        "nodes": [
            Node(index, "custom", str(network.labels[node]), x=x, y=y, degree=degree).options
            for index, (node, (x, y), degree) in enumerate(rows)
        ],
        "edges": [Edge(tail, head).options for tail, head in drawn_links.tolist()],
        "options": _build_vis_options(),
        "directed": network.directed,
        "spacing": NODE_SPACING,
        "summary": f"Network of {format_count(network.n_nodes, 'node')} and {format_count(network.n_edges, 'link')}",
        "notice": _describe_omissions(
            network.n_nodes - len(drawn_nodes),
            network.n_edges - len(drawn_links),
            has_priority_nodes=len(priority_nodes) > 0,
        ),
        "bounds": {
            axis: [int(values.min()), int(values.max())] for axis, values in zip("xy", positions.T, strict=True)
        },
    }
    graph_json = json.dumps(graph, separators=(",", ":"))
    freeze_arrays(drawn_nodes, display_indices, positions)
    return GraphPayload(
        graph_id=graph_id,
        compressed_json=base64.b64encode(zlib.compress(graph_json.encode(), level=3)).decode(),
        drawn_nodes=drawn_nodes,
        display_indices=display_indices,
        positions=positions,
    )


def compute_degrees(network: Network) -> IntArray:
    """Return the number of links that are incident to each node, in either direction."""
    return np.bincount(np.concatenate([network.links.tails, network.links.heads]), minlength=network.n_nodes)


def _select_nodes(network: Network, degrees: IntArray, priority_nodes: IntArray, max_nodes: int) -> IntArray:
    if network.n_nodes <= max_nodes:
        return np.arange(network.n_nodes)
    if not len(priority_nodes):
        return np.sort(np.argsort(-degrees, kind="stable")[:max_nodes])
    tails, heads, _ = network.links
    is_priority = np.zeros(network.n_nodes, bool)
    is_priority[priority_nodes] = True
    distances = np.full(network.n_nodes, 2)  # hops to the nearest priority node, capped at 2
    distances[tails[is_priority[heads]]] = 1
    distances[heads[is_priority[tails]]] = 1
    distances[priority_nodes] = 0
    # The lower bound adds distant hubs, which keep the overall shape of the network recognizable.
    node_count = np.clip((distances < 2).sum(), max_nodes // 4, max_nodes)
    return np.sort(np.lexsort((-degrees, distances))[:node_count])


def _select_links(network: Network, display_indices: IntArray, max_links: int) -> IntArray:
    """Return the links to draw, as rows of two display indices."""
    links = np.column_stack([display_indices[network.links.tails], display_indices[network.links.heads]])
    links = links[(links != NOT_DRAWN).all(axis=1)]
    if len(links) > max_links:
        return links[np.arange(max_links) * len(links) // max_links]
    return links


def _build_vis_options() -> dict[str, Any]:
    from pyvis.options import Options  # deferred: pyvis is slow to import

    options = Options()
    options.physics.enabled = False
    options.interaction.dragNodes = False
    return {**json.loads(options.to_json()), "autoResize": False, "layout": {"improvedLayout": False}}


def _describe_omissions(omitted_node_count: int, omitted_link_count: int, *, has_priority_nodes: bool) -> str:
    counts_by_noun = {"node": omitted_node_count, "link": omitted_link_count}
    omissions = [format_count(count, noun) for noun, count in counts_by_noun.items() if count]
    if not omissions:
        return ""
    notice = f"Not drawn: {' and '.join(omissions)}. Counts and results cover the whole network."
    if not omitted_node_count:
        return notice
    if has_priority_nodes:
        return f"The neighbourhood of the coloured nodes is shown. {notice}"
    return f"The best-connected nodes are shown. {notice}"
