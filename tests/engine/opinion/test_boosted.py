from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from engine.opinion.fit import fit_influence
from engine.opinion.optimization.log_linear import LogLinearModel
from engine.opinion.optimization.tree_ensemble import TreeEnsemble, fit_tree_ensemble
from tests.support.factories.ratings import fit_town, make_rated_town, make_ratings

NETWORK, ROWS = make_rated_town()


def test_tree_ensemble_matches_sklearn_decision_function():
    features = np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32)
    classifier = HistGradientBoostingClassifier(max_iter=5, max_depth=4, min_samples_leaf=60)
    classifier.fit(features, features[:, 0] * features[:, 1] > 0.2)
    log_odds = TreeEnsemble.from_sklearn(classifier).predict(features)
    assert log_odds == pytest.approx(classifier.decision_function(features))


def test_tree_ensemble_recovers_weighted_odds_of_adjacent_values():
    features = np.repeat([0.1, 0.2, 0.3], 200).astype(np.float32)[:, None]
    labels = np.concatenate([np.arange(200) < count for count in (20, 100, 180)])
    weights = np.where(labels, 1.0, 3.0)
    ensemble = fit_tree_ensemble(features, labels, weights, seed=0, max_iter=20, max_depth=2, learning_rate=0.5)
    assert np.exp(ensemble.predict(features[::200])) == pytest.approx([1 / 27, 1 / 3, 3], rel=0.02)


def sample_log_linear_data():
    """Return features, labels and true odds for the exponents (2, -1, -1)."""
    rng = np.random.default_rng(0)
    features = rng.lognormal(size=(20_000, 3)).astype(np.float32)
    odds = np.prod((features + 0.1 * features.mean(axis=0)) ** [2, -1, -1], axis=1) / 10
    return features, rng.random(len(features)) < odds / (1 + odds), odds


def test_log_linear_model_recovers_true_odds():
    features, labels, odds = sample_log_linear_data()
    model = LogLinearModel.fit(features, labels, np.ones(len(labels)), constraints=(0, 0, 0))
    assert model.predict_log_odds(features) == pytest.approx(np.log(odds), abs=0.4)


def test_log_linear_model_drops_feature_that_violates_constraint():
    features, labels, _ = sample_log_linear_data()
    model = LogLinearModel.fit(features, labels, np.ones(len(labels)), constraints=(1, -1, 1))
    assert np.sign(model.exponents).tolist() == [1, -1, 0]


def test_polarity_reflects_rater_history():
    rows = [(user, item, 1 if int(user) % 10 == 1 else rating, time) for user, item, rating, time in ROWS]
    ratings = make_ratings(rows)
    prediction = fit_influence(NETWORK, ratings, "boosted").predict(ratings)
    polarity = prediction["p_positive"] / prediction["p_active"]
    is_always_negative = prediction["user"].astype(int) % 10 == 1
    assert polarity[is_always_negative].mean() < 0.5 < polarity[~is_always_negative].mean()


def test_scores_are_invariant_to_time_unit():
    ratings = make_ratings(ROWS)
    rescaled = replace(ratings, times=ratings.times * 1024)
    scores = fit_influence(NETWORK, rescaled, "boosted").predict(rescaled)["score"]
    pd.testing.assert_series_equal(scores, fit_town("boosted").predict(ratings)["score"])
