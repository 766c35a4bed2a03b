import pandas as pd
import pytest

from engine.errors import InputError
from engine.opinion.items import first_raters, item_quality, item_table, with_outcomes
from tests.support.factories.networks import build_network
from tests.support.factories.ratings import make_ratings

NETWORK = build_network("ab", "bc", "cd")
RATINGS = make_ratings(
    [
        ("outsider", "y", 5, 0),
        ("c", "y", 1, 1),
        ("b", "y", 4, 1),
        ("a", "y", 2, 5),
        ("outsider", "007", 5, 2),
        ("d", "z", 5, 9),
    ]
)


def test_item_table_lists_rated_items_by_descending_count():
    assert item_table(RATINGS.until(5)).to_numpy().tolist() == [["y", 4, 0.5, 0, 5], ["007", 1, 0, 2, 2]]
    assert item_table(RATINGS.until(-1)).empty


def test_item_quality_shrinks_toward_overall_fraction():
    assert item_quality(RATINGS.until(5), "z") == pytest.approx(4 / 7)
    assert 0.5 < item_quality(RATINGS, "y") < 5 / 8 < item_quality(RATINGS, "z") < 1


def test_first_raters_skips_outsiders_and_breaks_ties_by_id():
    assert first_raters(NETWORK, RATINGS, "y") == {"b": 1, "c": -1, "a": -1}
    assert first_raters(NETWORK, RATINGS, "y", count=1) == {"b": 1}


@pytest.mark.parametrize(
    ("item", "code"), [("007", "raters_outside_network"), ("z", "unrated_item"), ("Y", "unknown_item")]
)
def test_first_raters_rejects_item_without_raters(item, code):
    with pytest.raises(InputError) as raised:
        first_raters(NETWORK, RATINGS.until(5), item)
    assert raised.value.code == code


def test_of_item_is_empty_before_first_rating():
    assert len(RATINGS.until(5).of_item("z")) == 0


@pytest.mark.parametrize("item", ["Y", 7, None])
def test_of_item_rejects_unknown_item(item):
    with pytest.raises(InputError) as raised:
        RATINGS.of_item(item)
    assert raised.value.code == "unknown_item"


@pytest.mark.parametrize(
    ("horizon", "expected"),
    [
        (1, ["not rated", "not rated", "positive"]),
        (5, ["not rated", "negative", "positive"]),
        (10, ["not yet", "negative", "positive"]),
    ],
)
def test_outcomes_count_only_within_horizon(horizon, expected):
    prediction = pd.DataFrame({"item": "y", "user": ["d", "a", "b"]})
    assert with_outcomes(prediction, RATINGS, 0, horizon)["outcome"].tolist() == expected
