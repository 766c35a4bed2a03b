"""The errors of size forecasts from a cascade's first adopters, beside two baselines."""

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.checkpoints import get_checkpoint
from engine.data.history import AdoptionHistory
from engine.errors import InputError
from engine.forecast.prefix import Prefix
from engine.forecast.size.examples import count_sizes
from engine.forecast.size.predictor import SizePredictor
from engine.progress import Progress, report_progress, scale_progress

_PREFIX_LENGTHS = (5, 3, 2, 1)  # the first that gives enough cases is used
_TRAINING_FRACTION = 0.8
_MAX_HORIZON_FRACTION = 0.25  # of the test period
_MIN_CASE_COUNT = 10
_MAX_CASE_COUNT = 500


def evaluate_sizes(
    predictor: SizePredictor, event_count: int, generator: np.random.Generator, progress: Progress = None
) -> pd.DataFrame:
    """Score forecasts from the first adopters of the latest cascades among the first `event_count` events.

    The horizon is the median time for which earlier cascades went on growing, if the test period is long enough.
    """
    history = predictor.history
    events = history.events
    first_event = get_checkpoint(int(_TRAINING_FRACTION * event_count))
    case_count = 0
    for length in _PREFIX_LENGTHS if first_event else ():
        test_start, end = events.times[[first_event, event_count - 1]]
        cascades, moments = find_moments(history, event_count, length)
        horizon = _MAX_HORIZON_FRACTION * (end - test_start)
        last_times = pd.Series(events.times[:first_event]).groupby(events.cascades[:first_event]).max()
        remaining_times = last_times.reindex(cascades).to_numpy() - moments
        if (remaining_times > 0).any():
            horizon = min(horizon, float(np.median(remaining_times[remaining_times > 0])))
        is_training = moments + horizon < test_start
        cases = np.flatnonzero((moments > test_start) & (moments + horizon < end))
        case_count = min(len(cases), int(is_training.sum()))
        if case_count >= _MIN_CASE_COUNT:
            cases = np.sort(generator.permutation(cases)[:_MAX_CASE_COUNT])
            return score_sizes(predictor, cascades[is_training], cascades[cases], length, horizon, progress)
    raise InputError(
        f"A test of size forecasts needs at least {_MIN_CASE_COUNT} cascades that start in the latest part of the "
        f"history, and as many before it. There are {case_count}.",
        code="insufficient_history",
        values={"required": _MIN_CASE_COUNT, "available": case_count},
    )


def find_moments(history: AdoptionHistory, event_count: int, length: int) -> tuple[IntArray, FloatArray]:
    """Return the cascades that reach `length` adopters within the first `event_count` events, and when they do."""
    events = history.events
    reaching_events = np.flatnonzero(events.positions[:event_count] == length - 1)
    return events.cascades[reaching_events], events.times[reaching_events]


def score_sizes(
    predictor: SizePredictor,
    training_cascades: IntArray,
    test_cascades: IntArray,
    length: int,
    horizon: float,
    progress: Progress = None,
) -> pd.DataFrame:
    """Return each method's error on `test_cascades`, at `horizon` after their `length`-th adopter.

    The baselines are fitted on `training_cascades`: a constant, and a line in the log of the time to that adopter.
    """
    history = predictor.history

    def measure(cascades: IntArray) -> tuple[FloatArray, IntArray]:
        events = history.events
        starts = events.cascade_indptr[cascades]
        moments = events.times[events.cascade_events[starts + length - 1]]
        log_durations = np.log1p(moments - events.times[events.cascade_events[starts]])
        return np.column_stack([np.ones(len(cascades)), log_durations]), count_sizes(
            history, cascades, moments + horizon
        )

    training_design, training_sizes = measure(training_cascades)
    design, sizes = measure(test_cascades)
    forecasts = []
    for index, cascade in enumerate(test_cascades.tolist()):
        fraction = index / len(test_cascades)
        report_progress(progress, fraction)
        prefix = Prefix.from_history(history, cascade, length)
        forecasts += predictor.predict(prefix, np.array([horizon]), scale_progress(progress, fraction, fraction))
    log_predictions = {
        "learned": np.log2([forecast.median for forecast in forecasts]),
        "log_linear": design @ np.linalg.lstsq(training_design, np.log2(training_sizes))[0],
        "constant": np.log2(training_sizes).mean(),
    }
    errors = {method: np.mean((values - np.log2(sizes)) ** 2) for method, values in log_predictions.items()}
    is_covered = [forecast.low <= size <= forecast.high for forecast, size in zip(forecasts, sizes, strict=True)]
    table = pd.DataFrame({"squared_log_error": errors, "coverage": {"learned": np.mean(is_covered)}})
    return table.assign(prefix_length=length, horizon=horizon, case_count=len(sizes))
