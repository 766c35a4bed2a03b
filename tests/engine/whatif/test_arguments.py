"""Times, durations and Series as arguments of the what-if functions."""

import math

import networkx as nx
import pandas as pd
import pytest

import engine
from engine import Block, Change, Correct, Cut, Scenario

PATH = engine.Network.from_networkx(nx.path_graph(6))
MODEL = engine.IndependentCascade(1)
SCENARIO = Scenario(MODEL, ["0"])
EVENTS = pd.DataFrame({"cascade": "c", "node": range(4), "time": [f"2024-03-0{day}" for day in (1, 2, 3, 4)]})
CASCADE = engine.read_cascades(EVENTS).cascade("c", PATH)


@pytest.mark.parametrize("at", ["2024-03-03", pd.Timestamp("2024-03-03"), pd.Timestamp("2024-03-03 01:00+01:00")])
@pytest.mark.parametrize("unit", [pd.Timedelta(days=2), "2 days"])
def test_continue_from_accepts_dates_and_durations(at, unit):
    scenario = engine.continue_from(CASCADE, MODEL, at, unit)
    assert list(scenario.sources) == ["0", "1", "2"]
    assert scenario.inactive_sources == ["0"]


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("at", lambda value: engine.continue_from(CASCADE, MODEL, value)),
        ("unit", lambda value: engine.continue_from(CASCADE, MODEL, "2024-03-03", value)),
        ("at", lambda value: Block(["1"], value)),
        ("at", lambda value: Cut([("0", "1")], value)),
        ("at", lambda value: Cut.between(PATH, ["0"], ["1"], value)),
        ("at", lambda value: Change(quality=0.5, at=value)),
        ("at", lambda value: Correct(["1"], value)),
        ("at", lambda value: engine.choose_blocked(PATH, MODEL, ["0"], 1, at=value)),
        ("delay", lambda value: engine.sweep(PATH, SCENARIO.plus(Block(["1"])), {"delay": [value]})),
        ("max_time", lambda value: engine.compare(PATH, [SCENARIO], max_time=value)),
        ("max_time", lambda value: engine.sweep(PATH, SCENARIO, {"p": [1]}, max_time=value)),
        ("max_time", lambda value: engine.choose_seeds(PATH, MODEL, 1, max_time=value)),
        ("max_time", lambda value: engine.score_seeds(PATH, MODEL, ["0"], max_time=value)),
        ("max_time", lambda value: engine.choose_blocked(PATH, MODEL, ["0"], 1, max_time=value)),
        ("max_time", lambda value: engine.choose_against(PATH, SCENARIO, k=1, max_time=value)),
        ("max_time", lambda value: engine.score_against(PATH, SCENARIO, ["1"], max_time=value)),
    ],
)
@pytest.mark.parametrize("value", [math.nan, pd.NaT])
def test_time_arguments_reject_missing_values(name, function, value):
    with pytest.raises(engine.InputError) as raised:
        function(value)
    assert raised.value.parameters == (name,)


def test_series_of_sources_is_read_as_a_mapping():
    # "1" is also an id, so reading the values would raise no error.
    sources = pd.Series({"4": 1})
    assert Scenario(MODEL, sources).sources == {"4": 1}
    assert Correct(sources).sources == ["4"]
    assert engine.choose_blocked(PATH, MODEL, sources, 1) == ["3"]
    assert engine.score_against(PATH, SCENARIO, sources).mean(0).value == 4
    assert engine.score_against(PATH, SCENARIO, sources, Correct).mean(0).value == 2
    opinions = pd.Series({"0": -1, "5": 1})
    model = engine.NegativeCascade(1, quality=1)
    assert engine.score_seeds(PATH, model, opinions, goal="positive").mean(0).value == 3


def test_series_of_ids_is_read_by_its_values():
    ids = pd.Series(["3", "4"])
    assert list(Scenario(MODEL, ids).sources) == Correct(ids).sources == Block(ids).nodes == ["3", "4"]


@pytest.mark.parametrize("function", [lambda scores: Scenario(MODEL, scores), Correct, Block])
def test_series_of_scores_is_rejected(function):
    with pytest.raises(engine.InputError):
        function(pd.Series({"3": 2, "4": 5}))
