"""Pajek's .net and .paj formats."""

import re

from engine.io.formats.graphs.parsed_graph import LINK_FIELDS, ParsedGraph
from engine.io.formats.graphs.tokens import parse_node_count, tokenize_lines


def parse_pajek(data: bytes) -> ParsedGraph:
    """Parse the first network of a Pajek file. Node ids are the vertex numbers."""
    graph = ParsedGraph()
    node_attributes: dict[str, dict[str, str]] = {}
    section = ""
    node_count = 0
    matrix_row = 0
    for line_number, tokens in tokenize_lines(data):
        if tokens[0].startswith("*"):
            section = tokens[0][1:].lower()
            matrix_row = 0
            if section == "vertices":
                if node_count:
                    graph.skip_element(line_number, "further network or partition, with all after it")
                    break
                node_count = parse_node_count(tokens[1] if len(tokens) > 1 else "", line_number)
        elif section == "vertices":
            node_attributes[tokens[0]] = _parse_vertex(tokens)
        elif section in ("arcs", "edges"):
            graph.add_link(line_number, _parse_link(tokens), directed=section == "arcs")
        elif section in ("arcslist", "edgeslist"):
            for target in tokens[1:]:
                graph.add_link(line_number, {"source": tokens[0], "target": target}, directed=section == "arcslist")
        elif section == "matrix" and len(tokens) == node_count:
            matrix_row += 1
            _add_matrix_row(graph, line_number, matrix_row, tokens)
        else:
            graph.skip_element(line_number, "line that is neither a vertex nor a link")
    for node_id in dict.fromkeys([*map(str, range(1, node_count + 1)), *node_attributes]):
        graph.add_node(0, node_id, node_attributes.get(node_id, {}))
    return graph


def _parse_vertex(tokens: list[str]) -> dict[str, str]:
    has_position = len(tokens) > 3 and all(re.fullmatch(r"[-\d.eE]+", token) for token in tokens[2:4])
    names = ("label", "x", "y") if has_position else ("label",)
    return dict(zip(names, tokens[1:], strict=False))


def _parse_link(tokens: list[str]) -> dict[str, str]:
    # An alphabetic third token is a drawing option, not a weight.
    has_weight = len(tokens) > 2 and not tokens[2].isalpha()
    return dict(zip(LINK_FIELDS, tokens if has_weight else tokens[:2], strict=False))


def _add_matrix_row(graph: ParsedGraph, line_number: int, row_number: int, weights: list[str]) -> None:
    for column_number, weight in enumerate(weights, 1):
        if weight.strip("0."):
            attributes = {"source": str(row_number), "target": str(column_number), "weight": weight}
            graph.add_link(line_number, attributes, directed=True)
