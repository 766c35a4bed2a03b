"""Size limits on input files."""

from engine.errors import InputError
from engine.formatting import format_count

MAX_BYTES = 1_000_000_000
MAX_DOCUMENT_BYTES = 300_000_000  # for the formats that are parsed in Python
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
MAX_LINKS = 10_000_000
MAX_NODES = 10_000_000


def check_byte_count(byte_count: int) -> None:
    """Raise `InputError` if `byte_count` exceeds the limit for any decompressed file."""
    _check_byte_limit(byte_count, MAX_BYTES)


def check_document_byte_count(byte_count: int) -> None:
    """Raise `InputError` if `byte_count` exceeds the limit for a workbook, a graph file or a JSON document."""
    _check_byte_limit(byte_count, MAX_DOCUMENT_BYTES)


def check_line_count(line_count: int, max_lines: int) -> None:
    """Raise `InputError` if `line_count` exceeds `max_lines`."""
    if line_count > max_lines:
        raise InputError(
            f"The table exceeds the limit of {max_lines:,} lines. Load a subset.",
            code="too_many_lines",
            values={"limit": max_lines},
        )


def check_table_shape(row_count: int, column_count: int) -> None:
    """Raise `InputError` if a table of this shape has too many columns or cells."""
    if column_count > MAX_COLUMNS or row_count * column_count > MAX_CELLS:
        raise InputError(
            f"The table exceeds the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Remove unused columns.",
            code="too_many_cells",
        )


def check_graph_size(count: int, max_count: int, noun: str) -> None:
    """Raise `InputError` if `count` exceeds `max_count`. `noun` is "node" or "link"."""
    if count > max_count:
        raise InputError(
            f"The network exceeds the limit of {format_count(max_count, noun)}. Load a subset.",
            code="network_too_large",
            values={"limit": max_count},
        )


def _check_byte_limit(byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise InputError(
            f"The file exceeds the limit of {max_bytes // 10**6:,} MB for its format. Load a subset.",
            code="file_too_large",
            values={"limit": max_bytes},
        )
