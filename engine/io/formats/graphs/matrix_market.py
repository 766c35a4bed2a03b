"""The Matrix Market coordinate format."""

from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.formats.graphs.parsed_graph import LINK_FIELDS, ParsedGraph
from engine.io.formats.graphs.tokens import parse_node_count, tokenize_lines


def parse_matrix_market(data: bytes) -> ParsedGraph:
    """Parse a square, sparse, real or pattern matrix. Node ids are the row numbers, counted from 1."""
    banner = data[:1_000].lower().split()[:5]
    lines = tokenize_lines(data)
    size_line_number, sizes = next(lines, (1, []))
    if b"coordinate" not in banner or b"complex" in banner or len(sizes) != 3 or sizes[0] != sizes[1]:
        raise InputError(
            "The Matrix Market file is not a square, sparse, real matrix. Provide a row for each link.",
            code="unsupported_matrix",
        )
    row_count, _, entry_count = sizes

    graph = ParsedGraph()
    graph.directed = b"general" in banner
    for row_number in range(1, parse_node_count(row_count, size_line_number) + 1):
        graph.add_node(size_line_number, str(row_number), {})
    for line_number, tokens in lines:
        graph.add_link(line_number, dict(zip(LINK_FIELDS, tokens, strict=False)))
    if str(len(graph.links)) != entry_count:
        raise InputError(
            f"The file declares {quote_text(entry_count)} entries but has {len(graph.links):,}. Export it again.",
            code="entry_count_mismatch",
        )
    return graph
