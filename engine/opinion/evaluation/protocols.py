"""Evaluation protocols: a forecast from a cutoff time, and the paper's split by item."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.candidates import Candidates, score_candidates
from engine.opinion.context import FitContext
from engine.opinion.exposures import get_opinions
from engine.opinion.history import RatingHistory
from engine.opinion.holdout import get_default_cutoff, run_holdout_validation
from engine.opinion.metrics import compute_break_even
from engine.opinion.preconditions import require_activations
from engine.randomness import create_generator

_CUTOFF_QUANTILES = (0.5, 0.7, 0.8)
_TEST_FRACTION = 0.2
_VALIDATION_START = 0.84  # The last fifth of the training items.


class FoldPredictions(NamedTuple):
    """A method's predictions on one fold, with the true outcomes.

    Attributes
    ----------
    predictor : OpinionPredictor
    training : RatingHistory
        The ratings that `predictor` was fitted on.
    observed : RatingHistory
        The ratings of the test items that `predictor` could read.
    candidates : Candidates
    opinions : ndarray
        The outcome of each candidate: +1, -1, or 0 for no rating.
    test_rating_count : int
        The number of test ratings by nodes, including those that were not candidates.
    """

    predictor: OpinionPredictor
    training: RatingHistory
    observed: RatingHistory
    candidates: Candidates
    opinions: IntArray
    test_rating_count: int


@dataclass(frozen=True)
class TemporalFold:
    """Trains on all ratings up to `cutoff_time`, and predicts the raters of the frequent items until `end_time`."""

    has_cutoff_time: ClassVar[bool] = True

    cutoff_time: float
    end_time: float

    @classmethod
    def build_folds(cls, history: RatingHistory, seed: np.uint64) -> list[TemporalFold]:
        """Return a fold for each distinct cutoff time that has later ratings."""
        end_times = {
            history.get_time_quantile(quantile): history.get_time_quantile(quantile + _TEST_FRACTION)
            for quantile in _CUTOFF_QUANTILES
        }
        return [cls(cutoff_time, end_time) for cutoff_time, end_time in end_times.items() if cutoff_time < end_time]

    def fit_predict(self, history: RatingHistory, method: OpinionMethod, context: FitContext) -> FoldPredictions:
        """Tune and fit `method` on the fold's training ratings, and score its test candidates."""
        training = history.select_until(self.cutoff_time)
        require_activations(training)
        if method.requires_tuning:
            tuning_cutoff = get_default_cutoff(training)
            tuning_context = context._replace(horizon=self.cutoff_time - tuning_cutoff).scale_progress(0, 0.5)
            method = run_holdout_validation(training, method, tuning_cutoff, tuning_context).method
        fit_context = context._replace(horizon=self.end_time - self.cutoff_time).scale_progress(0.5, 0.8)
        (predictor,) = method.fit(training, fit_context)

        is_test_item = training.frequent_item_mask
        observed = training.select_items(is_test_item)
        in_test_period = (history.times > self.cutoff_time) & (history.times <= self.end_time)
        future = history.select_rows(is_test_item[history.items] & in_test_period & (history.nodes >= 0))
        scorer = predictor.build_scorer(observed, self.cutoff_time)
        candidates = score_candidates(observed, [scorer], progress=context.scale_progress(0.8, 1).progress)
        return FoldPredictions(
            predictor=predictor,
            training=training,
            observed=observed,
            candidates=candidates,
            opinions=get_opinions(future.by_node, candidates.nodes, candidates.items, history.n_items),
            test_rating_count=len(future),
        )


@dataclass(frozen=True, eq=False)
class ItemFold:
    """Trains on four fifths of the frequent items, and scores the rest (Garg, King and Lyu 2012, section 4).

    The masks are indexed by item. `validation_mask` selects the training items that tune the hyperparameters.
    """

    has_cutoff_time: ClassVar[bool] = False
    cutoff_time: ClassVar[float] = np.nan

    training_mask: BoolArray
    validation_mask: BoolArray
    test_mask: BoolArray

    @classmethod
    def build_folds(cls, history: RatingHistory, seed: np.uint64) -> list[ItemFold]:
        """Return a single fold, from a random permutation of the frequent items."""
        items = create_generator(int(seed)).permutation(np.flatnonzero(history.frequent_item_mask))
        ranks = np.full(history.n_items, np.nan)
        ranks[items] = np.arange(len(items)) / max(1, len(items))
        fold = cls(
            training_mask=ranks >= _TEST_FRACTION,
            validation_mask=ranks >= _VALIDATION_START,
            test_mask=ranks < _TEST_FRACTION,
        )
        return [fold]

    def fit_predict(self, history: RatingHistory, method: OpinionMethod, context: FitContext) -> FoldPredictions:
        """Tune and fit `method` on the fold's training items, and score every exposure to its test items."""
        training = history.select_items(self.training_mask)
        require_activations(training)
        if method.requires_tuning:
            method = self._tune_method(history, method, context.scale_progress(0, 0.5))
        (predictor,) = method.fit(training, context.scale_progress(0.5, 0.8))

        observed = history.select_items(self.test_mask)
        scorer = predictor.build_scorer(observed, float(history.times[-1]))
        progress = context.scale_progress(0.8, 1).progress
        candidates = score_candidates(observed, [scorer], include_raters=True, progress=progress)
        return FoldPredictions(
            predictor=predictor,
            training=training,
            observed=observed,
            candidates=candidates,
            opinions=get_opinions(observed.by_node, candidates.nodes, candidates.items, history.n_items),
            test_rating_count=len(observed.by_node.items),
        )

    def _tune_method(self, history: RatingHistory, method: OpinionMethod, context: FitContext) -> OpinionMethod:
        """Return `method` with the hyperparameters that have the highest break-even on the validation items."""
        predictors = method.fit(history.select_items(self.training_mask & ~self.validation_mask), context)
        validation = history.select_items(self.validation_mask)
        scorers = [predictor.build_scorer(validation, float(history.times[-1])) for predictor in predictors]
        candidates = score_candidates(validation, scorers, include_raters=True)
        hits = candidates.rating_times < np.inf
        if not hits.any():
            return method.resolve_defaults()
        best_index = int(np.argmax([compute_break_even(scores, hits) for scores in candidates.scores]))
        return predictors[best_index].method


type Fold = TemporalFold | ItemFold

PROTOCOLS: dict[str, type[Fold]] = {"forecast": TemporalFold, "paper": ItemFold}
