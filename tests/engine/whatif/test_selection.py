"""Selection of seeds, blocked nodes and correction sources, tested against brute force."""

import math
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import engine
from engine.whatif.scenario import Background
from engine.whatif.selection import blocking, problem
from tests.support.factories.models import KARATE, build_model, parametrize_models
from tests.support.factories.networks import build_network
from tests.support.reference.whatif import build_small_network, compute_exact_reach, enumerate_live_graphs

# Three disjoint out-stars, with 4, 3 and 2 leaves.
STARS = build_network("A1", "A2", "A3", "A4", "B5", "B6", "B7", "C8", "C9", directed=True)
BACKGROUND_WITH_A = Background(STARS.fingerprint, np.array([0, 1]), STARS.require_indices(["A"]), np.ones(1, np.int8))

parametrize_live_arc_models = pytest.mark.parametrize(
    "model", [engine.IndependentCascade(0.4), engine.LinearThreshold()]
)


@pytest.fixture
def small_search_budget(monkeypatch):
    monkeypatch.setattr(problem, "_INFECTION_BUDGET", 10_000)


@parametrize_live_arc_models
@pytest.mark.parametrize("seed", range(4))
def test_seeds_satisfy_greedy_approximation_bound(model, seed):
    network = build_small_network(seed)
    compute_reach = partial(compute_exact_reach, enumerate_live_graphs(network, model))
    best_pair_reach = max(map(compute_reach, combinations(network.ids, 2)))
    best_node_reach = max(compute_reach([node]) for node in network.ids)
    assert compute_reach(engine.choose_seeds(network, model, 2)) >= (1 - 1 / math.e) * best_pair_reach
    assert compute_reach(engine.choose_seeds(network, model, 1)) >= 0.97 * best_node_reach


@parametrize_live_arc_models
def test_single_blocked_node_is_optimal(model):
    network = build_small_network(1)
    compute_reach = partial(compute_exact_reach, enumerate_live_graphs(network, model))
    source = max(network.ids, key=lambda node: compute_reach([node]))
    min_reach = min(compute_reach([source], [node]) for node in network.ids if node != source)
    assert compute_reach([source], engine.choose_blocked(network, model, [source], 1)) <= 1.02 * min_reach


@pytest.mark.parametrize("model", [engine.IndependentCascade(1), engine.IndependentActivation(1, 1, 1), engine.SI(9)])
def test_seeds_skip_hub_with_already_covered_neighbors(model):
    network = build_network(*(hub + leaf for hub in "AB" for leaf in "12345"), "Cx", "Cy", "Cz", directed=True)
    assert engine.choose_seeds(network, model, 2, max_time=1)[1] == "C"


@parametrize_live_arc_models
@pytest.mark.parametrize("seed", range(3))
def test_seed_is_optimal_when_best_node_is_blocked(model, seed):
    network = build_small_network(seed)
    compute_reach = partial(compute_exact_reach, enumerate_live_graphs(network, model))
    blocked_node = max(network.ids, key=lambda node: compute_reach([node]))
    reach_by_node = {node: compute_reach([node], [blocked_node]) for node in network.ids if node != blocked_node}
    scenario = engine.Scenario(model, [blocked_node], [engine.Block([blocked_node])])

    (selected_node,) = engine.choose_seeds(network, scenario, 1)
    assert reach_by_node[selected_node] >= 0.97 * max(reach_by_node.values())
    assert set(engine.choose_seeds(network, scenario, len(reach_by_node))) == set(reach_by_node)
    score = engine.score_seeds(network, scenario, [selected_node], 20_000).mean(0)
    assert score.value == pytest.approx(reach_by_node[selected_node], abs=score.high - score.low + 1e-9)


@pytest.mark.usefixtures("small_search_budget")
@pytest.mark.parametrize(
    ("options", "expected_reach"),
    [
        ({"interventions": [engine.Block(["1", "2", "3"])]}, 7),
        ({"interventions": [engine.Block(["A"], at=5)]}, 7),
        ({"interventions": [engine.Cut([("A", "1"), ("A", "2"), ("A", "3")])]}, 7),
        ({"interventions": [engine.Correct(["A"])]}, 7),
        ({"background": BACKGROUND_WITH_A}, 12),
    ],
)
def test_seeds_and_score_depend_on_scenario(options, expected_reach):
    scenario = engine.Scenario(engine.IndependentCascade(1), ["9"], **options)
    seeds = engine.choose_seeds(STARS, scenario, 2)
    assert seeds == ["B", "C"]
    assert engine.score_seeds(STARS, scenario, seeds).mean(0).value == expected_reach


