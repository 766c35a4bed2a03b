"""Past questions about a cascade's size, with their answers, for training and for evaluation."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.history import AdoptionHistory
from engine.forecast.size.features import count_adopters

_DRAWS_PER_EXAMPLE = 10
_DELAYED_FRACTION = 0.4  # of the examples, which are asked some time after the latest adoption
_MAX_HORIZON_FRACTION = 0.7  # of the history's span
_MIN_HORIZON_FRACTION = 1e-5


class SizeExamples(NamedTuple):
    cascades: IntArray
    lengths: IntArray  # the size at `moments`
    moments: FloatArray
    horizons: FloatArray
    sizes: IntArray  # at `moments + horizons`


def get_horizon_range(history: AdoptionHistory, event_count: int) -> tuple[float, float]:
    """Return the shortest and the longest horizon to learn: from a short gap between adopters to most of the span."""
    events = history.events
    span = float(events.times[event_count - 1] - events.times[0]) if event_count else 0.0
    followers = np.flatnonzero(events.positions[:event_count] > 0)
    gaps = events.times[followers] - events.times[history.get_previous_events(followers)]
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return 0.0, 0.0
    longest = _MAX_HORIZON_FRACTION * span
    return min(max(float(np.quantile(gaps, 0.25)), _MIN_HORIZON_FRACTION * span), longest), longest


def sample_examples(
    history: AdoptionHistory, event_count: int, max_count: int, generator: np.random.Generator
) -> SizeExamples:
    """Draw up to `max_count` questions that the first `event_count` events answer.

    The cascade, the prefix length, the delay and the horizon are drawn independently of each other, so that a question
    reveals nothing of its answer. One whose horizon ends after those events is censored: it is dropped, and not
    counted as a small cascade.
    """
    events = history.events
    shortest, longest = get_horizon_range(history, event_count)
    draw_count = _DRAWS_PER_EXAMPLE * max_count if longest else 0
    sizes_so_far = np.bincount(events.cascades[:event_count], minlength=1)
    cascades = generator.integers(len(sizes_so_far), size=draw_count)
    lengths = ((sizes_so_far.max() + 1.0) ** generator.random(draw_count)).astype(np.int64)
    # On a log scale, with more weight on the long horizons, which censoring thins out.
    ratio = longest / (shortest or 1)
    horizons = shortest * ratio ** np.sqrt(generator.random(draw_count))
    delays = shortest * ratio ** generator.random(draw_count)
    delays *= generator.random(draw_count) < _DELAYED_FRACTION

    rows = np.flatnonzero(lengths <= sizes_so_far[cascades])
    moments = (
        events.times[events.cascade_events[events.cascade_indptr[cascades[rows]] + lengths[rows] - 1]] + delays[rows]
    )
    is_observed = moments + horizons[rows] < events.times[max(event_count - 1, 0)]
    rows = rows[is_observed][:max_count]
    moments = moments[is_observed][:max_count]
    lengths = np.where(delays[rows] > 0, count_sizes(history, cascades[rows], moments), lengths[rows])
    sizes = count_sizes(history, cascades[rows], moments + horizons[rows])
    return SizeExamples(cascades[rows], lengths, moments, horizons[rows], sizes)


def count_sizes(history: AdoptionHistory, cascades: IntArray, times: FloatArray) -> IntArray:
    """Return the size of each of `cascades` at its time in `times`."""
    pairs = zip(cascades.tolist(), times.tolist(), strict=True)
    return np.array([count_adopters(history.events, cascade, time) for cascade, time in pairs], np.int64)
