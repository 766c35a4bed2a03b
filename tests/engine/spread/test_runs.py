"""The totals of a batch, against the same runs simulated one at a time."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.spread.simulate import build_run_config, simulate_run
from engine.whatif.runner import ScenarioRunner
from tests.support.factories.models import KARATE, build_model, parametrize_models

weights = st.sampled_from([0.0, 0.05, 0.25, 1.0, "weighted"])
thresholds = st.sampled_from([0.0, 0.25, 1.0, "uniform"])
slopes = st.sampled_from([1e-300, 0.5, 20.0, 1e9])


@parametrize_models
@pytest.mark.parametrize("options", [{}, {"max_time": 1.3}, {"max_infected": 9}])
def test_batch_totals_match_single_runs(model_class, options):
    model = build_model(model_class, KARATE)
    sources = {"0": 1, "33": -1}
    runs = engine.simulate_many(KARATE, model, sources, 40, workers=3, **options)
    config = build_run_config(KARATE, model, sources, 0, **options)
    process = model.build_process(KARATE)
    cascades = [simulate_run(KARATE, model, process, config, run_index) for run_index in range(40)]

    expected_probabilities = [np.mean([node in run.nodes for run in cascades]) for node in range(KARATE.n_nodes)]
    assert runs.probability.tolist() == expected_probabilities
    assert runs.negative.tolist() == [(run.opinions < 0).sum() for run in cascades]
    assert runs.positive.tolist() == [(run.opinions > 0).sum() for run in cascades]
    counts = [[len(run.until(time)) for time in runs.curve["time"]] for run in cascades]
    assert runs.curve["mean"].tolist() == pytest.approx(np.mean(counts, axis=0))
    np.testing.assert_allclose(runs.curve[["low", "high"]].T, np.quantile(counts, [0.05, 0.95], axis=0))
    assert runs.curve["mean"].iloc[-1] == runs.sizes.mean()


@pytest.mark.parametrize(
    "models",
    [
        st.builds(engine.PolarityThreshold, st.just(0.6), slopes, weights, weights, thresholds),
        st.builds(engine.LinearThreshold, weights, thresholds, slopes | st.just(np.inf)),
        st.builds(engine.IndependentActivation, weights, weights),
        st.builds(engine.WeightProportional, weights, weights),
    ],
)
@given(data=st.data(), time=st.integers(0, 3))
def test_candidate_screen_never_rejects_node_that_single_run_activates(models, data, time):
    scenario = engine.Scenario(data.draw(models), ["0"], [engine.Correct(["33"], time), engine.Block(["2"], time)])
    runner = ScenarioRunner.from_scenario(KARATE, scenario, deadline=None, goal="reach", rng=time)
    runs = runner.simulate_many(12, workers=1)
    cascades = [runner.simulate(run_index) for run_index in range(12)]
    assert runs.sizes.tolist() == [len(run) for run in cascades]
    assert runs.negative.tolist() == [(run.opinions < 0).sum() for run in cascades]


def test_curve_spacing_grows_to_cover_long_run():
    path = engine.Network.from_networkx(nx.path_graph(301))
    curve = engine.simulate_many(path, engine.IndependentCascade(1), [0]).curve
    assert curve["time"].tolist() == list(range(0, 301, 4)) == (curve["mean"] - 1).tolist()


def test_memory_does_not_grow_with_runs_times_nodes():
    path = engine.Network.from_networkx(nx.path_graph(5_000))
    model = engine.IndependentCascade()
    engine.simulate_many(path, model, [0])  # Compiles the kernel outside the measurement.
    tracemalloc.start()
    engine.simulate_many(path, model, [0], 100_000, workers=1)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 5_000_000  # One bit for each run and node would take 62 MB.
