"""Calibration of a method's scores to probabilities of a rating within a horizon."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.opinion.history import RatingHistory


def compute_item_features(history: RatingHistory, cutoff_time: float, horizon: float) -> FloatArray:
    """Return log(1 + count) of each item's ratings: in total, and within `horizon` before `cutoff_time`."""
    recent_counts = history.count_by_item(history.times > cutoff_time - horizon)
    return np.log1p(np.column_stack([history.count_by_item(), recent_counts]))


def build_calibration_features(scores: FloatArray, items: IntArray, item_features: FloatArray) -> FloatArray:
    """Return one row per score: its logit, followed by the features of its item."""
    return np.column_stack([logit(np.clip(scores, 1e-12, 1 - 1e-12)), item_features[items]])


@dataclass(frozen=True, eq=False)
class LogisticCalibration:
    """A logistic regression that is non-decreasing in its first feature, and clips features to their training range."""

    intercept: float
    slopes: FloatArray
    feature_minima: FloatArray
    feature_maxima: FloatArray
    loss: float

    @classmethod
    def fit(cls, features: FloatArray, labels: BoolArray, weights: FloatArray) -> LogisticCalibration:
        """Minimize the weighted log loss with a unit ridge penalty on the slopes."""
        feature_means = np.average(features, axis=0, weights=weights)
        centered = features - feature_means
        positive_weight = weights[labels].sum()
        scale = max(positive_weight, 1)

        def compute_loss_and_gradient(coefficients: FloatArray) -> tuple[float, FloatArray]:
            slopes = coefficients[1:]
            log_odds = coefficients[0] + centered @ slopes
            residuals = weights * (expit(log_odds) - labels)
            # The penalty keeps the slopes finite when a feature separates the classes.
            loss = weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + slopes @ slopes / 2
            return loss / scale, np.append(residuals.sum(), residuals @ centered + slopes) / scale

        initial = np.append(logit((positive_weight + 0.5) / (weights.sum() + 1)), np.zeros(len(feature_means)))
        # A non-negative slope for the score preserves the method's ranking within an item.
        bounds = [(None, None), (0, None), *[(None, None)] * (len(feature_means) - 1)]
        result = minimize(compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B", bounds=bounds)
        return cls(
            intercept=float(result.x[0] - feature_means @ result.x[1:]),
            slopes=result.x[1:],
            feature_minima=features.min(axis=0),
            feature_maxima=features.max(axis=0),
            loss=result.fun,
        )

    def predict_probabilities(self, features: FloatArray) -> FloatArray:
        """Return the probability of a true label for each row of `features`."""
        clipped = np.clip(features, self.feature_minima, self.feature_maxima)
        return expit(self.intercept + (clipped * self.slopes).sum(axis=1))
