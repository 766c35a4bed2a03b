import math
from dataclasses import replace

import pandas as pd
import pytest

import engine
from engine.data.time_scale import TimeScale
from engine.opinion.items import with_outcomes
from engine.opinion.pushes import friend_pushes
from tests.support.factories.ratings import fit_town, make_rated_town, make_ratings

NETWORK, ROWS = make_rated_town()
TICKS_PER_DAY = 86_400_000
STEP_RATINGS = make_ratings(ROWS)
# Step n becomes n days after 1970-01-01, on a millisecond clock.
RATINGS = replace(STEP_RATINGS, times=STEP_RATINGS.times * TICKS_PER_DAY, clock=TimeScale("date", 1_000))


@pytest.mark.parametrize("date", ["1970-01-31", pd.Timestamp("1970-01-31 01:00", tz="Europe/Paris")])
def test_dates_give_the_same_results_as_numbers(date):
    assert len(RATINGS.until(date)) == (STEP_RATINGS.times <= 30).sum()
    fitted = engine.fit_influence(NETWORK, RATINGS.until(date), "bl1", horizon="5 days")
    assert fitted.horizon == 5 * TICKS_PER_DAY
    prediction = fitted.predict(RATINGS, at=date)
    assert len(prediction)
    assert prediction.equals(fitted.predict(RATINGS, at=30 * TICKS_PER_DAY))
    assert fitted.predict(pd.DataFrame(), at=date).empty
    assert friend_pushes(fitted, RATINGS, ["0"], date).equals(friend_pushes(fitted, RATINGS, ["0"], 30 * TICKS_PER_DAY))
    outcomes = with_outcomes(prediction, RATINGS, date, pd.Timedelta(days=5))
    assert outcomes.equals(with_outcomes(prediction, RATINGS, 30 * TICKS_PER_DAY, 5 * TICKS_PER_DAY))


def test_observed_cascade_is_truncated_at_date():
    rows = pd.DataFrame({"cascade": "c", "node": ["0", "1"], "time": ["2024-02-29", "2024-03-02"]})
    cascade = engine.read_cascades(rows).cascade("c", NETWORK)
    assert cascade.until("2024-03-01").infected == ["0"]
    assert cascade.until("2024-01-01").infected == []
    assert repr(cascade.until("2024-01-01")) == "<Cascade: 0 infected>"


@pytest.mark.parametrize("value", [math.nan, pd.NaT, "2024-03-01"])
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("time", STEP_RATINGS.until),
        ("time", lambda value: engine.simulate(NETWORK, engine.SI(), ["0"]).until(value)),
        ("max_time", lambda value: engine.simulate(NETWORK, engine.SI(), ["0"], max_time=value)),
        ("horizon", lambda value: engine.fit_influence(NETWORK, STEP_RATINGS, horizon=value)),
        ("at", lambda value: fit_town("bl1").predict(STEP_RATINGS, at=value)),
        ("at", lambda value: with_outcomes(pd.DataFrame(), STEP_RATINGS, value, 1)),
        ("horizon", lambda value: with_outcomes(pd.DataFrame(), STEP_RATINGS, 1, value)),
    ],
)
def test_invalid_times_are_rejected_by_parameter_name(name, call, value):
    with pytest.raises(engine.InputError) as raised:
        call(value)
    assert raised.value.parameters[0] == name
