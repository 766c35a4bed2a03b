"""Dialect detection for delimited text: the delimiter, the title lines and the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice, pairwise
from typing import NamedTuple

from engine.errors import InputError
from engine.io.formats.header_aliases import normalize_column_name

# A comment marker must be followed by a space, so that a hashtag can be an id. A Markdown code fence is a comment.
COMMENT_PATTERN = rb"(?:[#%]+(?: [^\n]*)?|```\w*)(?=\n)"
_NUMERIC_PATTERN = re.compile(r"[-+]?\.?\d[\d.,:/ TZe+-]*")
_DELIMITERS = "\t;|, "  # in order of preference: ties go to the delimiter that is rarer inside cells
_SAMPLE_BYTES = 120_000  # below the csv module's field size limit
_MAX_SCANNED_ROWS = 2_000
_MAX_SAMPLE_ROWS = 300
_MAX_TITLE_ROWS = 30


class Dialect(NamedTuple):
    """The layout of a delimited text file."""

    delimiter: str
    header: list[str] | None
    column_count: int  # the most common number of cells in a data row
    preamble_line_count: int  # the lines above the first data row, including the header
    title_lines: tuple[int, ...]  # the preamble lines that are neither blank nor the header
    is_header_ambiguous: bool


class _Row(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def nonempty_cells(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


def detect_dialect(
    data: bytes, header: bool | None, keywords: Collection[str], delimiters: str = _DELIMITERS
) -> Dialect:
    """Detect the dialect from the start of `data`. `keywords` are normalized names that identify a header row."""
    sample = data[:_SAMPLE_BYTES]
    text = re.sub(rb"(?m)^" + COMMENT_PATTERN, b"", sample).decode(errors="ignore")
    delimiter, rows = _detect_delimiter(text, delimiters, keywords)
    if header is not False and _is_missing_corner_cell(rows, text):
        rows[0] = rows[0]._replace(cells=["", *rows[0].cells])

    keyword_row_index = _find_keyword_row(rows, keywords)
    start_index = _find_first_table_row(rows) if keyword_row_index is None else keyword_row_index
    first_row, *other_rows = rows[start_index:]
    has_header = header
    if has_header is None:
        has_header = keyword_row_index is not None or _infer_header(first_row, other_rows, keywords)
    column_names = first_row.cells if has_header else None

    comments = _get_leading_comments(sample)
    if header is None and not has_header and comments:
        # NumPy and SNAP write the header as the last comment.
        last_comment_line = max(comments)
        comment_rows = _parse_rows(comments[last_comment_line].lstrip("#% "), delimiter)
        if _find_keyword_row(comment_rows, keywords) == 0 and len(comment_rows[0].cells) == len(first_row.cells):
            column_names = comment_rows[0].cells
            del comments[last_comment_line]

    return Dialect(
        delimiter=delimiter,
        header=column_names,
        column_count=_get_modal_cell_count(other_rows or [first_row]),
        preamble_line_count=first_row.last_line if has_header else first_row.first_line - 1,
        title_lines=(*comments, *(row.first_line for row in rows[:start_index])),
        is_header_ambiguous=has_header is None and not column_names,
    )


def _get_leading_comments(sample: bytes) -> dict[int, str]:
    """Return the comments above the first row, by line number."""
    match = re.match(rb"(?:(?:%s|[ \t]*)\n)*" % COMMENT_PATTERN, sample)
    lines = match[0].decode().split("\n") if match else []
    return {line_number: line for line_number, line in enumerate(lines, 1) if line.strip()}


def _detect_delimiter(text: str, delimiters: str, keywords: Collection[str]) -> tuple[str, list[_Row]]:
    """Return the highest-scoring delimiter, and the rows of `text` that it gives."""
    candidates = {delimiter: rows for delimiter in delimiters if (rows := _parse_rows(text, delimiter))}
    if not candidates:
        raise InputError("The file has no rows, only blank lines or comments. Check the export.", code="empty_table")
    best = max(candidates, key=lambda delimiter: _score_delimiter(delimiter, candidates[delimiter], keywords))
    return best, candidates[best]


def _parse_rows(text: str, delimiter: str) -> list[_Row]:
    """Return the first nonblank rows of `text`."""
    if delimiter == " ":
        text = re.sub(r"(?m)(?<! ) +$", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    first_line = 1
    for cells in islice(reader, _MAX_SCANNED_ROWS):
        rows.append(_Row(first_line, reader.line_num, cells))
        first_line = reader.line_num + 1
    return list(islice((row for row in rows if row.nonempty_cells), _MAX_SAMPLE_ROWS))


def _is_missing_corner_cell(rows: list[_Row], text: str) -> bool:
    """Detect R's layout: quoted column names and row names, with no header cell above the row names."""
    first_row, *other_rows = rows
    return (
        len(first_row.cells) > 1
        and all(len(row.cells) == len(first_row.cells) + 1 for row in other_rows)
        and any(row.cells[-1] for row in other_rows)
        and re.match(r'".*"\n"', text) is not None
    )


