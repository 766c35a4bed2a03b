"""Single-thread simulation throughput in CPU time: against CyNetDiff and EoN, and the cost of the opinion models.

Headwater's time includes building the process, the infection probabilities and the curve. The peers' time does not.
`z` is the difference of the mean sizes in standard errors. To run only some parts, name them on the command line:
compare_cynetdiff, compare_eon, measure_opinion_costs.
"""

import math
import statistics
import time
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

import engine
from benchmarks.whatif.networks import MODELS, build_topic_model, load_graphs, print_header, print_row, run_parts
from engine.whatif.runner import resolve_deadline
from tests.support.reference.peers import SizeSampler, build_cynetdiff_samplers, build_eon_sampler

_MIN_SECONDS = 0.5
_COLUMNS = ("Graph", "Model", "Headwater", "Peer", "Ratio", "Mean size, Headwater / peer", "z")
# Sizes at a deadline are skewed, so their mean needs this many runs. Large graphs get fewer, to bound the time.
_MIN_PEER_RUNS = 100
_PEER_EDGE_BUDGET = 3_000_000
_OPINION_MODELS = {
    "IA": engine.IndependentActivation(),
    "WP": engine.WeightProportional(),
    "LT-PS": engine.PolarityThreshold(),
}
_BASELINE_LABELS = {"IA": "IC 0.1", "WP": "IC 0.1", "LT-PS": "LT"}


class _Throughput(NamedTuple):
    runs_per_second: float
    sizes: Any


def _measure_sampler(sample_sizes: SizeSampler, run_count: int = 1) -> _Throughput:
    """Increase `run_count` until one call takes `_MIN_SECONDS`, and return that call's measurement."""
    while True:
        start_time = time.process_time()
        sizes = sample_sizes(run_count)
        elapsed = time.process_time() - start_time
        if elapsed > _MIN_SECONDS:
            return _Throughput(run_count / elapsed, sizes)
        run_count = math.ceil(run_count * min(10, 1.3 * _MIN_SECONDS / max(elapsed, 1e-6)))


def _measure_engine(
    network: engine.Network, model: engine.Model, sources: list[int], max_time: float | None = None
) -> _Throughput:
    engine.simulate_many(network, model, sources, 1)  # Compiles the kernel.
    return _measure_sampler(
        lambda run_count: engine.simulate_many(network, model, sources, run_count, max_time=max_time, workers=1).sizes
    )


def _format_comparison(result: _Throughput, peer_result: _Throughput) -> list[str]:
    mean = np.mean(result.sizes)
    peer_mean = np.mean(peer_result.sizes)
    standard_error = float(np.std(result.sizes)) * math.sqrt(1 / len(result.sizes) + 1 / len(peer_result.sizes))
    return [
        f"{result.runs_per_second:,.0f}",
        f"{peer_result.runs_per_second:,.1f}",
        f"{result.runs_per_second / peer_result.runs_per_second:.1f}x",
        f"{mean:,.1f} / {peer_mean:,.1f}",
        f"{(mean - peer_mean) / standard_error:+.1f}" if standard_error else "0",
    ]


def compare_cynetdiff() -> None:
    """Print runs per second of IC and LT, against the faster of CyNetDiff's two interfaces."""
    print_header(*_COLUMNS)
    ratios = []
    for graph_name, graph, network, sources in load_graphs():
        for label, model in MODELS.items():
            result = _measure_engine(network, model, sources)
            python_loop, compiled_loop = map(_measure_sampler, build_cynetdiff_samplers(graph, model, sources))
            peer_speed = max(python_loop.runs_per_second, compiled_loop.runs_per_second)
            print_row(graph_name, label, *_format_comparison(result, _Throughput(peer_speed, python_loop.sizes)))
            ratios.append(result.runs_per_second / peer_speed)
    print(f"\nMinimum {min(ratios):.1f}x, geometric mean {statistics.geometric_mean(ratios):.1f}x")


def compare_eon() -> None:
    """Print runs per second of SI and T-SI against EoN, which receives T-SI's rates as edge weights."""
    print_header(*_COLUMNS)
    for graph_name, graph, network, sources in load_graphs():
        topic_model = build_topic_model(len(graph))
        rates = topic_model.compute_rates(network).tolist()
        rate_graph: nx.DiGraph[int] = nx.DiGraph()
        rate_graph.add_weighted_edges_from(
            zip(network.arcs.tails.tolist(), network.arcs.heads.tolist(), rates, strict=True)
        )
        for model, peer_graph, weight in ((engine.SI(), graph, None), (topic_model, rate_graph, "weight")):
            for max_time in (None, resolve_deadline(network, engine.Scenario(model, sources))):
                min_runs = 1 if max_time is None else min(_MIN_PEER_RUNS, _PEER_EDGE_BUDGET // network.n_edges)
                peer_sampler = build_eon_sampler(peer_graph, 1, sources, max_time or math.inf, weight)
                peer_result = _measure_sampler(peer_sampler, min_runs)
                result = _measure_engine(network, model, sources, max_time)
                label = f"{model.title} to {'the deadline' if max_time else 'the end'}"
                print_row(graph_name, label, *_format_comparison(result, peer_result))


def measure_opinion_costs() -> None:
    """Print the time for each activated node of the opinion models, and its ratio to that of IC or LT."""
    baselines = {label: MODELS[label] for label in _BASELINE_LABELS.values()}
    print_header("Nanoseconds for each activated node", *baselines, *_OPINION_MODELS)
    for graph_name, _, network, sources in load_graphs():
        costs = {}
        for label, model in (baselines | _OPINION_MODELS).items():
            result = _measure_engine(network, model, sources)
            costs[label] = 1e9 / result.runs_per_second / result.sizes.mean()
        cells = [f"{costs[label]:.0f}" for label in baselines]
        cells += [f"{costs[label]:.0f} ({costs[label] / costs[base]:.1f}x)" for label, base in _BASELINE_LABELS.items()]
        print_row(graph_name, *cells)


if __name__ == "__main__":
    run_parts(compare_cynetdiff, compare_eon, measure_opinion_costs)
