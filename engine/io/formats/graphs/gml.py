"""Graph Modeling Language (GML)."""

import html
import re
from typing import NamedTuple

from engine.errors import InputError
from engine.io.formats.graphs.parsed_graph import ParsedGraph

_TOKEN_PATTERN = re.compile(r'\n|#.*|"[^"]*"|[\[\]]|[^\s\[\]]+')
_ELEMENT_DEPTH = 3  # the document, the graph, and a node or an edge


class _Block(NamedTuple):
    """A bracketed list of key-value pairs."""

    key: str
    line_number: int
    values: dict[str, str]


def parse_gml(data: bytes) -> ParsedGraph:
    """Parse a GML file. Nested attributes get dotted names."""
    graph = ParsedGraph()
    open_blocks = [_Block("", 0, {})]
    line_number = 1
    key = ""
    for match in _TOKEN_PATTERN.finditer(data.decode()):
        token = match[0]
        line_number += token.count("\n")
        if token[0] in "\n#":
            continue
        if token == "[":
            open_blocks.append(_Block(key, line_number, {}))
        elif token == "]":
            if len(open_blocks) == 1:
                raise _build_bracket_error(f"has an unmatched closing bracket on line {line_number:,}", line_number)
            _close_block(graph, open_blocks)
        elif not key:
            key = token
            continue
        else:
            open_blocks[-1].values[key] = _unescape_value(token)
        key = ""
    if len(open_blocks) > 1:
        line_number = open_blocks[-1].line_number
        raise _build_bracket_error(f"is truncated: the bracket on line {line_number:,} is never closed", line_number)
    return graph


def _close_block(graph: ParsedGraph, open_blocks: list[_Block]) -> None:
    """Pop the innermost block, and store its values in `graph` or in the enclosing block."""
    key, line_number, values = open_blocks.pop()
    if key == "node":
        graph.add_node(line_number, values.pop("id", ""), values)
    elif key == "edge":
        graph.add_link(line_number, values)
    elif key == "graph":
        graph.directed = values.get("directed") == "1"
    elif key == "graphics":
        open_blocks[-1].values.update({axis: values[axis] for axis in "xy" if axis in values})
    elif len(open_blocks) == _ELEMENT_DEPTH:
        open_blocks[-1].values.update({f"{key}.{name}": value for name, value in values.items()})


def _unescape_value(token: str) -> str:
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), token.strip('"'))


def _build_bracket_error(cause: str, line_number: int) -> InputError:
    return InputError(f"The GML {cause}. Export it again.", code="invalid_gml", values={"line": line_number})
