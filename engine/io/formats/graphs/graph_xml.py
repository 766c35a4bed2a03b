"""GEXF and GraphML, parsed as a stream. Namespaces are ignored, because they vary by version and program."""

import re
from typing import NamedTuple
from xml.parsers import expat

from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.formats.graphs.parsed_graph import LINK_FIELDS, ParsedGraph

# XML 1.0 cannot represent control characters, so they use the Office Open XML escape, such as _x000B_.
_UNREPRESENTABLE_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})")
_ESCAPE_PATTERN = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")
_LINK_DIRECTIONS = {"directed": True, "true": True, "undirected": False, "mutual": False, "false": False}
_BUILT_IN_NODE_ATTRIBUTES = ("label", "x", "y", "start", "end")


def parse_graph_xml(data: bytes) -> ParsedGraph:
    """Parse a GEXF or GraphML file."""
    return _GraphXmlParser().parse(data)


def escape_control_characters(text: str) -> str:
    """Replace each character that XML cannot represent with an escape that `parse_graph_xml` reverses."""
    return _UNREPRESENTABLE_PATTERN.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _unescape_control_characters(text: str) -> str:
    return _ESCAPE_PATTERN.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


class _Element(NamedTuple):
    """A node or an edge whose end tag has not been reached."""

    line_number: int
    tag: str
    xml_attributes: dict[str, str]
    values: dict[str, str]  # of the attributes that the file declares, by title


class _GraphXmlParser:
    """One parser for both formats, which differ mostly in their tag names. A scope is "node", "edge" or "all"."""

    def __init__(self) -> None:
        self._graph = ParsedGraph()
        self._has_root = False
        self._current_scope = ""
        self._current_key = ""
        self._titles: dict[tuple[str, str], str] = {}  # by scope and key
        self._declared_node_columns: set[str] = set()
        self._default_values: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        self._open_elements: list[_Element] = []
        self._text_parts: list[str] = []
        self._parser = expat.ParserCreate("utf-8")

    def parse(self, data: bytes) -> ParsedGraph:
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._handle_start_tag
        self._parser.EndElementHandler = self._handle_end_tag
        self._parser.CharacterDataHandler = self._text_parts.append
        self._parser.StartDoctypeDeclHandler = _reject_internal_subset
        try:
            self._parser.Parse(data.lstrip(b" \t"), True)
        except expat.ExpatError as error:
            raise InputError(
                f"The XML is invalid on line {error.lineno:,}: {expat.ErrorString(error.code)}. Export it again.",
                code="invalid_xml",
                values={"line": error.lineno},
            ) from None
        return self._graph

    def _handle_start_tag(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self._text_parts.clear()
        if not self._has_root:
            _check_root_tag(tag)
            self._has_root = True
        elif tag in ("node", "edge"):
            self._open_elements.append(_Element(self._parser.CurrentLineNumber, tag, attributes, {}))
        elif tag == "data":
            self._current_key = attributes.get("key", "")
        elif tag == "attvalue":
            self._store_value(attributes.get("for", attributes.get("id", "")), attributes.get("value", ""))
        elif tag in ("position", "Geometry") and self._open_elements:
            self._open_elements[-1].xml_attributes.update({axis: attributes.get(axis, "") for axis in "xy"})
        elif tag == "graph" and not self._open_elements:
            self._graph.directed = attributes.get("defaultedgetype", attributes.get("edgedefault")) == "directed"
        elif tag == "attributes":
            self._current_scope = attributes.get("class", "node")
        elif tag == "attribute":
            self._declare_attribute(attributes)
        elif tag == "key":
            self._current_scope = attributes.get("for", "all")
            self._declare_attribute(attributes)
        elif tag == "hyperedge":
            self._graph.skip_element(self._parser.CurrentLineNumber, "hyperedge")

    def _handle_end_tag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "node":
            self._add_node(self._open_elements.pop())
        elif tag == "edge":
            self._add_link(self._open_elements.pop())
        elif tag == "data":
            self._store_value(self._current_key, "".join(self._text_parts))
        elif tag == "NodeLabel" and self._open_elements:  # yEd
            self._open_elements[-1].xml_attributes.setdefault("label", "".join(self._text_parts).strip())
        elif tag == "default":
            for scope in self._get_current_scopes():
                if title := self._titles.get((scope, self._current_key)):
                    self._default_values[scope][title] = _unescape_control_characters("".join(self._text_parts))

    def _declare_attribute(self, attributes: dict[str, str]) -> None:
        self._current_key = attributes.get("id", "")
        if "yfiles.type" in attributes:  # yEd's drawing data
            return
        title = _unescape_control_characters(attributes.get("title", attributes.get("attr.name", self._current_key)))
        for scope in self._get_current_scopes():
            self._titles[scope, self._current_key] = title
        if self._current_scope == "node":
            self._graph.node_columns[title] = None
            self._declared_node_columns.add(title)

    def _get_current_scopes(self) -> list[str]:
        return [scope for scope in ("node", "edge") if self._current_scope in (scope, "all")]

    def _store_value(self, key: str, value: str) -> None:
        if not self._open_elements:
            return
        element = self._open_elements[-1]
        title = self._titles.get((element.tag, key))
        if title is not None:
            element.values[title] = _unescape_control_characters(value)

    def _add_link(self, element: _Element) -> None:
        attributes = element.xml_attributes
        # A declared attribute that is titled "source" or "target" must not become an endpoint.
        values = self._default_values["edge"] | element.values | {"source": "", "target": ""}
        values |= _select_attributes(attributes, *LINK_FIELDS)
        direction = attributes.get("type", attributes.get("directed", ""))
        self._graph.add_link(element.line_number, values, _LINK_DIRECTIONS.get(direction))

    def _add_node(self, element: _Element) -> None:
        attributes = element.xml_attributes
        if attributes.get("label") == attributes.get("id"):
            attributes.pop("label", None)
        # A declared column takes precedence over a built-in attribute of the same name.
        built_in_names = [name for name in _BUILT_IN_NODE_ATTRIBUTES if name not in self._declared_node_columns]
        values = _select_attributes(attributes, *built_in_names) | self._default_values["node"] | element.values
        self._graph.add_node(element.line_number, _unescape_control_characters(attributes.get("id", "")), values)


def _select_attributes(attributes: dict[str, str], *names: str) -> dict[str, str]:
    return {name: _unescape_control_characters(attributes[name]) for name in names if name in attributes}


def _check_root_tag(tag: str) -> None:
    if tag not in ("gexf", "graphml"):
        raise InputError(
            f"The file is XML with the root element {quote_text(tag)}. Export it as GEXF, GraphML or CSV.",
            code="unsupported_xml",
        )


def _reject_internal_subset(_name: str, _system_id: str | None, _public_id: str | None, has_subset: bool) -> None:
    if has_subset:
        raise InputError(
            "The XML can define entities, which may expand to huge or external content. Remove its DOCTYPE.",
            code="xml_entities",
        )
