"""Holdout validation: fit on the ratings up to one horizon before the end, and predict the rest.

The tuning half of the items selects the hyperparameters and calibrates the scores. The test half gives the metrics.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray
from engine.formatting import format_count
from engine.opinion.base import OpinionMethod
from engine.opinion.calibration import LogisticCalibration, build_calibration_features, compute_item_features
from engine.opinion.candidates import Candidates, score_candidates
from engine.opinion.context import FitContext
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.exposures import get_opinions
from engine.opinion.history import MIN_ITEM_RATINGS, RatingHistory
from engine.opinion.metrics import compute_break_even
from engine.randomness import create_generator

MIN_HITS_PER_HALF = 20
_MAX_IMPRESSIONS = 6_000_000  # Above this, items are subsampled.
_MAX_MISSES = 60_000  # Above this, calibration uses a weighted sample of the candidates who did not rate.


@dataclass(frozen=True)
class HoldoutReport:
    """Forecast accuracy on items that were used neither for tuning nor for calibration.

    Attributes
    ----------
    cut : float
        The cutoff time of the training ratings.
    least_ratings : int
        The minimum number of ratings that a test item had at `cut`.
    items : int
        The number of test items.
    cases : int
        The number of candidates: pairs of an item and a node that had not rated it, with an in-neighbor that had.
    hits : int
        The number of candidates that rated within the horizon.
    expected_hits : float
        The sum of the candidates' calibrated probabilities.
    break_even, calibrated_break_even, popularity_break_even : float
        The precision-recall break-even point of the score, the calibrated probability and the item's rating count.
    share_with_friend : float
        The fraction of the test items' new raters that were candidates.
    """

    cut: float
    least_ratings: int
    items: int
    cases: int
    hits: int
    expected_hits: float
    break_even: float
    calibrated_break_even: float
    popularity_break_even: float
    share_with_friend: float

    @property
    def against_popularity(self) -> Literal["better", "worse", "unclear"]:
        """The comparison with ranking by popularity: a test of the two Poisson hit counts at two standard errors."""
        method_hits = self.break_even * self.hits
        popularity_hits = self.popularity_break_even * self.hits
        if (method_hits - popularity_hits) ** 2 <= 4 * (method_hits + popularity_hits):
            return "unclear"
        return "better" if method_hits > popularity_hits else "worse"


class HoldoutResult(NamedTuple):
    """The tuned method, with its calibration and report, or with the reason that validation was skipped."""

    method: OpinionMethod
    calibration: LogisticCalibration | None = None
    report: HoldoutReport | None = None
    skip_reason: str = ""


def get_default_cutoff(history: RatingHistory) -> float:
    """Return the 0.8 quantile of the rating times, or the second-latest distinct time if that is earlier."""
    second_latest_time = float(history.times[np.searchsorted(history.times, history.times[-1]) - 1])
    return min(history.get_time_quantile(0.8), second_latest_time)


def run_holdout_validation(
    history: RatingHistory, method: OpinionMethod, cutoff_time: float, context: FitContext
) -> HoldoutResult:
    """Fit `method` on the ratings up to `cutoff_time`, and tune, calibrate and test it on the later ones."""
    past = history.select_until(cutoff_time)
    if not len(past):
        return _skip_validation(method, "The horizon is longer than the time span of the ratings.")
    try:
        predictors = method.fit(past, context.scale_progress(0, 0.8))
    except InsufficientRatingsError:
        return _skip_validation(method, "Too few ratings precede the last horizon for holdout validation.")

    rng = create_generator(int(context.seed))
    rating_counts = past.count_by_item()
    item_weights, min_rating_count = _sample_items(past, rng)
    is_tuning_item = rng.permutation(history.n_items) % 2 == 0
    is_test_item = ~is_tuning_item & (item_weights > 0) & (rating_counts >= min_rating_count)
    observed = past.select_items((is_tuning_item & (item_weights > 0)) | is_test_item)
    scorers = [predictor.build_scorer(observed, cutoff_time) for predictor in predictors]
    progress = context.scale_progress(0.8, 1).progress
    candidates = score_candidates(observed, scorers, workers=context.workers, progress=progress)

    future = history.select_rows((history.times > cutoff_time) & (history.nodes >= 0))
    hits = get_opinions(future.by_node, candidates.nodes, candidates.items, history.n_items) != 0
    is_tuning = is_tuning_item[candidates.items]
    test_hits = hits[~is_tuning]
    if min(hits[is_tuning].sum(), test_hits.sum()) < MIN_HITS_PER_HALF:
        return _skip_validation(
            method,
            f"In the last horizon, {format_count(int(hits.sum()), 'rating')} followed a friend's rating from before "
            f"it, and holdout validation needs at least {MIN_HITS_PER_HALF} in each half of the items.",
        )

    item_features = compute_item_features(past, cutoff_time, context.horizon)
    if method.models_item_activity:
        item_features = np.zeros_like(item_features)
    calibrations = _fit_calibrations(candidates, hits, is_tuning, item_weights, item_features, rng)
    best_index = int(np.argmin([calibration.loss for calibration in calibrations]))
    calibration = calibrations[best_index]

    scores = candidates.scores[best_index][~is_tuning]
    items = candidates.items[~is_tuning]
    probabilities = calibration.predict_probabilities(build_calibration_features(scores, items, item_features))
    report = HoldoutReport(
        cut=cutoff_time,
        least_ratings=min_rating_count,
        items=int(is_test_item.sum()),
        cases=len(test_hits),
        hits=int(test_hits.sum()),
        expected_hits=float(probabilities.sum()),
        break_even=compute_break_even(scores, test_hits),
        calibrated_break_even=compute_break_even(probabilities, test_hits),
        popularity_break_even=compute_break_even(rating_counts[items], test_hits),
        share_with_friend=float(test_hits.sum() / is_test_item[future.items].sum()),
    )
    return HoldoutResult(predictors[best_index].method, calibration, report)


def _skip_validation(method: OpinionMethod, reason: str) -> HoldoutResult:
    return HoldoutResult(method.resolve_defaults(), skip_reason=reason)


def _sample_items(past: RatingHistory, rng: np.random.Generator) -> tuple[FloatArray, int]:
    """Return each item's sampling weight (0 if not sampled), and the minimum rating count of a test item.

    Infrequent items produce most of the candidates and few of the hits, so in large data they serve only calibration.
    """
    if past.cumulative_impressions[-1] <= _MAX_IMPRESSIONS:
        return np.ones(past.n_items), 1
    impression_counts = past.count_impressions_by_item()
    is_frequent = past.frequent_item_mask
    sampling_rates = np.empty(past.n_items)
    for stratum in (is_frequent, ~is_frequent):
        sampling_rates[stratum] = min(1.0, _MAX_IMPRESSIONS / 2 / max(1, impression_counts[stratum].sum()))
    return (rng.random(past.n_items) < sampling_rates) / sampling_rates, MIN_ITEM_RATINGS


def _fit_calibrations(
    candidates: Candidates,
    hits: BoolArray,
    is_tuning: BoolArray,
    item_weights: FloatArray,
    item_features: FloatArray,
    rng: np.random.Generator,
) -> list[LogisticCalibration]:
    """Calibrate each row of `candidates.scores` on the tuning hits and a weighted sample of the tuning misses."""
    miss_sampling_rate = min(1.0, _MAX_MISSES / max(1, int((is_tuning & ~hits).sum())))
    rows = np.flatnonzero(is_tuning & (hits | (rng.random(len(hits)) < miss_sampling_rate)))
    items = candidates.items[rows]
    weights = item_weights[items] / np.where(hits[rows], 1, miss_sampling_rate)
    return [
        LogisticCalibration.fit(build_calibration_features(scores[rows], items, item_features), hits[rows], weights)
        for scores in candidates.scores
    ]
