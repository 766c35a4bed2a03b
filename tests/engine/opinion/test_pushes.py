import pytest

from engine.opinion.items import item_table
from engine.opinion.pushes import friend_pushes
from tests.support.factories.ratings import fit_town, make_rated_town, make_ratings

NETWORK, ROWS = make_rated_town()
RATINGS = make_ratings(ROWS)


@pytest.mark.parametrize("method", ["ia", "lt_ps"])
def test_push_equals_change_when_rating_moves_outside_network(method):
    fitted = fit_town(method)
    item_ratings = RATINGS.of_item(item_table(RATINGS)["item"][0])
    prediction = fitted.predict(item_ratings).query("positive_friends + negative_friends > 1")
    baseline = prediction.set_index("user")["p_active"]

    pushes = friend_pushes(fitted, item_ratings, baseline.index)
    assert (pushes["push"] * pushes["opinion"] >= 0).all()
    assert pushes["push"].head(6).any()
    for row in pushes.head(6).itertuples():
        ablated_ratings = item_ratings.to_frame().replace({"user": {row.friend: "outsider"}})
        ablated = fitted.predict(ablated_ratings).set_index("user")["p_active"]
        assert row.push == pytest.approx(baseline[row.user] - ablated[row.user])


def test_boosted_push_of_positive_rating_is_never_negative():
    pushes = friend_pushes(fit_town("boosted"), RATINGS.until(50), NETWORK.ids).query("opinion > 0")["push"]
    assert pushes.min() >= 0
    assert pushes.max() > 0
