"""An index of past adoptions in order of time, in which every view at a cutoff is a prefix."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.data.time_scale import TimeScale
from engine.errors import InputError, ParameterName

_SECONDS_PER_DAY = 86_400.0


class EventArrays(NamedTuple):
    """The adoptions, called events, sorted by time. The events of each cascade and of each node are ascending."""

    times: FloatArray
    nodes: IntArray
    cascades: IntArray
    positions: IntArray  # the number of earlier adopters in the event's cascade
    cascade_indptr: IntArray
    cascade_events: IntArray
    node_indptr: IntArray
    node_events: IntArray


@dataclass(frozen=True, eq=False)
class AdoptionHistory:
    """Observed cascades as events in order of time.

    Nodes and cascades are numbered by their first event. The first n events, and their numbering, therefore do not
    depend on any later adoption, so a computation that reads only those events cannot see the future.
    """

    node_ids: pd.Index[str]
    cascade_names: pd.Index[str]
    events: EventArrays
    clock: TimeScale

    @classmethod
    def from_cascades(cls, cascades: Cascades) -> AdoptionHistory:
        names = np.array(cascades.names, object)
        cascade_order = np.lexsort((names, cascades.times[cascades.indptr[:-1]]))
        row_cascades = np.repeat(np.argsort(cascade_order).astype(np.int32), cascades.sizes)
        row_positions = np.arange(len(row_cascades)) - np.repeat(cascades.indptr[:-1], cascades.sizes)
        rows = np.lexsort((row_cascades, cascades.times))  # stable, so a cascade keeps its order within a tie
        nodes, first_seen_nodes = pd.factorize(cascades.nodes[rows])
        event_cascades = row_cascades[rows]
        cascade_indptr, cascade_events = _group_events(event_cascades)
        node_indptr, node_events = _group_events(nodes)
        events = EventArrays(
            times=cascades.times[rows],
            nodes=nodes.astype(np.int32),
            cascades=event_cascades,
            positions=row_positions[rows].astype(np.int32),
            cascade_indptr=cascade_indptr,
            cascade_events=cascade_events,
            node_indptr=node_indptr,
            node_events=node_events,
        )
        node_ids = pd.Index(np.array(cascades.node_ids, object)[first_seen_nodes], dtype=object, name="node")
        return cls(node_ids, pd.Index(names[cascade_order], dtype=object, name="cascade"), events, cascades.clock)

    def __len__(self) -> int:
        return len(self.events.times)

    @cached_property
    def node_first_events(self) -> IntArray:
        """The first event of each node, ascending."""
        return self.events.node_events[self.events.node_indptr[:-1]]

    @cached_property
    def cascade_first_events(self) -> IntArray:
        """The first event of each cascade, ascending."""
        return self.events.cascade_events[self.events.cascade_indptr[:-1]]

    def count_events_before(self, time: float) -> int:
        """Return the number of events strictly before `time`."""
        return int(np.searchsorted(self.events.times, time))

    @property
    def day_length(self) -> float:
        """A day in ticks, or infinity if the times are steps."""
        return math.inf if self.clock.kind == "steps" else _SECONDS_PER_DAY * self.clock.ticks_per_second

    def get_previous_events(self, events: IntArray) -> IntArray:
        """Return the event before each of `events` in its cascade. None of them may be a cascade's first."""
        arrays = self.events
        return arrays.cascade_events[arrays.cascade_indptr[arrays.cascades[events]] + arrays.positions[events] - 1]

    def get_cascade_events(self, cascade: int) -> IntArray:
        indptr = self.events.cascade_indptr
        return self.events.cascade_events[indptr[cascade] : indptr[cascade + 1]]


def get_cascades(history: Cascades | RepostLog) -> Cascades:
    """Return the cascades of the user's `history` argument."""
    if not isinstance(history, Cascades | RepostLog):
        raise InputError(
            ParameterName("history"),
            f" must be the result of read_cascades or read_reposts; got {type(history).__name__}.",
            code="invalid_type",
        )
    return history.cascades if isinstance(history, RepostLog) else history


def get_independent_network(history: Cascades | RepostLog, network: Network | None) -> Network | None:
    """Return the user's `network` argument, by default a log's own, or None if it was derived from the cascades."""
    if not isinstance(network, Network | None):
        raise InputError(
            ParameterName("network"), f" must be a Network; got {type(network).__name__}.", code="invalid_type"
        )
    if isinstance(history, RepostLog):
        network = history.network if network is None else history.attach_link_history(network)
    return None if network is None or network.is_derived else network


def _group_events(groups: IntArray) -> tuple[IntArray, IntArray]:
    """Return the CSR index of the events of each group."""
    indptr = np.concatenate([[0], np.bincount(groups).cumsum()])
    return indptr, np.argsort(groups, kind="stable").astype(np.int32)
