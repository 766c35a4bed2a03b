"""The metrics of one method on one fold, overall and by category."""

from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.opinion.context import FitContext
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.evaluation.protocols import Fold
from engine.opinion.history import RatingHistory
from engine.opinion.metrics import RankingMetrics, compute_ranking_metrics
from engine.opinion.registry import METHODS
from engine.progress import Progress
from engine.randomness import create_generator

_BOOTSTRAP_REPLICATES = 400
_MAX_CATEGORIES = 30


class GroupScores(NamedTuple):
    """The results for a group of items. `hit_items` holds the item of each hit."""

    metrics: RankingMetrics
    candidate_count: int
    hit_items: IntArray


class FoldScores(NamedTuple):
    """The results of one method on one fold.

    Attributes
    ----------
    groups : dict
        The results for each category that has a hit. The key None stands for all items.
    predicted_polarity : ndarray
        The predicted probability that each hit is positive.
    is_positive : ndarray
        Whether each hit is positive.
    test_rating_count : int
        The number of test ratings by nodes, including those that were not candidates.
    """

    groups: dict[str | None, GroupScores]
    predicted_polarity: FloatArray
    is_positive: BoolArray
    test_rating_count: int


def score_fold(
    history: RatingHistory, seed: np.uint64, task: tuple[str, Fold], progress: Progress = None
) -> FoldScores | None:
    """Evaluate `task`, a method key and a fold. Return None if the method cannot be fitted or the fold has no hit."""
    method_key, fold = task
    try:
        predictions = fold.fit_predict(history, METHODS[method_key](), FitContext(seed=seed, progress=progress))
    except InsufficientRatingsError:
        return None
    candidates = predictions.candidates
    hits = predictions.opinions != 0
    if not hits.any():
        return None

    # All methods and folds use the same bootstrap samples, so that their differences are paired.
    is_frequent = history.frequent_item_mask
    item_count = int(is_frequent.sum())
    items = (is_frequent.cumsum() - 1)[candidates.items]
    rng = create_generator(int(seed) + 1)
    bootstrap_counts = rng.multinomial(item_count, np.full(item_count, 1 / item_count), _BOOTSTRAP_REPLICATES)
    bootstrap_weights = bootstrap_counts.astype(np.float64)

    groups = {}
    for name, rows in _group_by_category(history, candidates.items).items():
        group_hits = hits[rows]
        if group_hits.any():
            metrics = compute_ranking_metrics(candidates.scores[0][rows], group_hits, items[rows], bootstrap_weights)
            groups[name] = GroupScores(metrics, candidate_count=len(group_hits), hit_items=items[rows][group_hits])

    hit_candidates = candidates.select_rows(np.flatnonzero(hits))
    quality = hit_candidates.estimate_quality(predictions.observed, predictions.training.positive_fraction)
    return FoldScores(
        groups=groups,
        predicted_polarity=predictions.predictor.predict_polarity(hit_candidates, quality),
        is_positive=predictions.opinions[hits] > 0,
        test_rating_count=predictions.test_rating_count,
    )


def _group_by_category(history: RatingHistory, items: IntArray) -> dict[str | None, IntArray | slice]:
    """Return the indices into `items` for each of the most rated categories, and all indices under the key None."""
    item_categories = history.item_categories[items]
    rating_counts = np.bincount(history.item_categories[history.items])
    groups: dict[str | None, IntArray | slice] = {None: slice(None)}
    for category in np.argsort(-rating_counts, kind="stable")[:_MAX_CATEGORIES].tolist():
        if history.categories[category]:
            groups[history.categories[category]] = np.flatnonzero(item_categories == category)
    return groups
