"""The text, chart and table of a forecast."""

import pandas as pd
import pytest

import engine
from engine.data.labels import REAL_LABELS
from engine.data.time_scale import TimeScale
from engine.forecast.question import ForecastQuestion
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.results.forecast.adopters import build_candidate_scene, build_candidate_table
from engine.views.results.forecast.size import build_fan_chart

ADOPTIONS = pd.DataFrame({"node": ["a", "b", "outsider", "c"], "time": [0.0, 2.0, 3.0, 5.0]})
NETWORK = engine.read_network(pd.DataFrame({"source": ["a", "b", "c"], "target": ["b", "c", "d"]}))
RANKING = pd.Series([0.5, 0.3, 0.2], ["d", "outsider", "c"])


def make_question(data_end=20.0):
    return ForecastQuestion(ADOPTIONS[ADOPTIONS["time"] <= data_end], 2.0, 8.0, data_end, TimeScale())


def make_forecast(horizon, median):
    return engine.SizeForecast(median, 2, 9, 0.5, 2, horizon)


@pytest.mark.parametrize(("data_end", "expected_point"), [(20.0, (10, 4)), (4.0, (4, 3)), (2.0, (10, 5))])
def test_recorded_curve_stops_at_horizon_or_end_of_data(data_end, expected_point):
    last_trace = build_fan_chart(make_question(data_end), [make_forecast(8, 5)]).data[-1]
    assert (last_trace.x[-1], last_trace.y[-1]) == expected_point


def test_fan_never_falls_and_ends_at_stated_forecast():
    forecasts = [make_forecast(1, 3), make_forecast(4, 6), make_forecast(8, 5)]
    assert build_fan_chart(make_question(2.0), forecasts).data[-1].y.tolist() == [2, 3, 5, 5]


def test_table_gives_outcomes_of_candidates_in_and_outside_network():
    table = build_candidate_table(make_question(), RANKING, NETWORK, REAL_LABELS)
    assert table["Id"].tolist() == ["d", "outsider", "c"]
    assert table["Did adopt"].tolist() == ["not before the data ends", "yes, next", "yes, later"]
    assert table["Time"].fillna(-1).tolist() == [-1, 3, 5]


def test_pseudonymized_table_withholds_id_outside_network():
    table = build_candidate_table(make_question(), RANKING, NETWORK, Pseudonymizer(NETWORK))
    assert not table["Id"].isin(RANKING.index).any()
    assert table["Id"].is_unique


def test_scene_separates_adopters_candidates_and_confirmed_candidates():
    scene = build_candidate_scene(make_question(), RANKING, RANKING, NETWORK, None)
    assert dict(zip(NETWORK.ids, scene.highlight.group_indices, strict=True)) == {"a": 0, "b": 0, "c": 2, "d": 1}
