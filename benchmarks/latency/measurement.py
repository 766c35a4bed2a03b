"""One latency measurement, and the peak memory of a process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil


@dataclass(kw_only=True)
class Measurement:
    name: str
    cold_seconds: float  # the first execution in a process
    warm_seconds: float | None  # the second, if there was one
    cpu_seconds: float  # of all threads, in the last execution
    peak_megabytes: int  # of the whole process
    max_progress_gap: float  # the most seconds without a progress report, during which a job cannot be stopped
    error: str


type MeasurementCallback = Callable[[Measurement], object]


@contextmanager
def track_peak_memory(pid: int | None = None) -> Iterator[Callable[[], int]]:
    """Yield a function that returns the peak resident memory of process `pid` since entry, in megabytes."""
    process = psutil.Process(pid)
    finished = threading.Event()
    samples = [process.memory_info().rss]

    def sample_memory() -> None:
        while not finished.wait(0.02):
            samples.append(process.memory_info().rss)

    threading.Thread(target=sample_memory, daemon=True).start()
    try:
        yield lambda: max(*samples, process.memory_info().rss) >> 20
    finally:
        finished.set()
