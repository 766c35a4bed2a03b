"""Reading any tabular format into a `TextTable`."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import IntArray
from engine.errors import InputError
from engine.formatting import format_count
from engine.io.formats.csv_normalization import truncate_rows
from engine.io.formats.dataframes import convert_dataframe
from engine.io.formats.delimited import parse_delimited
from engine.io.formats.dialect import detect_dialect
from engine.io.formats.files import (
    FileContent,
    InputFile,
    TableFile,
    TableInput,
    as_table_file,
    get_file_name,
    load_content,
)
from engine.io.formats.header_aliases import HEADER_KEYWORDS, normalize_column_name
from engine.io.formats.json_records import parse_json, parse_json_lines, to_records
from engine.io.formats.limits import MAX_CELLS, check_line_count
from engine.io.formats.parquet import parse_parquet
from engine.io.formats.signatures import FileFormat
from engine.io.formats.text_table import TextTable, make_column_names
from engine.io.formats.workbooks import LINE_BREAK_PLACEHOLDER, Workbook

_HEAD_MARGIN_ROWS = 100  # allows for title rows and skipped rows


def read_table(
    file: TableInput,
    max_lines: int,
    *,
    header: bool | None = None,
    expected_columns: Iterable[object] = (),
    sheet_aliases: Sequence[str] = (),
) -> TextTable:
    """Read a file or a DataFrame as a table of text.

    Parameters
    ----------
    file : path, binary file object, TableFile or DataFrame
        The input.
    max_lines : int
        The limit on the number of lines.
    header : bool, optional
        Whether the first row holds column names. Overrides the option of a `TableFile`.
    expected_columns : iterable
        The reader's column arguments. Those that are strings help to locate the header.
    sheet_aliases : sequence of str
        Lowercase names of the sheet to prefer in a workbook.
    """
    if isinstance(file, pd.DataFrame):
        check_line_count(len(file), max_lines)
        table = _build_table(convert_dataframe(file))
        table.has_header = not isinstance(file.columns, pd.RangeIndex)
        _check_not_empty(table)
        return table
    content = load_content(file, max_lines)
    return parse_table(
        content, file, max_lines, header=header, expected_columns=expected_columns, sheet_aliases=sheet_aliases
    )


def read_table_head(file: InputFile, row_count: int) -> TextTable:
    """Read at least the first `row_count` rows of `file`, and little more if its format allows a partial read."""
    content = load_content(file, MAX_CELLS, head_only=True)
    if content.format is FileFormat.JSON:
        content = load_content(file, MAX_CELLS)
    return parse_table(content, file, MAX_CELLS, head_row_count=row_count + _HEAD_MARGIN_ROWS)


def parse_table(
    content: FileContent,
    file: InputFile,
    max_lines: int,
    *,
    header: bool | None = None,
    expected_columns: Iterable[object] = (),
    sheet_aliases: Sequence[str] = (),
    head_row_count: int | None = None,
) -> TextTable:
    """Parse the loaded `content` of `file`, as `read_table` does. Stop after about `head_row_count` rows."""
    table_file = as_table_file(file)
    file_name = get_file_name(file)
    if header is None:
        header = table_file.header
    keywords = HEADER_KEYWORDS | {normalize_column_name(name) for name in expected_columns if isinstance(name, str)}
    match content.format:
        case FileFormat.DELIMITED:
            dialect = detect_dialect(content.data, header, keywords)
            text = truncate_rows(content.data, dialect, head_row_count) if head_row_count else content.data
            table = parse_delimited(text, dialect, file_name)
        case FileFormat.EXCEL:
            table = _parse_sheet(Workbook(content.data), table_file, header, keywords, sheet_aliases, head_row_count)
        case FileFormat.PARQUET:
            table = _build_table(parse_parquet(content.data, max_lines, head_row_count), file_name)
        case FileFormat.JSON:
            table = _build_table(to_records(parse_json(content.data)).to_arrow(), file_name)
        case FileFormat.JSON_LINES:
            table = _parse_json_lines_table(content.data, file_name)
        case _:
            raise InputError(
                f"The file is {content.format}, which is supported only for networks. Load it as the network, or "
                "save the table as CSV.",
                code="not_a_table",
            )
    table.diagnostics[:0] = content.diagnostics
    _check_not_empty(table)
    table.attach_to(table_file)
    return table


def _parse_sheet(
    workbook: Workbook,
    table_file: TableFile,
    header: bool | None,
    keywords: Collection[str],
    sheet_aliases: Sequence[str],
    head_row_count: int | None,
) -> TextTable:
    table_file.sheets = workbook.sheet_names
    sheet = workbook.select_sheet(table_file.sheet, sheet_aliases)
    table_file.found["sheet"] = sheet
    has_several_sheets = len(workbook.sheet_names) > 1
    text = workbook.to_csv(sheet, head_row_count)
    dialect = detect_dialect(text, header, keywords, delimiters=",")
    table = parse_delimited(text, dialect, get_file_name(table_file), sheet if has_several_sheets else "")
    columns = [pc.replace_substring(column, LINE_BREAK_PLACEHOLDER, "\n") for column in table.cells.columns]
    names = [name.replace(LINE_BREAK_PLACEHOLDER, " ") for name in table.column_names]
    table.cells = pa.table(columns, names=make_column_names(names))
    if has_several_sheets and table_file.sheet is None:
        table.add_assumption(f"Chose this sheet, of {len(workbook.sheet_names)}", code="sheet_inferred")
    return table


def _parse_json_lines_table(data: bytes, file_name: str) -> TextTable:
    records, invalid_lines = parse_json_lines(data)
    table = _build_table(records.to_arrow(), file_name, records.line_numbers)
    if invalid_lines:
        message = f"Skipped {format_count(len(invalid_lines), 'line')} with no valid JSON object"
        table.add_diagnostic("skipped", message, invalid_lines, code="invalid_json_lines")
    return table


def _build_table(cells: pa.Table, file_name: str = "", line_numbers: IntArray | None = None) -> TextTable:
    """Wrap `cells` in a table with unique column names. `line_numbers` defaults to the row numbers."""
    if line_numbers is None:
        line_numbers = np.arange(1, len(cells) + 1)
    return TextTable(cells.rename_columns(make_column_names(cells.column_names)), line_numbers, file_name=file_name)


def _check_not_empty(table: TextTable) -> None:
    if not table.keep_mask.any():
        raise InputError("The table has no rows of data. Check that the export finished.", code="empty_table")
