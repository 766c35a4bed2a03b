"""Exposures: pairs of a node and an item that one of the node's in-neighbors rated first.

There are far more exposures than ratings, so they are built for one block of nodes at a time.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.jit import kernel
from engine.opinion.history import RatingHistory, RatingsByNode

MERGED_ITEM = -1
_BLOCK_IMPRESSIONS = 500_000
_MERGED_CURSOR = -1


class Exposures(NamedTuple):
    """The exposures of a block of nodes, in a two-level CSR layout.

    Attributes
    ----------
    node_indptr : ndarray
        The k-th node of the block has the exposures `node_indptr[k]:node_indptr[k + 1]`.
    indptr : ndarray
        Exposure e has the entries `indptr[e]:indptr[e + 1]`, one for each in-neighbor that rated the item first.
    slots : ndarray
        Per entry: 2i for a positive rating by the node's i-th in-neighbor, and 2i + 1 for a negative one.
    neighbor_times : ndarray
        Per entry: the time of the in-neighbor's rating. Empty unless built with `with_times=True`.
    items : ndarray
        Per exposure: the item, or `MERGED_ITEM`.
    rating_times : ndarray
        Per exposure: the time at which the node rated the item, or infinity if it did not.
    counts : ndarray
        Per exposure: its multiplicity, which exceeds 1 only for a merged exposure.
    """

    node_indptr: IntArray
    indptr: IntArray
    slots: IntArray
    neighbor_times: FloatArray
    items: IntArray
    rating_times: FloatArray
    counts: IntArray

    @property
    def activated(self) -> BoolArray:
        """Whether the node of each exposure rated the item."""
        return self.rating_times < np.inf

    def drop_polarity(self) -> Exposures:
        """Return the exposures with every in-neighbor's rating treated as positive."""
        return self._replace(slots=self.slots & ~np.uint32(1))

    def sort_entries_by_time(self) -> Exposures:
        """Return the exposures with the entries of each in chronological order."""
        exposure_indices = np.repeat(np.arange(len(self.items)), np.diff(self.indptr))
        order = np.lexsort((self.neighbor_times, exposure_indices))
        return self._replace(slots=self.slots[order], neighbor_times=self.neighbor_times[order])

    def get_in_arc_indices(self, history: RatingHistory, block: range) -> IntArray:
        """Return the index of each entry's arc in the network's `arcs.in_arcs`."""
        first_indices = history.network.arcs.in_indptr[block.start : block.stop]
        return np.repeat(first_indices, np.diff(self.indptr[self.node_indptr])) + (self.slots >> 1)

    def get_nodes(self, block: range) -> IntArray:
        """Return the node of each exposure."""
        return np.repeat(np.arange(block.start, block.stop, dtype=np.int32), np.diff(self.node_indptr))

    def count_neighbors(self) -> tuple[IntArray, IntArray]:
        """Return the numbers of positive and of negative in-neighbors in each exposure."""
        negative_counts = _count_negative_entries(self.indptr, self.slots)
        return np.diff(self.indptr).astype(np.int64) - negative_counts, negative_counts


