"""Scenarios that continue a cascade from a cutoff time."""

import pytest

import engine
from engine import Block, Correct, Scenario
from engine.views.results.whatif.comparison import build_curve_chart
from tests.support.factories.models import KARATE, build_model, parametrize_models
from tests.support.factories.networks import build_network

DETERMINISTIC_MODEL = engine.IndependentCascade(1)
OUT_TREE = build_network("ab", "bc", "bd", "be", directed=True)


def continue_deterministic_cascade(network, at, blocked=None):
    cascade = engine.simulate(network, DETERMINISTIC_MODEL, ["a"], blocked=blocked)
    return engine.continue_from(cascade, DETERMINISTIC_MODEL, at)


def test_only_latest_nodes_are_active():
    network = build_network("ab", "bc", "ax")
    scenario = continue_deterministic_cascade(network, at=1, blocked=["x"])
    assert engine.compare(network, [scenario]).runs[0].probability.to_dict() == {"a": 1, "b": 1, "c": 1, "x": 0}


def test_cutoff_before_cascade_is_rejected():
    with pytest.raises(engine.InputError) as raised:
        continue_deterministic_cascade(OUT_TREE, at=-1)
    assert raised.value.code == "cutoff_before_cascade"


def test_outcomes_count_only_further_nodes():
    ongoing = continue_deterministic_cascade(OUT_TREE, at=1)
    interventions = [Block(["c"]), Block(["b"]), Correct(["b"]), Correct(["b"], at=1)]
    comparison = engine.compare(OUT_TREE, [ongoing, *map(ongoing.plus, interventions)])
    assert comparison.to_frame()["mean"].tolist() == [3, 2, 0, 0, 3]


def test_active_source_can_be_selected_for_blocking():
    assert engine.choose_against(OUT_TREE, continue_deterministic_cascade(OUT_TREE, at=1), k=1) == ["b"]


@parametrize_models
@pytest.mark.parametrize("goal", ["reach", "positive"])
def test_curve_runs_from_zero_to_mean_outcome(model_class, goal):
    sources = {"0": 1, "1": -1, "2": 1, "33": 1}
    ongoing = Scenario(build_model(model_class, KARATE), sources, ongoing=True, inactive_sources=["2"])
    scenarios = [ongoing, ongoing.plus(Block(["33"])), ongoing.plus(Correct(["0"]))]
    comparison = engine.compare(KARATE, scenarios, 200, goal=goal)
    curves = [trace.y for trace in build_curve_chart(comparison, None).data if trace.mode == "lines"]
    assert [curve[0] for curve in curves] == [0, 0, 0]
    assert [curve[-1] for curve in curves] == pytest.approx(comparison.to_frame()["mean"].tolist())


def test_decaying_model_starts_at_cascade_age():
    network = build_network("uv", directed=True)
    model = engine.TopicSI([(0.9, 0.1), (0.8, 0.2)], (1, 0), gain=6, offset=6)
    cascade = engine.simulate(network, model, ["u"], blocked=["v"])
    aged_model = engine.continue_from(cascade, model, 3).model
    assert aged_model.compute_rates(network, 2) == pytest.approx(model.compute_rates(network, 5))
