"""Parsing of date and time-of-day text, shared by the file readers and by time arguments."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.arrays import FloatArray

TIME_OF_DAY = (
    r"(?i)^(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?$"
)
DAY_MONTH_DATE = r"^(?P<first>\d\d?)[-./] ?(?P<second>\d\d?)[-./] ?(?P<year>\d{4}|\d\d)(?P<rest>$|[ ,T].*)"
SHORT_DASHED_DATE = r"^\d\d-\d\d-\d\d($|\D)"  # the year could be first or last
_HAS_DATE = r"(?i)^\d{4}-\d\d?-\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*(\d{4}|[-/ ]\d\d$)|\d{4}.*[a-z]{3}"
# "mixed" accepts any English format, but is slow because it parses each cell separately.
_DATE_FORMATS = ("ISO8601", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p", "%a %b %d %H:%M:%S %z %Y", "%d %b %Y", "mixed")
# German, French, Spanish, Italian, Portuguese and Dutch, with their abbreviations.
_MONTH_PATTERNS = {
    "Jan": "januar|jänner|jän|janvier|janv|enero|ene|gennaio|gen|janeiro|januari",
    "Feb": "februar|février|fevrier|févr|fév|febrero|febbraio|fevereiro|fev|februari",
    "Mar": "märz|mär|mrz|mars|marzo|março|maart|mrt",
    "Apr": "avril|avr|abril|abr|aprile",
    "May": "mai|mayo|maggio|mag|maio|mei",
    "Jun": "juni|juin|junio|giugno|giu|junho",
    "Jul": "juli|juillet|juil|julio|luglio|lug|julho",
    "Aug": "août|aout|agosto|ago|augustus",
    "Sep": "septembre|septiembre|settembre|setembro|set",
    "Oct": "oktober|okt|octobre|octubre|ottobre|ott|outubro|out",
    "Nov": "novembre|noviembre|novembro",
    "Dec": "dezember|dez|décembre|decembre|déc|diciembre|dicembre|dic|dezembro",
}
# CST is the North American zone, as in e-mail headers. IST is ambiguous between three zones, and is not supported.
_ZONE_PATTERNS = {
    "-1000": "HST", "-0900": "AKST", "-0800": "PST|AKDT", "-0700": "PDT|MST", "-0600": "MDT|CST", "-0500": "CDT|EST",
    "-0400": "EDT", "-0300": "BRT", "+0000": "WET", "+0100": "CET|MEZ|BST|WEST", "+0200": "CEST|MESZ|EET|SAST",
    "+0300": "EEST|MSK", "+0800": "HKT|SGT|AWST", "+0900": "JST|KST", "+1000": "AEST", "+1100": "AEDT",
    "+1200": "NZST", "+1300": "NZDT",
}  # fmt: skip


def normalize_date_names(cells: pa.Array) -> pa.Array:
    """Rewrite month names in English, time zone names as offsets, and Unicode separators as spaces.

    >>> normalize_date_names(pa.array(["3. März 2024", "1 de mayo de 2024", "2024-05-01 09:00 EDT"])).to_pylist()
    ['3 Mar 2024', '1 May 2024', '2024-05-01 09:00 -0400']
    """
    cells = pc.replace_substring_regex(cells, r"\pZ+", " ")
    if not pc.any(pc.match_substring_regex(cells, r"\pL{3}")).as_py():
        return cells
    for month, names in _MONTH_PATTERNS.items():
        pattern = rf"(?i)(\d)(?:er|\.)?[ -](?:de )?(?:{names}|{month}[a-z]*)\.?[ -](?:de )?(\d)"
        cells = pc.replace_substring_regex(cells, pattern, rf"\1 {month} \2")
    for offset, names in _ZONE_PATTERNS.items():
        cells = pc.replace_substring_regex(cells, rf"(:\d\d.*) (?:{names})\b", rf"\1 {offset}")
    return cells


def rewrite_year_first(cells: pa.Array, dayfirst: bool) -> pa.Array:
    """Rewrite the cells that match `DAY_MONTH_DATE` in ISO order. Two-digit years are 1970 to 2069.

    >>> rewrite_year_first(pa.array(["31/03/24 09:00", "2024-05-01"]), dayfirst=True).to_pylist()
    ['2024-03-31 09:00', '2024-05-01']
    """
    first, second, year, rest = pc.extract_regex(cells, DAY_MONTH_DATE).flatten()
    year = pc.replace_substring_regex(year, r"^([0-6]\d)$", r"20\1")
    year = pc.replace_substring_regex(year, r"^(\d\d)$", r"19\1")
    day, month = (pc.utf8_lpad(part, 2, "0") for part in ((first, second) if dayfirst else (second, first)))
    date = pc.binary_join_element_wise(year, month, day, "-")
    rewritten = pc.binary_join_element_wise(date, pc.utf8_ltrim(rest, ","), "")
    return pc.coalesce(pc.if_else(pc.greater(month, "12"), "", rewritten), cells)


def parse_dates(cells: pa.Array) -> NDArray[np.datetime64]:
    """Parse dates that start with the year or name the month, as `parse_date_format` does."""
    cells = pc.replace_substring_regex(cells, r"^(\d{4})[./年] ?(\d\d?)[./月] ?(\d\d?)[.日]?", r"\1-\2-\3")
    cells = pc.replace_substring_regex(cells, r"(:\d\d:\d\d),(\d)", r"\1.\2")
    cells = pc.replace_substring_regex(cells, r" ?(?:UTC|GMT)([-+]\d)", r" \1")  # avoids the inverted POSIX sign
    pending = _match_cells(cells, _HAS_DATE + r"|^\d{8}T\d|^\d{4}-\d\d$")
    texts = cells.to_pandas()
    dates = np.full(len(cells), np.datetime64("NaT", "us"))
    for date_format in _DATE_FORMATS:
        dates[pending] = parse_date_format(texts[pending], date_format)
        pending &= np.isnat(dates)
    return dates


def parse_date_format(texts: pd.Series, date_format: str) -> NDArray[np.datetime64]:
    """Return microseconds in UTC, or NaT where a text does not match. A text without a time zone is taken as UTC."""
    with warnings.catch_warnings(action="ignore"):  # pandas warns about cells that become NaT
        dates = pd.to_datetime(texts, format=date_format, utc=True, errors="coerce")
    return dates.dt.tz_localize(None).to_numpy("datetime64[us]")


def parse_times_of_day(cells: pa.Array) -> FloatArray:
    """Return seconds since midnight, or NaN where a cell is not a time of day."""
    parts = pc.extract_regex(cells, TIME_OF_DAY).flatten()
    hour, minute, second = (pc.utf8_lpad(part, 1, "0").cast(pa.float64()).to_numpy(False) for part in parts[:3])
    is_24_hour = ~_match_cells(parts[3], ".") | (hour > 12)
    hour = np.where(is_24_hour, hour, hour % 12 + 12 * _match_cells(parts[3], "(?i)p"))
    return np.where(hour < 24, hour * 3_600 + minute * 60 + second, np.nan)


def _match_cells(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(cells, pattern).fill_null(False), bool)