@pytest.mark.usefixtures("small_search_budget")
def test_seeding_keeps_negative_sources():
    scenario = engine.Scenario(engine.NegativeCascade(1, quality=1), {"A": -1, "9": 1})
    assert engine.choose_seeds(STARS, scenario, 1) == ["B"]
    assert engine.score_seeds(STARS, scenario, ["B"]).mean(0).value == 9
    assert engine.score_seeds(STARS, scenario, ["B"], goal="positive").mean(0).value == 4


def test_ongoing_scenario_cannot_be_seeded():
    with pytest.raises(engine.InputError) as raised:
        engine.choose_seeds(STARS, engine.Scenario(engine.SI(), ["A"], ongoing=True), 1)
    assert raised.value.code == "ongoing_scenario"


@pytest.mark.usefixtures("small_search_budget")
@pytest.mark.parametrize("action", [engine.Block, engine.Correct])
def test_choose_against_excludes_targeted_nodes(action):
    scenario = engine.Scenario(engine.IndependentCascade(1), ["A"], [engine.Block(["1"]), engine.Correct(["B"])])
    expected = set(STARS.ids) - {"A", "1", "B"}
    assert set(engine.choose_against(STARS, scenario, action, len(expected))) == expected


def test_short_deadline_favors_star_over_longer_path():
    network = build_network("Aa", "Ab", "Ac", "B1", "12", "23", "34", "45", directed=True)
    assert engine.choose_seeds(network, engine.SI(), 1, max_time=1) == ["A"]
    assert engine.choose_seeds(network, engine.SI(), 1, max_time=50) == ["B"]


def test_positive_goal_favors_short_paths():
    network = build_network("Aa", "Ab", "B1", "12", "23", "34", directed=True)
    model = engine.NegativeCascade(1, quality=0.3)
    assert engine.choose_seeds(network, model, 1, goal="reach") == ["B"]
    assert engine.choose_seeds(network, model, 1, goal="positive") == ["A"]


def test_blocking_finds_cut_vertex_that_heuristics_miss():
    graph = nx.compose(nx.complete_graph(5), nx.path_graph([4, 5, 6]))
    graph.add_edges_from([(3, 5), *((hub, hub + 10 * leaf) for hub in (1, 2) for leaf in range(1, 4))])
    graph.add_edges_from(nx.path_graph([6, *range(100, 120)]).edges)
    network = engine.Network.from_networkx(graph)
    model = engine.IndependentCascade(1)
    assert engine.choose_blocked(network, model, [0], 1) == ["5"]
    assert engine.choose_blocked(network, model, [0], 1, at=3) == ["6"]
    selection_mean, *heuristic_means = engine.score_against(network, engine.Scenario(model, [0]), ["5"]).to_frame()[
        "mean"
    ]
    assert selection_mean < min(heuristic_means)


def test_delayed_correction_starts_at_cascade_frontier():
    network = engine.Network.from_networkx(nx.path_graph(9))
    scenario = engine.Scenario(engine.IndependentCascade(1), [0])
    assert engine.choose_against(network, scenario, partial(engine.Correct, at=3), 1) in (["3"], ["4"])


@parametrize_models
def test_selection_is_distinct_and_outperforms_random(model_class, monkeypatch):
    monkeypatch.setattr(problem, "_INFECTION_BUDGET", 100_000)
    monkeypatch.setattr(blocking, "_MAX_SHORTLIST_RUNS", 200)
    model = build_model(model_class, KARATE)
    seeds = engine.choose_seeds(KARATE, model, 3)
    blocked_nodes = engine.choose_blocked(KARATE, model, ["0"], 3)
    assert len(set(seeds)) == len(set(blocked_nodes) - {"0"}) == 3

    seeding_means = engine.score_seeds(KARATE, model, seeds).to_frame()["mean"]
    blocking_means = engine.score_against(KARATE, engine.Scenario(model, ["0"]), blocked_nodes).to_frame()["mean"]
    assert seeding_means["These picks"] > seeding_means["Random"]
    assert blocking_means["These picks"] < blocking_means["Random"]


@pytest.mark.parametrize("k", [0, 35, 1.5])
def test_invalid_k_is_rejected(k):
    with pytest.raises(engine.InputError) as raised:
        engine.choose_seeds(KARATE, engine.SI(), k)
    assert raised.value.code == "out_of_range"
    assert raised.value.parameters == ("k",)
