"""Detection and parsing of tables that are adjacency matrices."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.arrays import BoolArray, IntArray
from engine.errors import InputError
from engine.io.columns.numbers import parse_numbers
from engine.io.formats.delimited import HEADER_NOT_DETECTED
from engine.io.formats.graphs.parsed_graph import ParsedGraph
from engine.io.formats.text_table import TextTable

_BLANK_CELLS = ("", "-", "na", "nan")


def parse_adjacency_matrix(table: TextTable) -> ParsedGraph | None:
    """Return the graph with a link from each row to its nonzero columns, or None if `table` is not a matrix."""
    names = table.column_names
    if table.keep_mask.sum() > len(names) + 1 or len(names) < 3:
        return None
    rows = np.flatnonzero(table.keep_mask)
    label_column, *value_columns = names
    row_labels = table.get_text(label_column).take(rows).to_pylist()
    if table.has_header:
        if sorted(row_labels) == sorted(value_columns):
            return _build_graph(table, rows, columns=row_labels, ids=row_labels)
        if len(rows) > 2 and row_labels[:3] == value_columns[:3]:
            raise InputError(
                "This looks like an adjacency matrix, but its rows and columns name different nodes. Use the same "
                "nodes for both.",
                code="matrix_labels_mismatch",
            )
    else:
        column_labels = [table.get_text(name)[int(rows[0])].as_py() for name in value_columns]
        if row_labels[1:] == column_labels and len(set(column_labels)) == len(value_columns) > 2:
            return _build_graph(table, rows[1:], columns=value_columns, ids=column_labels)
    return _parse_unlabeled_matrix(table, rows)


def _parse_unlabeled_matrix(table: TextTable, rows: IntArray) -> ParsedGraph | None:
    """Parse a square of numbers that is binary or has a zero diagonal. Ids are the column names or numbers."""
    names = table.column_names
    if len(rows) != len(names):
        return None
    values = np.column_stack([parse_numbers(table, name)[rows] for name in names])
    if np.isnan(values).any() or (values.diagonal().any() and not np.isin(values, (0, 1)).all()):
        return None
    ids = names if table.has_header else [str(index + 1) for index in range(len(rows))]
    return _build_graph(table, rows, columns=names, ids=ids)


def _build_graph(table: TextTable, rows: IntArray, columns: list[str], ids: list[str]) -> ParsedGraph:
    """Build the graph in which node `ids[i]` has the row `rows[i]` and the column `columns[i]`."""
    cells = np.column_stack([pc.utf8_lower(table.get_text(name).take(rows)).to_numpy() for name in columns])
    numbers = np.column_stack([parse_numbers(table, name)[rows] for name in columns])
    is_blank = np.logical_or.reduce([cells == blank for blank in _BLANK_CELLS])
    weights = np.where(is_blank, 0, np.where(cells == "x", 1, numbers))

    graph = ParsedGraph()
    if np.array_equal(weights, weights.T, equal_nan=True):
        weights = np.triu(weights)
    else:
        graph.directed = not _is_half_matrix(cells, is_blank)
    direction = "each row influences its columns" if graph.directed else "links run both ways"
    table.add_assumption(f"Read the table as an adjacency matrix, in which {direction}", code="adjacency_matrix")
    graph.diagnostics = [diagnostic for diagnostic in table.diagnostics if diagnostic.code != HEADER_NOT_DETECTED]
    graph.file_name = table.file_name
    graph.sheet = table.sheet

    line_numbers = table.line_numbers[rows].tolist()
    for line_number, node_id in zip(line_numbers, ids, strict=True):
        graph.add_node(line_number, node_id, {})
    for row, column in np.argwhere(weights != 0).tolist():
        # An invalid cell keeps its text, so that the weight parser reports it.
        weight = cells[row, column] if np.isnan(weights[row, column]) else str(weights[row, column])
        graph.add_link(line_numbers[row], {"source": ids[row], "target": ids[column], "weight": weight})
    return graph


def _is_half_matrix(cells: NDArray[np.object_], is_blank: BoolArray) -> bool:
    """Return whether one triangle is blank while the other writes its zeros, as in half of a symmetric matrix."""
    upper = np.triu(np.ones(cells.shape, bool), 1)
    return any(is_blank[triangle].all() and (cells[triangle.T] == "0").any() for triangle in (upper, upper.T))
