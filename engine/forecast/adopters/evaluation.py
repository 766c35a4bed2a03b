"""Ranks of the true next adopters under the model and under two baselines."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.data.checkpoints import get_checkpoint
from engine.errors import InputError
from engine.forecast.adopters.affinity import SOON_AFTER_LATEST
from engine.forecast.adopters.features import EVENT_COUNT
from engine.forecast.adopters.ranker import AdopterRanker
from engine.forecast.prefix import Prefix
from engine.progress import Progress, report_progress, scale_progress

METHODS = ("learned", "counting", "popularity")
_POPULARITY_TIE_BREAK = 0.01
_MIN_TEST_FRACTION = 0.1
_MIN_CASE_COUNT = 20
_MAX_CASE_COUNT = 500


def score_by_counting(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Score by how often a candidate came soon after the latest adopters in other cascades, and then by popularity."""
    return features[:, SOON_AFTER_LATEST] + _POPULARITY_TIE_BREAK * features[:, EVENT_COUNT]


def score_by_popularity(features: NDArray[np.float32]) -> NDArray[np.float32]:
    return features[:, EVENT_COUNT]


def evaluate_adopters(
    ranker: AdopterRanker, event_count: int, generator: np.random.Generator, progress: Progress = None
) -> pd.DataFrame:
    """Return the metrics of each method, on a sample of the latest of the first `event_count` events."""
    events = ranker.index.history.events
    # The test period starts at a checkpoint, so that at most two models are fitted.
    first_event = get_checkpoint(int(event_count * (1 - _MIN_TEST_FRACTION)))
    targets = first_event + np.flatnonzero(events.positions[first_event:event_count] > 0)
    previous = ranker.index.history.get_previous_events(targets)
    targets = targets[np.searchsorted(events.times, events.times[previous]) >= first_event]
    if len(targets) < _MIN_CASE_COUNT:
        raise InputError(
            f"A test of who is next needs at least {_MIN_CASE_COUNT} adoptions that follow another in the latest part "
            f"of the history. There are {len(targets)}.",
            code="insufficient_history",
            values={"required": _MIN_CASE_COUNT, "available": len(targets)},
        )
    ranks = rank_true_adopters(ranker, np.sort(generator.permutation(targets)[:_MAX_CASE_COUNT]), progress)
    table = pd.DataFrame([compute_ranking_metrics(ranks[method].to_numpy()) for method in METHODS], index=METHODS)
    return table.assign(newcomer_fraction=np.isinf(ranks["learned"]).mean(), case_count=len(ranks))


def rank_true_adopters(ranker: AdopterRanker, targets: IntArray, progress: Progress = None) -> pd.DataFrame:
    """Return the 1-based rank of each event in `targets`, by method, as predicted at the previous adoption.

    A tie counts as its mean rank. The rank is infinite if the adopter was not yet a candidate.
    """
    history = ranker.index.history
    events = history.events
    ranks = np.full((len(targets), len(METHODS)), np.inf)
    for row, target in enumerate(targets.tolist()):
        fraction = row / len(targets)
        report_progress(progress, fraction)
        prefix = Prefix.from_history(history, int(events.cascades[target]), int(events.positions[target]))
        # A checkpoint may be fitted here. It reports the same fraction, so that the call can be stopped meanwhile.
        scorer = ranker.checkpoints.get_model(prefix.cutoff, scale_progress(progress, fraction, fraction))
        candidates, scores = ranker.score_candidates(prefix, (scorer.score, score_by_counting, score_by_popularity))
        if (is_target := candidates == events.nodes[target]).any():
            target_scores = scores[:, is_target]
            ranks[row] = (scores > target_scores).sum(axis=1) + ((scores == target_scores).sum(axis=1) + 1) / 2
    return pd.DataFrame(ranks, columns=list(METHODS))


def compute_ranking_metrics(ranks: FloatArray) -> dict[str, float]:
    """Return Hits@k and MAP@10 for one relevant node a case.

    >>> compute_ranking_metrics(np.array([1, 4, 60, np.inf]))
    {'hits_at_10': 0.5, 'hits_at_50': 0.5, 'hits_at_100': 0.75, 'map_at_10': 0.3125}
    """
    hits = {f"hits_at_{k}": float(np.mean(ranks <= k)) for k in (10, 50, 100)}
    return hits | {"map_at_10": float(np.mean((ranks <= 10) / ranks))}
