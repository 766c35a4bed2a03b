"""Serialization of a network as GEXF 1.2 or GraphML."""

import re
from collections.abc import Iterator

from engine.data.network import Network
from engine.io.formats.graphs.graph_xml import escape_control_characters

type NodeColumns = dict[str, list[str]]  # the text of each node's value, or "" if it has none, by column name

_XML_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
# A column is declared numeric only if parsing it is lossless, which excludes "007" and ids of 19 digits.
_NUMERIC_TYPE_PATTERNS = {
    "long": re.compile(r"0|-?[1-9][0-9]{0,14}"),
    "double": re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+][0-9]+)?"),
}


def generate_gexf(network: Network, columns: NodeColumns) -> Iterator[str]:
    """Yield the lines of a GEXF document, without the XML declaration."""
    column_types = {name: _infer_attribute_type(values) for name, values in columns.items()}
    has_positions = all(column_types.get(axis, "string") != "string" for axis in "xy")
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">'
    yield f'<graph defaultedgetype="{_get_edge_type(network)}" mode="static">'
    yield '<attributes class="node">'
    for key, name in enumerate(columns):
        yield f'<attribute id="{key}" title="{_escape_xml(name)}" type="{column_types[name]}"/>'
    yield "</attributes>\n<nodes>"
    for index, (node_id, label) in enumerate(zip(network.ids, network.labels, strict=True)):
        values = "".join(f'<attvalue for="{key}" value="{value}"/>' for key, value in _get_node_values(columns, index))
        children = f"<attvalues>{values}</attvalues>" if values else ""
        if has_positions and columns["x"][index] and columns["y"][index]:
            children += f'<viz:position x="{columns["x"][index]}" y="{columns["y"][index]}" z="0"/>'
        yield f'<node id="{_escape_xml(node_id)}" label="{_escape_xml(label)}">{children}</node>'
    yield "</nodes>\n<edges>"
    for index, (tail, head, weight) in enumerate(_iterate_links(network)):
        yield f'<edge id="{index}" source="{tail}" target="{head}" weight="{weight}"/>'
    yield "</edges>\n</graph>\n</gexf>"


def generate_graphml(network: Network, columns: NodeColumns) -> Iterator[str]:
    """Yield the lines of a GraphML document, without the XML declaration."""
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for key, (name, values) in enumerate(columns.items()):
        attribute_type = _infer_attribute_type(values)
        yield f'<key id="d{key}" for="node" attr.name="{_escape_xml(name)}" attr.type="{attribute_type}"/>'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
    yield f'<graph edgedefault="{_get_edge_type(network)}">'
    for index, node_id in enumerate(network.ids):
        children = "".join(f'<data key="d{key}">{value}</data>' for key, value in _get_node_values(columns, index))
        yield f'<node id="{_escape_xml(node_id)}">{children}</node>'
    for tail, head, weight in _iterate_links(network):
        yield f'<edge source="{tail}" target="{head}"><data key="weight">{weight}</data></edge>'
    yield "</graph>\n</graphml>"


def _escape_xml(text: str) -> str:
    return escape_control_characters(text).translate(_XML_ENTITIES)


def _get_edge_type(network: Network) -> str:
    return "directed" if network.directed else "undirected"


def _infer_attribute_type(values: list[str]) -> str:
    unique_values = set(values) - {""}
    for attribute_type, pattern in _NUMERIC_TYPE_PATTERNS.items():
        if unique_values and all(map(pattern.fullmatch, unique_values)):
            return attribute_type
    return "string"


def _get_node_values(columns: NodeColumns, index: int) -> list[tuple[int, str]]:
    """Return the column key and the escaped text of each value that the node at `index` has."""
    return [(key, _escape_xml(values[index])) for key, values in enumerate(columns.values()) if values[index]]


def _iterate_links(network: Network) -> Iterator[tuple[str, str, float]]:
    """Yield the escaped tail id, the escaped head id and the weight of each link."""
    ids = [_escape_xml(node_id) for node_id in network.ids]
    for tail, head, weight in zip(*(array.tolist() for array in network.links), strict=True):
        yield ids[tail], ids[head], weight
