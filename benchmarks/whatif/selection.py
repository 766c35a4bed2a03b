"""Seed and blocker selection, compared with CELF on CyNetDiff, with the heuristics and with brute force.

Times are CPU time on one thread. Every selection is scored on independent runs. To run some parts, name them on the
command line: compare_with_celf, measure_large_seeding, measure_blocking or compare_with_brute_force.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np

import engine
from benchmarks.whatif.networks import (
    LARGE_SCALE_FREE,
    MODELS,
    SMALL_SCALE_FREE,
    build_topic_model,
    load_graphs,
    print_header,
    print_row,
    run_parts,
)
from engine.graph.centrality import find_max_out_degree_node
from engine.spread.models.base import Model
from engine.whatif.runner import ScenarioRunner
from engine.whatif.selection.blocking import InterventionFactory
from tests.support.reference.peers import build_cynetdiff_model, select_seeds_celf

_CELF_RUN_COUNT = 1_000
_CELF_SCORING_RUN_COUNT = 100_000
_SMALL_GRAPH_COUNT = 10
_BRUTE_FORCE_RUN_COUNT = 2_000
_BRUTE_FORCE_SCORING_RUN_COUNT = 20_000


def compare_with_celf() -> None:
    print_header("Ten seeds on 3,000 nodes", "Headwater", "CELF", "Ratio", "Spread on CyNetDiff, Headwater / CELF")
    _, graph, network, _ = next(load_graphs([SMALL_SCALE_FREE]))
    for label in ("IC weighted", "IC 0.01"):
        peer_model, peer_indices = build_cynetdiff_model(graph, MODELS[label])
        seconds, seeds = _time_seed_selection(network, MODELS[label], 10)
        celf_seconds, celf_seeds = _time_call(partial(select_seeds_celf, peer_model, len(graph), 10, _CELF_RUN_COUNT))
        seed_indices = [peer_indices[int(seed)] for seed in seeds]
        spread = peer_model.compute_marginal_gains(seed_indices, [], _CELF_SCORING_RUN_COUNT)[0]
        celf_spread = peer_model.compute_marginal_gains(celf_seeds, [], _CELF_SCORING_RUN_COUNT)[0]
        print_row(
            label,
            f"{seconds:.2f} s",
            f"{celf_seconds:.1f} s",
            f"{celf_seconds / seconds:.0f}x",
            f"{spread:.1f} / {celf_spread:.1f} ({spread / celf_spread:.1%})",
        )


def measure_large_seeding() -> None:
    print_header("Fifty seeds on 100,000 nodes", "Time", "Reach", "Degree", "PageRank", "Random")
    _, _, network, _ = next(load_graphs([LARGE_SCALE_FREE]))
    for label, model in MODELS.items():
        seconds, seeds = _time_seed_selection(network, model, 50)
        score = engine.score_seeds(network, model, seeds, 500)
        print_row(label, f"{seconds:.1f} s", *(f"{mean:,.0f}" for mean in score.to_frame()["mean"]))


def measure_blocking() -> None:
    print_header("Graph", "Model", "Time", "No action", "Ten blocked", "Best heuristic", "Difference (95% CI)")
    for name, _, network, sources in load_graphs():
        for label, model in MODELS.items():
            baseline = engine.Scenario(model, sources)
            pilot_reach = engine.compare(network, [baseline], 200).mean(0).value
            run_count = int(np.clip(2e7 / pilot_reach, 500, 20_000))
            baseline_reach = engine.compare(network, [baseline], run_count).mean(0).value
            seconds, nodes = _time_call(partial(engine.choose_blocked, network, model, sources, 10, workers=1))
            score = engine.score_against(network, baseline, nodes, runs=run_count)
            means = score.to_frame()["mean"].to_numpy()
            best_index = 1 + int(means[1:].argmin())
            difference = score.difference(0, best_index)
            print_row(
                name,
                label,
                f"{seconds:.1f} s",
                f"{baseline_reach:,.1f}",
                f"{means[0]:,.1f}",
                f"{means[best_index]:,.1f}, {score.names[best_index]}",
                f"{difference.value:+,.2f} ({difference.low:+,.2f} to {difference.high:+,.2f})",
            )


def compare_with_brute_force() -> None:
    print_header("Fraction of the optimal pair's effect: mean (minimum)", "Seeds", "Blocked", "Correction")
    graphs = [nx.gnm_random_graph(12, 20, seed=seed) for seed in range(_SMALL_GRAPH_COUNT)]
    networks = [engine.Network.from_networkx(graph) for graph in graphs]
    models = [
        build_topic_model(12),
        engine.SI(),
        engine.IndependentCascade(0.3),
        engine.LinearThreshold(),
        engine.PolarityThreshold(),
        engine.IndependentActivation(0.3),
        engine.WeightProportional(0.3),
        engine.NegativeCascade(0.3),
    ]
    for model in models:
        ratios = np.array([_compute_optimality_ratios(network, model) for network in networks])
        print_row(model.title, *(f"{column.mean():.1%} ({column.min():.1%})" for column in ratios.T))


def _time_call[Result](function: Callable[[], Result]) -> tuple[float, Result]:
    start_time = time.process_time()
    result = function()
    return time.process_time() - start_time, result


def _time_seed_selection(network: engine.Network, model: Model, k: int) -> tuple[float, list[str]]:
    engine.choose_seeds(engine.Network.from_networkx(nx.path_graph(3)), model, 1)  # Loads the kernels.
    return _time_call(partial(engine.choose_seeds, network, model, k, workers=1))


def _compute_optimality_ratios(network: engine.Network, model: Model) -> list[float]:
    """Return the gain of two selected nodes over that of the optimal pair, for seeding, blocking and correcting."""
    deadline = None if model.discrete_time else 1.0
    source = find_max_out_degree_node(network)
    baseline = engine.Scenario(model, [source])
    options: dict[str, Any] = {"goal": "positive", "max_time": deadline, "workers": 1}

    def estimate_mean_outcome(scenario: engine.Scenario, seed: int, run_count: int) -> float:
        runner = ScenarioRunner.from_scenario(network, scenario, deadline, "positive", seed)
        return float(runner.simulate_outcomes(run_count, workers=1).mean())

    baseline_mean = estimate_mean_outcome(baseline, 2, _BRUTE_FORCE_SCORING_RUN_COUNT)

    def estimate_seeding_gain(nodes: Sequence[str], seed: int, run_count: int) -> float:
        return estimate_mean_outcome(baseline.replace_seeds(nodes), seed, run_count)

    def estimate_reduction(action: InterventionFactory, nodes: Sequence[str], seed: int, run_count: int) -> float:
        return baseline_mean - estimate_mean_outcome(baseline.plus(action(list(nodes))), seed, run_count)

    seeds = engine.choose_seeds(network, model, 2, **options)
    ratios = [_compute_gain_ratio(estimate_seeding_gain, seeds, network.ids)]
    non_sources = [node for node in network.ids if node != source]
    for action in (engine.Block, engine.Correct):
        nodes = engine.choose_against(network, baseline, action, 2, **options)
        ratios.append(_compute_gain_ratio(partial(estimate_reduction, action), nodes, non_sources))
    return ratios


def _compute_gain_ratio(
    estimate_gain: Callable[[Sequence[str], int, int], float], selected_nodes: list[str], candidates: Sequence[str]
) -> float:
    """Find the optimal pair of `candidates` with seed 1, and compare `selected_nodes` against it with seed 2."""
    optimal_pair = max(combinations(candidates, 2), key=lambda pair: estimate_gain(pair, 1, _BRUTE_FORCE_RUN_COUNT))
    selected_gain = estimate_gain(selected_nodes, 2, _BRUTE_FORCE_SCORING_RUN_COUNT)
    return selected_gain / estimate_gain(optimal_pair, 2, _BRUTE_FORCE_SCORING_RUN_COUNT)


if __name__ == "__main__":
    run_parts(compare_with_celf, measure_large_seeding, measure_blocking, compare_with_brute_force)
