"""The default moment and horizon of a forecast, and the choice of a cascade that has enough history."""

import math
from typing import Any

import numpy as np

from engine.data.checkpoints import CheckpointCache, get_checkpoint
from engine.data.history import AdoptionHistory
from engine.errors import InputError
from engine.forecast.forecaster import Forecaster
from engine.progress import Progress, report_progress

DEFAULT_PREFIX_LENGTH = 5
_MAX_EVENT_COUNT = 100_000  # the default horizon reads this many latest events
_AGE_QUANTILE = 0.9
_MAX_SPAN_FRACTION = 0.25
_UNIT_SECONDS = (365 * 86_400, 86_400, 3_600, 60, 1)


def get_default_horizon(history: AdoptionHistory, moment: float) -> float:
    """Return the cascade age within which 90% of the adoptions before `moment` came, rounded down to a whole unit.

    It is at most a quarter of the history's span, unless every adoption took longer. No later event is read.
    """
    events = history.events
    event_count = history.count_events_before(moment)
    rows = slice(max(event_count - _MAX_EVENT_COUNT, 0), event_count)
    ages = events.times[rows] - events.times[history.cascade_first_events[events.cascades[rows]]]
    ages = ages[ages > 0]
    if not len(ages):
        return float(history.clock.ticks_per_second)
    max_horizon = max(_MAX_SPAN_FRACTION * (moment - events.times[0]), ages.min())
    horizon = float(min(np.quantile(ages, _AGE_QUANTILE), max_horizon))
    if history.clock.kind == "steps":
        return float(math.floor(horizon)) or horizon
    units = (seconds * history.clock.ticks_per_second for seconds in _UNIT_SECONDS)
    unit = next((unit for unit in units if horizon >= 2 * unit), horizon)
    return horizon // unit * unit


def find_cascade_with_history(forecaster: Forecaster, moment: float, progress: Progress = None) -> str | None:
    """Return a large cascade whose default moment has enough history for a task that lacks it at `moment`.

    Return None if there is no such cascade. One in the second half of the history is preferred.
    """
    history = forecaster.history
    events = history.events
    sizes = np.diff(events.cascade_indptr)
    moment_events = events.cascade_events[events.cascade_indptr[:-1] + np.minimum(sizes, DEFAULT_PREFIX_LENGTH) - 1]
    cutoffs = np.searchsorted(events.times, events.times[moment_events])
    current_cutoff = history.count_events_before(moment)
    checkpoints = sorted({get_checkpoint(cutoff) for cutoff in np.unique(cutoffs).tolist()})
    required_count = max(
        _find_first_checkpoint(task.checkpoints, checkpoints, progress)
        for task in (forecaster.adopters, forecaster.sizes)
    )
    if required_count <= current_cutoff:
        return None
    min_cutoff = max(required_count, min(len(history) // 2, int(cutoffs.max())))
    return str(history.cascade_names[int(np.argmax(np.where(cutoffs >= min_cutoff, sizes, 0)))])


def _find_first_checkpoint(cache: CheckpointCache[Any], checkpoints: list[int], progress: Progress) -> int:
    """Return the first of `checkpoints` that has a model, or 0 if none has. Only that smallest model is fitted."""
    for index, checkpoint in enumerate(checkpoints):
        report_progress(progress, index / len(checkpoints))
        try:
            cache.get_model(checkpoint)
        except InputError:
            continue
        return checkpoint
    return 0