def _get_modal_cell_count(rows: list[_Row]) -> int:
    """Return the most common number of cells in a row. Ties go to the larger number."""
    frequencies = Counter(len(row.cells) for row in rows)
    return max(frequencies, key=lambda cell_count: (frequencies[cell_count], cell_count))


def _score_delimiter(delimiter: str, rows: list[_Row], keywords: Collection[str]) -> tuple[bool, float]:
    """Return whether `delimiter` reveals a header, and the fraction of `rows` that it splits consistently."""
    split_rows = [row for row in rows if len(row.cells) > 1]
    cell_count = _get_modal_cell_count(split_rows) if split_rows else 0
    consistency = sum(len(row.cells) == cell_count for row in rows) / len(rows)
    header_index = _find_keyword_row(rows, keywords)
    if delimiter != " ":
        if header_index is not None or consistency >= 0.3:
            return header_index is not None, consistency
        return False, 0.01 if delimiter == "," else 0  # the comma is the fallback for a single column
    if len(rows[0].cells) == 1 and normalize_column_name(rows[0].cells[0]) in keywords:
        return False, 0  # a single column whose values contain spaces
    # Spaces occur in any text, so they are weaker evidence.
    has_header = header_index is not None and len(rows[header_index].cells) == cell_count and consistency > 0.5
    return has_header, consistency / 2


def _find_keyword_row(rows: list[_Row], keywords: Collection[str]) -> int | None:
    """Return the index of the first row with two of `keywords`, or None if data rows precede it."""
    earlier_cells: set[str] = set()
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        cells = row.nonempty_cells
        names = {normalize_column_name(cell) for cell in row.cells}
        if sum(name in keywords for name in names) >= 2:
            return None if earlier_cells.intersection(cells) else index
        if len(cells) > 1:
            if cells[0] in earlier_cells or _is_numeric(cells[0]):
                return None
            earlier_cells.update(cells)
    return None


def _find_first_table_row(rows: list[_Row]) -> int:
    """Return the index of the first row that is not a title.

    A title fills one cell, or else is short or followed by a blank line and shares no value with later rows.
    """
    cell_count = _get_modal_cell_count(rows)
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        later_cells = {cell for later_row in rows[index + 1 :] for cell in later_row.nonempty_cells}
        gaps = [lower.first_line - upper.last_line > 1 for upper, lower in pairwise(rows[index : index + 3])]
        is_separated = index == 0 and gaps == [True, False]
        resembles_data = (
            (len(row.cells) >= cell_count and not is_separated)
            or not later_cells.isdisjoint(row.nonempty_cells)
            or _is_numeric(row.nonempty_cells[0])
        )
        if len(row.nonempty_cells) >= min(cell_count, 2) and resembles_data:
            return index
    return 0


def _infer_header(first_row: _Row, other_rows: list[_Row], keywords: Collection[str]) -> bool | None:
    """Return whether `first_row` is a header, or None if there is no evidence either way."""
    other_rows = [row for row in other_rows if row.cells != first_row.cells]
    data_cells = {cell for row in other_rows for cell in row.nonempty_cells}
    first_cells = first_row.nonempty_cells
    has_numbers = any(map(_is_numeric, first_cells))
    has_empty_corner = len(first_cells) > 1 and not first_row.cells[0].strip()
    if has_empty_corner and (not has_numbers or first_cells[:2] == ["0", "1"]):
        return True
    if has_numbers or data_cells.intersection(first_cells):
        return False
    if _labels_numeric_column(first_row, other_rows) or _has_distinct_prefix(first_cells, data_cells):
        return True
    names = map(normalize_column_name, first_cells)
    return True if any(name in keywords and name.isalpha() for name in names) else None


def _labels_numeric_column(first_row: _Row, other_rows: list[_Row]) -> bool:
    """Return whether a nonempty cell of `first_row` is above a column that is over 80% numeric."""
    for index, cell in enumerate(first_row.cells):
        numeric_flags = [_is_numeric(row.cells[index].strip()) for row in other_rows if index < len(row.cells)]
        if cell.strip() and sum(numeric_flags) > len(numeric_flags) * 0.8:
            return True
    return False


def _has_distinct_prefix(first_cells: list[str], data_cells: set[str]) -> bool:
    """Return whether two of `first_cells`, such as "Actor 1" and "Actor 2", share a prefix that no data cell has."""
    prefix_counts = Counter(normalize_column_name(cell)[:-1] for cell in first_cells)
    shared_prefixes = [prefix for prefix, count in prefix_counts.items() if count > 1 and len(prefix) > 2]
    return any(
        not any(normalize_column_name(cell).startswith(prefix) for cell in data_cells) for prefix in shared_prefixes
    )


def _is_numeric(cell: str) -> bool:
    """Return whether `cell` looks like a number, a date or a time."""
    return _NUMERIC_PATTERN.fullmatch(cell) is not None
