"""An ensemble of gradient-boosted trees and a log-linear model, trained on the outcomes after several cutoff times."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from engine.arrays import FloatArray
from engine.formatting import format_count
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.calibration import LogisticCalibration
from engine.opinion.candidates import Candidates, Scorer
from engine.opinion.context import FitContext
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.exposure_features import (
    LINEAR_CONSTRAINTS,
    TREE_CONSTRAINTS,
    ExposureFeaturizer,
    build_polarity_features,
)
from engine.opinion.exposures import Exposures
from engine.opinion.features import HistoryFeatures
from engine.opinion.history import RatingHistory
from engine.opinion.optimization.log_linear import LogLinearModel
from engine.opinion.optimization.tree_ensemble import TreeEnsemble, fit_tree_ensemble
from engine.opinion.training_samples import TrainingSamples, sample_training_data
from engine.progress import report_progress

MIN_TRAINING_HITS = 30
_MAX_MISS_TO_HIT_RATIO = 20  # By sample weight.
_TREE_PARAMETERS = {
    "max_iter": 100,
    "learning_rate": 0.08,
    "max_depth": 5,
    "l2_regularization": 20,
    "max_features": 0.3,
    "monotonic_cst": TREE_CONSTRAINTS,
}


class Boosted(OpinionMethod):
    """Scores a candidate by the mean log-odds of boosted trees and a log-linear model on the same features."""

    key = "boosted"
    title = "Boosted"
    summary = "Learns from earlier dates how recent activity, taste and friends' ratings together predict a rating."
    display_order = 90
    requires_cutoff_time = True
    models_item_activity = True
    fallback_key = "lt_ps"

    def fit(self, history: RatingHistory, context: FitContext) -> list[OpinionPredictor]:
        batches = sample_training_data(history, context.scale_progress(0, 0.5))
        hit_count = sum(int(np.count_nonzero(batch.opinions)) for batch in batches)
        if hit_count < MIN_TRAINING_HITS or all(batch.opinions.all() for batch in batches):
            raise InsufficientRatingsError(
                f"Too few ratings for {self.title}: in its training periods, {format_count(hit_count, 'rating')} "
                f"followed a friend's rating. It needs at least {MIN_TRAINING_HITS}, and some exposures with no "
                "rating. Add ratings, choose a later cutoff time, or use another method.",
                code="too_few_training_hits",
                values={"count": hit_count, "minimum": MIN_TRAINING_HITS},
            )
        samples = TrainingSamples._make(np.concatenate(column) for column in zip(*batches, strict=True))
        hits = samples.opinions != 0

        # Down-weight the misses, so that the few hits affect each leaf. Adding log(miss_scale) to the log-odds
        # corrects for that.
        miss_scale = min(1, _MAX_MISS_TO_HIT_RATIO * samples.weights[hits].sum() / samples.weights[~hits].sum())
        weights = samples.weights * (np.where(hits, 1, miss_scale) / samples.weights[hits].mean())

        trees = fit_tree_ensemble(samples.features, hits, weights, int(context.seed), **_TREE_PARAMETERS)
        trees.leaves[0] += math.log(miss_scale)
        report_progress(context.progress, 0.8)

        log_linear = LogLinearModel.fit(samples.features, hits, weights, LINEAR_CONSTRAINTS)
        log_linear = log_linear._replace(intercept=log_linear.intercept + math.log(miss_scale))
        report_progress(context.progress, 0.9)

        is_positive = samples.opinions[hits] > 0
        polarity_model = LogisticCalibration.fit(samples.polarity_features[hits], is_positive, np.ones(hit_count))
        history_features = HistoryFeatures.from_history(history, int(context.seed))
        return [BoostedPredictor(self, history_features, trees, log_linear, polarity_model)]


@dataclass(frozen=True, eq=False)
class BoostedPredictor(OpinionPredictor):
    """The fitted models of `Boosted`, with the node and arc features as of the last training rating."""

    history_features: HistoryFeatures
    trees: TreeEnsemble
    log_linear: LogLinearModel
    polarity_model: LogisticCalibration

    def build_scorer(self, history: RatingHistory, cutoff_time: float) -> Scorer:
        featurizer = ExposureFeaturizer(self.history_features, history, cutoff_time)

        def score_exposures(exposures: Exposures, block: range) -> FloatArray:
            features = featurizer.build_matrix(exposures, block, np.arange(len(exposures.items)))
            return expit((self.trees.predict(features) + self.log_linear.predict_log_odds(features)) / 2)

        return score_exposures

    def predict_polarity(self, candidates: Candidates, quality: FloatArray) -> FloatArray:
        node_fractions = self.history_features.get_positive_fractions(candidates.nodes)
        features = build_polarity_features(
            quality, node_fractions, candidates.positive_counts, candidates.negative_counts
        )
        return self.polarity_model.predict_probabilities(features)
