"""Argument validation, progress reporting and seed selection."""

import numpy as np
import pytest

import engine
from engine.spread.simulate import find_typical_seed
from tests.support.factories.models import KARATE
from tests.support.factories.uploads import capture_input_error

VALID_ARGUMENTS = {"model": engine.SI(), "sources": ["0"]}


@pytest.mark.parametrize(
    ("name", "value", "expected_code"),
    [
        ("sources", [], "no_sources"),
        ("sources", {"0": 0}, "invalid_opinion"),
        ("blocked", ["0"], "blocked_source"),
        ("max_infected", 0, "out_of_range"),
        ("max_time", -1, "invalid_duration"),
        ("rng", -1, "invalid_rng"),
        ("runs", 2.5, "out_of_range"),
        ("workers", 0, "out_of_range"),
        ("model", engine.SI, "invalid_model"),
    ],
)
def test_invalid_argument_error_names_parameter(name, value, expected_code):
    error = capture_input_error(engine.simulate_many, KARATE, **VALID_ARGUMENTS | {name: value})
    assert error.code == expected_code
    assert name in error.parameters


@pytest.mark.parametrize(("name", "role"), [("sources", "source"), ("blocked", "blocked node")])
def test_unknown_node_error_names_id_and_role(name, role):
    error = capture_input_error(engine.simulate_many, KARATE, **VALID_ARGUMENTS | {name: ["nobody"]})
    assert error.code == "unknown_node"
    assert "nobody" in str(error)
    assert role in str(error)


def test_progress_is_reported_after_each_batch():
    fractions = []
    engine.simulate_many(KARATE, engine.SI(), ["0"], 100, workers=4, progress=fractions.append)
    assert fractions == [0.25, 0.5, 0.75, 1]


def test_progress_callback_can_stop_simulation():
    with pytest.raises(engine.Stopped):
        engine.simulate_many(KARATE, engine.SI(), ["0"], 100, progress=lambda fraction: False)


def test_typical_seed_gives_size_near_median():
    model = engine.IndependentCascade(0.25)
    low, high = np.quantile(engine.simulate_many(KARATE, model, ["0"]).sizes, [0.2, 0.8])
    seed = find_typical_seed(KARATE, model, ["0"])
    assert low <= len(engine.simulate(KARATE, model, ["0"], rng=seed)) <= high
