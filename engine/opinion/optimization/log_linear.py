"""Logistic regression on log-transformed features, so that the odds are a product of powers.

Trees are constant beyond their last split, where the most probable candidates lie. This model still ranks those.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray
from engine.opinion.optimization.tree_ensemble import FeatureMatrix

MIN_SHIFT = 1e-6
_PENALTY = 10  # Applied through the sample weights, because scikit-learn 1.10 renames its own parameter.


class LogLinearModel(NamedTuple):
    """The model `log_odds = intercept + exponents @ log(features + shifts)`."""

    intercept: float
    shifts: FloatArray  # Positive, so that a feature of 0 has a finite logarithm.
    exponents: FloatArray

    @classmethod
    def fit(
        cls, features: FeatureMatrix, labels: BoolArray, weights: FloatArray, constraints: Sequence[int]
    ) -> LogLinearModel:
        """Fit to non-negative `features`, dropping any whose exponent has the opposite sign to its constraint."""
        from sklearn.linear_model import LogisticRegression  # Deferred: scikit-learn is slow to import.

        shifts = 0.1 * features.mean(axis=0, dtype=np.float64) + MIN_SHIFT
        log_features = np.log(features + shifts)
        log_means = log_features.mean(axis=0)
        log_features -= log_means
        keep_mask = np.ones(len(shifts), np.bool_)
        regression = LogisticRegression(solver="newton-cholesky", warm_start=True)
        while True:
            regression.fit(log_features, labels, sample_weight=weights / _PENALTY)
            exponents = regression.coef_[0] * keep_mask
            violations = exponents * constraints < 0
            if not violations.any():
                return cls(float(regression.intercept_[0] - log_means @ exponents), shifts, exponents)
            # Zeroing a column, rather than deleting it, preserves the shape that a warm start needs.
            log_features[:, violations] = 0
            keep_mask[violations] = False

    def predict_log_odds(self, features: FeatureMatrix) -> FloatArray:
        """Return the log-odds of each row of `features`."""
        log_features = features + self.shifts.astype(np.float32)
        np.log(log_features, out=log_features)
        return self.intercept + np.einsum("ij,j->i", log_features, self.exponents)
