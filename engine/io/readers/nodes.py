"""Reading of a node table, and its join to the ids of the links."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import IntArray
from engine.data.diagnostics import Diagnostic
from engine.errors import InputError
from engine.formatting import format_count, quote_text
from engine.io.columns.factorization import renumber_by_first_occurrence
from engine.io.columns.ids import parse_ids
from engine.io.columns.loose_ids import normalize_ids
from engine.io.formats.arrow import is_all_empty, match_pattern, to_mask
from engine.io.formats.files import TableFile, TableInput, attribute_errors_to
from engine.io.formats.header_aliases import (
    DIRECTED_ENDPOINT_ALIASES,
    NEUTRAL_ENDPOINT_ALIASES,
    NODE_ALIASES,
    TEXT_ALIASES,
    normalize_column_name,
)
from engine.io.formats.limits import MAX_NODES
from engine.io.formats.tables import read_table
from engine.io.formats.text_table import TextTable
from engine.io.readers.joins import match_ids

NODE_SHEET_ALIASES = ("nodes", "vertices", "elements", "people", "users")
# Only the most common pairs: the others, such as "user" and "friend", also occur in node tables.
_EDGE_TABLE_ALIASES = NEUTRAL_ENDPOINT_ALIASES[:2] + DIRECTED_ENDPOINT_ALIASES[:6]
_TOTAL_ROW_LABELS = ("total", "totals", "grandtotal", "sum")
_SINGLE_VALUED_ALIASES = (*NODE_ALIASES, "x", "y")


def join_node_table(
    file: TableInput, node_id: str | None, linked_ids: pa.Array, loose_ids: bool
) -> tuple[pa.Array, pd.DataFrame, list[Diagnostic]]:
    """Read a node table, and outer-join it to `linked_ids` on the column `node_id`.

    Returns
    -------
    ids : pyarrow.Array
        The ids of the node table, followed by the remaining `linked_ids`.
    attributes : DataFrame
        The other columns, with one row per id.
    diagnostics : list of Diagnostic
        The match rate, followed by the table's diagnostics.
    """
    with attribute_errors_to(file):
        table = _read_node_table(file, node_id, linked_ids)
        id_column = table.resolve_column(node_id, "node_id") or _detect_id_column(table, linked_ids)
        table.resolved_arguments["node_id"] = id_column
        codes, ids = parse_ids(table, id_column)
        _skip_total_row(table, codes[:, 0], ids, linked_ids)
        codes, ids = renumber_by_first_occurrence(codes[table.keep_mask, 0], ids)
        ids, match_diagnostic = _match_linked_ids(table, id_column, ids, linked_ids, loose_ids)
    if isolated_count := int((~to_mask(pc.is_in(ids, linked_ids))).sum()):
        table.add_assumption(f"Kept {format_count(isolated_count, 'node')} with no link", code="isolated_nodes")
    columns = [name for name in table.column_names if name != id_column and not _is_padding_column(table, name)]
    attributes = _merge_duplicate_rows(table, table.cells.select(columns).filter(table.keep_mask).to_pandas(), codes)
    ids = pa.concat_arrays([ids, linked_ids.filter(pc.invert(pc.is_in(linked_ids, ids)))])
    return ids, attributes.reindex(range(len(ids))), [match_diagnostic, *table.diagnostics]


def _read_node_table(file: TableInput, node_id: str | None, linked_ids: pa.Array) -> TextTable:
    """Read `file`, and treat an undetected first row as the header if it has neither a linked id nor an integer."""
    table = read_table(file, MAX_NODES, expected_columns=[node_id], sheet_aliases=NODE_SHEET_ALIASES)
    is_header_given = isinstance(file, TableFile) and file.header is not None
    if table.has_header or not table.delimiter or is_header_given:
        return table
    first_row = pa.array([column[0].as_py().strip() for column in table.cells.columns])
    is_linked = to_mask(pc.is_in(normalize_ids(first_row), normalize_ids(linked_ids)))
    if is_linked.any() or match_pattern(first_row, r"^\d+$").any():
        return table
    return read_table(file, MAX_NODES, header=True, sheet_aliases=NODE_SHEET_ALIASES)


def _match_linked_ids(
    table: TextTable, id_column: str, ids: pa.Array, linked_ids: pa.Array, loose_ids: bool
) -> tuple[pa.Array, Diagnostic]:
    """Return `ids` with the links' spelling of each loose match, because other files are matched to that spelling."""
    linked_id_list = linked_ids.to_pylist()
    matched_ids, diagnostic = match_ids(
        linked_id_list, ids.to_pylist(), "linked node", f"the column {quote_text(id_column)}", loose_ids=loose_ids
    )
    if matched_ids != linked_id_list:
        ids = pc.coalesce(linked_ids.take(pc.index_in(ids, pa.array(matched_ids, pa.string()))), ids)
    return ids, replace(diagnostic, file=table.file_name, sheet=table.sheet)


