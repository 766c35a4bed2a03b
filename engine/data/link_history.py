"""The observed cascades behind a derived network, from which its links at an earlier time can be built."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.links import Links, clean_links
from engine.data.time_scale import TimeScale


@dataclass(frozen=True, eq=False, kw_only=True)
class LinkHistory(ABC):
    """The cascades that a network's links were derived from. Nodes are indices into the network's `ids`.

    Cascade i has the nodes `cascade_nodes[cascade_indptr[i]:cascade_indptr[i + 1]]`, in order of time.
    """

    is_inferred: ClassVar[bool] = False

    cascade_indptr: IntArray
    cascade_nodes: IntArray
    cascade_start_times: FloatArray
    clock: TimeScale
    weighted: bool = True  # if False, every link's weight is 1
    cutoff_time: float = math.inf  # the network's links depend only on the data before this time

    @abstractmethod
    def build_links(self) -> Links:
        """Return the links that follow from the data before `cutoff_time`."""

    @abstractmethod
    def reverse_links(self) -> LinkHistory:
        """Return the history of the flipped network."""

    def find_start_times(self, nodes: IntArray) -> FloatArray:
        """Return the start times of the cascades that the distinct `nodes` may be a snapshot of.

        These are the cascades that begin with exactly `nodes`; if there is none, those that contain all of `nodes`;
        and if there is none, those that `nodes` contain and that make up more than half of them.
        """
        offsets = self.cascade_indptr[:-1]
        sizes = np.diff(self.cascade_indptr)
        is_member = np.isin(self.cascade_nodes, nodes)
        in_prefix = np.arange(len(is_member)) - np.repeat(offsets, sizes) < len(nodes)
        overlaps = np.add.reduceat(is_member, offsets, dtype=np.int64)
        prefix_overlaps = np.add.reduceat(is_member & in_prefix, offsets, dtype=np.int64)
        is_majority = (overlaps == sizes) & (2 * sizes > len(nodes))
        for matches in (prefix_overlaps == len(nodes), overlaps == len(nodes), is_majority):
            if matches.any():
                return self.cascade_start_times[matches]
        return np.empty(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class RepostHistory(LinkHistory):
    """One link for each repost of a log. The weight of a merged link is its repost count."""

    tails: IntArray
    heads: IntArray
    times: FloatArray

    def build_links(self) -> Links:
        """Return the merged links of the reposts before `cutoff_time`."""
        mask = self.times < self.cutoff_time
        links, _ = clean_links(Links(self.tails[mask], self.heads[mask], np.ones(mask.sum())), directed=True)
        return links if self.weighted else links._replace(weights=np.ones(len(links.weights)))

    def reverse_links(self) -> RepostHistory:
        return replace(self, tails=self.heads, heads=self.tails)
