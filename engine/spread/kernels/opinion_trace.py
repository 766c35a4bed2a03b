"""The records that the opinion kernel keeps only for a batch of one run."""

from typing import NamedTuple, Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import InhibitionIntervals
from engine.jit import inline_kernel


class OpinionTrace(NamedTuple):
    """The buffers for parents and inhibition intervals.

    Attributes
    ----------
    is_enabled
        Whether the kernel fills these buffers.
    max_positive_weights
        By node: the largest weight of an in-arc with a positive tail. That tail is the node's parent.
    correction_parents
        By node: the latest in-neighbor with a negative opinion, which is its parent if a correction activates it.
    intervals
        One row `(node, start time, end time)` for each inhibition interval.
    open_intervals
        By node: one plus the row of its open interval, or 0 if it has none.
    """

    is_enabled: bool
    max_positive_weights: FloatArray
    correction_parents: IntArray
    intervals: FloatArray
    open_intervals: IntArray

    @classmethod
    def allocate(cls, n_nodes: int, arc_count: int, *, is_enabled: bool) -> Self:
        """Allocate cleared buffers."""
        return cls(
            is_enabled=is_enabled,
            max_positive_weights=np.zeros(n_nodes),
            correction_parents=np.zeros(n_nodes, np.int32),
            intervals=np.empty((arc_count, 3)),  # Each interval is opened by a distinct arc with a negative tail.
            open_intervals=np.zeros(n_nodes, np.int32),
        )

    def get_inhibition_intervals(self, interval_count: int) -> InhibitionIntervals:
        """Return a copy of the first `interval_count` rows of `intervals`."""
        nodes, start_times, end_times = self.intervals[:interval_count].T.copy()
        return InhibitionIntervals(nodes.astype(np.int32), start_times, end_times)


@inline_kernel
def record_inhibition(trace: OpinionTrace, interval_count: int, node: int, time: int, is_inhibited: bool) -> int:
    """Open or close the interval of `node` if its state changed at `time`, and return the new interval count."""
    is_open = trace.open_intervals[node] > 0
    if is_inhibited and not is_open:
        trace.intervals[interval_count, 0] = node
        trace.intervals[interval_count, 1] = time
        trace.intervals[interval_count, 2] = np.inf
        interval_count += 1
        trace.open_intervals[node] = interval_count
    elif is_open and not is_inhibited:
        trace.intervals[trace.open_intervals[node] - 1, 2] = time
        trace.open_intervals[node] = 0
    return interval_count
