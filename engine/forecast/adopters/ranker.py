"""Fitting the next-adopter model, and scoring every candidate of a prefix with it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.data.checkpoints import CheckpointCache
from engine.errors import InputError
from engine.forecast.adopters.affinity import MAX_QUERY_LENGTH, Query, compute_affinities, create_affinity_buffers
from engine.forecast.adopters.features import FEATURE_COUNT, fill_features
from engine.forecast.adopters.index import CandidateIndex
from engine.forecast.adopters.sampling import sample_examples
from engine.forecast.adopters.scorer import CandidateScorer, fit_scorer
from engine.forecast.prefix import NOT_IN_HISTORY, Prefix
from engine.progress import Progress, report_progress, scale_progress

type ScoreFunction = Callable[[NDArray[np.float32]], NDArray[np.float32]]

MIN_EXAMPLE_COUNT = 100
_MAX_EXAMPLE_COUNT = 24_000
_MAX_ELIGIBLE_EVENT_COUNT = 1_000_000  # examples are drawn from this many latest events
_CANDIDATES_PER_EXAMPLE = 49
_EXAMPLES_PER_CHUNK = 1_000
_CANDIDATES_PER_CHUNK = 4_096


class AdopterRanker:
    """Scores the candidates of a prefix from the events before its moment.

    Attributes
    ----------
    index : CandidateIndex
    checkpoints : CheckpointCache of CandidateScorer
    """

    def __init__(self, index: CandidateIndex, seed: int) -> None:
        self.index = index
        self.checkpoints = CheckpointCache(self._fit_checkpoint, seed)

    def score_candidates(
        self, prefix: Prefix, score_functions: Sequence[ScoreFunction], text: str | None = None
    ) -> tuple[IntArray, FloatArray]:
        """Return the candidates that are not in `prefix`, and a row of their scores for each of `score_functions`."""
        index = self.index
        events = index.history.events
        prefix_nodes = index.node_ids.get_indexer(prefix.ids).astype(np.int32)
        query = Query(
            nodes=prefix_nodes[-MAX_QUERY_LENGTH:],
            times=prefix.times[-MAX_QUERY_LENGTH:],
            length=len(prefix_nodes),
            start_time=float(prefix.times[0]),
            now=prefix.now,
            terms=self._get_terms(prefix.cascade) if text is None else index.encode_text(text),
            cutoff=prefix.cutoff,
            cascade=prefix.cascade,
        )
        buffers = create_affinity_buffers(len(index.node_ids), len(index.history.cascade_names))
        compute_affinities(events, index.adjacency, index.terms, query, buffers)

        candidates = index.list_candidates(prefix.cutoff)
        candidates = candidates[~np.isin(candidates, prefix_nodes)]
        scores = np.empty((len(score_functions), len(candidates)))
        for start in range(0, len(candidates), _CANDIDATES_PER_CHUNK):
            chunk = candidates[start : start + _CANDIDATES_PER_CHUNK]
            features = np.empty((len(chunk), FEATURE_COUNT), np.float32)
            fill_features(events, index.adjacency, index.activity, query, buffers, chunk, features)
            scores[:, start : start + len(chunk)] = [score(features) for score in score_functions]
        return candidates, scores

    def _get_terms(self, cascade: int) -> IntArray:
        terms = self.index.terms
        if cascade == NOT_IN_HISTORY:
            return terms.cascade_terms[:0]
        return terms.cascade_terms[terms.cascade_indptr[cascade] : terms.cascade_indptr[cascade + 1]]

    def _fit_checkpoint(self, event_count: int, generator: np.random.Generator, progress: Progress) -> CandidateScorer:
        index = self.index
        targets, cutoffs, known_counts = self._select_targets(event_count, generator)
        features = np.empty((len(targets), _CANDIDATES_PER_EXAMPLE, FEATURE_COUNT), np.float32)
        offsets = np.empty(features.shape[:2], np.float32)
        draws = generator.random((len(targets), _CANDIDATES_PER_EXAMPLE))
        buffers = create_affinity_buffers(len(index.node_ids), len(index.history.cascade_names))
        for start in range(0, len(targets), _EXAMPLES_PER_CHUNK):
            report_progress(progress, 0.5 * start / len(targets))
            chunk = slice(start, start + _EXAMPLES_PER_CHUNK)
            sample_examples(
                index.history.events,
                index.adjacency,
                index.terms,
                index.activity,
                targets[chunk],
                cutoffs[chunk],
                known_counts[chunk],
                buffers,
                draws[chunk],
                features[chunk],
                offsets[chunk],
            )
        return fit_scorer(features, offsets, generator, scale_progress(progress, 0.5, 1))

    def _select_targets(self, event_count: int, generator: np.random.Generator) -> tuple[IntArray, IntArray, IntArray]:
        """Sample, with a bias to recent ones, the events whose node was a candidate at the previous adoption."""
        history = self.index.history
        events = history.events
        targets = np.arange(max(event_count - _MAX_ELIGIBLE_EVENT_COUNT, 0), event_count)
        targets = targets[events.positions[targets] > 0]
        previous = history.get_previous_events(targets)
        cutoffs = np.searchsorted(events.times, events.times[previous])
        known_counts = np.searchsorted(history.node_first_events, cutoffs)
        nodes = events.nodes[targets]
        rows = np.flatnonzero((cutoffs > 0) & ((nodes < known_counts) | self.index.adjacency.is_linked[nodes]))
        if len(rows) < MIN_EXAMPLE_COUNT:
            raise InputError(
                f"A forecast of who is next needs at least {MIN_EXAMPLE_COUNT} earlier adoptions by nodes that were "
                f"already known, from another cascade or from the network. There are {len(rows)} to learn from. "
                "Choose a later moment, or load more cascades.",
                code="insufficient_history",
                values={"required": MIN_EXAMPLE_COUNT, "available": len(rows)},
            )
        # Weighted sampling without replacement, by exponential keys (Efraimidis and Spirakis 2006).
        keys = generator.exponential(size=len(rows)) / (targets[rows] + 1.0) ** 2
        rows = np.sort(rows[np.argsort(keys)[:_MAX_EXAMPLE_COUNT]])
        return targets[rows], cutoffs[rows], known_counts[rows]
