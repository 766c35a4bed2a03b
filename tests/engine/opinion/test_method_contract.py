"""Properties that every discovered opinion method must have."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.opinion import exposures, holdout, training_samples
from engine.opinion.items import with_outcomes
from engine.opinion.pushes import friend_pushes
from engine.opinion.registry import METHODS
from tests.support.factories.networks import build_network
from tests.support.factories.ratings import fit_town, make_rated_town, make_ratings
from tests.support.reference.opinion import enumerate_exposures

NETWORK, ROWS = make_rated_town()
RATINGS = make_ratings(ROWS)
SIMULATING_KEYS = [key for key, method_class in METHODS.items() if method_class.supports_simulation]


@pytest.fixture(scope="module", params=METHODS)
def fitted(request):
    return fit_town(request.param)


def assert_frames_identical(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)


@pytest.mark.parametrize("key", METHODS)
def test_method_declares_metadata(key):
    method_class = METHODS[key]
    assert method_class.title
    assert method_class.summary
    assert method_class.fallback_key in {None, *METHODS} - {key}
    assert not method_class().resolve_defaults().requires_tuning


def test_candidates_match_reference(fitted):
    expected = []
    for exposure in enumerate_exposures(NETWORK, RATINGS.until(2)):
        if not exposure.activated:
            positive_count = sum(is_positive for _, is_positive in exposure.neighbors)
            expected.append((exposure.item, exposure.node, positive_count, len(exposure.neighbors) - positive_count))
    prediction = fitted.predict(RATINGS, at=2)[["item", "user", "positive_friends", "negative_friends"]]
    assert sorted(prediction.itertuples(index=False, name=None)) == sorted(expected)


def test_probabilities_are_consistent_and_sorted(fitted):
    prediction = fitted.predict(RATINGS)
    assert prediction["p_active"].between(0, 1, inclusive="neither").all()
    assert np.allclose(prediction["p_positive"] + prediction["p_negative"], prediction["p_active"])
    assert prediction.groupby("item")["p_active"].is_monotonic_decreasing.all()


def test_prediction_is_independent_of_other_items(fitted):
    expected = fitted.predict(RATINGS, at=50).query("item == 'item1'").reset_index(drop=True)
    assert len(expected)
    assert_frames_identical(fitted.predict(RATINGS.of_item("item1"), at=50), expected)


def test_predict_uses_negative_threshold_of_fit(fitted):
    frame = pd.DataFrame({"user": [0, 0], "item": ["good", "bad"], "rating": [3, 2], "time": [70, 70]})
    assert fitted.predict(frame).groupby("item")["negative_friends"].mean().to_dict() == {"bad": 1, "good": 0}
    assert_frames_identical(fitted.predict(replace(RATINGS, negative_up_to=5)), fitted.predict(RATINGS))


def test_prediction_without_candidates_is_empty_with_same_columns(fitted):
    expected = fitted.predict(RATINGS).head(0)
    for ratings in (RATINGS.until(-1), make_ratings([("outsider", "x", 5, 0)]), RATINGS.to_frame().head(0)):
        assert_frames_identical(fitted.predict(ratings), expected)
    assert with_outcomes(expected, RATINGS, 0, 1).empty


def test_fit_is_independent_of_workers_and_block_size(fitted, monkeypatch):
    expected = fitted.predict(RATINGS)
    monkeypatch.setattr(exposures, "_BLOCK_IMPRESSIONS", 6_000)
    refitted = engine.fit_influence(NETWORK, RATINGS, type(fitted.method)(), workers=3)
    assert_frames_identical(refitted.predict(RATINGS), expected)
    assert refitted.held_out == fitted.held_out


@pytest.mark.parametrize(
    ("key", "max_impressions"), [*((key, 10**9) for key in METHODS), ("lt_ps", 12_000), ("boosted", 12_000)]
)
def test_fit_and_prediction_ignore_later_ratings(monkeypatch, key, max_impressions):
    monkeypatch.setattr(holdout, "_MAX_IMPRESSIONS", max_impressions)
    monkeypatch.setattr(training_samples, "_MAX_INFREQUENT_IMPRESSIONS", max_impressions // 4)
    expected = engine.fit_influence(NETWORK, RATINGS.until(45), key)
    assert expected.held_out is not None

    earlier_rows = [row for row in ROWS if row[3] <= 45]
    other_later_rows = [(user, f"a{user}", 1, 46) for user in ("outsider", *NETWORK.ids)]
    for rows in (earlier_rows, other_later_rows + earlier_rows[::-1]):
        ratings = make_ratings(rows)
        actual = engine.fit_influence(NETWORK, ratings.until(45), key)
        assert_frames_identical(actual.predict(ratings, at=45), expected.predict(RATINGS, at=45))
        assert actual.held_out == expected.held_out
        assert actual.horizon == expected.horizon
        assert actual.report == expected.report


@pytest.mark.parametrize("key", [key for key, method_class in METHODS.items() if not method_class.uses_neighbors])
def test_pushes_are_zero_if_method_ignores_neighbors(key):
    pushes = friend_pushes(fit_town(key), RATINGS.of_item("item1"), NETWORK.ids)
    assert set(pushes["push"]) == {0.0}


@pytest.mark.parametrize("key", [key for key in METHODS if key not in SIMULATING_KEYS])
def test_model_is_rejected_if_simulation_is_unsupported(key):
    with pytest.raises(engine.InputError) as raised:
        fit_town(key).model()
    assert raised.value.code == "simulation_not_supported"


@pytest.mark.parametrize("key", SIMULATING_KEYS)
def test_first_simulated_step_matches_scores(key):
    fitted = fit_town(key)
    model = fitted.model()
    sources = {str(node): -1 if model.signed and node % 3 == 0 else 1 for node in range(40)}
    source_ratings = make_ratings([(node, "new", 3 + 2 * opinion, 70) for node, opinion in sources.items()])
    background_rate = fitted.predictor.background_rate
    expected = ((fitted.predict(source_ratings)["score"] - background_rate) / (1 - background_rate)).sum()
    runs = engine.simulate_many(NETWORK, model, sources, runs=4_000, max_time=1, rng=0)
    assert runs.sizes.mean() - len(sources) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("key", SIMULATING_KEYS)
def test_learned_model_rejects_other_network(key):
    with pytest.raises(engine.InputError) as raised:
        engine.simulate(build_network("ab"), fit_town(key).model(), ["a"])
    assert raised.value.code == "network_mismatch"
