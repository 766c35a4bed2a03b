"""Parsing of JSON and JSON Lines into records."""

import json
from typing import Any

from engine.errors import InputError
from engine.io.formats.records import RecordBuffer, build_nesting_error, flatten_record

# Numbers stay text, so that a long id keeps every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def parse_json(data: bytes) -> Any:
    """Return the JSON document in `data`, with its numbers as strings."""
    try:
        return _DECODER.decode(data.decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is invalid on line {error.lineno:,}: {error.msg}. Export it again.",
            code="invalid_json",
            values={"line": error.lineno},
        ) from None
    except RecursionError:
        raise build_nesting_error() from None


def to_records(document: Any) -> RecordBuffer:
    """Return the records of a list of objects, of an object with one such list, or of a single object.

    A record's line number is its position in the list, counted from 1.
    """
    entries = document
    if isinstance(document, dict):
        object_lists = [value for value in document.values() if _is_object_list(value)] or [[document]]
        entries = object_lists[0] if len(object_lists) == 1 else None
    if not _is_object_list(entries):
        raise InputError(
            "The JSON is not one list of objects. Provide an object for each row, or save the table as CSV.",
            code="not_a_table",
        )
    records = RecordBuffer()
    for entry_number, entry in enumerate(entries, 1):
        records.append(flatten_record(entry), entry_number)
    return records


def parse_json_lines(data: bytes) -> tuple[RecordBuffer, list[int]]:
    """Return the records in `data`, and the numbers of the nonblank lines that are not JSON objects."""
    records = RecordBuffer()
    invalid_lines = []
    for line_number, line in enumerate(data.split(b"\n"), 1):
        try:
            document = _DECODER.decode(line.decode())
            # A saved API response page has its records under "data".
            entries = document["data"] if _is_object_list(document.get("data")) else [document]
            rows = [flatten_record(entry) for entry in entries]
        except (ValueError, AttributeError, RecursionError):
            if line.strip():
                invalid_lines.append(line_number)
            continue
        for row in rows:
            records.append(row, line_number)
    return records, invalid_lines


def _is_object_list(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(entry, dict) for entry in value)
