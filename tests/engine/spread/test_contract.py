"""The properties that every registered model must have."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.spread.models.registry import MODELS
from engine.spread.reversible import approximate_reversible
from tests.support.factories.models import KARATE, build_model, parametrize_models
from tests.support.factories.networks import build_network, networks
from tests.support.factories.uploads import capture_input_error

seeds = st.integers(0, 2**32)


def test_registry_lists_models_in_display_order():
    assert list(MODELS)[:3] == ["topic_si", "polarity_threshold", "si"]


@parametrize_models
def test_model_is_exported_and_declares_consistent_metadata(model_class):
    parameter_names = set(model_class.get_parameters())
    assert getattr(engine, model_class.__name__) is model_class
    assert model_class.title
    assert model_class.summary
    assert set() < set(model_class.strength_parameters) <= parameter_names
    assert all(set(values) <= parameter_names for values in model_class.presets.values())
    assert model_class.default_preset in (None, *model_class.presets)


@parametrize_models
def test_tags_describe_simulated_runs(model_class):
    model = build_model(model_class, KARATE)
    runs = [engine.simulate(KARATE, model, {"0": 1, "33": -1}, rng=seed) for seed in range(30)]
    assert model.discrete_time == all((run.times % 1 == 0).all() for run in runs)
    assert model.terminates == any(len(run) < KARATE.n_nodes for run in runs)
    assert model.signed == ("negative" in model.states) == any((run.opinions < 0).any() for run in runs)
    assert ("inhibited" in model.states) == any(run.inhibited for run in runs)


@parametrize_models
def test_reversible_approximation_has_reverse_process(model_class):
    approximation = approximate_reversible(KARATE, build_model(model_class, KARATE))
    assert approximation.build_reverse_process(KARATE) is not None


@parametrize_models
def test_advance_age_shifts_rates_in_time(model_class):
    model = build_model(model_class, KARATE)
    np.testing.assert_allclose(model.advance_age(2).compute_rates(KARATE, 1), model.compute_rates(KARATE, 3))


@parametrize_models
@given(network=networks(), seed=seeds)
def test_each_node_is_infected_once_by_earlier_in_neighbor(model_class, network, seed):
    run = engine.simulate(network, build_model(model_class, network), ["0"], rng=seed)
    infection_times = dict(zip(run.nodes.tolist(), run.times.tolist(), strict=True))
    arcs = set(zip(network.arcs.tails.tolist(), network.arcs.heads.tolist(), strict=True))
    assert len(infection_times) == len(run)
    assert run.sources == ["0"] == run.infected[:1]
    assert (np.diff(run.times) >= 0).all()
    for node, parent in zip(run.nodes[1:].tolist(), run.parents[1:].tolist(), strict=True):
        assert (parent, node) in arcs
        assert infection_times[parent] < infection_times[node]


@parametrize_models
@pytest.mark.parametrize("options", [{}, {"max_infected": 7}, {"max_time": 1, "blocked": ["2"]}])
def test_runs_do_not_depend_on_worker_count_or_batching(model_class, options):
    model = build_model(model_class, KARATE)
    serial = engine.simulate_many(KARATE, model, ["0", "5"], 60, rng=3, workers=1, **options)
    parallel = engine.simulate_many(KARATE, model, ["0", "5"], 60, rng=3, workers=60, **options)
    np.testing.assert_array_equal(serial.sizes, parallel.sizes)
    assert serial.sizes[0] == len(engine.simulate(KARATE, model, [5, 0], rng=3, **options))


@parametrize_models
@given(seed=seeds, max_infected=st.integers(1, 40), max_time=st.floats(0, 4))
def test_stop_conditions_truncate_same_run(model_class, seed, max_infected, max_time):
    model = build_model(model_class, KARATE)
    full_run = engine.simulate(KARATE, model, ["0"], rng=seed)
    size_limited = engine.simulate(KARATE, model, ["0"], rng=seed, max_infected=max_infected)
    time_limited = engine.simulate(KARATE, model, ["0"], rng=seed, max_time=max_time)
    assert time_limited.infected == full_run.until(max_time).infected
    assert len(size_limited) == min(max_infected, len(full_run))
    np.testing.assert_array_equal(size_limited.times, full_run.times[:max_infected])
    assert set(size_limited.infected) <= set(full_run.until(size_limited.times[-1]).infected)


@pytest.mark.parametrize("model", [engine.IndependentCascade(0.5), engine.LinearThreshold(), engine.SI()])
@given(network=networks(), seed=seeds)
def test_blocking_node_never_enlarges_run(model, network, seed):
    unblocked_run = engine.simulate(network, model, ["0"], rng=seed, max_time=2, blocked=[])
    blocked_run = engine.simulate(network, model, ["0"], rng=seed, max_time=2, blocked=["1"])
    assert set(blocked_run.infected) <= set(unblocked_run.infected) - {"1"}


@pytest.mark.parametrize("model", [engine.IndependentCascade(1), engine.PolarityThreshold(threshold=0)])
def test_max_infected_keeps_uniform_subset_of_last_step(model):
    star = build_network("ha", "hb", "hc", "hd")
    counts = Counter(engine.simulate(star, model, ["h"], rng=seed, max_infected=2).infected[1] for seed in range(400))
    assert all(70 < counts[leaf] < 130 for leaf in "abcd")


@parametrize_models
@pytest.mark.parametrize("value", [float("nan"), "invalid", None])
def test_every_parameter_rejects_invalid_value(model_class, value):
    for name in model_class.get_parameters():
        error = capture_input_error(build_model, model_class, KARATE, **{name: value})
        assert (error.code, error.parameters) == ("out_of_range", (name,))