def partition_nodes(history: RatingHistory) -> list[range]:
    """Split the nodes into contiguous blocks of about `_BLOCK_IMPRESSIONS` impressions each."""
    boundaries = np.flatnonzero(np.diff(history.cumulative_impressions[:-1] // _BLOCK_IMPRESSIONS)) + 1
    return [range(start, stop) for start, stop in pairwise([0, *boundaries.tolist(), history.network.n_nodes])]


def build_exposures(
    history: RatingHistory, block: range, *, merge: bool = False, with_times: bool = False
) -> Exposures:
    """Return the exposures of the nodes in `block`.

    A node that rated an item is exposed to the in-neighbors that rated it strictly earlier. Any other node is exposed
    to all in-neighbors that rated it.

    Most exposures have a single entry and no rating by the node. With `merge=True`, those with the same node and slot
    become one exposure, whose multiplicity is in `counts`.
    """
    arcs = history.network.arcs
    in_indptr = arcs.in_indptr[block.start : block.stop + 1]
    in_neighbors = arcs.tails[arcs.in_arcs[in_indptr[0] : in_indptr[-1]]]
    capacity = int(history.cumulative_impressions[block.stop] - history.cumulative_impressions[block.start])
    local_indptr = in_indptr - in_indptr[0]
    return _collect_exposures(
        block.start, local_indptr, in_neighbors, history.by_node, history.n_items, capacity, merge, with_times
    )


@kernel
def get_opinions(ratings: RatingsByNode, nodes: IntArray, items: IntArray, n_items: int) -> IntArray:
    """Return the opinion of `nodes[i]` on `items[i]`: +1, -1, or 0 for no rating. Fastest if `nodes` is sorted."""
    opinions = np.empty(len(nodes), np.int8)
    opinion_by_item = np.zeros(n_items, np.int8)
    start = 0
    end = 0
    for index, node in enumerate(nodes):
        if index == 0 or node != nodes[index - 1]:
            opinion_by_item[ratings.items[start:end]] = 0
            start = int(ratings.indptr[node])
            end = int(ratings.indptr[node + 1])
            for row in range(start, end):
                opinion_by_item[ratings.items[row]] = -1 if ratings.negative[row] else 1
        opinions[index] = opinion_by_item[items[index]]
    return opinions


@kernel
def _count_negative_entries(indptr: IntArray, slots: IntArray) -> IntArray:
    negative_counts = np.zeros(len(indptr) - 1, np.int64)
    for exposure in range(len(negative_counts)):
        for entry in range(indptr[exposure], indptr[exposure + 1]):
            negative_counts[exposure] += slots[entry] & 1
    return negative_counts


@kernel
def _collect_exposures(
    first_node: int,
    in_indptr: IntArray,
    in_neighbors: IntArray,
    ratings: RatingsByNode,
    n_items: int,
    capacity: int,
    merge: bool,
    with_times: bool,
) -> Exposures:
    """Build each node's exposures by counting sort: count the entries by item, allocate, and then fill."""
    node_indptr = np.zeros(len(in_indptr), np.int64)
    indptr = np.empty(capacity + 1, np.uint32)
    slots = np.empty(capacity, np.uint32)
    neighbor_times = np.zeros(capacity if with_times else 0)
    items = np.empty(capacity, np.int32)
    rating_times = np.empty(capacity)
    counts = np.empty(capacity, np.int64)

    # Scratch arrays, reused for each node.
    time_by_item = np.full(n_items, np.inf)
    entry_counts = np.zeros(n_items, np.int32)
    cursors = np.empty(n_items, np.int32)
    exposed_items = np.empty(n_items + 1, np.uint32)

    exposure = 0
    indptr[0] = 0
    for index in range(len(in_indptr) - 1):
        node_rows = slice(ratings.indptr[first_node + index], ratings.indptr[first_node + index + 1])
        time_by_item[ratings.items[node_rows]] = ratings.times[node_rows]
        neighbors = in_neighbors[in_indptr[index] : in_indptr[index + 1]]

        item_count = _count_entries(neighbors, ratings, time_by_item, entry_counts, exposed_items)
        for item in exposed_items[:item_count]:
            if merge and entry_counts[item] == 1 and time_by_item[item] == np.inf:
                cursors[item] = _MERGED_CURSOR
            else:
                cursors[item] = indptr[exposure]
                indptr[exposure + 1] = indptr[exposure] + entry_counts[item]
                items[exposure] = item
                rating_times[exposure] = time_by_item[item]
                counts[exposure] = 1
                exposure += 1
            entry_counts[item] = 0

        merged_counts = _fill_entries(neighbors, ratings, time_by_item, cursors, slots, neighbor_times)
        for slot in np.flatnonzero(merged_counts):
            slots[indptr[exposure]] = slot
            indptr[exposure + 1] = indptr[exposure] + 1
            items[exposure] = MERGED_ITEM
            rating_times[exposure] = np.inf
            counts[exposure] = merged_counts[slot]
            exposure += 1

        time_by_item[ratings.items[node_rows]] = np.inf
        node_indptr[index + 1] = exposure

    entry_count = indptr[exposure]
    return Exposures(
        node_indptr=node_indptr,
        indptr=indptr[: exposure + 1],
        slots=slots[:entry_count],
        neighbor_times=neighbor_times[:entry_count],
        items=items[:exposure],
        rating_times=rating_times[:exposure],
        counts=counts[:exposure],
    )


@kernel
def _count_entries(
    neighbors: IntArray,
    ratings: RatingsByNode,
    time_by_item: FloatArray,
    entry_counts: IntArray,
    exposed_items: IntArray,
) -> int:
    """Count the ratings by `neighbors` that precede `time_by_item`, and return the number of distinct items.

    Writes the counts to `entry_counts` and the distinct items to `exposed_items`.
    """
    item_count = 0
    for neighbor in neighbors:
        for row in range(ratings.indptr[neighbor], ratings.indptr[neighbor + 1]):
            item = ratings.items[row]
            if ratings.times[row] < time_by_item[item]:
                # Branchless append: always write, and increment `item_count` only for a first occurrence.
                exposed_items[item_count] = item
                item_count += entry_counts[item] == 0
                entry_counts[item] += 1
    return item_count


@kernel
def _fill_entries(
    neighbors: IntArray,
    ratings: RatingsByNode,
    time_by_item: FloatArray,
    cursors: IntArray,
    slots: IntArray,
    neighbor_times: FloatArray,
) -> IntArray:
    """Write each entry at its item's cursor, and return the number of merged entries by slot."""
    merged_counts = np.zeros(2 * len(neighbors), np.int64)
    with_times = len(neighbor_times) > 0
    for neighbor_index, neighbor in enumerate(neighbors):
        for row in range(ratings.indptr[neighbor], ratings.indptr[neighbor + 1]):
            item = ratings.items[row]
            slot = 2 * neighbor_index + ratings.negative[row]
            if ratings.times[row] < time_by_item[item]:
                if cursors[item] == _MERGED_CURSOR:
                    merged_counts[slot] += 1
                else:
                    slots[cursors[item]] = slot
                    if with_times:
                        neighbor_times[cursors[item]] = ratings.times[row]
                    cursors[item] += 1
    return merged_counts
