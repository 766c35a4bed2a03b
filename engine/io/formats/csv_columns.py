"""Parsing of strict CSV whose rows may have different numbers of cells."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from engine.errors import InputError
from engine.io.formats.dialect import Dialect
from engine.io.formats.limits import MAX_COLUMNS

# A row must fit in one block, and the parser allocates several times the block size, so try a small block first.
_BLOCK_SIZES = (1 << 20, 1 << 24)

type _RaggedRows = dict[int, dict[int, str]]  # row text, by cell count and then by row index


def split_columns(body: bytes | memoryview, dialect: Dialect, column_count: int) -> list[pa.ChunkedArray]:
    """Return `column_count` columns, and one more with the concatenated excess cells of each row."""
    cells, ragged_rows = _parse_rows(body, dialect.delimiter, dialect.column_count, column_count)
    if not ragged_rows:
        return list(cells.columns)
    tables = [cells]
    for cell_count, rows in ragged_rows.items():
        text = "\n".join([*rows.values(), ""]).encode()
        tables.append(_parse_rows(text, dialect.delimiter, cell_count, column_count)[0])
    ragged_indices = np.concatenate([np.fromiter(rows, int) for rows in ragged_rows.values()])
    regular_indices = np.delete(np.arange(len(cells) + len(ragged_indices)), ragged_indices)
    order = np.argsort(np.concatenate([regular_indices, ragged_indices]), kind="stable")
    return list(pa.concat_tables(tables).take(order).columns)


def _parse_rows(
    text: bytes | memoryview, delimiter: str, cell_count: int, column_count: int
) -> tuple[pa.Table, _RaggedRows]:
    """Parse the rows with `cell_count` cells into `column_count + 1` columns, and return the other rows unparsed."""
    columns, ragged_rows = _read_csv(text, delimiter, cell_count)
    empty_column = pa.repeat("", len(columns[0]))
    excess = pc.binary_join_element_wise(*columns[column_count:], "") if cell_count > column_count else empty_column
    padding = [empty_column] * (column_count - cell_count)
    names = [str(index) for index in range(column_count + 1)]
    return pa.table([*columns[:column_count], *padding, excess], names=names), ragged_rows


def _read_csv(text: bytes | memoryview, delimiter: str, cell_count: int) -> tuple[list[pa.ChunkedArray], _RaggedRows]:
    if cell_count > MAX_COLUMNS:
        raise InputError(
            f"A row exceeds the limit of {MAX_COLUMNS:,} cells. Check the line endings.", code="too_many_cells"
        )
    ragged_rows: _RaggedRows = defaultdict(dict)

    def collect_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        ragged_rows[row.actual_columns][row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(cell_count)]
    parse_options = pyarrow.csv.ParseOptions(
        delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=collect_ragged_row
    )
    convert_options = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    for block_size in _BLOCK_SIZES:
        read_options = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size)
        try:
            table = pyarrow.csv.read_csv(pa.BufferReader(text), read_options, parse_options, convert_options)
        except pa.ArrowInvalid:
            continue
        return table.columns, ragged_rows
    raise InputError("A row is malformed or longer than 16 MB. Check its quotes and line endings.", code="invalid_row")
