"""Parsing of the adoptions, times and durations that a user types or pastes."""

import csv
import math
import re
from functools import cache

import pandas as pd

from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.time_scale import TimeScale
from engine.errors import InputError, ParameterName
from engine.formatting import quote_text
from engine.progress import Progress, report_progress

MAX_LINE_COUNT = 10_000
_DELIMITERS = "\t,;"
_HEADER = ("node", "time")
_UNIX_SECONDS_RANGE = (1e8, 1e11)
_TIME_FORMATS = {  # by `TimeScale.kind`
    "steps": "a number, because this data's times are steps",
    "date": "a date such as 2024-03-31 14:05, with the year first",
    "time of day": "a time of day such as 14:05",
}
_DAYS_PER_UNIT = {"week": 7, "month": 30, "year": 365}  # the units that pandas does not parse


def read_adoption_list(text: str, cascades: Cascades, network: Network, progress: Progress = None) -> pd.DataFrame:
    """Return the columns node and time for `text`, which has an id or a label, and then a time, on each line.

    The rows are in order of time, with only the earliest of each node. Times are on the scale of `cascades`.
    """
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if lines and tuple(field.lower() for field in _split_line(lines[0][1])) == _HEADER:
        del lines[0]
    if not 0 < len(lines) <= MAX_LINE_COUNT:
        raise InputError(
            ParameterName("text"),
            f" must have 1 to {MAX_LINE_COUNT:,} lines, each with a node and a time; got {len(lines):,}.",
            code="invalid_line_count",
        )
    known_ids = {*network.ids, *cascades.node_ids}
    id_by_label = dict(zip(network.labels, network.ids, strict=True))
    parse_time = cache(lambda time_text: _parse_time(cascades.clock, time_text))
    rows = []
    for index, (number, line) in enumerate(lines):
        report_progress(progress, index / len(lines))
        name, time_text = _split_line(line)
        time = parse_time(time_text)
        if not name or not math.isfinite(time):
            raise InputError(
                f"Line {number} of ",
                ParameterName("text"),
                f" must be a node, a comma and {_describe_time_format(cascades.clock)}; got {quote_text(line)}.",
                code="invalid_line",
                values={"line": number},
            )
        rows.append((name if name in known_ids else id_by_label.get(name, name), time))
    adoptions = pd.DataFrame(rows, columns=list(_HEADER)).sort_values("time", kind="stable")
    return adoptions.drop_duplicates("node", ignore_index=True)


def read_time(clock: TimeScale, name: str, text: str) -> float:
    """Return the finite time that `text` gives for the parameter `name`. A date may also be a Unix time.

    >>> read_time(TimeScale("date"), "now", "1700000000"), read_time(TimeScale("date"), "now", "1970-01-02")
    (1700000000.0, 86400.0)
    """
    time = _parse_time(clock, text)
    if not math.isfinite(time):
        raise InputError(
            ParameterName(name),
            f" must be {_describe_time_format(clock)}; got {quote_text(text)}.",
            code="invalid_time",
        )
    return time


def read_duration(clock: TimeScale, name: str, text: str) -> float:
    """Return the finite duration > 0 that `text` gives for the parameter `name`. A month is 30 days, and a year 365.

    >>> read_duration(TimeScale("date"), "horizon", "2 weeks"), read_duration(TimeScale(), "horizon", "3,000 steps")
    (1209600.0, 3000.0)
    """
    value = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.strip().lower())  # without thousands separators
    step = "year" if clock.is_years else "step"
    if clock.kind == "steps":
        value = value.removesuffix(f"{step}s").removesuffix(step)
    elif match := re.fullmatch(r"(\d+(?:\.\d+)?) *(week|month|year)s?", value):
        value = f"{float(match[1]) * _DAYS_PER_UNIT[match[2]]} days"
    try:
        duration = clock.parse_duration(name, value)
    except InputError:
        duration = math.nan
    if not 0 < duration < math.inf:
        expected = f"a number of {step}s" if clock.kind == "steps" else "a duration, such as 90 minutes or 7 days,"
        raise InputError(
            ParameterName(name), f" must be {expected} above zero; got {quote_text(text)}.", code="invalid_duration"
        )
    return duration


def _describe_time_format(clock: TimeScale) -> str:
    return "a year such as 1995" if clock.is_years else _TIME_FORMATS[clock.kind]


def _split_line(line: str) -> tuple[str, str]:
    """Return the first field of `line` and the rest, because a date may contain the delimiter."""
    delimiter = next((delimiter for delimiter in _DELIMITERS if delimiter in line), " ")
    try:
        name, *rest = next(csv.reader([line], delimiter=delimiter))
    except csv.Error:  # a field above the size limit
        return "", ""
    return name.strip(), delimiter.join(rest).strip().strip('"')


def _parse_time(clock: TimeScale, text: str) -> float:
    """Return NaN if `text` is not a time on `clock`."""
    if clock.kind == "date" and re.fullmatch(r"\d+(\.\d+)?", text.strip()):
        low, high = _UNIX_SECONDS_RANGE
        if low <= float(text) / clock.ticks_per_second < high:
            return float(text)
    try:
        return clock.parse_time("time", text)
    except InputError:
        return math.nan
