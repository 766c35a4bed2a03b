"""The adoptions behind an inferred network, from which its links can be inferred again at an earlier time."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from engine.analysis.inference.adoptions import index_adoptions
from engine.analysis.inference.estimator import ScoredLinks, score_links, select_links
from engine.arrays import FloatArray, IntArray
from engine.data.checkpoints import get_checkpoint
from engine.data.link_history import LinkHistory
from engine.data.links import Links, clean_links
from engine.progress import Progress

_GROWTH_DIVISOR = 8  # each checkpoint has an eighth more adoptions than the previous one


@dataclass(frozen=True, eq=False, kw_only=True)
class InferenceHistory(LinkHistory):
    """The input of `infer_network`, in an order that later adoptions cannot change."""

    is_inferred: ClassVar[bool] = True

    adoption_times: FloatArray  # aligned with `cascade_nodes`
    parents: IntArray  # aligned with `cascade_nodes`; negative unless the data records one
    link_count: int | None
    seed: int
    is_reversed: bool = False
    _links_by_row_count: dict[int, Links] = field(default_factory=dict, repr=False)  # shared by all copies

    def build_links(self, progress: Progress = None) -> Links:
        """Infer the links from the latest checkpoint before `cutoff_time`, so that a backtest needs few fits."""
        cutoff_time = self.cutoff_time
        if cutoff_time < math.inf:
            times = self.adoption_times[self.adoption_times < cutoff_time]
            if (count := get_checkpoint(len(times), _GROWTH_DIVISOR)) < len(times):
                cutoff_time = np.partition(times, count)[count]
        rows = np.flatnonzero(self.adoption_times < cutoff_time)
        if len(rows) not in self._links_by_row_count:
            self._links_by_row_count[len(rows)] = self._infer_links(rows, progress)
        tails, heads, weights = self._links_by_row_count[len(rows)]
        if self.is_reversed:
            tails, heads = heads, tails
        return clean_links(Links(tails, heads, weights if self.weighted else np.ones(len(weights))), directed=True)[0]

    def reverse_links(self) -> InferenceHistory:
        return replace(self, is_reversed=not self.is_reversed)

    def _infer_links(self, rows: IntArray, progress: Progress) -> Links:
        cascades = np.searchsorted(self.cascade_indptr, rows, side="right") - 1
        nodes, times, parents = self.cascade_nodes[rows], self.adoption_times[rows], self.parents[rows]
        has_parent = parents >= 0
        pairs, counts = np.unique(np.stack([parents[has_parent], nodes[has_parent]]), axis=1, return_counts=True)
        # A recorded link ranks above every inferred one, and by its number of transmissions.
        parts = [ScoredLinks(pairs[0], pairs[1], np.ones(len(counts)), 1e6 + counts)]
        if ((times > self.cascade_start_times[cascades]) & ~has_parent).any():
            # Renumbered, so that nodes that first adopt after the cutoff have no effect.
            known_nodes, local_nodes = np.unique(nodes, return_inverse=True)
            data = index_adoptions(cascades, local_nodes, times, has_parent)
            links = score_links(data, self.link_count, np.random.default_rng(self.seed), progress)
            parts.append(links._replace(tails=known_nodes[links.tails], heads=known_nodes[links.heads]))
        links = select_links(parts, self.link_count)
        return Links(links.tails, links.heads, links.rates)
