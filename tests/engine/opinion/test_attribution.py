import numpy as np
import pytest

import engine
from engine.data.labels import REAL_LABELS
from engine.views.results.opinions.attribution import describe_attribution
from tests.support.factories.ratings import make_rated_town, make_ratings
from tests.support.reference.opinion import enumerate_exposures

NETWORK, ROWS = make_rated_town()
RATINGS = make_ratings(ROWS)


@pytest.fixture(scope="module")
def attribution():
    return engine.measure_sway(NETWORK, RATINGS)


def test_influential_nodes_have_largest_effects(attribution):
    top_nodes = attribution.people["praise"].nlargest(20).index.astype(int)
    assert (top_nodes % 2 == 0).all()


def test_true_influence_is_significant(attribution):
    assert attribution.is_significant("praise")
    assert "effect of positive" not in describe_attribution(NETWORK, attribution, REAL_LABELS)


def test_exposure_counts_match_reference(attribution):
    exposures = enumerate_exposures(NETWORK, RATINGS)
    outcomes = [exposure.activated for exposure in exposures if ("2", True) in exposure.neighbors]
    assert attribution.people.loc["2", ["praise_seen", "praise_followed"]].tolist() == [len(outcomes), sum(outcomes)]


def test_homophily_alone_is_not_significant():
    frame = RATINGS.to_frame()
    frame["time"] = np.random.default_rng(0).permutation(frame["time"])
    attribution = engine.measure_sway(NETWORK, engine.read_ratings(frame))
    assert not attribution.is_significant("praise")
    assert "not influence" in describe_attribution(NETWORK, attribution, REAL_LABELS)
