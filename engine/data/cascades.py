"""A collection of observed cascades."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray, freeze_arrays
from engine.data.cascade import SOURCE, UNKNOWN, Cascade
from engine.data.diagnostics import DiagnosticReport
from engine.data.network import Network
from engine.data.time_scale import TimeScale
from engine.errors import InputError
from engine.formatting import format_count, format_list, quote_text


@dataclass(frozen=True, eq=False, repr=False)
class Cascades:
    """Observed cascades, independent of any network. Returned by `read_cascades`.

    Attributes
    ----------
    names : tuple of str
        The name of each cascade.
    node_ids : tuple of str
        The ids that `nodes` and `parents` index.
    indptr : ndarray of int
        Cascade i has the rows `indptr[i]:indptr[i + 1]`, sorted by time.
    nodes, times, parents : ndarray
        The adopter, time and parent of each row. A parent has an earlier row, or is -1 for a source, or -2 if unknown.
    clock : TimeScale
        The scale of `times`.
    report : DiagnosticReport
        What the reader skipped, merged or assumed.
    """

    names: tuple[str, ...]
    node_ids: tuple[str, ...]
    indptr: IntArray
    nodes: IntArray
    times: FloatArray
    parents: IntArray
    clock: TimeScale = field(default_factory=TimeScale)
    report: DiagnosticReport = field(default_factory=DiagnosticReport)

    @classmethod
    def from_rows(
        cls,
        names: Sequence[str],
        node_ids: Sequence[str],
        cascade_indices: IntArray,
        nodes: IntArray,
        times: FloatArray,
        parents: IntArray,
        clock: TimeScale,
    ) -> Cascades:
        """Build from unsorted rows, keeping each node's earliest row in a cascade. Each of `names` needs a row."""
        order = np.lexsort((parents != SOURCE, times, cascade_indices))
        # `offsets + nodes` is a unique key for each pair of cascade and node.
        offsets = cascade_indices.astype(np.int64) * len(node_ids)
        order = order[~pd.Index((offsets + nodes)[order]).duplicated()]
        offsets = offsets[order]
        nodes = nodes[order].astype(np.int32)
        times = times[order]
        parents = parents[order]

        parent_rows = pd.Index(offsets + nodes).get_indexer(pd.Index(offsets + parents))
        has_earlier_parent = (parent_rows >= 0) & (parent_rows < np.arange(len(order)))
        parents = np.where((parents < 0) | has_earlier_parent, parents, UNKNOWN).astype(np.int32)
        indptr = np.searchsorted(cascade_indices[order], np.arange(len(names) + 1))
        freeze_arrays(indptr, nodes, times, parents)
        return cls(
            names=tuple(names),
            node_ids=tuple(node_ids),
            indptr=indptr,
            nodes=nodes,
            times=times,
            parents=parents,
            clock=clock,
        )

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Cascades: {format_count(len(self), 'cascade')}, {format_count(len(self.nodes), 'adoption')}>"

    @property
    def sizes(self) -> IntArray:
        """The number of adopters in each cascade."""
        return np.diff(self.indptr)

    @cached_property
    def _index_by_name(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def __contains__(self, name: object) -> bool:
        return str(name) in self._index_by_name

    def get_index(self, name: object) -> int:
        """Return the index of the cascade `name` in `names`."""
        if name not in self:
            examples = format_list([quote_text(example) for example in self.names[:2]])
            raise InputError(
                f"There is no cascade {quote_text(name)}. Valid names include {examples}.",
                code="unknown_cascade",
                values={"value": name},
            )
        return self._index_by_name[str(name)]

    def sizes_in(self, network: Network) -> IntArray:
        """Return the number of each cascade's adopters that are in `network`."""
        in_network = network.get_indices(self.node_ids)[self.nodes] >= 0
        return np.diff(np.concatenate([[0], in_network.cumsum()])[self.indptr])

    def list_adopters(self, name: object) -> list[str]:
        """Return the ids of all adopters of the cascade `name`, in order of time."""
        index = self.get_index(name)
        return [self.node_ids[node] for node in self.nodes[self.indptr[index] : self.indptr[index + 1]].tolist()]

    def cascade(self, name: object, network: Network) -> Cascade:
        """Return the cascade `name` on `network`. Its `outside` counts the adopters that are not in `network`."""
        index = self.get_index(name)
        rows = slice(self.indptr[index], self.indptr[index + 1])
        ids = self.list_adopters(name)
        nodes = network.get_indices(ids)
        in_network = nodes >= 0
        if not in_network.any():
            raise InputError(
                f"No node of the cascade {quote_text(name)}, such as {quote_text(ids[0])}, is in the network. "
                "Choose another cascade, or load the network that it belongs to.",
                code="cascade_outside_network",
            )
        parents = self.parents[rows].copy()
        has_parent = parents >= 0
        parent_nodes = nodes[pd.Index(self.nodes[rows]).get_indexer(pd.Index(parents[has_parent]))]
        parents[has_parent] = np.where(parent_nodes < 0, UNKNOWN, parent_nodes)
        times = self.times[rows][in_network]
        return Cascade(
            network=network,
            nodes=nodes[in_network],
            times=times,
            parents=parents[in_network],
            opinions=np.ones(len(times), np.int8),
            discrete_time=self.clock.kind == "steps" and bool((times % 1 == 0).all()),
            clock=self.clock,
            observed=True,
            outside=int((~in_network).sum()),
        )

    def to_frame(self) -> pd.DataFrame:
        """Return the columns cascade, node, time and parent, in the form that `read_cascades` accepts."""
        ids = pd.array(self.node_ids, dtype="str")
        return pd.DataFrame(
            {
                "cascade": pd.array(self.names, dtype="str").repeat(self.sizes),
                "node": ids.take(self.nodes),
                "time": self.clock.to_column(self.times),
                "parent": ids.take(np.maximum(self.parents, -1), allow_fill=True),
            }
        )


def mark_earliest_as_sources(cascade_indices: IntArray, times: FloatArray) -> IntArray:
    """Return a parent for each row: `SOURCE` at the earliest time of its cascade, and `UNKNOWN` otherwise."""
    start_times = np.full(int(cascade_indices.max()) + 1, np.inf)
    np.minimum.at(start_times, cascade_indices, times)
    return np.where(times == start_times[cascade_indices], SOURCE, UNKNOWN)
