"""The scale of a time column, with parsing and formatting of times and durations."""

import datetime as dt
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.arrays import FloatArray
from engine.data.dates import (
    SHORT_DASHED_DATE,
    normalize_date_names,
    parse_dates,
    parse_times_of_day,
    rewrite_year_first,
)
from engine.errors import InputError, ParameterName
from engine.formatting import format_count

type TimeLike = float | str | dt.date | dt.time | np.datetime64
type DurationLike = float | str | dt.timedelta | np.timedelta64

_SECONDS_PER_DAY = 86_400
_DURATION_UNITS = {"year": 365.25 * _SECONDS_PER_DAY, "day": _SECONDS_PER_DAY, "hour": 3_600, "minute": 60, "second": 1}
_UNITS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EXPECTED_TIMES = {
    "steps": "a number, because the data's times are steps and have no dates",
    "date": "a date such as '2024-03-31 14:05', a Timestamp, or a number (not text) on the scale of the data's times",
    "time of day": "a time of day such as '14:05', or a number (not text) on the scale of the data's times",
}


@dataclass(frozen=True)
class TimeScale:
    """The meaning of the floats in an array of times.

    Attributes
    ----------
    kind : {"steps", "date", "time of day"}
        Whether times are unitless, ticks since 1970-01-01 UTC, or ticks since midnight.
    ticks_per_second : int
        The resolution, such as 1,000 for milliseconds.
    is_years : bool
        Whether the steps are calendar years.
    """

    kind: Literal["steps", "date", "time of day"] = "steps"
    ticks_per_second: int = 1
    is_years: bool = False

    def parse_time(self, name: str, value: object) -> float:
        """Convert the argument `name` to a time on this scale, or raise an `InputError` that names it.

        A number is returned as it is, and may be infinite. Text is parsed as the file readers parse it. A date without
        a time zone is in UTC, and one without a time of day is its midnight. Numeric text is accepted only for steps:
        on another scale, "2024" could be a year or a tick count.

        >>> TimeScale("date", 1_000).parse_time("at", "1970-01-01 01:01+01:00"), TimeScale().parse_time("at", "5")
        (60000.0, 5.0)
        """
        time = self._parse_number(value)
        if math.isnan(time) and self.kind == "date":
            time = self._to_ticks(_parse_date(name, value))
        elif math.isnan(time) and self.kind == "time of day" and isinstance(value, str | dt.time):
            time = float(parse_times_of_day(_to_cells(str(value)))[0]) * self.ticks_per_second
        if math.isnan(time):
            raise InputError(
                ParameterName(name),
                f" must be {_EXPECTED_TIMES[self.kind]}; got {value!r}.",
                code="invalid_time",
                values={"value": value},
            )
        return time

    def parse_duration(self, name: str, value: object) -> float:
        """Convert the argument `name` to a duration >= 0 on this scale, or raise an `InputError` that names it.

        A number may be infinite. Unless times are steps, a `timedelta` or text with a unit is also accepted.

        >>> TimeScale("date", 1_000).parse_duration("horizon", "2 hours")
        7200000.0
        """
        duration = self._parse_number(value)
        # pandas would read a value without a unit as nanoseconds.
        has_unit = (
            isinstance(value, dt.timedelta)
            or (isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] != "generic")
            or (isinstance(value, str) and value.rstrip()[-1:].isalpha())
        )
        if has_unit and self.kind != "steps":
            with suppress(ValueError, OverflowError):
                duration = self._to_ticks(pd.Timedelta(value).to_numpy())  # type: ignore[call-overload]
        if not duration >= 0:
            alternative = "" if self.kind == "steps" else ", a Timedelta, or text such as '7 days'"
            raise InputError(
                ParameterName(name),
                f" must be a number >= 0 on the scale of the times{alternative}; got {value!r}.",
                code="invalid_duration",
                values={"value": value},
            )
        return duration

    def _parse_number(self, value: object) -> float:
        """Return `value` as a float, or NaN if it is not a number on this scale."""
        is_number = isinstance(value, Real | Decimal) and not isinstance(value, bool | np.timedelta64)
        if is_number or (isinstance(value, str) and self.kind == "steps"):
            with suppress(ValueError, OverflowError):
                return float(value)  # type: ignore[arg-type]
        return math.nan

    def _to_ticks(self, value: np.datetime64 | np.timedelta64) -> float:
        """Convert a value in one of the units of pandas. NaT becomes NaN."""
        if np.isnat(value):
            return math.nan
        units_per_second = _UNITS_PER_SECOND[np.datetime_data(value.dtype)[0]]
        # Python integers: the result is rounded once, so it equals the time that a reader gives the same date.
        return int(value.astype(np.int64)) * self.ticks_per_second / units_per_second

    def format_time(self, time: float) -> str:
        """Return `time` as text for display.

        >>> TimeScale().format_time(2.5), TimeScale("date").format_time(86_400)
        ('2.5', '1970-01-02')
        >>> TimeScale("time of day").format_time(3_660)
        '01:01'
        >>> TimeScale(is_years=True).format_time(1995)
        '1995'
        """
        if self.is_years:
            return f"{round(time, 1):g}"
        if self.kind == "steps":
            return f"{time:,.0f}" if abs(time) >= 1_000 else f"{time:.3g}"
        timestamp = dt.datetime(1970, 1, 1, tzinfo=dt.UTC) + dt.timedelta(seconds=time / self.ticks_per_second)
        time_of_day = f"{timestamp:%H:%M:%S}".removesuffix(":00")
        if self.kind == "time of day":
            return time_of_day
        return f"{timestamp:%Y-%m-%d} {time_of_day}".removesuffix(" 00:00")

    def to_column(self, times: FloatArray) -> FloatArray | pd.api.extensions.ExtensionArray:
        """Return `times` as a table column: numbers for steps, and otherwise sortable text that the readers accept.

        >>> list(TimeScale("date", 1_000).to_column(np.array([90e3])))
        ['1970-01-01 00:01:30']
        >>> list(TimeScale("time of day").to_column(np.array([0.5])))
        ['00:00:00.500000']
        """
        if self.kind == "steps":
            return times
        seconds, remainders = np.divmod(times, self.ticks_per_second)
        microseconds = np.round(remainders * 1e6 / self.ticks_per_second).astype(np.int64)
        dates = (seconds.astype(np.int64) * 10**6 + microseconds).astype("datetime64[us]")
        texts = pd.Series(np.datetime_as_string(dates, unit="us" if remainders.any() else "s"), dtype="str")
        return (texts.str.replace("T", " ") if self.kind == "date" else texts.str.slice(len("1970-01-01T"))).array

    def format_duration(self, duration: float) -> str:
        """Return `duration` as text, in the largest unit of which it spans at least two.

        >>> TimeScale().format_duration(3), TimeScale("date").format_duration(90 * 86_400)
        ('3 steps', '90 days')
        """
        if self.kind == "steps":
            step = "year" if self.is_years else "step"
            return f"{self.format_time(duration)} {step}{'' if duration == 1 else 's'}"
        seconds = duration / self.ticks_per_second
        unit = next((unit for unit, length in _DURATION_UNITS.items() if seconds >= 2 * length), "second")
        return format_count(round(seconds / _DURATION_UNITS[unit]), unit)


def _to_cells(text: str) -> pa.Array:
    return pa.array([text.strip().encode(errors="replace").decode()])


def _parse_date(name: str, value: object) -> np.datetime64:
    """Return `value` in UTC, or NaT if it is not a date."""
    if isinstance(value, dt.date | np.datetime64):
        with suppress(ValueError, OverflowError):
            return pd.Timestamp(value).to_datetime64()
    elif isinstance(value, str):
        cells = normalize_date_names(_to_cells(value))
        candidates = parse_dates(pa.concat_arrays([rewrite_year_first(cells, dayfirst) for dayfirst in (True, False)]))
        dates = np.unique(candidates[~np.isnat(candidates)])
        if len(dates) > 1 or re.match(SHORT_DASHED_DATE, value.strip()):
            raise InputError(
                ParameterName(name),
                f" is {value!r}, which does not show the order of day, month and year. Write YYYY-MM-DD.",
                code="ambiguous_date",
                values={"value": value},
            )
        if len(dates):
            return np.datetime64(dates[0])
    return np.datetime64("NaT", "s")
