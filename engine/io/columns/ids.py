"""Parsing of id columns. Ids stay as written, apart from invisible differences and the escape that `to_csv` adds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, IntArray
from engine.formatting import format_count, quote_text
from engine.io.columns.factorization import factorize_strings
from engine.io.columns.loose_ids import normalize_confusable_ids, normalize_unicode
from engine.io.export import FORMULA_PREFIX_PATTERN
from engine.io.formats.arrow import is_all_ascii, is_all_empty, match_pattern, to_mask
from engine.io.formats.text_table import TextTable

_SPREADSHEET_ERRORS = ("#N/A", "#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
MISSING_VALUES = pa.array(
    ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "none", "\\N", "-", *_SPREADSHEET_ERRORS]
)
_MISSING_ID_SENTINELS = pa.concat_arrays(
    [MISSING_VALUES, pa.array(["0", "0.0", "-1", "-1.0", "false", "False", "FALSE", "inf"])]
)
_NO_BREAK_SPACE_PATTERN = "[\u00a0\u2007\u202f]"
_ID_DIAGNOSTIC_MESSAGES = {
    "id_whitespace_removed": "Removed the spaces around ids",
    "id_escape_removed": "Removed the apostrophe that keeps a spreadsheet from running an id as a formula",
    "id_accents_composed": "Joined accents that were stored apart from their letters (Unicode NFC)",
    "id_no_break_spaces": "Read no-break spaces in ids as plain spaces",
    "id_spreadsheet_errors": (
        "Some ids are a spreadsheet's errors, such as #N/A. All rows with one such id count as the same"
    ),
}


def parse_ids(table: TextTable, *columns: str) -> tuple[IntArray, pa.Array]:
    """Factorize the ids in `columns` jointly, and skip the rows that lack one.

    Returns
    -------
    codes : ndarray of shape (row_count, len(columns))
        The index in `ids` of each cell.
    ids : pyarrow.Array
        The unique cleaned ids.
    """
    cells = pa.chunked_array([chunk for column in columns for chunk in table.cells[column].chunks])
    codes, raw_ids = factorize_strings(cells)
    codes = codes.reshape(len(columns), -1).T
    ids, masks_by_code = _clean_ids(raw_ids)

    is_empty = to_mask(pc.equal(ids, ""))
    for column, column_codes in zip(columns, codes.T, strict=True):
        table.skip_rows(is_empty[column_codes], f"with nothing under {quote_text(column)}", code="missing_id")
    for code, id_mask in masks_by_code.items():
        if id_mask.any():
            table.add_assumption(_ID_DIAGNOSTIC_MESSAGES[code], _find_rows(id_mask, codes), code=code)
    report_rounded_ids(table, ids, codes)

    if not ids.equals(raw_ids):  # cleaning may have made some ids equal
        merged_codes, ids = factorize_strings(pa.chunked_array([ids]))
        codes = merged_codes[codes]
    _report_near_duplicates(table, ids)
    return codes, ids


def parse_optional_ids(table: TextTable, column: str, known_ids: pa.Array) -> pa.Array:
    """Return each row's id in `column`, or "" if it has none. "NA", 0 and the like are ids only if in `known_ids`."""
    if is_all_empty(table.get_text(column)):
        return pa.repeat("", table.row_count)
    codes, ids = parse_ids(table.create_scratch_copy(), column)
    is_missing = pc.and_(pc.is_in(ids, _MISSING_ID_SENTINELS), pc.invert(pc.is_in(ids, known_ids)))
    return pc.if_else(is_missing, "", ids).take(codes[:, 0])


def report_rounded_ids(table: TextTable, ids: pa.Array, codes: IntArray | None = None) -> None:
    """Report `ids` in scientific notation. With the `codes` of each row, the diagnostic has line numbers."""
    is_rounded = match_pattern(ids, r"^\d([.,]\d+)?[Ee]\+\d\d$")
    if is_rounded.any():
        table.add_assumption(
            f"Some ids look like {quote_text(ids[int(is_rounded.argmax())])}. If a spreadsheet rounded them, "
            "different ids have become one: export again with the column as text",
            None if codes is None else _find_rows(is_rounded, codes),
            code="rounded_ids",
        )


def _clean_ids(raw_ids: pa.Array) -> tuple[pa.Array, dict[str, BoolArray]]:
    """Return the cleaned ids, and a mask of the affected ids for each diagnostic code."""
    trimmed = pc.utf8_trim_whitespace(pc.utf8_rtrim(raw_ids, "\0"))  # fixed-width exports pad with NUL
    unescaped = pc.replace_substring_regex(trimmed, f"^'({FORMULA_PREFIX_PATTERN})", r"\1")
    respaced = unescaped
    if not is_all_ascii(unescaped):
        respaced = pc.replace_substring_regex(unescaped, _NO_BREAK_SPACE_PATTERN, " ")
    ids = normalize_unicode(respaced, "NFC")
    masks_by_code = {
        "id_whitespace_removed": pc.not_equal(raw_ids, trimmed),
        "id_escape_removed": pc.not_equal(trimmed, unescaped),
        "id_accents_composed": pc.not_equal(respaced, ids),
        "id_no_break_spaces": pc.not_equal(unescaped, respaced),
        "id_spreadsheet_errors": pc.is_in(ids, pa.array(_SPREADSHEET_ERRORS)),
    }
    return ids, {code: to_mask(mask) for code, mask in masks_by_code.items()}


def _find_rows(id_mask: BoolArray, codes: IntArray) -> BoolArray:
    """Return a mask of the rows that contain an id in `id_mask`."""
    return np.logical_or.reduce(id_mask[codes.T])


def _report_near_duplicates(table: TextTable, ids: pa.Array) -> None:
    """Report ids that may be misspellings of each other. They stay distinct, because only the user can decide."""
    if pc.all(pc.ascii_is_decimal(ids)).as_py():
        return
    keys = normalize_confusable_ids(ids)
    if keys.equals(ids):
        return
    key_codes, _ = factorize_strings(pa.chunked_array([keys]))
    is_near_duplicate = np.bincount(key_codes)[key_codes] > 1
    if is_near_duplicate.any():
        first, second = ids.filter(key_codes == key_codes[is_near_duplicate.argmax()])[:2].to_pylist()
        table.add_assumption(
            f"Kept apart {format_count(int(is_near_duplicate.sum()), 'id')} that look alike, such as "
            f"{quote_text(first)} and {quote_text(second)}. If they are the same, spell them the same",
            code="near_duplicate_ids",
        )
