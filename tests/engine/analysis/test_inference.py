"""Network inference: its accuracy, and its independence of later data."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis.inference import sampler
from engine.analysis.inference.adoptions import index_adoptions
from engine.analysis.inference.hazards import build_design, compute_totals
from engine.analysis.inference.network import restore_inferred_network
from sample_data.catalog import POLICY_SAMPLE, SAMPLE_DIRECTORY
from tests.support.factories.transmissions import compute_precision_recall, simulate_adoptions

GRAPH = nx.gnm_random_graph(60, 180, seed=0, directed=True)
TABLE = simulate_adoptions(GRAPH, "one step")


def infer_from_table(table, link_count=None):
    return engine.infer_network(engine.read_cascades(table), link_count)


def get_links(network):
    return sorted(network.to_networkx().edges(data="weight"))


def test_posterior_matches_enumeration():
    cascades = [{0: 0, 1: 1, 2: 3}, {1: 0, 0: 2, 2: 2}, {0: 0, 2: 1}, {1: 0, 0: 4}, {2: 0, 0: 1}]
    rows = np.array([(index, *item) for index, cascade in enumerate(cascades) for item in cascade.items()])
    data = index_adoptions(rows[:, 0], rows[:, 1], rows[:, 2].astype(float), np.zeros(len(rows), bool))
    assert data.bin_edges.tolist() == [0, 1, 2]
    model = sampler.Model(np.array([0.5, 0.3, 0.1]), np.full(5, 0.2), np.full(9, 1 / 9))
    by_delay = [0, 0.5, 0.3, *[0.1] * 10]
    delays = [
        [max(int(cascade.get(2, end_time) - cascade.get(tail, 99)), 0) for tail in (0, 1)]
        for cascade, end_time in zip(cascades, data.end_times, strict=True)
    ]
    hazards = np.take(by_delay, delays[:3])
    exposures = np.cumsum(by_delay)[delays].sum(axis=0)
    background = hazards.sum(axis=1) * 3 / exposures.sum()
    expected = np.zeros((2, 6))
    for *levels, share in itertools.product(range(6), range(6), sampler.BACKGROUND_SHARES):
        rates = sampler.LINK_RATES[levels]
        likelihood = (hazards @ rates + share * background).prod() * np.exp(-exposures @ rates - 3 * share)
        expected[[0, 1], levels] += likelihood * np.where(rates > 0, 0.3 * 0.2, 0.7).prod()

    totals = compute_totals(data, model.profile)
    assert totals.hazards[[2, 5, 7]] == pytest.approx(hazards.sum(axis=1))
    assert totals.background_exposures[2] == pytest.approx(exposures.sum())
    design = build_design(data, totals, 2, np.array([0, 1], np.int32))
    uniforms = np.random.default_rng(0).random((50_000, 3))
    posterior = sampler.sample_rates(design, model, background, np.full(2, 0.3), uniforms)
    assert posterior.rate_probabilities == pytest.approx(expected / expected[0].sum(), abs=0.015)


def test_break_even_with_tied_times():
    network = infer_from_table(TABLE, 180)
    assert network.n_edges == 180
    assert min(compute_precision_recall(network, GRAPH)) >= 0.85


def test_simultaneous_adoptions_give_no_link():
    assert infer_from_table(TABLE.assign(time=1), 10).n_edges == 0


def test_recorded_parents_are_links():
    table = pd.DataFrame({"cascade": "x", "node": list("abc"), "time": [1, 2, 2], "parent": [None, "a", "b"]})
    assert get_links(infer_from_table(table)) == [("a", "b", 1), ("b", "c", 1)]


def test_earlier_links_ignore_later_adoptions_and_row_order():
    cutoff_time = TABLE["time"].median()
    extra = pd.DataFrame({"cascade": "a", "node": ["!", "5"], "time": [cutoff_time, 10**4]})
    changed = pd.concat([extra, TABLE[TABLE["time"] < cutoff_time][::-1]])
    expected = get_links(infer_from_table(TABLE).restrict_links(cutoff_time))
    assert expected
    assert get_links(infer_from_table(changed).restrict_links(cutoff_time)) == expected


def test_locate_ignores_times_of_its_own_cascade():
    cascade = TABLE[TABLE["cascade"] == TABLE["cascade"].iloc[-1]]
    changed = TABLE.copy()
    changed.loc[cascade.index, "time"] = cascade["time"].to_numpy()[::-1]
    first, second = (engine.locate(infer_from_table(table), cascade["node"]) for table in (TABLE, changed))
    assert first.probability.equals(second.probability)


def test_project_keeps_inference(tmp_path):
    original = infer_from_table(TABLE)
    engine.save_project(tmp_path / "project", original.flipped().without_weights())
    network = engine.open_project(tmp_path / "project").network
    assert network.is_inferred
    assert network.is_derived
    expected = sorted((head, tail, 1) for tail, head, _ in get_links(original.restrict_links(500)))
    assert get_links(network.restrict_links(500)) == expected


def test_policy_sample_stores_its_inferred_links():
    cascades = engine.read_cascades(SAMPLE_DIRECTORY / POLICY_SAMPLE.cascades_file)
    stored = restore_inferred_network(cascades, engine.read_network(*POLICY_SAMPLE.get_network_paths()))
    expected = engine.infer_network(cascades)
    assert stored.directed
    np.testing.assert_allclose(stored.links, expected.links)
    assert (cascades.clock.format_time(1995), cascades.clock.format_duration(3)) == ("1995", "3 years")
