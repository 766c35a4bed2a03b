import math
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.views.results.opinions.patterns import describe_patterns
from tests.support.factories.ratings import make_rated_town, make_ratings
from tests.support.reference.opinion import enumerate_exposures

NETWORK, ROWS = make_rated_town()
RATINGS = make_ratings(ROWS)
SHUFFLED_RATINGS = replace(RATINGS, values=np.random.default_rng(0).permutation(RATINGS.values))
POSITIVE_RATINGS = replace(RATINGS, negative_up_to=0)


def test_counts_match_reference():
    ratings = make_ratings([row for row in ROWS if row[1] < "item2"])
    frequent = ratings.take(np.bincount(ratings.items)[ratings.items] >= 10)
    exposures = list(enumerate_exposures(NETWORK, frequent))
    outcomes = [
        exposure.activated
        for exposure in exposures
        if [is_positive for _, is_positive in exposure.neighbors] == [False, False]
    ]

    patterns = engine.explore_opinions(NETWORK, ratings)
    row = patterns.by_friends.query("friends == '2' and mostly_negative").iloc[0]
    assert row["cases"] == len(outcomes)
    assert row["chance"] == np.mean(outcomes)
    assert patterns.by_friends["cases"].sum() == len(exposures)
    assert patterns.by_negative_share["items"] @ patterns.by_negative_share["ratings"] == pytest.approx(len(frequent))


def test_drop_is_significant_when_only_positive_ratings_spread():
    patterns = engine.explore_opinions(NETWORK, RATINGS)
    assert patterns.drop.low > 0
    assert "fewer" in describe_patterns(patterns)


def test_drop_interval_contains_zero_for_shuffled_opinions():
    patterns = engine.explore_opinions(NETWORK, SHUFFLED_RATINGS)
    assert patterns.drop.low <= 0 <= patterns.drop.high
    assert "no clear effect" in describe_patterns(patterns)


def test_drop_is_nan_without_negative_ratings():
    patterns = engine.explore_opinions(NETWORK, POSITIVE_RATINGS)
    assert math.isnan(patterns.drop.value)
    assert "cannot tell" in describe_patterns(patterns)