def _skip_total_row(table: TextTable, codes: IntArray, ids: pa.Array, linked_ids: pa.Array) -> None:
    last_row = np.flatnonzero(table.keep_mask)[-1]
    last_id = ids[codes[last_row]].as_py()
    if normalize_column_name(last_id) in _TOTAL_ROW_LABELS and pc.index(linked_ids, last_id).as_py() < 0:
        table.skip_rows(table.line_numbers == table.line_numbers[last_row], "of totals", code="total_row")


def _is_padding_column(table: TextTable, column: str) -> bool:
    return column.startswith("column ") and is_all_empty(table.cells[column])


def _detect_id_column(table: TextTable, linked_ids: pa.Array) -> str:
    """Return the column that matches the most `linked_ids`, preferring columns with an id-like name."""
    if any(table.find_column([tail]) and table.find_column([head]) for tail, head in _EDGE_TABLE_ALIASES):
        raise InputError(
            f"This looks like an edge table, with {table.format_column_names()}. Load it as the edge table.",
            code="not_a_node_table",
        )
    linked_keys = normalize_ids(linked_ids)

    @cache
    def count_matches(column: str) -> tuple[int, int]:
        """Return the loose and the exact match count. Ranking by the first finds columns that need `loose_ids`."""
        values = table.get_text(column).unique()
        loose_count = to_mask(pc.is_in(linked_keys, normalize_ids(values))).sum()
        exact_count = to_mask(pc.is_in(linked_ids, values)).sum()
        return int(loose_count), int(exact_count)

    names = table.column_names
    id_like_columns = [name for alias in NODE_ALIASES for name in names if normalize_column_name(name) == alias]
    preferred_column = max(id_like_columns or names[:1], key=count_matches)

    # In a table of posts, sequential post ids can match more nodes than the authors do.
    author_column = table.find_column(["author", "user", "account"], exclude=[preferred_column])
    if author_column and normalize_column_name(preferred_column) == "id" and table.find_column(TEXT_ALIASES):
        author_count = len(table.get_text(author_column).unique())
        id_count = len(table.get_text(preferred_column).unique())
        if author_count < id_count and count_matches(author_column)[0] * 2 > author_count:
            return author_column
    if count_matches(preferred_column)[0] > 0:
        return preferred_column
    best_column = max(names, key=count_matches)
    return best_column if count_matches(best_column)[0] * 2 > len(linked_ids) else preferred_column


def _merge_duplicate_rows(table: TextTable, attributes: pd.DataFrame, codes: IntArray) -> pd.DataFrame:
    """Return one row per code, with distinct values joined by newlines. Names and positions keep their first value."""
    is_duplicate = pd.Index(codes).duplicated()
    if not is_duplicate.any():
        return attributes
    message = f"Merged {format_count(int(is_duplicate.sum()), 'row')} with a repeated id, and joined their texts"
    lines = table.line_numbers[table.keep_mask][is_duplicate].tolist()
    table.add_diagnostic("merged", message, lines, code="duplicate_nodes_merged")
    node_count = np.count_nonzero(~is_duplicate)
    merged_columns = {}
    for name, values in attributes.items():
        max_value_count = 1 if normalize_column_name(str(name)) in _SINGLE_VALUED_ALIASES else None
        values_by_node: list[dict[str, None]] = [{} for _ in range(node_count)]  # ordered sets
        for code, value in zip(codes.tolist(), values.tolist(), strict=True):
            if value.strip():
                values_by_node[code][value] = None
        merged_columns[name] = ["\n".join(list(node_values)[:max_value_count]) for node_values in values_by_node]
    return pd.DataFrame(merged_columns, dtype="str")
