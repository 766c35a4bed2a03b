"""The history and the network, indexed for the features of a snapshot."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import SOURCE
from engine.data.cascades import Cascades
from engine.data.history import AdoptionHistory
from engine.data.network import Network
from engine.randomness import draw_bits

MIN_CASE_SIZE = 5


class AdoptionRecords(NamedTuple):
    """Each node's adoptions as CSR arrays, in the order in which their cascades started."""

    indptr: IntArray
    events: IntArray
    cascades: IntArray
    ranks: FloatArray  # the number of earlier adopters, averaged over tied ones
    first_fractions: FloatArray  # 1 / k for each of k tied first adopters, and 0 for the others


class Candidates(NamedTuple):
    """The distinct nodes of a snapshot, in an order that depends only on their ids and the seed."""

    ids: NDArray[np.object_]
    history_nodes: IntArray  # -1 if the node is not in the history
    network_nodes: IntArray  # -1 if the node is not in the network


class LocatorIndex:
    """Indexes `cascades` and `network`.

    Attributes
    ----------
    case_cascades : ndarray of int
        The training cases: the cascades with one first adopter and at least `MIN_CASE_SIZE` nodes, by start time.
    case_event_counts : ndarray of int
        The number of events after which each case has `MIN_CASE_SIZE` nodes.
    """

    def __init__(self, cascades: Cascades, network: Network | None, seed: int) -> None:
        self.history = AdoptionHistory.from_cascades(cascades)
        self.network = network
        self.seed = seed
        events = self.history.events
        ranks, first_fractions = _rank_adoptions(self.history, cascades)
        rows = np.argsort(events.nodes[events.cascade_events], kind="stable")
        node_events = events.cascade_events[rows]
        self.records = AdoptionRecords(
            events.node_indptr, node_events, events.cascades[node_events], ranks[rows], first_fractions[rows]
        )
        offsets = events.cascade_indptr[:-1]
        is_case = (np.diff(events.cascade_indptr) >= MIN_CASE_SIZE) & (first_fractions[offsets] == 1)
        self.case_cascades = np.flatnonzero(is_case)
        self.case_event_counts = events.cascade_events[offsets[is_case] + MIN_CASE_SIZE - 1] + 1
        self._node_ids = self.history.node_ids.to_numpy()
        self._network_nodes = self._find_network_nodes(self._node_ids)
        self._sort_keys = self._hash_ids(self._node_ids)

    def count_cascades(self, cutoff: int) -> int:
        """Return the number of cascades that start within the first `cutoff` events."""
        return int(np.searchsorted(self.history.cascade_first_events, cutoff))

    def list_cases(self, cutoff: int) -> IntArray:
        """Return the cascades that are cases within the first `cutoff` events."""
        return self.case_cascades[self.case_event_counts <= cutoff]

    def build_candidates(self, nodes: Iterable[object]) -> Candidates:
        ids = np.array(sorted({str(node) for node in nodes}), object)
        ids = ids[np.argsort(self._hash_ids(ids), kind="stable")]
        history_nodes = self.history.node_ids.get_indexer(pd.Index(ids, dtype=object)).astype(np.int32)
        return Candidates(ids, history_nodes, self._find_network_nodes(ids))

    def build_case(self, cascade: int, cutoff: int, max_size: int) -> tuple[Candidates, int]:
        """Return the first `max_size` adopters of `cascade` before the event `cutoff`, and the row of its source."""
        events = self.history.get_cascade_events(cascade)[:max_size]
        nodes = self.history.events.nodes[events[events < cutoff]]
        order = np.argsort(self._sort_keys[nodes])
        nodes = nodes[order]
        return Candidates(self._node_ids[nodes], nodes, self._network_nodes[nodes]), int(order.argmin())

    def _find_network_nodes(self, ids: NDArray[np.object_]) -> IntArray:
        if self.network is None:
            return np.full(len(ids), -1, np.int32)
        return self.network.index.get_indexer(pd.Index(ids, dtype=object)).astype(np.int32)

    def _hash_ids(self, ids: NDArray[np.object_]) -> NDArray[np.uint64]:
        """Return a seeded sort key for each id. Exports often number nodes by first appearance, so ids break no tie."""
        multiplier = np.uint64(draw_bits(np.uint64(self.seed), 0)) | np.uint64(1)
        return pd.util.hash_array(ids, categorize=False) * multiplier


def _rank_adoptions(history: AdoptionHistory, cascades: Cascades) -> tuple[FloatArray, FloatArray]:
    """Return the `ranks` and `first_fractions` of the events, in the order of `cascade_events`."""
    events = history.events
    positions = events.positions[events.cascade_events]
    times = events.times[events.cascade_events]
    starts_tie = (positions == 0) | (times != np.roll(times, 1))
    # A first row that the data marks as the only source precedes the rows with the same time.
    first_rows = cascades.indptr[pd.Index(cascades.names, dtype=object).get_indexer(history.cascade_names)]
    has_second_row = np.diff(events.cascade_indptr) > 1
    first_rows = first_rows[has_second_row]
    is_marked = (cascades.parents[first_rows] == SOURCE) & (cascades.parents[first_rows + 1] != SOURCE)
    starts_tie[events.cascade_indptr[:-1][has_second_row][is_marked] + 1] = True
    ties = starts_tie.cumsum() - 1
    tie_sizes = np.bincount(ties)[ties]
    tie_positions = positions[starts_tie][ties]
    return tie_positions + (tie_sizes - 1) / 2, (tie_positions == 0) / tie_sizes
