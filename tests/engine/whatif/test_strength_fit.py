"""Recovery of planted strengths, and holdout validation, in `fit_strength`."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine

NETWORK = engine.Network.from_networkx(nx.gnm_random_graph(2_000, 6_000, seed=0))


def simulate_adoptions(model, background_count=0, cascade_count=600, max_time=None):
    """Return a table of cascades. Each has one initial adopter and `background_count` later, exogenous adopters."""
    rng = np.random.default_rng(0)
    rows = []
    for index in range(cascade_count):
        sources = rng.choice(NETWORK.n_nodes, 1 + background_count, replace=False)
        cascade = engine.simulate(NETWORK, model, sources, rng=index, max_time=max_time)
        for node, time in zip(cascade.nodes, cascade.times, strict=True):
            rows.append((index, node, time if node == sources[0] else time + 1))
    return pd.DataFrame(rows, columns=["cascade", "node", "time"])


@pytest.mark.parametrize(
    ("model", "strength", "max_time"),
    [
        (engine.IndependentCascade(0.4), 0.25, None),
        (engine.LinearThreshold(), 0.6, None),
        (engine.IndependentActivation(), 1.3, None),
        (engine.SI(), 0.3, 1),
    ],
)
def test_fit_recovers_planted_strength_and_background(model, strength, max_time):
    table = simulate_adoptions(model.scale_strength(NETWORK, strength), background_count=3, max_time=max_time)
    fit = engine.fit_strength(NETWORK, model, engine.read_cascades(table))
    assert fit.converged
    assert fit.strength == pytest.approx(strength, rel=0.07)
    assert fit.background_rate == pytest.approx(3, rel=0.05)
    assert fit.ratio == pytest.approx(1, abs=0.2)
    assert fit.unexplained < 0.6
    assert fit.unexplained_by_chance > 0.9


@pytest.fixture(scope="module")
def ratings_fit():
    table = simulate_adoptions(engine.IndependentCascade(0.1), background_count=2)
    table = table.rename(columns={"cascade": "item", "node": "user"}).assign(rating=np.arange(len(table)) % 5 + 1)
    return engine.fit_strength(NETWORK, engine.IndependentCascade(0.5), engine.read_ratings(table))


def test_fit_treats_rated_items_as_cascades(ratings_fit):
    assert ratings_fit.model.p == pytest.approx(0.1, rel=0.1)


def test_fitted_scenario_includes_background(ratings_fit):
    scenarios = [engine.Scenario(ratings_fit.model, ["0"]), ratings_fit.scenario(["0"])]
    without_background, with_background = engine.compare(NETWORK, scenarios).outcomes
    assert (with_background >= without_background).all()
    assert with_background.mean() > without_background.mean() + 2


def test_block_removes_background_adopters(ratings_fit):
    scenario = ratings_fit.scenario(["0"]).plus(engine.Block(NETWORK.ids[1:]))
    assert (engine.compare(NETWORK, [scenario]).outcomes[0] == 1).all()


def test_held_out_cascades_do_not_affect_fit():
    table = simulate_adoptions(engine.IndependentCascade(0.1), cascade_count=50)
    cascades = engine.read_cascades(table)
    held_out_name = cascades.names[np.random.default_rng(0).permutation(50)[0]]
    extra_rows = pd.DataFrame({"cascade": int(held_out_name), "node": range(1_000), "time": 99.0})
    extended_cascades = engine.read_cascades(pd.concat([table, extra_rows]))

    fit = engine.fit_strength(NETWORK, engine.IndependentCascade(), cascades)
    extended_fit = engine.fit_strength(NETWORK, engine.IndependentCascade(), extended_cascades)
    assert extended_fit.held_out_sizes.sum() > fit.held_out_sizes.sum()
    assert extended_fit.strength == pytest.approx(fit.strength)
    assert extended_fit.simulated_sizes.mean() == pytest.approx(fit.simulated_sizes.mean())


@pytest.mark.parametrize(("cascade_count", "code"), [(5, "too_few_cascades"), (20, "no_explained_adoptions")])
def test_uninformative_data_is_rejected(cascade_count, code):
    cascades = engine.read_cascades(simulate_adoptions(engine.IndependentCascade(0), cascade_count=cascade_count))
    with pytest.raises(engine.InputError) as raised:
        engine.fit_strength(NETWORK, engine.IndependentCascade(), cascades)
    assert raised.value.code == code


@pytest.mark.parametrize("name", ["twitter", "android", "christianity"])
def test_fit_predicts_mean_size_of_real_held_out_cascades(shared, name):
    directory = shared / "data" / "cascades" / name
    network = engine.read_network(directory / "edges.csv", directed=name == "twitter")
    fit = engine.fit_strength(network, engine.IndependentCascade(), engine.read_cascades(directory / "cascades.csv"))
    assert 1 / 1.5 < fit.ratio < 1.5
