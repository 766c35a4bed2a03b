import datetime as dt
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.data.time_scale import TimeScale

MARCH_31 = 1_711_843_200  # 2024-03-31 00:00 UTC in Unix seconds
TIME_SCALES = [TimeScale(), TimeScale("date"), TimeScale("date", 1_000), TimeScale("time of day")]


@pytest.mark.parametrize("ticks_per_second", [1, 10**3, 10**6, 10**9])
@pytest.mark.parametrize(
    "value",
    [
        "2024-03-31",
        " 2024/3/31 ",
        "31/03/2024",
        "3/31/2024",
        "31. März 2024",
        "2024-03-31T02:00+02:00",
        "2024-03-31 02:00 GMT+2",
        "2024-03-30 20:00 EDT",
        pd.Timestamp("2024-03-31"),
        pd.Timestamp("2024-03-31 09:00", tz="Asia/Tokyo"),
        dt.datetime(2024, 3, 31, 1, tzinfo=dt.timezone(dt.timedelta(hours=1))),
        dt.datetime.fromisoformat("2024-03-31"),
        dt.date(2024, 3, 31),
        np.datetime64("2024-03-31"),
        np.datetime64("2024-03-31", "ns"),
    ],
    ids=repr,
)
def test_parse_time_converts_dates_to_utc_ticks(value, ticks_per_second):
    assert TimeScale("date", ticks_per_second).parse_time("at", value) == MARCH_31 * ticks_per_second


@pytest.mark.parametrize("time_scale", TIME_SCALES)
@pytest.mark.parametrize("value", [5, -2.5, np.int64(2024), np.float32(0.5), math.inf])
def test_parse_time_returns_numbers_unchanged(time_scale, value):
    assert time_scale.parse_time("at", value) == value


@pytest.mark.parametrize("time_scale", TIME_SCALES)
@pytest.mark.parametrize(
    "value",
    [
        *(math.nan, pd.NaT, pd.NA, np.datetime64("NaT", "s"), None, True, [1], np.timedelta64(1, "s"), 10**400),
        *("", "nan", "NaT", "now", "March 5", "2024-02-30", "03/04/2024", "24-03-13", "25:00", "\ud800"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_parse_time_rejects_invalid_values_by_parameter_name(time_scale, value):
    with pytest.raises(engine.InputError) as caught:
        time_scale.parse_time("cutoff", value)
    assert caught.value.parameters == ("cutoff",)


@pytest.mark.parametrize("text", ["5", "2024", "20240331"])
def test_parse_time_accepts_numeric_text_only_for_steps(text):
    assert TimeScale().parse_time("at", text) == int(text)
    with pytest.raises(engine.InputError):
        TimeScale("date").parse_time("at", text)


@pytest.mark.parametrize("kind", ["steps", "time of day"])
@pytest.mark.parametrize("value", ["2024-03-31", pd.Timestamp("2024-03-31"), np.datetime64("2024-03-31", "ns")])
def test_parse_time_rejects_dates_for_scales_without_dates(kind, value):
    with pytest.raises(engine.InputError):
        TimeScale(kind).parse_time("at", value)


@pytest.mark.parametrize("value", ["14:05", "2:05 pm", dt.time(14, 5)])
def test_parse_time_converts_times_of_day(value):
    assert TimeScale("time of day").parse_time("at", value) == 14 * 3_600 + 5 * 60


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.datetimes(dt.datetime.fromisoformat("1900-01-01"), dt.datetime.fromisoformat("2200-01-01")))
def test_parse_time_equals_the_time_that_a_reader_gives(date):
    cascades = engine.read_cascades(pd.DataFrame({"cascade": ["c"], "node": ["a"], "time": [date.isoformat()]}))
    for value in (date, date.isoformat(), np.datetime64(date)):
        assert cascades.clock.parse_time("at", value) == cascades.times[0]


@pytest.mark.parametrize(
    "value", [7_200_000, "2 hours", "120min", pd.Timedelta(hours=2), dt.timedelta(hours=2), np.timedelta64(2, "h")]
)
def test_parse_duration_converts_to_ticks(value):
    assert TimeScale("date", 1_000).parse_duration("horizon", value) == 7_200_000


@pytest.mark.parametrize("time_scale", TIME_SCALES)
@pytest.mark.parametrize("value", [math.nan, pd.NaT, "nan", "NaT", -1, "-1 day", None, "soon", "2024-03-31"])
def test_parse_duration_rejects_invalid_values_by_parameter_name(time_scale, value):
    with pytest.raises(engine.InputError) as caught:
        time_scale.parse_duration("horizon", value)
    assert caught.value.parameters == ("horizon",)


@pytest.mark.parametrize(("time_scale", "value"), [(TimeScale(), pd.Timedelta(days=1)), (TimeScale("date"), "5")])
def test_parse_duration_rejects_a_unit_mismatch(time_scale, value):
    with pytest.raises(engine.InputError):
        time_scale.parse_duration("horizon", value)
