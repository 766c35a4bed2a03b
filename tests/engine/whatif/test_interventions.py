"""Interventions, tested against closed forms and invariants."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import expit

import engine
from engine import Block, Change, Correct, Cut, Scenario
from engine.whatif.runner import ScenarioRunner
from tests.support.factories.models import KARATE, build_model, parametrize_models
from tests.support.factories.networks import build_network, networks

PATH = build_network("ab", "bc", "cd", "de")
PAIR = build_network("uv", directed=True)
IN_STAR = build_network("rv", "cv", "xv", directed=True)
DETERMINISTIC_MODEL = engine.IndependentCascade(1)


def assert_mean_outcome(expected, network, model, sources, intervention, **options):
    mean = engine.compare(network, [Scenario(model, sources, [intervention])], 40_000, **options).mean(0)
    assert mean.value == pytest.approx(expected, abs=mean.high - mean.low + 1e-12)


def simulate_infection_times(scenario, seed, cutoff_time):
    cascade = ScenarioRunner.from_scenario(KARATE, scenario, 9, "reach", seed).simulate(0).until(cutoff_time)
    return dict(zip(cascade.infected, cascade.times, strict=True))


@pytest.mark.parametrize(
    ("intervention", "expected_size"),
    [
        (Block(["c"]), 2),
        (Block(["c"], at=1.9), 2),
        (Block(["c"], at=2), 3),
        (Block(["c"], at=3), 5),
        (Block(["a"]), 1),
        (Cut([("d", "c")]), 3),
        (Cut([("c", "d")], at=3), 5),
        (Correct(["e"]), 2),
        (Correct(["e"], at=1), 3),
        (Correct(["c"], at=2), 2),
        (Correct(["c"], at=3), 5),
    ],
)
@pytest.mark.parametrize("model", [DETERMINISTIC_MODEL, engine.LinearThreshold(weights=1.0)])
def test_intervention_truncates_deterministic_cascade_on_path(model, intervention, expected_size):
    assert_mean_outcome(expected_size, PATH, model, ["a"], intervention)


def test_correction_spreads_after_original_cascade_has_terminated():
    scenario = Scenario(DETERMINISTIC_MODEL, ["a"], [Correct(["c"], at=1e9)])
    runs = engine.compare(build_network("ab", "cd"), [scenario]).runs[0]
    assert runs.positive[0] == 2
    assert runs.negative[0] == 2
    assert runs.probability.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(("model", "p"), [(engine.IndependentCascade(0.3), 0.3), (engine.LinearThreshold(), 1 / 3)])
def test_discrete_time_correction_draws_independently_and_wins_ties(model, p):
    assert_mean_outcome(1 + p * (1 - 2 * p), IN_STAR, model, ["r"], Correct(["c"], strength=2))


def test_si_correction_matches_competing_exponentials():
    infection_probability = 1 - math.exp(-0.5) + math.exp(-0.5) / (1 + 3)
    correction = Correct(["c"], at=0.5, strength=3)
    assert_mean_outcome(1 + infection_probability, IN_STAR, engine.SI(), ["r"], correction, max_time=50)


def test_correction_in_signed_model_has_opposite_opinion():
    model = engine.IndependentActivation(0.5, 0.4, quality=0.5)
    assert_mean_outcome(1 + 0.5 * (1 - 0.4 / 2) * 0.5, IN_STAR, model, ["r"], Correct(["c"]), goal="positive")


def test_continuous_time_block_stops_contacts_at_start_time():
    assert_mean_outcome(2 - math.exp(-0.7), PAIR, engine.SI(), ["u"], Block(["v"], at=0.7), max_time=9)


@pytest.mark.parametrize("half_life", [math.inf, 0.4])
def test_topic_change_alters_rate_from_start_time(half_life):
    interests = np.array([(0.6, 0.4), (0.1, 0.9)])

    def compute_rate(time):
        item = np.eye(2)[int(time > 0.5)]
        return expit(6 * (interests[0] + item / (1 + time / half_life)) - 6) @ interests[1]

    model = engine.TopicSI(interests, (1, 0), gain=6, offset=6, half_life=half_life)
    cumulative_hazard, _ = quad(compute_rate, 0, 2, points=[0.5])
    assert_mean_outcome(2 - math.exp(-cumulative_hazard), PAIR, model, ["u"], Change(item=(0, 1), at=0.5), max_time=2)


def test_quality_change_affects_only_later_adopters():
    model = engine.NegativeCascade(1, quality=1)
    assert_mean_outcome(3, PATH, model, ["a"], Change(quality=0, at=2), goal="positive")


@parametrize_models
@given(seed=st.integers(0, 2**32), at=st.floats(0, 3))
def test_interventions_preserve_earlier_infections(model_class, seed, at):
    baseline = Scenario(build_model(model_class, KARATE), ["0"])
    treated = baseline.plus(Block(["2", "31"], at), Cut([("0", "8")], at + 0.5), Correct(["33"], at + 1))
    assert simulate_infection_times(treated, seed, at) == simulate_infection_times(baseline, seed, at)


@pytest.mark.parametrize("model", [engine.IndependentCascade(0.5), engine.LinearThreshold(), engine.SI()])
@given(network=networks(), at=st.floats(0, 2))
def test_block_and_correction_never_increase_outcome(model, network, at):
    baseline = Scenario(model, ["0"])
    scenarios = [baseline, baseline.plus(Block(["1"], at)), baseline.plus(Correct(["1"], at))]
    baseline_outcomes, blocked_outcomes, corrected_outcomes = engine.compare(network, scenarios, 30, workers=1).outcomes
    assert (blocked_outcomes <= baseline_outcomes).all()
    assert (corrected_outcomes <= baseline_outcomes).all()


@pytest.mark.parametrize(
    ("build_interventions", "code", "parameters"),
    [
        (lambda: [Block(["nobody"])], "unknown_node", ()),
        (lambda: [Block(["b"], at=-1)], "out_of_range", ("at",)),
        (lambda: [Cut([("a", "c")])], "unknown_link", ("links",)),
        (lambda: [Cut(["a", "b"])], "invalid_link", ("links",)),
        (lambda: [Cut.between(PATH, ["a"], ["c"])], "empty_cut", ("some", "others")),
        (lambda: [Change(quality=0.5)], "unsupported_change", ("quality",)),
        (lambda: [Correct(["b"], strength=0)], "out_of_range", ("strength",)),
        (lambda: [Correct(["b"]), Correct(["c"], strength=2)], "conflicting_correction_strengths", ("strength",)),
        (lambda: Block(["b"]), "invalid_interventions", ("interventions",)),
    ],
)
def test_invalid_intervention_is_rejected(build_interventions, code, parameters):
    with pytest.raises(engine.InputError) as raised:
        engine.compare(PATH, [Scenario(DETERMINISTIC_MODEL, ["a"], build_interventions())])
    assert raised.value.code == code
    assert raised.value.parameters == parameters
