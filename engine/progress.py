"""Progress reporting and cancellation for long-running calls."""

from collections.abc import Callable

from engine.errors import Stopped

# Called with the completed fraction, from 0 to 1. Returning False cancels the call.
Progress = Callable[[float], object] | None


def report_progress(progress: Progress, fraction: float) -> None:
    """Call `progress` with `fraction`, and raise `Stopped` if it returns False."""
    if progress is not None and progress(fraction) is False:
        raise Stopped


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for a subtask, which maps fractions from [0, 1] to [`start`, `end`] of `progress`."""
    if progress is None:
        return None
    return lambda fraction: progress(start + fraction * (end - start))
