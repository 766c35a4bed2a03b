"""Parameter sweeps, their tipping points and their default ranges."""

import networkx as nx
import numpy as np
import pytest

import engine
from engine.graph.centrality import find_max_out_degree_node
from engine.whatif.scenario import Background
from engine.whatif.sweep_range import suggest_range
from tests.support.factories.networks import build_network

NETWORK = engine.Network.from_networkx(nx.random_regular_graph(6, 1_000, seed=0))
PERCOLATION_THRESHOLD = 1 / (6 - 1)
SCENARIO = engine.Scenario(engine.IndependentCascade(0.1), ["0"])


def test_tipping_point_matches_percolation_threshold():
    result = engine.sweep(NETWORK, SCENARIO, {"p": np.linspace(0.04, 0.4, 19)}, 1_000)
    assert result.tipping_point == pytest.approx(PERCOLATION_THRESHOLD, abs=0.03)
    assert result.table["mean"].is_monotonic_increasing


def test_background_adopters_do_not_move_tipping_point():
    # One run in ten has 30 background adopters, so the total varies most at the lowest p.
    background = Background(
        NETWORK.fingerprint, np.array([0] * 10 + [30]), np.arange(1, 31, dtype=np.int32), np.ones(30, np.int8)
    )
    values = {"p": np.linspace(0.04, 0.4, 19)}
    result = engine.sweep(NETWORK, engine.Scenario(SCENARIO.model, ["0"], background=background), values, 1_000)
    assert (result.table["sd"] / result.table["mean"]).argmax() == 0
    assert result.tipping_point == pytest.approx(PERCOLATION_THRESHOLD, abs=0.03)
    assert (result.table["mean"] > result.source_means).all()


@pytest.mark.parametrize(
    ("network_file", "observed_file", "read_observed", "expected"),
    [
        ("cascades/android/edges.csv", "cascades/android/cascades.csv", engine.read_cascades, 0.01),
        ("cascades/twitter/edges.csv", "cascades/twitter/cascades.csv", engine.read_cascades, 0.042),
        ("ratings/ciao/trust.csv.gz", "ratings/ciao/ratings.csv.gz", engine.read_ratings, 0.015),
    ],
)
def test_real_tipping_point_is_independent_of_fit(shared, network_file, observed_file, read_observed, expected):
    network = engine.read_network(shared / "data" / network_file)
    model = engine.IndependentCascade()
    fit = engine.fit_strength(network, model, read_observed(shared / "data" / observed_file))
    sources = [find_max_out_degree_node(network)]
    values = {"p": np.linspace(*suggest_range(network, fit.model, "p"), 25)}
    fitted = engine.sweep(network, fit.scenario(sources), values, 300)
    unfitted = engine.sweep(network, engine.Scenario(model, sources), values, 300)
    assert fitted.tipping_point == unfitted.tipping_point == pytest.approx(expected, rel=0.4)


def test_suggested_range_is_relative_to_spectral_radius():
    # The adjacency matrix has a spectral radius of 6 on a 6-regular graph, and of 3 on a star with 9 leaves.
    assert suggest_range(NETWORK, engine.IndependentCascade(0.01), "strength") == (1.7, 50)
    assert suggest_range(NETWORK, engine.IndependentCascade(0.01), "p") == (0.017, 0.5)
    star = engine.Network.from_networkx(nx.star_graph(9))
    assert suggest_range(star, engine.IndependentCascade(0.5), "strength") == (0.067, 2)


def test_no_range_is_suggested_without_epidemic_threshold():
    assert suggest_range(build_network("ab", "bc", directed=True), engine.IndependentCascade(), "p") is None
    assert suggest_range(NETWORK, engine.IndependentCascade(0), "strength") is None
    assert suggest_range(NETWORK, engine.NegativeCascade(), "quality") is None
    assert suggest_range(NETWORK, engine.SI(), "rate") is None


@pytest.mark.parametrize("values", [[0.02, 0.05, 0.08, 0.11], [0.4, 0.5, 0.6, 0.7]])
def test_range_that_excludes_threshold_has_no_tipping_point(values):
    assert engine.sweep(NETWORK, SCENARIO, {"p": values}).tipping_point is None


def test_non_terminating_model_has_no_tipping_point_despite_dispersion_peak():
    scenario = engine.Scenario(engine.SI(), ["0"])
    result = engine.sweep(NETWORK, scenario, {"rate": np.linspace(0.1, 3, 12)}, 50, max_time=1)
    assert 0 < (result.table["sd"] / result.table["mean"]).argmax() < 11
    assert result.tipping_point is None


def test_two_parameters_give_cartesian_product():
    scenario = engine.Scenario(engine.IndependentCascade(0.5), ["a"], [engine.Block(["c"])])
    table = engine.sweep(build_network("ab", "bc", "cd"), scenario, {"strength": [2], "delay": [0, 2, 3]}).table
    assert table[["strength", "delay", "mean"]].to_numpy().tolist() == [[2, 0, 2], [2, 2, 3], [2, 3, 4]]


@pytest.mark.parametrize(
    ("values", "code", "parameter"),
    [
        ({}, "invalid_sweep_grid", "values"),
        ({"q": [1]}, "unknown_choice", "parameter"),
        ({"p": [2]}, "out_of_range", "p"),
        ({"p": 0.1}, "empty_sweep_axis", "p"),
    ],
)
def test_invalid_grid_is_rejected(values, code, parameter):
    with pytest.raises(engine.InputError) as raised:
        engine.sweep(NETWORK, SCENARIO, values)
    assert raised.value.code == code
    assert raised.value.parameters == (parameter,)


def test_dask_executor_gives_identical_results():
    distributed = pytest.importorskip("distributed")
    corrected = SCENARIO.plus(engine.Correct(["7"], at=1))

    def compute_tables(executor):
        return [
            engine.sweep(NETWORK, SCENARIO, {"p": [0.1, 0.2, 0.3]}, executor=executor).table,
            engine.compare(NETWORK, [SCENARIO, corrected], executor=executor, progress=lambda _: None).to_frame(),
            engine.score_seeds(NETWORK, SCENARIO.model, ["1", "2"], executor=executor).to_frame(),
        ]

    # TCP forces every task to be pickled. The workers are threads, because a spawned process would import `__main__`,
    # which `AppTest` sets to the last page that it ran.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://", "processes": False}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster) as client:
        with distributed.get_task_stream(client) as task_stream:
            cluster_tables = compute_tables(client.get_executor())
        assert task_stream.data
    for local_table, cluster_table in zip(compute_tables(None), cluster_tables, strict=True):
        assert local_table.equals(cluster_table)
