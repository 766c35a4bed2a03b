"""The measurements on one input, as rows of a text table."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.latency.calls import time_calls
from benchmarks.latency.clicks import time_clicks
from benchmarks.latency.measurement import Measurement

PARTS: dict[str, Callable[..., None]] = {"calls": time_calls, "clicks": time_clicks}
HEADER = f"{'input':<18}{'action':<46}{'cold s':>8}{'warm s':>8}{'CPU s':>8}{'gap s':>8}{'MB':>6}"


def measure_part(part: str, directory: Path, input_name: str, name_pattern: str) -> list[tuple[float, str]]:
    """Print a row for each measurement, and return the rows with their cold latencies."""
    rows = []

    def add_row(measurement: Measurement) -> None:
        line = _format_row(input_name, measurement)
        rows.append((measurement.cold_seconds, line))
        print(line, flush=True)

    PARTS[part](directory, add_row, name_pattern)
    return rows


def _format_row(input_name: str, measurement: Measurement) -> str:
    durations = (
        measurement.cold_seconds,
        measurement.warm_seconds,
        measurement.cpu_seconds,
        measurement.max_progress_gap,
    )
    cells = "".join(" " * 8 if seconds is None else f"{seconds:8.2f}" for seconds in durations)
    return f"{input_name:<18}{measurement.name:<46}{cells}{measurement.peak_megabytes:6}  {measurement.error}"
