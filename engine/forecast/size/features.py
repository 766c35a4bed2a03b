"""Features of a prefix for a size forecast: its pace, and what followed its adopters in earlier cascades."""

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.history import EventArrays
from engine.jit import kernel

FIRST_ADOPTER_COUNT = 3
LATEST_ADOPTER_COUNT = 9
FEATURE_COUNT = 44  # saved models depend on the order of the features

_MISSING = -1.0  # below every real value
_MAX_NODE_EVENTS = 60
_GAP_COUNT = 4
_HORIZON_FRACTIONS = (0.03, 0.3, 1.0)
_RECENT_EVENT_COUNT = 2_000


@kernel
def compute_features(
    events: EventArrays, nodes: IntArray, times: FloatArray, now: float, horizon: float, cascade: int, day_length: float
) -> FloatArray:
    """Return the features of the prefix (`nodes`, `times`) from the events before `now`, outside `cascade`."""
    features = _describe_pace(events, times, now, horizon, day_length)
    length = len(nodes)
    first_count = min(length, FIRST_ADOPTER_COUNT)
    indices = np.concatenate(
        (np.arange(first_count), np.arange(max(length - LATEST_ADOPTER_COUNT, first_count), length))
    )
    similarities = {-1: 0.0}  # by cascade; the entry fixes the dictionary's type
    records = np.empty((len(indices), 4))
    for row, index in enumerate(indices):
        records[row] = _summarize_adopter(events, nodes[index], index, now, horizon, cascade, similarities)
    for column in range(records.shape[1]):
        values = records[:, column][records[:, column] != _MISSING]
        if len(values):
            features.extend([values.mean(), values.max(), values.min(), values[0], values[-1]])
        else:
            features.extend([_MISSING] * 5)
    del similarities[-1]
    features.extend(_summarize_similar_cascades(events, similarities, length, times[-1] - times[0], now, horizon))
    return np.array(features)


@kernel
def _describe_pace(
    events: EventArrays, times: FloatArray, now: float, horizon: float, day_length: float
) -> list[float]:
    length = len(times)
    age = now - times[0]
    idle_time = now - times[-1]
    features = [np.log(length), np.log(horizon), np.log1p(age), age / (age + horizon)]
    features.extend([np.log1p(idle_time), idle_time / age if age else 0.0])
    for lag in range(1, _GAP_COUNT + 1):
        features.append(np.log1p(times[max(length - lag, 0)] - times[max(length - lag - 1, 0)]))
    for fraction in _HORIZON_FRACTIONS:
        features.append(np.log1p(length - np.searchsorted(times, now - fraction * horizon)))
    concurrent_count = np.searchsorted(events.times, now) - np.searchsorted(events.times, now - horizon)
    phase = 2 * np.pi * now / day_length
    features.extend([np.log1p(concurrent_count), np.cos(phase), np.sin(phase)])
    return features


@kernel
def _summarize_adopter(
    events: EventArrays,
    node: int,
    position: int,
    now: float,
    horizon: float,
    own_cascade: int,
    similarities: dict[int, float],
) -> FloatArray:
    """Return the means of log growth, log size and log position over `node`'s earlier adoptions, and their log count.

    An adoption counts if `horizon` has elapsed since, and more if it came at a position near `position`.
    Each earlier cascade of `node` gains in `similarities`.
    """
    record = np.array([_MISSING, _MISSING, _MISSING, 0.0])
    if node < 0:
        return record
    node_events = events.node_events[events.node_indptr[node] : events.node_indptr[node + 1]]
    event_count = np.searchsorted(node_events, np.searchsorted(events.times, now))
    record[3] = np.log1p(event_count)
    totals = np.zeros(4)
    for event in node_events[max(event_count - _MAX_NODE_EVENTS, 0) : event_count]:
        cascade: int = np.int64(events.cascades[event])  # type: ignore[assignment]
        if cascade == own_cascade:
            continue
        similarities[cascade] = similarities.get(cascade, 0.0) + event_count**-0.25
        if events.times[event] + horizon < now:
            past_position = events.positions[event]
            size = count_adopters(events, cascade, events.times[event] + horizon)
            weight = (1 + abs(np.log((past_position + 1) / (position + 1)))) ** -2
            totals[0] += weight * np.log(size - past_position)
            totals[1] += weight * np.log(size)
            totals[2] += weight * np.log1p(past_position)
            totals[3] += weight
    if totals[3]:
        record[:3] = totals[:3] / totals[3]
    return record


@kernel
def _summarize_similar_cascades(
    events: EventArrays, similarities: dict[int, float], length: int, duration: float, now: float, horizon: float
) -> list[float]:
    """Return four weighted means, each with its log weight, over the cascades that share adopters with the prefix.

    Three are of the log growth within `horizon` after the `length`-th adopter: by similarity, by similarity and pace,
    and by similarity and recency. The last is of the log size of cascades whose horizon has not yet elapsed.
    """
    cutoff = np.searchsorted(events.times, now)
    totals = np.zeros(4)
    weights = np.zeros(4)
    for cascade, overlap in similarities.items():
        members = events.cascade_events[events.cascade_indptr[cascade] : events.cascade_indptr[cascade + 1]]
        size = int(np.searchsorted(members, cutoff))
        time = events.times[members[min(length, size) - 1]]
        if time + horizon >= now:
            totals[3] += overlap**4 * np.log(size)
            weights[3] += overlap**4
            continue
        log_growth = np.log1p(max(count_adopters(events, cascade, time + horizon) - length, 0))
        similarity = overlap / (size + 5) ** 0.25
        pace_distance = abs(np.log1p(time - events.times[members[0]]) - np.log1p(duration))
        pace_match = np.exp(-pace_distance) if size >= length else 0.0
        recency = 1 / (1 + (cutoff - members[0]) / _RECENT_EVENT_COUNT)
        for index, weight in enumerate((similarity**2, similarity**6 * pace_match, similarity**4 * recency)):
            totals[index] += weight * log_growth
            weights[index] += weight
    means = [total / weight if weight else _MISSING for total, weight in zip(totals, weights)]  # noqa: B905
    return means + [np.log(weight + 1e-4) for weight in weights]


@kernel
def count_adopters(events: EventArrays, cascade: int, time: float) -> int:
    """Return the size of `cascade` at `time`, inclusive."""
    members = events.cascade_events[events.cascade_indptr[cascade] : events.cascade_indptr[cascade + 1]]
    return int(np.searchsorted(members, np.searchsorted(events.times, time, side="right")))
