"""Selection and parsing of an edge table's weight column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, FloatArray
from engine.errors import Argument, InputError
from engine.formatting import quote_text
from engine.io.columns.numbers import parse_numbers
from engine.io.columns.selection import OptionalColumn
from engine.io.formats.arrow import match_pattern, to_mask
from engine.io.formats.header_aliases import TIME_ALIASES, WEIGHT_ALIASES, normalize_column_name
from engine.io.formats.text_table import TextTable

_MISSING_WEIGHTS = pa.array(["", "na", "n/a", "#n/a", "nan", "null", "none"])
_NON_WEIGHT_ALIASES = ("id", "suid", *TIME_ALIASES)
_MIN_TIMESTAMP = 1e7
_SAMPLE_ROW_COUNT = 20


def parse_weights(table: TextTable, weight: OptionalColumn, endpoint_columns: tuple[str, str]) -> FloatArray:
    """Return the weight of each row, and skip the rows with an invalid one. A missing weight is 1."""
    unit_weights = np.ones(table.row_count)
    if weight is False:
        return unit_weights
    if weight in endpoint_columns:
        raise InputError(
            f"{quote_text(weight)} is an endpoint of the links, so it cannot be their weight. Choose another column.",
            code="duplicate_columns",
            parameters=["weight"],
        )
    requested_column = table.resolve_column(weight, "weight")
    other_columns = [name for name in table.column_names if name not in endpoint_columns]
    if table.has_header:
        column = requested_column or table.find_column(WEIGHT_ALIASES, exclude=endpoint_columns)
    else:
        column = requested_column or next(iter(other_columns), None)
    if column is None:
        _suggest_weight_column(table, other_columns)
        return unit_weights

    weights = parse_numbers(table, column)
    is_missing = to_mask(pc.is_in(pc.utf8_lower(table.get_text(column)), _MISSING_WEIGHTS))
    if not requested_column:
        if not _are_plausible_weights(table, weights, is_missing):
            if not is_missing.all():
                message = f"Ignored {quote_text(column)}, which does not seem to contain weights"
                table.add_assumption(message, code="weight_column_ignored")
            return unit_weights
        table.add_assumption(f"Took the weights from {quote_text(column)}", code="weight_column_inferred")
    table.resolved_arguments["weight"] = column
    reason = f"with no readable weight under {quote_text(column)}"
    table.skip_rows(np.isnan(weights) & ~is_missing, reason, code="invalid_weight")
    table.add_assumption("Gave a weight of 1 to links that have none", is_missing, code="missing_weights")
    return np.where(is_missing, 1, weights)


def _are_plausible_weights(table: TextTable, weights: FloatArray, is_missing: BoolArray) -> bool:
    """Return False if most cells are not numbers, or if an unnamed column appears to contain timestamps."""
    numbers = weights[table.keep_mask & ~np.isnan(weights)]
    if len(numbers) == 0 or len(numbers) * 2 < (table.keep_mask & ~is_missing).sum():
        return False
    return table.has_header or bool(np.median(numbers) < _MIN_TIMESTAMP)


def _suggest_weight_column(table: TextTable, columns: list[str]) -> None:
    for column in columns:
        if normalize_column_name(column) in _NON_WEIGHT_ALIASES:
            continue
        if match_pattern(table.cells[column][:_SAMPLE_ROW_COUNT], r"^\s*[-+]?[\d.,]+\s*$").any():
            suggestion = "Set ", Argument("weight"), f" to use a column such as {quote_text(column)}"
            table.add_assumption(("Gave all links the same weight. ", suggestion), code="weight_column_unused")
            return
