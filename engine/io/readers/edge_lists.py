"""Conversion of an edge table or a parsed graph to an edge list."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.diagnostics import Diagnostic
from engine.formatting import format_count, format_list, quote_text
from engine.io.columns.endpoints import infer_direction, select_endpoint_columns, skip_unrecognized_header
from engine.io.columns.factorization import renumber_by_first_occurrence
from engine.io.columns.ids import parse_ids, report_rounded_ids
from engine.io.columns.selection import OptionalColumn
from engine.io.columns.weights import parse_weights
from engine.io.formats.arrow import to_mask, to_string_array
from engine.io.formats.files import TableFile, TableInput
from engine.io.formats.graphs.parsed_graph import ParsedGraph
from engine.io.formats.records import RecordBuffer
from engine.io.formats.text_table import TextTable

_GRAPH_ENDPOINT_COLUMNS = ("source", "target")


@dataclass(frozen=True, kw_only=True)
class EdgeList:
    """The links of a file, before duplicates are merged and self-loops are dropped."""

    ids: pa.Array
    endpoints: IntArray  # indices into `ids`, of shape (link_count, 2)
    weights: FloatArray
    line_numbers: IntArray
    directed: bool
    diagnostics: list[Diagnostic]
    file_name: str
    sheet: str
    node_attributes: pd.DataFrame | None = None  # one row per id


def convert_edge_table(
    table: TextTable, source: str | None, target: str | None, directed: bool | None, weight: OptionalColumn
) -> EdgeList:
    """Return the links in `table`. The other arguments are those of `read_network`."""
    source = table.resolve_column(source, "source")
    target = table.resolve_column(target, "target")
    direction = infer_direction(table, select_endpoint_columns(table, source, target), directed)
    source, target = direction.endpoint_columns
    table.resolved_arguments.update(source=source, target=target, weight=False)
    endpoints, ids = parse_ids(table, source, target)
    skip_unrecognized_header(table, endpoints)
    # The text of a large file takes more memory than its links, so release it early.
    table.cells = table.cells.drop_columns([source, target])
    pa.default_memory_pool().release_unused()
    weights = parse_weights(table, weight, direction.endpoint_columns)
    endpoints, ids = renumber_by_first_occurrence(endpoints[table.keep_mask], ids)
    return _build_edge_list(table, ids, endpoints, weights, direction.directed, direction.mutual_mask)


def convert_graph(graph: ParsedGraph, file: TableInput, directed: bool | None, weight: OptionalColumn) -> EdgeList:
    """Return the links and node attributes in `graph`. A graph file delimits its ids, so they are not cleaned."""
    table = _build_link_table(graph, file)
    weights = parse_weights(table, weight, _GRAPH_ENDPOINT_COLUMNS) if len(graph.links) else np.ones(0)
    weight_column = table.resolved_arguments["weight"]
    if dropped_columns := [quote_text(name) for name in table.column_names[2:] if name != weight_column]:
        message = f"A link keeps only its weight, and not {format_list(dropped_columns)}"
        table.add_assumption(message, code="link_attributes_dropped")

    endpoint_ids = [table.cells[name].filter(table.keep_mask).combine_chunks() for name in _GRAPH_ENDPOINT_COLUMNS]
    ids = pa.concat_arrays([to_string_array(list(graph.nodes)), *endpoint_ids]).unique()
    if undeclared_count := len(ids) - len(graph.nodes):
        message = f"Added {format_count(undeclared_count, 'node')} that only links name"
        table.add_assumption(message, code="undeclared_nodes")
    report_rounded_ids(table, ids)

    mutual_mask = None
    if directed is None:
        directed, mutual_mask = _infer_graph_direction(graph, table)
    endpoints = np.column_stack([pc.index_in(column, ids).to_numpy() for column in endpoint_ids])
    edge_list = _build_edge_list(table, ids, endpoints, weights, directed, mutual_mask)
    return replace(edge_list, node_attributes=_build_node_attributes(graph).reindex(range(len(ids))))


def _build_link_table(graph: ParsedGraph, file: TableInput) -> TextTable:
    """Return the links of `graph` as a table with the parser's diagnostics, and skip those without an endpoint."""
    table = TextTable(
        graph.links.to_arrow(),
        graph.links.line_numbers,
        file_name=graph.file_name,
        sheet=graph.sheet,
        diagnostics=list(graph.diagnostics),
    )
    table.attach_to(file)
    if isinstance(file, TableFile):
        file.is_graph = True
    table.resolved_arguments["weight"] = False
    for description, lines in graph.skipped_lines.items():
        table.add_diagnostic("skipped", f"Skipped each {description}", lines, code="graph_elements_skipped")
    if graph.duplicate_node_lines:
        message = "Merged nodes with a repeated id"
        table.add_diagnostic("merged", message, graph.duplicate_node_lines, code="duplicate_nodes_merged")
    lacks_endpoint = pc.or_(pc.equal(table.cells["source"], ""), pc.equal(table.cells["target"], ""))
    table.skip_rows(to_mask(lacks_endpoint), "with no source or no target", code="missing_id")
    return table


def _infer_graph_direction(graph: ParsedGraph, table: TextTable) -> tuple[bool, BoolArray | None]:
    """Return whether the network is directed and, if it is, a mask of its undirected links."""
    if not graph.link_directions:
        return graph.directed, None
    is_directed = np.array([graph.directed if value is None else value for value in graph.link_directions], bool)
    if not is_directed.any():
        return False, None
    message = "Read each undirected link among the directed ones as a link each way"
    table.add_assumption(message, ~is_directed, code="mixed_directions")
    return True, ~is_directed


def _build_node_attributes(graph: ParsedGraph) -> pd.DataFrame:
    records = RecordBuffer(graph.node_columns)
    for attributes in graph.nodes.values():
        records.append(attributes)
    return records.to_arrow().to_pandas()


def _build_edge_list(
    table: TextTable,
    ids: pa.Array,
    endpoints: IntArray,
    weights: FloatArray,
    directed: bool,
    mutual_mask: BoolArray | None,
) -> EdgeList:
    """Return the kept rows as links, with a reverse link for each row in `mutual_mask`.

    `endpoints` has only the kept rows of `table`. `weights` and `mutual_mask` have all rows.
    """
    table.resolved_arguments["directed"] = directed
    weights = weights[table.keep_mask]
    line_numbers = table.line_numbers[table.keep_mask]
    if mutual_mask is not None:
        needs_reverse = mutual_mask[table.keep_mask] & (endpoints[:, 0] != endpoints[:, 1])
        endpoints = np.concatenate([endpoints, endpoints[needs_reverse, ::-1]])
        weights = np.concatenate([weights, weights[needs_reverse]])
        line_numbers = np.concatenate([line_numbers, line_numbers[needs_reverse]])
    return EdgeList(
        ids=ids,
        endpoints=endpoints,
        weights=weights,
        line_numbers=line_numbers,
        directed=directed,
        diagnostics=table.diagnostics,
        file_name=table.file_name,
        sheet=table.sheet,
    )
