from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.opinion.fit import fit_influence
from engine.opinion.items import first_raters, item_table, with_outcomes
from engine.opinion.paper_models import LtPs
from tests.support.factories.ratings import fit_town, make_rated_town, make_ratings

NETWORK, ROWS = make_rated_town()
RATINGS = make_ratings(ROWS)


def assert_frames_identical(actual, expected):
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)


@pytest.mark.parametrize("method", ["bl1", "bl2", "ic", "lt", "ia", "wp", "lt_ps", "activity"])
def test_polarity_of_unseen_item_follows_its_ratings(method):
    fitted = fit_town(method)
    frame = pd.DataFrame({"user": [0, 0], "item": ["good", "bad"], "rating": [3, 2], "time": [70, 70]})
    means = fitted.predict(frame).groupby("item")[["p_positive", "p_active"]].mean()
    polarity = means["p_positive"] / means["p_active"]
    assert polarity["bad"] < fitted.positive_fraction < polarity["good"]


def test_inferred_negative_threshold_ignores_later_change_of_scale():
    frame = RATINGS.to_frame()
    rescaled_frame = frame.assign(rating=frame["rating"].mask(frame["time"] > 45, 100))
    original = engine.read_ratings(frame)
    rescaled = engine.read_ratings(rescaled_frame)
    assert (original.negative_up_to, rescaled.negative_up_to) == (2, 50)
    assert_frames_identical(
        fit_influence(NETWORK, rescaled.until(45)).predict(rescaled, at=45),
        fit_influence(NETWORK, original.until(45)).predict(original, at=45),
    )
    explicit = engine.read_ratings(rescaled_frame, negative_up_to=50)
    assert fit_influence(NETWORK, explicit.until(45)).negative_up_to == 50


@pytest.mark.parametrize(("negative", "positive"), [(2.5, 3), (-1, 1), ("dislike", "like"), (0, 1), (4, 9)])
def test_prediction_is_invariant_to_rating_scale(negative, positive):
    frame = RATINGS.to_frame().assign(rating=[positive if flag else negative for flag in RATINGS.positive])
    assert_frames_identical(fit_influence(NETWORK, frame).predict(frame), fit_town("lt_ps").predict(RATINGS))


@pytest.mark.parametrize("horizon", [3, 10])
def test_probabilities_are_calibrated_on_independent_ratings(horizon):
    fitted = fit_influence(NETWORK, RATINGS, horizon=horizon)
    _, test_rows = make_rated_town(seed=1)
    test_ratings = make_ratings(test_rows)
    outcomes = with_outcomes(fitted.predict(test_ratings, at=50), test_ratings, 50, horizon)
    hit_count = outcomes["rating"].notna().sum()
    assert 1 / 1.5 < outcomes["p_active"].sum() / hit_count < 1.5
    assert outcomes["score"].sum() > 3 * hit_count


@pytest.mark.parametrize("method", ["ic", "lt_ps", "boosted"])
def test_holdout_report_detects_true_influence(method):
    fitted = fit_town(method)
    report = fitted.held_out
    assert report.cut + fitted.horizon == 60
    assert (RATINGS.times <= report.cut).mean() >= 0.8 > (RATINGS.times < report.cut).mean()
    assert report.calibrated_break_even > 2 * report.popularity_break_even
    assert 0 < report.share_with_friend < 1


@pytest.mark.parametrize(("top_hit_count", "expected"), [(13, "unclear"), (30, "better"), (1, "worse")])
def test_against_popularity_requires_significant_difference(top_hit_count, expected):
    report = fit_town("lt_ps").held_out
    report = replace(report, hits=500, break_even=top_hit_count / 500, popularity_break_even=10 / 500)
    assert report.against_popularity == expected


@pytest.mark.parametrize(("horizon", "reason"), [(100, "longer than"), (59.9, "at least 20")])
def test_fit_is_uncalibrated_without_enough_holdout_data(horizon, reason):
    ratings = make_ratings([row for row in ROWS if row[1] < "item2"])
    fitted = fit_influence(NETWORK, ratings, horizon=horizon)
    assert fitted.held_out is None
    assert reason in fitted.why_not_held_out
    assert [diagnostic.kind for diagnostic in fitted.report] == ["matched", "assumed"]
    assert not fitted.predict(RATINGS)["calibrated"].any()


def test_raters_outside_network_are_reported():
    ratings = make_ratings([*ROWS, ("outsider", "x", 5, 1), ("outsider", "y", 5, 1)])
    _, diagnostic = fit_influence(NETWORK, ratings, "bl1").report
    assert diagnostic.code == "raters_outside_network"
    assert diagnostic.values == {"rater_count": 1, "rating_count": 2}


def test_explicit_hyperparameters_are_kept():
    assert fit_influence(NETWORK, RATINGS, LtPs(penalty=7)).method.penalty == 7


def test_fit_accepts_file_path(tmp_path):
    path = tmp_path / "ratings.csv"
    RATINGS.to_frame().to_csv(path, index=False)
    assert_frames_identical(fit_influence(NETWORK, path, LtPs()).predict(RATINGS), fit_town("lt_ps").predict(RATINGS))


@pytest.mark.parametrize(
    ("ratings", "options", "code"),
    [
        (RATINGS.until(-1), {}, "no_ratings"),
        (RATINGS.until(0), {}, "constant_rating_time"),
        (make_ratings([("outsider", "x", 5, 1)]), {}, "raters_outside_network"),
        (make_ratings(ROWS[:6]), {}, "too_few_activations"),
        (RATINGS, {"method": "unknown"}, "unknown_choice"),
        (RATINGS.until(5), {"method": "boosted"}, "too_few_training_hits"),
        (RATINGS, {"horizon": 0}, "out_of_range"),
        (RATINGS, {"horizon": "a year"}, "invalid_duration"),
    ],
)
def test_invalid_input_is_rejected(ratings, options, code):
    with pytest.raises(engine.InputError) as raised:
        fit_influence(NETWORK, ratings, **options)
    assert raised.value.code == code


def test_progress_increases_to_one():
    fractions = []
    fit_influence(NETWORK, RATINGS, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_progress_callback_stops_fit():
    with pytest.raises(engine.Stopped):
        fit_influence(NETWORK, RATINGS, progress=lambda fraction: False)


def test_ciao_fit_is_calibrated_and_gives_moderate_cascades(shared):
    network = engine.read_network(shared / "data/ratings/ciao/trust.csv.gz")
    ratings = engine.read_ratings(shared / "data/ratings/ciao/ratings.csv.gz")
    fitted = fit_influence(network, ratings, LtPs(penalty=300))
    assert 1 / 1.5 < fitted.held_out.expected_hits / fitted.held_out.hits < 1.5
    sources = first_raters(network, ratings, item_table(ratings)["item"][0])
    sizes = engine.simulate_many(network, fitted.model(), sources, runs=200).sizes
    assert len(sources) < np.median(sizes) <= sizes.max() < network.n_nodes / 5
