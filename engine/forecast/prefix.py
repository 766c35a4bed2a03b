"""The adoptions of a running cascade so far, validated and indexed against a history."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.history import AdoptionHistory
from engine.data.time_scale import TimeLike
from engine.errors import InputError, ParameterName

NOT_IN_HISTORY = -1


@dataclass(frozen=True, eq=False)
class Prefix:
    """The distinct adopters up to the moment `now`, in order of time."""

    ids: pd.Index[str]
    nodes: IntArray  # indices into the history's `node_ids`, or `NOT_IN_HISTORY`
    times: FloatArray
    now: float
    cutoff: int  # the number of the history's events before `now`
    cascade: int  # the history's own copy of this cascade, or `NOT_IN_HISTORY`

    @classmethod
    def from_history(cls, history: AdoptionHistory, cascade: int, length: int) -> Prefix:
        """Return the first `length` adoptions of one of the history's cascades, at the time of the last of them."""
        events = history.get_cascade_events(cascade)[:length]
        nodes = history.events.nodes[events]
        times = history.events.times[events]
        now = float(times[-1])
        return cls(history.node_ids[nodes], nodes, times, now, history.count_events_before(now), cascade)


def parse_prefix(history: AdoptionHistory, prefix: pd.DataFrame, now: TimeLike | None = None) -> Prefix:
    """Validate the user's `prefix`. Rows after `now`, which defaults to the last row's time, are dropped."""
    if not isinstance(prefix, pd.DataFrame) or not {"node", "time"} <= set(prefix.columns) or prefix.empty:
        raise InputError(
            ParameterName("prefix"),
            " must be a table with the columns “node” and “time”, and at least one row.",
            code="invalid_prefix",
        )
    if prefix["node"].isna().any():
        raise InputError(ParameterName("prefix"), " has a row without a node.", code="invalid_prefix")
    times = _parse_times(history, prefix["time"])
    now_time = float(times.max()) if now is None else history.clock.parse_time("now", now)
    if not times.min() <= now_time < np.inf:
        raise InputError(
            ParameterName("now"),
            f" must be finite, and not before the first adoption at {history.clock.format_time(times.min())}.",
            code="out_of_range",
        )
    order = np.argsort(times, kind="stable")
    ids = pd.Index([str(node) for node in prefix["node"].tolist()], dtype=object, name="node")[order]
    keep_mask = ~ids.duplicated() & (times[order] <= now_time)
    ids = ids[keep_mask]
    times = times[order][keep_mask]
    nodes = history.node_ids.get_indexer(ids).astype(np.int32)
    return Prefix(
        ids, nodes, times, now_time, history.count_events_before(now_time), _find_cascade(history, nodes, times)
    )


def _parse_times(history: AdoptionHistory, column: pd.Series) -> FloatArray:
    if column.dtype.kind in "iuf":
        times = column.to_numpy(np.float64, na_value=np.nan)
    else:
        times = np.array([history.clock.parse_time("prefix", value) for value in column], np.float64)
    if not np.isfinite(times).all():
        raise InputError(ParameterName("prefix"), " has a missing or infinite time.", code="invalid_time")
    return times


def _find_cascade(history: AdoptionHistory, nodes: IntArray, times: FloatArray) -> int:
    """Return the first cascade in `history` that has each of `nodes` at its time in `times`."""
    events = history.events
    if (nodes == NOT_IN_HISTORY).any():
        return NOT_IN_HISTORY
    first_node_events = events.node_events[events.node_indptr[nodes[0]] : events.node_indptr[nodes[0] + 1]]
    for cascade in events.cascades[first_node_events[events.times[first_node_events] == times[0]]].tolist():
        members = history.get_cascade_events(cascade)
        rows = pd.Index(events.nodes[members]).get_indexer(pd.Index(nodes))
        if (rows >= 0).all() and np.array_equal(events.times[members[rows]], times):
            return int(cascade)
    return NOT_IN_HISTORY
