"""A single cascade on a network."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.data.time_scale import TimeLike, TimeScale

SOURCE = -1  # the parent of a source
UNKNOWN = -2  # the parent of a node whose infector is not in the data


class InhibitionIntervals(NamedTuple):
    """Time intervals in which negative opinions kept a node inactive. An open interval has an infinite end time."""

    nodes: IntArray
    start_times: FloatArray
    end_times: FloatArray


def _create_empty_intervals() -> InhibitionIntervals:
    return InhibitionIntervals(np.empty(0, np.int32), np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False, repr=False)
class Cascade:
    """The spread of one item through a network, simulated or observed. Its length is the number of infected nodes.

    Attributes
    ----------
    network : Network
        The network that `nodes` and `parents` index.
    nodes : ndarray of int
        The indices of the infected nodes, in order of infection.
    times : ndarray of float
        The infection time of each of `nodes`.
    parents : ndarray of int
        The index of the node that infected each of `nodes`: -1 for a source, and -2 if unknown.
    opinions : ndarray of int
        The opinion of each of `nodes`, +1 or -1.
    inhibition_intervals : InhibitionIntervals
        The intervals in which negative opinions kept a node inactive.
    discrete_time : bool
        Whether times are integer steps.
    signed : bool
        Whether opinions can be negative.
    clock : TimeScale
        The scale of `times`.
    observed : bool
        Whether the cascade comes from data and not from a model.
    outside : int
        The number of adopters that are not in the network.
    """

    network: Network
    nodes: IntArray
    times: FloatArray
    parents: IntArray
    opinions: IntArray
    inhibition_intervals: InhibitionIntervals = field(default_factory=_create_empty_intervals)
    discrete_time: bool = False
    signed: bool = False
    clock: TimeScale = field(default_factory=TimeScale)
    observed: bool = False
    outside: int = 0

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        suffix = f" by time {self.clock.format_time(self.times[-1])}" if len(self) else ""
        return f"<Cascade: {len(self):,} infected{suffix}>"

    @property
    def time_label(self) -> str:
        """The title of a column or an axis of `times`."""
        if self.clock.is_years:
            return "Year"
        return "Step" if self.discrete_time else "Time"

    @property
    def infected(self) -> list[str]:
        """The ids of the infected nodes, in order of infection."""
        return self.network.ids_of(self.nodes)

    @property
    def sources(self) -> list[str]:
        """The ids of the sources."""
        return self.network.ids_of(self.nodes[self.parents == SOURCE])

    @property
    def inhibition_times(self) -> pd.Series[float]:
        """The start time of each inhibition that lasts to the end, by node index, sorted by time."""
        nodes, start_times, end_times = self.inhibition_intervals
        is_inhibited = np.isinf(end_times) & ~np.isin(nodes, self.nodes)
        return pd.Series(start_times[is_inhibited], nodes[is_inhibited]).sort_index().sort_values(kind="stable")

    @property
    def inhibited(self) -> list[str]:
        """The ids of the nodes that negative opinions keep inactive at the end. None of them is in `infected`."""
        return self.network.ids_of(self.inhibition_times.index.to_numpy())

    def until(self, time: TimeLike) -> Cascade:
        """Return the cascade with only the events up to and including `time`."""
        time = self.clock.parse_time("time", time)
        count = int(np.searchsorted(self.times, time, side="right"))
        nodes, start_times, end_times = self.inhibition_intervals
        has_started = start_times <= time
        return replace(
            self,
            nodes=self.nodes[:count],
            times=self.times[:count],
            parents=self.parents[:count],
            opinions=self.opinions[:count],
            inhibition_intervals=InhibitionIntervals(
                nodes[has_started],
                start_times[has_started],
                np.where(end_times <= time, end_times, np.inf)[has_started],
            ),
        )

    def to_frame(self) -> pd.DataFrame:
        """Return one row per infected node, with the columns node, time, parent and opinion."""
        parents = [self.network.ids[parent] if parent >= 0 else None for parent in self.parents.tolist()]
        return pd.DataFrame(
            {
                "node": pd.array(self.infected, dtype="str"),
                "time": self.clock.to_column(self.times),
                "parent": pd.array(parents, dtype="str"),
                "opinion": self.opinions.astype(np.int64),
            }
        )
