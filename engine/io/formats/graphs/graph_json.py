"""Node-link JSON (D3, NetworkX and graphology) and Cytoscape JSON."""

import re
from typing import Any

from engine.io.formats.graphs.parsed_graph import ParsedGraph
from engine.io.formats.json_records import parse_json
from engine.io.formats.records import flatten_record

_ENDPOINT_SYNONYMS = {"source": "from", "target": "to"}
_ID_FIELDS = ("id", "key", "name")

type _Fields = dict[str, str]


def parse_graph_json(data: bytes) -> ParsedGraph | None:
    """Parse a JSON graph, or return None if the document is not one. Line numbers are positions in each list."""
    document = parse_json(data)
    elements = _find_elements(document)
    if elements is None:
        return None
    nodes, links = elements
    for link in links:
        for endpoint, synonym in _ENDPOINT_SYNONYMS.items():
            link[endpoint] = link.get(endpoint) or link.pop(synonym, "") or link.pop(f"{endpoint}.id", "")
    id_field = _resolve_id_field(nodes, links)

    graph = ParsedGraph()
    graph.directed = _is_directed(document)
    for index, node in enumerate(nodes):
        node_id = str(index) if id_field is None else node.pop(id_field, "")
        graph.add_node(index + 1, node_id, node)
    for index, link in enumerate(links):
        graph.add_link(index + 1, link, directed=False if link.get("undirected") == "true" else None)
    return graph


def _find_elements(document: Any) -> tuple[list[_Fields], list[_Fields]] | None:
    """Return the fields of each node and of each link, or None if `document` has no such lists."""
    if not isinstance(document, dict):
        return None
    elements = document.get("elements", document)
    if isinstance(elements, list):  # Cytoscape can store nodes and links in one list
        entries = [_flatten_element(entry) for entry in elements]
        return [entry for entry in entries if "source" not in entry], [entry for entry in entries if "source" in entry]
    if not isinstance(elements, dict):
        return None
    nodes = elements.get("nodes")
    links = elements.get("links", elements.get("edges"))
    if not isinstance(nodes, list) or not isinstance(links, list):
        return None
    return [_flatten_element(entry) for entry in nodes], [_flatten_element(entry) for entry in links]


def _flatten_element(entry: Any) -> _Fields:
    fields = flatten_record(entry, "" if isinstance(entry, dict) else "id")
    return {re.sub(r"^(data|attributes|position)\.", "", name): value for name, value in fields.items()}


def _is_directed(document: dict[str, Any]) -> bool:
    settings = flatten_record({name: document.get(name) for name in ("directed", "options")})
    if settings.get("directed") == "true" or settings.get("options.type") == "directed":
        return True
    return "elements" in document and settings.get("directed") != "false"  # Cytoscape's default


def _resolve_id_field(nodes: list[_Fields], links: list[_Fields]) -> str | None:
    """Return the node field that holds the ids, or None if the ids are the list indices.

    If `links` refers to nodes by index and every node has an id, replace those indices with ids in place.
    """
    endpoints = {link[endpoint] for link in links for endpoint in _ENDPOINT_SYNONYMS}
    candidates: dict[str | None, list[str]] = {name: [node.get(name, "") for node in nodes] for name in _ID_FIELDS}
    candidates[None] = [str(index) for index in range(len(nodes))]
    best = max(candidates, key=lambda name: (len(endpoints.intersection(candidates[name])), any(candidates[name])))
    if best is not None:
        return best
    if any(map(str.isdigit, candidates["id"])):
        return "id"  # with numeric ids, an unmatched number is a dangling reference and not an index
    if not all(candidates["id"]):
        return None
    id_by_index = dict(zip(candidates[None], candidates["id"], strict=True))
    for link in links:
        for endpoint in _ENDPOINT_SYNONYMS:
            link[endpoint] = id_by_index.get(link[endpoint], link[endpoint])
    return "id"
