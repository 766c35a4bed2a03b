"""The parser for each graph file format."""

from collections.abc import Callable

from engine.io.formats.files import FileContent
from engine.io.formats.graphs.gml import parse_gml
from engine.io.formats.graphs.graph_json import parse_graph_json
from engine.io.formats.graphs.graph_xml import parse_graph_xml
from engine.io.formats.graphs.matrix_market import parse_matrix_market
from engine.io.formats.graphs.pajek import parse_pajek
from engine.io.formats.graphs.parsed_graph import ParsedGraph
from engine.io.formats.signatures import FileFormat

# Formats that always hold a graph. JSON can hold a graph or a table.
GRAPH_PARSERS: dict[FileFormat, Callable[[bytes], ParsedGraph]] = {
    FileFormat.GML: parse_gml,
    FileFormat.MATRIX_MARKET: parse_matrix_market,
    FileFormat.PAJEK: parse_pajek,
    FileFormat.XML: parse_graph_xml,
}


def parse_graph(content: FileContent) -> ParsedGraph | None:
    """Return the graph in `content`, or None if it holds a table."""
    if content.format is FileFormat.JSON:
        return parse_graph_json(content.data)
    parser = GRAPH_PARSERS.get(content.format)
    return None if parser is None else parser(content.data)
