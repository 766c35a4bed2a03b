"""Running statistics of each node's adoptions, which give its state at any moment by one lookup."""

import numpy as np
from numpy.typing import NDArray

from engine.data.history import EventArrays
from engine.jit import kernel

DECAY_SCALES = (30.0, 300.0, 3_000.0, 30_000.0)  # in events, which suits any time scale
# The columns of `summarize_activity` are a decayed count for each scale, and then the running means of these.
LOG_POSITION, LOG_DELAY, LOG_GAP, DAY_COSINE, DAY_SINE, IS_FIRST = range(4, 10)
_COLUMN_COUNT = 10
_MIN_UPDATE_RATE = 0.05  # the weight of the latest event in a running mean


@kernel
def summarize_activity(events: EventArrays, day_length: float) -> NDArray[np.float32]:
    """Return, for each entry of `events.node_events`, the node's statistics up to and including that event."""
    statistics = np.zeros((len(events.times), _COLUMN_COUNT), np.float32)
    values = np.zeros(_COLUMN_COUNT)
    for node in range(len(events.node_indptr) - 1):
        first_row = events.node_indptr[node]
        for row in range(first_row, events.node_indptr[node + 1]):
            event = events.node_events[row]
            previous_row = max(row - 1, first_row)
            for column, scale in enumerate(DECAY_SCALES):
                decay = np.exp((events.node_events[previous_row] - event) / scale)
                statistics[row, column] = 1 + statistics[previous_row, column] * decay

            time = events.times[event]
            position = events.positions[event]
            cascade_start = events.cascade_indptr[events.cascades[event]]
            values[LOG_POSITION] = np.log1p(position)
            values[LOG_DELAY] = np.log1p(time - events.times[events.cascade_events[cascade_start]])
            values[LOG_GAP] = np.log1p(time - events.times[events.cascade_events[cascade_start + max(position - 1, 0)]])
            values[DAY_COSINE] = np.cos(2 * np.pi * time / day_length)
            values[DAY_SINE] = np.sin(2 * np.pi * time / day_length)
            values[IS_FIRST] = position == 0
            rate = max(1 / (row - first_row + 1), _MIN_UPDATE_RATE)
            for column in range(len(DECAY_SCALES), _COLUMN_COUNT):
                statistics[row, column] = (1 - rate) * statistics[previous_row, column] + rate * values[column]
    return statistics


@kernel
def count_node_events(events: EventArrays, node: int, cutoff: int) -> int:
    """Return the number of `node`'s events before the event `cutoff`. A node outside the history has none."""
    if not 0 <= node < len(events.node_indptr) - 1:
        return 0
    return int(np.searchsorted(events.node_events[events.node_indptr[node] : events.node_indptr[node + 1]], cutoff))
