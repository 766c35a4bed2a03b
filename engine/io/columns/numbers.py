"""Parsing of numbers with a decimal point or comma, and with optional thousands separators."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import FloatArray
from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.columns.factorization import factorize_strings
from engine.io.formats.arrow import is_all_ascii, to_mask
from engine.io.formats.text_table import TextTable

_ASCII_TRANSLATION = str.maketrans("０１２３４５６７８９．，－＋：／−", "0123456789.,-+:/-")
_DIGIT_GROUP_PATTERN = r"(\d)[\pZ'’](\d{3})"
_MAX_DIGIT_COUNT = 98  # far below the length at which float64 overflows


def to_ascii_digits(cells: pa.Array) -> pa.Array:
    """Replace full-width digits and punctuation, and the Unicode minus sign, with their ASCII forms."""
    if is_all_ascii(cells):
        return cells
    return pa.array([cell.translate(_ASCII_TRANSLATION) for cell in cells.to_pylist()], pa.string())


def is_digit_column(text: pa.ChunkedArray) -> bool:
    """Return whether every cell is empty or all ASCII digits, which allows a direct cast."""
    lengths = pc.binary_length(text)
    is_digits_or_empty = pc.or_(pc.ascii_is_decimal(text), pc.equal(lengths, 0))
    return bool(pc.all(is_digits_or_empty).as_py()) and pc.max(lengths).as_py() <= _MAX_DIGIT_COUNT


def parse_numbers(table: TextTable, column: str, text: pa.ChunkedArray | None = None) -> FloatArray:
    """Return a float for each row of `column`, or NaN where it has no finite number. `text` overrides its cells.

    The decimal separator of a cell such as "1,234" follows the unambiguous cells of its column. "1.234" is ambiguous
    only if there is evidence of decimal commas: another cell, or a semicolon as the delimiter.
    """
    if text is None:
        text = table.get_text(column)
    if is_digit_column(text):
        return pc.if_else(pc.ascii_is_decimal(text), text, "nan").cast(pa.float64()).to_numpy()

    codes, raw_cells = factorize_strings(text)
    cells = to_ascii_digits(raw_cells)
    for _ in range(2):  # adjacent digit groups overlap, and one pass replaces only alternate ones
        cells = pc.replace_substring_regex(cells, _DIGIT_GROUP_PATTERN, r"\1\2")
    divisors = np.where(to_mask(pc.ends_with(cells, "%")), 100, 1)
    cells = pc.utf8_rtrim(cells, "% \xa0")
    point_values = _parse_with_separators(cells, decimal=".", thousands=",")
    comma_values = _parse_with_separators(cells, decimal=",", thousands=".")

    is_used = np.bincount(codes[table.keep_mask], minlength=len(cells)) > 0
    has_decimal_points = (is_used & np.isnan(comma_values) & ~np.isnan(point_values)).any()
    has_decimal_commas = (is_used & np.isnan(point_values) & ~np.isnan(comma_values)).any()
    is_ambiguous = is_used & (np.abs(point_values - comma_values) > 0)
    if not has_decimal_commas and table.delimiter != ";":
        is_ambiguous &= to_mask(pc.match_substring(cells, ","))
    if is_ambiguous.any() and has_decimal_points == has_decimal_commas:
        row = int(np.argmax(is_ambiguous[codes] & table.keep_mask))
        code = codes[row]
        candidates = [float(point_values[code]), float(comma_values[code])]
        raise _build_ambiguity_error(column, raw_cells[code].as_py(), int(table.line_numbers[row]), candidates)

    if has_decimal_commas:
        table.add_assumption(f"Read commas under {quote_text(column)} as decimal marks", code="decimal_commas")
        values = np.where(np.isnan(comma_values), point_values, comma_values)
    else:
        values = np.where(np.isnan(point_values), comma_values, point_values)
    return (values / divisors)[codes]


def _parse_with_separators(cells: pa.Array, decimal: str, thousands: str) -> FloatArray:
    """Return the value of each cell under one convention, or NaN if it does not follow that convention."""
    integer_part = rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d\d\d?)*[{thousands}]\d{{3}})"
    pattern = rf"^[-+]?({integer_part}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"
    valid_cells = pc.if_else(pc.match_substring_regex(cells, pattern), cells, "nan")
    canonical_cells = pc.replace_substring(pc.replace_substring(valid_cells, thousands, ""), decimal, ".")
    values = canonical_cells.cast(pa.float64()).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def _build_ambiguity_error(column: str, cell: str, line_number: int, candidates: list[float]) -> InputError:
    smaller, larger = sorted(candidates, key=abs)
    return InputError(
        f"{quote_text(cell)} on line {line_number:,} could be {smaller:g} or {larger:g}. Write {quote_text(column)} "
        f"without thousands separators, and give decimals a point and a fourth digit, as in {smaller:.4f}.",
        code="ambiguous_number",
        values={"line": line_number, "candidates": (smaller, larger)},
    )
