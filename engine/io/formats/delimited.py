"""Parsing of delimited text into a `TextTable`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, IntArray
from engine.errors import Argument, InputError
from engine.formatting import format_count
from engine.io.formats.arrow import to_mask
from engine.io.formats.csv_columns import split_columns
from engine.io.formats.csv_normalization import normalize_csv
from engine.io.formats.dialect import Dialect
from engine.io.formats.limits import check_table_shape
from engine.io.formats.text_table import TextTable, make_column_names

HEADER_NOT_DETECTED = "header_not_detected"  # a diagnostic code


def parse_delimited(data: bytes, dialect: Dialect, file_name: str, sheet: str = "") -> TextTable:
    """Parse `data`, and skip its titles, comments, blank rows, overlong rows and repeated headers."""
    *preamble_lines, body = data.split(b"\n", dialect.preamble_line_count)
    header = dialect.header or []
    column_count = len(header) or dialect.column_count
    line_count = body.count(b"\n")
    check_table_shape(line_count, max(dialect.column_count, column_count))
    body, comment_lines = normalize_csv(body, dialect)
    if not body or body.isspace():
        raise InputError(
            "The table has a header but no rows of data. Check that the export finished.", code="empty_table"
        )
    first_lines = [*preamble_lines[-1:], body[: body.find(b"\n")]]
    has_padded_delimiters = all(f"{dialect.delimiter} ".encode() in line for line in first_lines)

    # If normalization changed nothing, parse a view of `data`, so that the copy of a large file is released.
    rows = memoryview(data)[len(data) - len(body) :] if data.endswith(body) else body
    del body
    columns = split_columns(rows, dialect, column_count)
    line_numbers = _compute_line_numbers(columns, dialect.preamble_line_count + 1, line_count)
    overflow_mask = to_mask(pc.not_equal(pc.utf8_trim_whitespace(columns.pop()), ""))
    if has_padded_delimiters:
        columns = [pc.utf8_ltrim(column, " ") for column in columns]

    table = TextTable(
        pa.table(columns, names=make_column_names(header or [""] * column_count)),
        line_numbers,
        file_name=file_name,
        has_header=bool(header),
        delimiter=dialect.delimiter,
        preamble=b"\n".join(preamble_lines).decode(),
        sheet=sheet,
    )
    _report_layout(table, dialect, comment_lines)
    _skip_non_data_rows(table, header, overflow_mask)
    return table


def _compute_line_numbers(columns: list[pa.ChunkedArray], first_line: int, line_count: int) -> IntArray:
    """Return the first line of each row, allowing for line breaks inside quoted cells."""
    line_numbers = np.arange(len(columns[0]), dtype=np.int32) + first_line
    if len(line_numbers) != line_count:
        break_counts = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        line_numbers += np.cumsum(break_counts, dtype=np.int32) - break_counts
    return line_numbers


def _report_layout(table: TextTable, dialect: Dialect, comment_lines: list[int]) -> None:
    if skipped_lines := (*dialect.title_lines, *comment_lines):
        message = f"Skipped {format_count(len(skipped_lines), 'title or comment line')}"
        table.add_diagnostic("skipped", message, skipped_lines, code="comment_lines_skipped")
    if dialect.is_header_ambiguous:
        message = "Read the first row as data, since nothing marks it as a header. If it is one, set "
        table.add_assumption((message, Argument("header", True)), code=HEADER_NOT_DETECTED)


def _skip_non_data_rows(table: TextTable, header: list[str], overflow_mask: BoolArray) -> None:
    column_count = len(table.column_names)
    blank_mask = _find_equal_rows(table, [""] * column_count) & ~overflow_mask
    table.keep_mask &= ~blank_mask
    reason = f"with more than {format_count(column_count, 'cell')}, perhaps from a missing pair of quotes"
    table.skip_rows(overflow_mask, reason, code="excess_cells")
    if header:
        table.skip_rows(_find_equal_rows(table, header), "repeating the header", code="repeated_header")


def _find_equal_rows(table: TextTable, cells: Sequence[str]) -> BoolArray:
    """Return a mask of the rows that equal `cells`, ignoring surrounding whitespace."""
    equal_mask = np.ones(table.row_count, bool)
    for column, cell in zip(table.column_names, cells, strict=True):
        if not equal_mask.any():
            break
        equal_mask &= to_mask(pc.equal(table.get_text(column), cell.strip()))
    return equal_mask
