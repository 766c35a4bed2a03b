"""Parsing of time columns: steps, Unix times, dates in many formats, and times of day."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray
from engine.data.dates import (
    DAY_MONTH_DATE,
    SHORT_DASHED_DATE,
    TIME_OF_DAY,
    normalize_date_names,
    parse_date_format,
    parse_dates,
    parse_times_of_day,
    rewrite_year_first,
)
from engine.data.time_scale import TimeScale
from engine.errors import Argument, InputError
from engine.formatting import quote_text
from engine.io.columns.factorization import factorize_strings
from engine.io.columns.numbers import is_digit_column, parse_numbers, to_ascii_digits
from engine.io.formats.arrow import match_pattern
from engine.io.formats.header_aliases import normalize_column_name
from engine.io.formats.text_table import TextTable

_NUMBER_PATTERN = r"^[-+]?(\d[\d,' ]*(\.\d*)?|\.\d+|\d{1,3}(\.\d{3})+)([eE][-+]?\d+)?$"
_TIME_ZONE_PATTERN = r":\d\d.*(Z|UTC|GMT|[-+]\d\d)"
_UNIX_UNITS = {1: "seconds", 10**3: "milliseconds", 10**6: "microseconds", 10**9: "nanoseconds"}
# Each entry has the multiple of a YYYYMMDD number, the strptime format and the display format.
_COMPACT_DATE_FORMATS = ((1, "%Y%m%d", "YYYYMMDD"), (10**6, "%Y%m%d%H%M%S", "YYYYMMDDhhmmss"))
_SPREADSHEET_UNIX_EPOCH = 25_569  # the serial day number of 1970-01-01
_YEAR_RANGE = (1_500, 2_100)
_MIN_UNIX_SECONDS = -3e10  # about the year 1000
_MAX_UNIX_SECONDS = 2.5e11  # about the year 9999
_DAYFIRST_HINT = Argument("dayfirst", True), " if the day comes first, or ", Argument("dayfirst", False), "."


class AmbiguousDates(InputError):
    """The order of day, month and year cannot be determined from a column of dates.

    Call the reader again with ``dayfirst=True`` or ``dayfirst=False``.

    Attributes
    ----------
    code : {"ambiguous_day_month", "ambiguous_year"}
        The part of the date that is ambiguous.
    """


def parse_time_column(table: TextTable, column: str, dayfirst: bool | None) -> tuple[FloatArray, TimeScale]:
    """Parse `column` as `parse_times` does, after joining separate date and time-of-day columns."""
    date_column = table.find_column(["date", "day"])
    time_column = table.find_column(["time"])
    if (
        date_column
        and time_column
        and column in (date_column, time_column)
        and match_pattern(table.get_text(time_column), TIME_OF_DAY).any()
    ):
        message = f"Joined {quote_text(date_column)} and {quote_text(time_column)} into one time"
        table.add_assumption(message, code="date_and_time_joined")
        joined = pc.binary_join_element_wise(table.get_text(date_column), table.get_text(time_column), " ")
        return parse_times(table, column, pc.utf8_rtrim_whitespace(joined), dayfirst)
    return parse_times(table, column, table.get_text(column), dayfirst)


def parse_times(
    table: TextTable, column: str, text: pa.ChunkedArray, dayfirst: bool | None
) -> tuple[FloatArray, TimeScale]:
    """Return a time for each cell of `text`, on the scale that most cells use. Skip the rows without a valid one."""
    if is_digit_column(text):
        times, time_scale = _infer_numeric_times(table, column, parse_numbers(table, column, text))
    else:
        times, time_scale = _parse_text_times(table, column, text, dayfirst)
    if time_scale.kind == "date":
        ticks = time_scale.ticks_per_second
        is_in_range = (times > _MIN_UNIX_SECONDS * ticks) & (times < _MAX_UNIX_SECONDS * ticks)
        times = np.where(is_in_range, times, np.nan)
    reason = f"with no readable time (such as 2024-03-31 14:05, or 3) under {quote_text(column)}"
    table.skip_rows(np.isnan(times), reason, code="invalid_time")
    return times, time_scale


def _parse_text_times(
    table: TextTable, column: str, text: pa.ChunkedArray, dayfirst: bool | None
) -> tuple[FloatArray, TimeScale]:
    codes, cells = factorize_strings(text)
    cells = to_ascii_digits(cells)
    frequencies = np.bincount(codes[table.keep_mask], minlength=len(cells))
    number_count = frequencies[match_pattern(cells, _NUMBER_PATTERN)].sum()
    time_of_day_count = frequencies[match_pattern(cells, TIME_OF_DAY)].sum()
    date_count = frequencies[match_pattern(cells, r"\d")].sum() - number_count - time_of_day_count
    if number_count >= max(time_of_day_count, date_count):
        return _infer_numeric_times(table, column, parse_numbers(table, column, text))
    if time_of_day_count >= date_count:
        table.add_assumption("Read the times as times of one day, since they have no date", code="times_of_day")
        return parse_times_of_day(cells)[codes], TimeScale("time of day")
    used_cells = pc.if_else(frequencies > 0, cells, "")
    return _parse_date_cells(table, used_cells, dayfirst)[codes], TimeScale("date")


def _infer_numeric_times(table: TextTable, column: str, numbers: FloatArray) -> tuple[FloatArray, TimeScale]:
    """Interpret `numbers` by their median as compact dates, Unix times, spreadsheet day numbers, years or steps."""
    valid_numbers = numbers[table.keep_mask & ~np.isnan(numbers)]
    median = float(np.quantile(valid_numbers, 0.5, method="higher")) if len(valid_numbers) else 0
    for multiple, date_format, display_format in _COMPACT_DATE_FORMATS:
        if 1900_00_00 * multiple < median < 2100_00_00 * multiple:
            seconds = _parse_compact_dates(numbers, date_format, min_value=10**7 * multiple)
            if np.isfinite(seconds[table.keep_mask]).sum() > len(valid_numbers) * 0.6:
                table.add_assumption(f"Read the times as dates, written {display_format}", code="compact_dates")
                return seconds, TimeScale("date")
    for ticks_per_second, unit in _UNIX_UNITS.items():
        if 1e8 <= median / ticks_per_second < 1e11:
            table.add_assumption(f"Read the times as Unix {unit}", code="unix_times")
            return numbers, TimeScale("date", ticks_per_second)
    is_year = (valid_numbers % 1 == 0) & (valid_numbers >= _YEAR_RANGE[0]) & (valid_numbers <= _YEAR_RANGE[1])
    if len(valid_numbers) and (is_year.all() or normalize_column_name(column) == "year"):
        table.add_assumption("Read the times as years", code="time_years")
        return numbers, TimeScale(is_years=True)
    message = "Read the times as plain steps"
    if _SPREADSHEET_UNIX_EPOCH < median < _SPREADSHEET_UNIX_EPOCH + 100 * 365:
        # In a column that is only named "time", these could equally be steps or seconds.
        if re.search("date|timestamp|created|edat$", normalize_column_name(column)):
            table.add_assumption("Read the times as a spreadsheet's day numbers", code="spreadsheet_dates")
            return np.round((numbers - _SPREADSHEET_UNIX_EPOCH) * 86_400), TimeScale("date")
        message += ". If they are a spreadsheet's day numbers, name the column “date”"
    table.add_assumption(message, code="time_steps")
    return numbers, TimeScale()


def _parse_compact_dates(numbers: FloatArray, date_format: str, min_value: int) -> FloatArray:
    codes, values = pd.factorize(numbers, use_na_sentinel=False)
    texts = [f"{value:.0f}" if value % 1 == 0 and value >= min_value else "" for value in values.tolist()]
    return _to_unix_seconds(parse_date_format(pd.Series(texts), date_format))[codes]


def _parse_date_cells(table: TextTable, cells: pa.Array, dayfirst: bool | None) -> FloatArray:
    if match_pattern(cells, r"\b(CST|BST)\b").any():
        message = "Read CST as North America's Central time, and BST as British Summer Time"
        table.add_assumption(message, code="ambiguous_time_zone")
    cells = _reorder_date_fields(table, normalize_date_names(cells), dayfirst)
    seconds = _to_unix_seconds(parse_dates(cells))
    has_time_zone = match_pattern(cells, _TIME_ZONE_PATTERN)[~np.isnan(seconds)]
    if has_time_zone.any():
        suffix = "" if has_time_zone.all() else ", and took those with no zone as UTC"
        table.add_assumption(f"Converted the times to UTC{suffix}", code="converted_to_utc")
    return seconds


def _reorder_date_fields(table: TextTable, cells: pa.Array, dayfirst: bool | None) -> pa.Array:
    """Rewrite dates such as 31/03/2024 as 2024-03-31."""
    first_fields, second_fields, years, _ = pc.extract_regex(cells, DAY_MONTH_DATE).flatten()
    if first_fields.null_count == len(cells):
        return cells
    # Recorded before inference too, so that the caller can offer the parameter when inference fails.
    table.resolved_arguments["dayfirst"] = dayfirst
    if dayfirst is None:
        dayfirst = _infer_dayfirst(cells, _to_floats(first_fields), _to_floats(second_fields))
        table.resolved_arguments["dayfirst"] = dayfirst
    table.add_assumption(f"Read the dates with the {'day' if dayfirst else 'month'} first", code="date_order")
    if pc.any(pc.equal(pc.utf8_length(years), 2)).as_py():
        table.add_assumption("Read two-digit years as 1970 to 2069, placed last in the date", code="two_digit_years")
    return rewrite_year_first(cells, dayfirst)


def _infer_dayfirst(cells: pa.Array, first_fields: FloatArray, second_fields: FloatArray) -> bool:
    """Return whether the first field is the day. Raise `AmbiguousDates` if `cells` allows both orders or neither."""
    has_ambiguous_year = match_pattern(cells, SHORT_DASHED_DATE)
    if has_ambiguous_year.any():
        raise AmbiguousDates(
            f"In {_quote_first(cells, has_ambiguous_year)} the year could come first or last. If first, write it with "
            "four digits. If last, set ",
            _DAYFIRST_HINT,
            code="ambiguous_year",
        )
    requires_day_first = (first_fields > 12) & (first_fields <= 31) & (second_fields <= 12)
    requires_month_first = (second_fields > 12) & (second_fields <= 31) & (first_fields <= 12)
    depends_on_order = np.abs(first_fields - second_fields) > 0
    if requires_day_first.any() != requires_month_first.any() or not depends_on_order.any():
        return bool(requires_day_first.any())
    if requires_day_first.any():
        cause = (
            f"The day comes first in {_quote_first(cells, requires_day_first)} "
            f"but second in {_quote_first(cells, requires_month_first)}"
        )
    else:
        cause = f"Day and month are ambiguous in dates such as {_quote_first(cells, depends_on_order)}"
    raise AmbiguousDates(f"{cause}. Set ", _DAYFIRST_HINT, code="ambiguous_day_month")


def _quote_first(cells: pa.Array, mask: BoolArray) -> str:
    return quote_text(cells[int(mask.argmax())])


def _to_floats(digits: pa.Array) -> FloatArray:
    return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _to_unix_seconds(dates: NDArray[np.datetime64]) -> FloatArray:
    return (dates - np.datetime64(0, "us")) / np.timedelta64(1, "s")
