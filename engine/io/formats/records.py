"""Conversion of records with named and nested fields to columns of text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from engine.arrays import IntArray
from engine.errors import InputError
from engine.io.formats.arrow import to_string_array
from engine.io.formats.limits import check_byte_count, check_table_shape

_MAX_NESTING_DEPTH = 100


class RecordBuffer:
    """An accumulator of records that may each have different fields. Missing fields become empty cells."""

    def __init__(self, column_names: Iterable[str] = ()) -> None:
        self._line_numbers: list[int] = []
        self._columns: dict[str, list[str]] = defaultdict(list, {name: [] for name in column_names})

    def __len__(self) -> int:
        return len(self._line_numbers)

    @property
    def line_numbers(self) -> IntArray:
        return np.array(self._line_numbers, np.int32)

    def append(self, fields: Mapping[str, str], line_number: int = 0) -> None:
        row_index = len(self._line_numbers)
        for name, value in fields.items():
            column = self._columns[name]
            if len(column) < row_index:
                check_table_shape(row_index, len(self._columns))
                column += [""] * (row_index - len(column))
            column.append(value)
        self._line_numbers.append(line_number)

    def to_arrow(self) -> pa.Table:
        check_table_shape(len(self), len(self._columns))
        # The table can be far larger than its file, because a default value is repeated in every row.
        check_byte_count(sum(sum(map(len, column)) for column in self._columns.values()))
        columns = [to_string_array(column + [""] * (len(self) - len(column))) for column in self._columns.values()]
        return pa.table(columns, names=to_string_array(list(self._columns)).to_pylist())


def flatten_record(value: Any, name: str = "") -> dict[str, str]:
    """Return the fields of `value` as text, with dotted names under the prefix `name`. List entries share a cell.

    >>> flatten_record({"user": {"id": "7"}, "tags": [{"text": "a"}, {"text": "b"}], "reply": None})
    {'user.id': '7', 'tags.text': 'a b', 'reply': ''}
    """
    fields: dict[str, str] = {}
    _collect_fields(value, name, fields, depth=0)
    return fields


def build_nesting_error() -> InputError:
    return InputError(
        "The fields are nested too deeply to be a table or a network. Check the export.", code="nesting_too_deep"
    )


def _collect_fields(value: Any, name: str, fields: dict[str, str], depth: int) -> None:
    if depth > _MAX_NESTING_DEPTH:
        raise build_nesting_error()
    if isinstance(value, dict):
        for key, child in value.items():
            child_name = f"{name}.{key}" if name else key
            if type(child) is str and child_name not in fields:  # the common case, without a recursive call
                fields[child_name] = child
            else:
                _collect_fields(child, child_name, fields, depth + 1)
    elif isinstance(value, list):
        for child in value:
            _collect_fields(child, name, fields, depth + 1)
    elif value is None:
        fields.setdefault(name, "")
    else:
        text = str(value).lower() if isinstance(value, bool) else str(value)
        fields[name] = f"{fields[name]} {text}" if fields.get(name) else text
