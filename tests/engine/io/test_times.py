from datetime import UTC, datetime

import pandas as pd
import pytest

from engine.data.time_scale import TimeScale
from engine.io.export import to_csv
from engine.io.readers.ratings import read_ratings
from engine.io.times import AmbiguousDates
from tests.support.factories.uploads import capture_input_error, get_skipped_lines, make_upload

MIDNIGHT = datetime(2023, 11, 25, tzinfo=UTC).timestamp()
AFTERNOON = MIDNIGHT + 14.5 * 3_600
MIDNIGHT_TEXTS = ["2023-11-25", "20231125", "25.11.2023", "11/25/23", "2023/11/25", "25-Nov-23", "2023年11月25日"]
AFTERNOON_TEXTS = [
    "2023-11-25T14:30:00Z",
    "2023-11-25 16:30+02:00",
    "2023-11-25 16:30 GMT+2",
    "2023-11-25 14:30:00 UTC",
    "20231125143000",
    "11/25/2023, 2:30 PM",
    "25/11/2023 14:30",
    "November 25, 2023 2:30 pm",
    "Sat Nov 25 14:30:00 +0000 2023",
]


def read_ratings_at(*times, **options):
    rows = "".join(f'u{index},pan,5,"{time}"\n' for index, time in enumerate(times))
    return read_ratings(make_upload("user,item,rating,time\n" + rows), **options)


@pytest.mark.parametrize(
    ("text", "expected_time", "expected_scale"),
    [
        ("3", 3, TimeScale()),
        ("2.5", 2.5, TimeScale()),
        (int(MIDNIGHT), MIDNIGHT, TimeScale("date")),
        (int(MIDNIGHT) * 1000 + 1, MIDNIGHT * 1000 + 1, TimeScale("date", 1000)),
        ("14:30", 52_200, TimeScale("time of day")),
        ("12:30:05 am", 1_805, TimeScale("time of day")),
        *[(text, MIDNIGHT, TimeScale("date")) for text in MIDNIGHT_TEXTS],
        *[(text, AFTERNOON, TimeScale("date")) for text in AFTERNOON_TEXTS],
    ],
)
def test_time_formats_parse_and_round_trip(text, expected_time, expected_scale):
    ratings = read_ratings_at(text)
    assert ratings.times.tolist() == [expected_time]
    assert ratings.clock == expected_scale
    for exported in (ratings.to_frame(), make_upload(to_csv(ratings.to_frame()))):
        assert read_ratings(exported).times.tolist() == [expected_time]


@pytest.mark.parametrize("times", [["01/02/2023"], ["23-11-25"], ["13/02/2023", "02/13/2023"]])
def test_ambiguous_dates_require_dayfirst(times):
    error = capture_input_error(read_ratings_at, *times)
    assert isinstance(error, AmbiguousDates)
    assert error.parameters == ("dayfirst",)


@pytest.mark.parametrize(("dayfirst", "expected"), [(True, "2023-02-01"), (False, "2023-01-02")])
def test_dayfirst_sets_date_order(dayfirst, expected):
    assert read_ratings_at("01/02/2023", dayfirst=dayfirst).times[0] == read_ratings_at(expected).times[0]


def test_unambiguous_date_sets_order_of_column():
    assert read_ratings_at("01/02/2023", "13/02/2023").times[0] == read_ratings_at("2023-02-01").times[0]


def test_date_that_contradicts_dayfirst_is_skipped():
    assert get_skipped_lines(read_ratings_at("13/02/2023", "02/13/2023", dayfirst=True)) == [3]


def test_invalid_time_skips_only_its_row():
    ratings = read_ratings_at("2023-11-25", "now", "2023-02-30", "", "2023-11-26", "7", "March")
    assert get_skipped_lines(ratings) == [3, 4, 5, 7, 8]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [("Date,Time", "25/11/2023,14:30"), ("date", "45255.6041666667")],
    ids=["separate columns", "serial day number"],
)
def test_spreadsheet_dates_are_parsed(columns, cells):
    assert read_ratings(make_upload(f"user,item,stars,{columns}\na,pan,5,{cells}")).times.tolist() == [AFTERNOON]


@pytest.mark.parametrize("time_zone", [None, "Asia/Tokyo"])
def test_dataframe_with_typed_columns_is_parsed(time_zone):
    times = pd.to_datetime([AFTERNOON, MIDNIGHT, None], unit="s", utc=True).tz_convert(time_zone)
    frame = pd.DataFrame({"userId": [1, 2, 3], "movieId": 7, "rating": [True, False, True], "t": times})
    ratings = read_ratings(frame, time="t")
    assert ratings.user_ids == ("2", "1")
    assert ratings.times.tolist() == [MIDNIGHT, AFTERNOON]
    assert ratings.positive.tolist() == [False, True]


@pytest.mark.parametrize(
    "text",
    ["2024-03-05 09:00 EST", "5. März 2024 15:00 MEZ", "5 de marzo de 2024 14:00", "Tue Mar 05 06:00:00 PST 2024"],
)
def test_time_zone_names_and_localized_months_are_parsed(text):
    ratings = read_ratings(make_upload(f"user,item,rating,time\nana,pan,5,{text}\n"))
    assert ratings.clock.format_time(ratings.times[0]) == "2024-03-05 14:00"
