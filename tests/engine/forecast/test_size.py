import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import engine
from engine.data.history import AdoptionHistory
from engine.forecast.forecaster import create_forecaster
from engine.forecast.size.examples import sample_examples

RATES = {"star": 0.5, "novice": 0.05}  # adoptions a step, by first adopter
LIFETIME = 100
END_TIME = 6_000


def read_frame(frame):
    return engine.read_cascades(io.BytesIO(frame.to_csv(index=False).encode()))


def build_prefix(node, time=END_TIME):
    return pd.DataFrame({"node": [node], "time": [time]})


@pytest.fixture(scope="module")
def adoptions():
    """Synthetic Poisson processes of a fixed lifetime. Those still running at `END_TIME` are cut off."""
    rng = np.random.default_rng(0)
    frames = []
    for cascade, start in enumerate(range(1, END_TIME, 10)):
        first_adopter = rng.choice(list(RATES))
        delays = np.sort(rng.uniform(0, LIFETIME, rng.poisson(RATES[first_adopter] * LIFETIME)))
        nodes = [first_adopter, *(f"n{cascade}_{position}" for position in range(len(delays)))]
        frames.append(
            pd.DataFrame({"cascade": cascade, "node": nodes, "time": (start + np.append(0, delays)).round(3)})
        )
    frame = pd.concat(frames)
    return frame[frame["time"] < END_TIME]


@pytest.fixture(scope="module")
def forecaster(adoptions):
    return create_forecaster(read_frame(adoptions), None, 0)


@pytest.mark.parametrize("first_adopter", RATES)
@pytest.mark.parametrize("horizon", [50, 1_000])
def test_predict_size_matches_poisson_process(forecaster, first_adopter, horizon):
    expected = poisson(RATES[first_adopter] * min(horizon, LIFETIME), loc=1)
    forecast = forecaster.predict_size(build_prefix(first_adopter), horizon)
    assert forecast.median == pytest.approx(expected.median(), rel=0.3)
    assert expected.cdf(forecast.high) - expected.cdf(forecast.low - 1) > 0.75


def test_predict_size_expects_no_growth_after_long_silence(forecaster, adoptions):
    finished = adoptions[adoptions["cascade"] == 500]
    forecast = forecaster.predict_size(finished, 500, now=END_TIME)
    assert (forecast.low, forecast.median) == (len(finished), pytest.approx(len(finished), rel=0.05))
    assert forecast.doubling_probability < 0.05


def test_predict_size_stays_within_closed_population():
    rng = np.random.default_rng(0)
    frames = [
        pd.DataFrame({"cascade": start, "node": rng.permutation(20)[:size], "time": start + np.arange(size)})
        for start, size in enumerate(rng.choice([2, 20], 200))
    ]
    forecaster = create_forecaster(read_frame(pd.concat(frames)), None, 0)
    assert forecaster.predict_size(build_prefix("0", 200), 50).high == 20


def test_predict_size_at_zero_horizon_is_current_size(forecaster):
    forecast = forecaster.predict_size(build_prefix("star"), 0)
    assert (forecast.low, forecast.median, forecast.high, forecast.doubling_probability) == (1, 1, 1, 0)


def test_predict_size_refuses_horizon_longer_than_history(forecaster):
    with pytest.raises(engine.InputError) as raised:
        forecaster.predict_size(build_prefix("star"), 2 * END_TIME)
    assert raised.value.code == "horizon_too_long"


def test_predict_size_ignores_later_adoptions(forecaster, adoptions):
    now = 1_530
    prefix = adoptions[adoptions["cascade"] == 150]
    truncated = create_forecaster(read_frame(adoptions[adoptions["time"] <= now]), None, 0)
    assert forecaster.predict_size(prefix, 40, now=now) == truncated.predict_size(prefix, 40, now=now)


def test_examples_are_answered_within_the_checkpoint(adoptions):
    history = AdoptionHistory.from_cascades(read_frame(adoptions))
    examples = sample_examples(history, 1_000, 200, np.random.default_rng(0))
    assert len(examples.sizes) == 200
    for cascade, length, moment, horizon, size in zip(*examples, strict=True):
        times = adoptions.loc[adoptions["cascade"] == int(history.cascade_names[cascade]), "time"]
        assert ((times <= moment).sum(), (times <= moment + horizon).sum()) == (length, size)
        assert moment + horizon < history.events.times[999]


def test_evaluate_forecasts_ranks_learned_size_above_baselines(adoptions):
    table = engine.evaluate_forecasts(read_frame(adoptions)).loc["size"]
    assert table["squared_log_error"].idxmin() == "learned"
    assert table.loc["learned", "coverage"] > 0.8


def test_fit_forecaster_states_required_history():
    with pytest.raises(engine.InputError) as raised:
        engine.fit_forecaster(read_frame(build_prefix("star").assign(cascade="only")))
    assert raised.value.code == "insufficient_history"
