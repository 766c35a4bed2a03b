"""The feature matrix of a query's candidates: their affinity to the prefix, the context, and their own activity."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import IntArray
from engine.data.history import EventArrays
from engine.forecast.adopters.activity import (
    DAY_COSINE,
    DAY_SINE,
    DECAY_SCALES,
    IS_FIRST,
    LOG_DELAY,
    LOG_GAP,
    LOG_POSITION,
    count_node_events,
)
from engine.forecast.adopters.affinity import AFFINITY_FEATURE_COUNT, AffinityBuffers, Query
from engine.forecast.adopters.index import Adjacency, NodeActivity
from engine.jit import kernel

# The columns after the affinities. Saved models depend on their order.
(
    _PREFIX_LENGTH,
    _PREFIX_DURATION,
    _LAST_GAP,
    _MEAN_GAP,
    _LAST_ADOPTER_EVENT_COUNT,
    _IN_DEGREE,
    _OUT_DEGREE,
    _HAS_NO_EVENT,
    EVENT_COUNT,
    _LATEST_EVENT_AGE,
    _THIRD_LATEST_EVENT_AGE,
    _FIRST_EVENT_AGE,
    _IDLE_TIME,
    _IDLE_TIME_DISTANCE,
    _POSITION_DIFFERENCE,
    _POSITION_DISTANCE,
    _DELAY_DIFFERENCE,
    _DELAY_DISTANCE,
    _USUAL_GAP,
    _FIRST_ADOPTER_RATE,
    _TIME_OF_DAY_COSINE,
    _TIME_OF_DAY_SINE,
    _LATEST_POSITION,
    _DECAYED_COUNTS,
) = range(AFFINITY_FEATURE_COUNT, AFFINITY_FEATURE_COUNT + 24)
FEATURE_COUNT = _DECAYED_COUNTS + len(DECAY_SCALES)

_AFFINITY_SCALE = 30  # before log1p, so that small affinities stay distinct
_GAP_WINDOW = 5


@kernel
def fill_features(
    events: EventArrays,
    adjacency: Adjacency,
    activity: NodeActivity,
    query: Query,
    buffers: AffinityBuffers,
    candidates: IntArray,
    out: NDArray[np.float32],
) -> None:
    """Write a row of `out`, mostly logarithms, for each of `candidates`. `buffers` holds the affinities of `query`."""
    now = query.now
    last_time = query.times[-1]
    last_index = len(query.times) - 1
    context = np.zeros(FEATURE_COUNT, np.float32)
    context[_PREFIX_LENGTH] = np.log1p(query.length)
    context[_PREFIX_DURATION] = np.log1p(now - query.start_time)
    context[_LAST_GAP] = np.log1p(last_time - query.times[max(last_index - 1, 0)])
    context[_MEAN_GAP] = np.log1p((last_time - query.times[max(last_index - _GAP_WINDOW, 0)]) / _GAP_WINDOW)
    context[_LAST_ADOPTER_EVENT_COUNT] = np.log1p(count_node_events(events, query.nodes[-1], query.cutoff))
    day_cosine = np.cos(2 * np.pi * now / activity.day_length)
    day_sine = np.sin(2 * np.pi * now / activity.day_length)

    for index, node in enumerate(candidates):
        row = out[index]
        row[:] = context
        for column in range(AFFINITY_FEATURE_COUNT):
            if buffers.features[node, column] > 0:
                row[column] = np.log1p(_AFFINITY_SCALE * buffers.features[node, column])
        row[_IN_DEGREE] = np.log1p(adjacency.in_indptr[node + 1] - adjacency.in_indptr[node])
        row[_OUT_DEGREE] = np.log1p(adjacency.out_indptr[node + 1] - adjacency.out_indptr[node])
        event_count = count_node_events(events, node, query.cutoff)
        if not event_count:
            row[_HAS_NO_EVENT] = 1
            continue

        first_row = events.node_indptr[node]
        latest_row = first_row + event_count - 1
        latest_event = events.node_events[latest_row]
        statistics = activity.statistics[latest_row]
        for column, scale in enumerate(DECAY_SCALES):
            decay = np.exp((latest_event - query.cutoff) / scale)
            row[_DECAYED_COUNTS + column] = np.log1p(10 * statistics[column] * decay)
        row[EVENT_COUNT] = np.log1p(event_count)
        row[_LATEST_EVENT_AGE] = np.log(query.cutoff - latest_event)
        row[_THIRD_LATEST_EVENT_AGE] = np.log(query.cutoff - events.node_events[max(latest_row - 2, first_row)])
        row[_FIRST_EVENT_AGE] = np.log(query.cutoff - events.node_events[first_row])
        row[_IDLE_TIME] = np.log1p(now - events.times[latest_event])
        row[_IDLE_TIME_DISTANCE] = abs(row[_IDLE_TIME] - row[_MEAN_GAP])
        row[_POSITION_DIFFERENCE] = statistics[LOG_POSITION] - row[_PREFIX_LENGTH]
        row[_POSITION_DISTANCE] = abs(row[_POSITION_DIFFERENCE])
        row[_DELAY_DIFFERENCE] = statistics[LOG_DELAY] - row[_PREFIX_DURATION]
        row[_DELAY_DISTANCE] = abs(row[_DELAY_DIFFERENCE])
        row[_USUAL_GAP] = statistics[LOG_GAP]
        row[_FIRST_ADOPTER_RATE] = statistics[IS_FIRST]
        row[_TIME_OF_DAY_COSINE] = statistics[DAY_COSINE] * day_cosine + statistics[DAY_SINE] * day_sine
        row[_TIME_OF_DAY_SINE] = statistics[DAY_SINE] * day_cosine - statistics[DAY_COSINE] * day_sine
        row[_LATEST_POSITION] = np.log1p(events.positions[latest_event])
