"""Ratings indexed by network node and item, as fitting and prediction read them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.opinion.items import estimate_positive_fraction

MIN_ITEM_RATINGS = 10  # An item with at least this many ratings is "frequent". Evaluation uses only those.


class RatingsByNode(NamedTuple):
    """Ratings in CSR layout: those of node v are the rows `indptr[v]:indptr[v + 1]`, sorted by item.

    Indices are unsigned, so that numba omits its check for a negative index on each read.
    """

    indptr: IntArray
    items: IntArray
    times: FloatArray
    negative: BoolArray


@dataclass(frozen=True, eq=False)
class RatingHistory:
    """Ratings in chronological order, with raters as node indices.

    Attributes
    ----------
    network : Network
    item_ids : tuple of str
        Sorted.
    categories : tuple of str
        Sorted. The empty string means no category.
    item_categories : ndarray
        The index in `categories` of each item.
    nodes, items, times, positive : ndarray
        One entry per rating. A rater outside the network has node -1, and still counts toward the item's statistics.
    """

    network: Network
    item_ids: tuple[str, ...]
    categories: tuple[str, ...]
    item_categories: IntArray
    nodes: IntArray
    items: IntArray
    times: FloatArray
    positive: BoolArray

    @classmethod
    def from_ratings(cls, network: Network, ratings: Ratings) -> RatingHistory:
        """Index `ratings` by the nodes of `network`.

        Items are renumbered by id: after `Ratings.until`, the original numbering still depends on later ratings.
        """
        users = np.flatnonzero(np.bincount(ratings.users))
        node_by_user = np.empty(len(ratings.user_ids), np.int32)
        node_by_user[users] = network.get_indices([ratings.user_ids[user] for user in users.tolist()])

        items = np.flatnonzero(np.bincount(ratings.items))
        item_ids = np.array([ratings.item_ids[item] for item in items.tolist()], object)
        order = pc.sort_indices(pa.array(item_ids, pa.large_string())).to_numpy()
        new_item_indices = np.empty(len(ratings.item_ids), np.int32)
        new_item_indices[items[order]] = np.arange(len(items))

        if ratings.categories:
            category_names = np.array(ratings.categories, object)[items[order]]
        else:
            category_names = np.full(len(items), "", object)
        item_categories, categories = pd.factorize(category_names, sort=True)
        return cls(
            network=network,
            item_ids=tuple(item_ids[order]),
            categories=tuple(categories),
            item_categories=item_categories,
            nodes=node_by_user[ratings.users],
            items=new_item_indices[ratings.items],
            times=ratings.times.astype(np.float64),
            positive=ratings.positive,
        )

    def __len__(self) -> int:
        return len(self.times)

    @property
    def n_items(self) -> int:
        return len(self.item_ids)

    @property
    def positive_fraction(self) -> float:
        return estimate_positive_fraction(self.positive)

    @property
    def frequent_item_mask(self) -> BoolArray:
        """Whether each item has at least `MIN_ITEM_RATINGS` ratings."""
        return self.count_by_item() >= MIN_ITEM_RATINGS

    def select_rows(self, mask: BoolArray) -> RatingHistory:
        """Return the ratings where `mask` is true. Item indices are unchanged."""
        return replace(
            self, nodes=self.nodes[mask], items=self.items[mask], times=self.times[mask], positive=self.positive[mask]
        )

    def select_items(self, item_mask: BoolArray) -> RatingHistory:
        """Return the ratings of the items where `item_mask` is true. Item indices are unchanged."""
        return self.select_rows(item_mask[self.items])

    def select_until(self, time: float) -> RatingHistory:
        """Return the ratings up to and including `time`."""
        return self.select_rows(self.times <= time)

    def count_by_item(self, mask: BoolArray | slice = slice(None)) -> IntArray:
        """Return the number of ratings of each item, among the rows that `mask` selects."""
        return np.bincount(self.items[mask], minlength=self.n_items)

    def get_time_quantile(self, fraction: float) -> float:
        """Return the earliest time by which `fraction` of the ratings were made."""
        rank = np.clip(math.ceil(round(fraction * len(self), 6)), 1, len(self))
        return float(self.times[rank - 1])

    def count_ratings_before(self, items: IntArray, times: FloatArray) -> tuple[IntArray, IntArray]:
        """Return the positive and total rating counts of `items[i]` strictly before `times[i]`."""
        sort_keys, cumulative_positive, indptr = self._item_index
        starts = indptr[items]
        ends = indptr[items + 1]
        finite = np.flatnonzero(times < np.inf)
        end_rows = np.searchsorted(self.times, times[finite])
        ends[finite] = np.searchsorted(sort_keys, items[finite].astype(np.int64) * len(self) + end_rows)
        return cumulative_positive[ends] - cumulative_positive[starts], ends - starts

    def count_impressions_by_item(self) -> FloatArray:
        """Return each item's number of impressions: pairs of a rating and an arc out of its rater."""
        in_network = self.nodes >= 0
        out_degrees = self.network.out_degrees[self.nodes[in_network]]
        return np.bincount(self.items[in_network], out_degrees, self.n_items).astype(np.float64)

    @cached_property
    def cumulative_impressions(self) -> IntArray:
        """Entry v is the total number of impressions that the nodes with an index below v receive."""
        arcs = self.network.arcs
        tail_rating_counts = np.diff(self.by_node.indptr)[arcs.tails]
        impression_counts = np.bincount(arcs.heads, tail_rating_counts, self.network.n_nodes)
        return np.append(0, impression_counts.cumsum()).astype(np.int64)

    @cached_property
    def by_node(self) -> RatingsByNode:
        """The ratings of the network's nodes, grouped by node."""
        rows = np.flatnonzero(self.nodes >= 0)
        rows = rows[np.argsort(self.nodes[rows].astype(np.int64) * self.n_items + self.items[rows])]
        indptr = np.searchsorted(self.nodes[rows], np.arange(self.network.n_nodes + 1))
        return RatingsByNode(
            indptr=indptr.astype(np.uint32),
            items=self.items[rows].astype(np.uint32),
            times=self.times[rows],
            negative=~self.positive[rows],
        )

    @cached_property
    def _item_index(self) -> tuple[IntArray, IntArray, IntArray]:
        """Sorted (item, row) keys, the cumulative positive count in that order, and the index pointer by item."""
        rows = np.argsort(self.items, kind="stable")
        sort_keys = self.items[rows].astype(np.int64) * len(rows) + rows
        cumulative_positive = np.append(0, self.positive[rows].cumsum())
        return sort_keys, cumulative_positive, np.append(0, self.count_by_item().cumsum())
