import numpy as np
import pytest
from scipy.special import expit

from engine.opinion.calibration import LogisticCalibration


def fit_synthetic_calibration(intercept, slopes):
    """Fit to samples of a logistic model, of whose negative labels a quarter are kept with weight 4."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(40_000, 2))
    labels = rng.random(len(features)) < expit(intercept + features @ slopes)
    keep_mask = labels | (rng.random(len(labels)) < 0.25)
    return LogisticCalibration.fit(features[keep_mask], labels[keep_mask], np.where(labels[keep_mask], 1.0, 4.0))


def test_weighted_fit_recovers_true_coefficients():
    calibration = fit_synthetic_calibration(-3, [0.5, -1])
    assert [calibration.intercept, *calibration.slopes] == pytest.approx([-3, 0.5, -1], abs=0.1)


def test_score_slope_is_never_negative():
    assert fit_synthetic_calibration(-3, [-1, 1]).slopes[0] == 0


def test_features_are_clipped_to_training_range():
    probabilities = fit_synthetic_calibration(-5, [0.5, 0]).predict_probabilities(np.array([[10.0, 0], [100.0, 0]]))
    assert probabilities[0] == probabilities[1] < 0.2
