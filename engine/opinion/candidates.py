"""Candidates for the next rating: nodes that have not rated an item and have an in-neighbor that has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.opinion.exposures import Exposures, build_exposures, partition_nodes
from engine.opinion.history import RatingHistory
from engine.opinion.items import estimate_quality
from engine.parallel import map_parallel
from engine.progress import Progress

# Maps the exposures of a block, built with `with_times=True`, to uncalibrated probabilities of a rating.
type Scorer = Callable[[Exposures, range], FloatArray]


class Candidates(NamedTuple):
    """Scored pairs of a node and an item, sorted by node. `scores` has one row per scorer."""

    nodes: IntArray
    items: IntArray
    positive_counts: IntArray
    negative_counts: IntArray
    rating_times: FloatArray
    scores: FloatArray

    def select_rows(self, rows: IntArray) -> Candidates:
        """Return the candidates at the indices `rows`."""
        return Candidates._make(np.take(column, rows, axis=-1) for column in self)

    def estimate_quality(self, history: RatingHistory, positive_fraction: float) -> FloatArray:
        """Return the quality of each candidate's item, from the ratings before the candidate's own."""
        positive_counts, total_counts = history.count_ratings_before(self.items, self.rating_times)
        return estimate_quality(positive_counts, total_counts, positive_fraction)


def score_candidates(
    history: RatingHistory,
    scorers: Sequence[Scorer],
    *,
    include_raters: bool = False,
    workers: int | None = 1,
    progress: Progress = None,
) -> Candidates:
    """Find the candidates in `history` and apply each of `scorers` to them.

    With `include_raters=True`, nodes that rated after an in-neighbor are scored too, as of just before their rating.
    """

    def score_block(block: range) -> Candidates:
        exposures = build_exposures(history, block, with_times=True)
        positive_counts, negative_counts = exposures.count_neighbors()
        candidates = Candidates(
            nodes=exposures.get_nodes(block),
            items=exposures.items,
            positive_counts=positive_counts,
            negative_counts=negative_counts,
            rating_times=exposures.rating_times,
            scores=np.array([scorer(exposures, block) for scorer in scorers]),
        )
        return candidates.select_rows(np.flatnonzero(~exposures.activated | include_raters))

    block_results = map_parallel(score_block, partition_nodes(history), workers, progress)
    return Candidates._make(np.concatenate(column, axis=-1) for column in zip(*block_results, strict=True))
