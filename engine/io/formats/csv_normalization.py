"""Conversion of loosely formatted delimited text to strict CSV."""

import re

from engine.errors import InputError
from engine.io.formats.dialect import COMMENT_PATTERN, Dialect

_QUOTED_CELL_PATTERN = rb'"[^"]*(?:""[^"]*)*"'


def truncate_rows(data: bytes, dialect: Dialect, row_count: int) -> bytes:
    """Return `data` up to the end of `row_count` data rows, or of the last complete row."""
    body_start = len(data) - len(data.split(b"\n", dialect.preamble_line_count)[-1])
    delimiter = re.escape(dialect.delimiter.encode())
    quoted_cell = rb"%s *%s" % (_build_cell_start_pattern(delimiter), _QUOTED_CELL_PATTERN)
    unquoted_cell = rb'[^"%s\n][^%s\n]*+' % (delimiter, delimiter)
    row = rb"(?:%s|%s|%s)*+\n" % (quoted_cell, unquoted_cell, delimiter)
    match = re.compile(rb"(?:%s){1,%d}" % (row, row_count)).match(data, body_start)
    return data[: match.end()] if match else data


def normalize_csv(body: bytes, dialect: Dialect) -> tuple[bytes, list[int]]:
    """Return the data rows in `body` as strict CSV, and the line numbers of its comments.

    Comments become blank lines, so line numbers are preserved.
    """
    delimiter = re.escape(dialect.delimiter.encode())
    if dialect.delimiter == " ":
        body = _collapse_whitespace(body, delimiter)
    if _has_comments(body) or _has_irregular_quotes(body, delimiter):
        return _repair_cells(body, dialect, delimiter)
    return body, []


def _build_cell_start_pattern(delimiter: bytes) -> bytes:
    return rb"(?<![^%s\n])" % delimiter


def _build_cell_end_pattern(delimiter: bytes) -> bytes:
    return rb"(?![^%s\n])" % delimiter


def _collapse_whitespace(body: bytes, delimiter: bytes) -> bytes:
    """Reduce each run of spaces and tabs outside quotes to one space, and strip each line."""
    body = body.replace(b"\t", b" ")
    if not body.startswith(b" ") and not any(spaces in body for spaces in (b"  ", b" \n", b"\n ")):
        return body
    quoted_cell = _build_cell_start_pattern(delimiter) + _QUOTED_CELL_PATTERN
    return re.sub(rb"(?m)(%s)|^ +| +$|( ) +" % quoted_cell, rb"\1\2", body)


def _has_comments(body: bytes) -> bool:
    # The substring test is much faster than the regular expression, and usually fails.
    return any(marker in body for marker in b"#%`") and re.search(rb"\n" + COMMENT_PATTERN, b"\n" + body) is not None


def _has_irregular_quotes(body: bytes, delimiter: bytes) -> bool:
    """Return whether `body` has a quotation mark outside a well-formed quoted cell."""
    # The pattern starts with a literal, which lets the regular expression engine skip ahead.
    quoted_cell = rb'"(?<![^%s\n]")%s%s' % (delimiter, _QUOTED_CELL_PATTERN[1:], _build_cell_end_pattern(delimiter))
    return b'"' in body and b'"' in re.sub(quoted_cell, b"", body)


def _repair_cells(body: bytes, dialect: Dialect, delimiter: bytes) -> tuple[bytes, list[int]]:
    """Blank the comments, unpad the quoted cells, and quote the unquoted cells that start with a quotation mark."""
    comment_lines = []
    line_number = dialect.preamble_line_count + 1
    counted_offset = 0

    def repair_cell(match: re.Match[bytes]) -> bytes:
        nonlocal line_number, counted_offset
        if match["quoted"]:
            return match["quoted"]
        line_number += body.count(b"\n", counted_offset, match.start())
        counted_offset = match.start()
        if match["comment"]:
            comment_lines.append(line_number)
            return b""
        if match["unquoted"].count(b'"') > 1:
            return b'"%s"' % match["unquoted"].replace(b'"', b'""')
        raise InputError(
            f"A quote opens on line {line_number:,} and is never closed. Close it or remove it.",
            code="unclosed_quote",
            values={"line": line_number},
        )

    padding = b"" if dialect.delimiter == " " else b" *"
    quoted_cell = rb"%s(?P<quoted>%s)%s%s" % (
        padding,
        _QUOTED_CELL_PATTERN,
        padding,
        _build_cell_end_pattern(delimiter),
    )
    unquoted_cell = rb'(?P<unquoted>"[^%s\n]*)' % delimiter
    cell = rb"%s(?:%s|%s)" % (_build_cell_start_pattern(delimiter), quoted_cell, unquoted_cell)
    return re.sub(rb"(?m)^(?P<comment>%s)|%s" % (COMMENT_PATTERN, cell), repair_cell, body), comment_lines
