"""CPU seconds, summed over threads, for one call of `locate`; beside cosasi and NSDlib; and its peak memory.

Our time includes reading the ids and extracting the infected subgraph. The peers receive that subgraph.
Name parts on the command line to run only those. The run fails if a target is missed.
"""

import math
import signal
import statistics
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import engine
from benchmarks.source.networks import NETWORK_FACTORIES, STRONG_TOPICS, add_random_interests
from engine.arrays import FloatArray
from engine.source.evaluation.accuracy import simulate_snapshots
from engine.source.locators.registry import LOCATORS

_CASCADE_COUNT = 5
_PEER_TIMEOUT_SECONDS = 10.0  # CPU seconds for one call of a peer


def _measure_cpu_seconds(function: Callable[[], object]) -> float:
    start_time = time.process_time()
    function()
    return time.process_time() - start_time


def _simulate_cases(network: engine.Network, interests: FloatArray, size: int) -> Iterator[tuple[list[str], Any]]:
    def draw_model(rng: np.random.Generator) -> engine.TopicSI:
        return engine.TopicSI(interests, rng.choice(np.eye(interests.shape[1])), **STRONG_TOPICS)

    samples = simulate_snapshots(network, draw_model, size, 1.0, np.random.default_rng(0))
    return ((sample.infected, sample.model) for sample in islice(samples, _CASCADE_COUNT))


def _time_locator(
    network: engine.Network, interests: FloatArray, size: int, method: str, **options: Any
) -> list[float]:
    calls = [
        partial(engine.locate, network, *case, method, **options) for case in _simulate_cases(network, interests, size)
    ]
    calls[0]()  # loads the kernels
    return [_measure_cpu_seconds(call) for call in calls]


@cache
def _build_large_network() -> tuple[engine.Network, FloatArray]:
    return add_random_interests(engine.Network.from_networkx(nx.barabasi_albert_graph(100_000, 5, seed=0)))


def measure_posterior() -> tuple[pd.DataFrame, bool]:
    """The slowest of the cascades."""
    limits = {100: 0.3, 1_000: 5.0}
    rows = {}
    for name, build in NETWORK_FACTORIES.items():
        rows[name] = {size: max(_time_locator(*build(), size, "posterior")) for size in limits}
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table, all(table[size].max() <= limit for size, limit in limits.items())


def measure_large() -> tuple[pd.DataFrame, bool]:
    """The slowest of the cascades, with 1,000 infected among 100,000 nodes."""
    seconds = {
        method: max(_time_locator(*_build_large_network(), 1_000, method)) for method in ("topic_center", "sample_path")
    }
    published = max(_time_locator(*_build_large_network(), 1_000, "sample_path", delays="sampled", through="everyone"))
    table = pd.DataFrame({"seconds": seconds | {"sample_path as published": published}})
    return table, max(seconds.values()) <= 1


def measure_memory() -> tuple[pd.DataFrame, bool]:
    """One cascade among 100,000 nodes. A table of infected x nodes would take 1,000 MB at a byte an entry."""
    network, interests = _build_large_network()
    rows = {}
    for size in (1_000, 10_000):
        case = next(_simulate_cases(network, interests, size))
        for method in LOCATORS:
            call = partial(engine.locate, network, *case, method)
            seconds = _measure_cpu_seconds(call)
            tracemalloc.start()
            call()
            rows[size, method] = {"seconds": seconds, "peak MB": tracemalloc.get_traced_memory()[1] / 1e6}
            tracemalloc.stop()
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table, bool(table["peak MB"].max() < 10_000 * network.n_nodes / 8 / 1e6)


def _time_peer(function: Callable[[], object]) -> float:
    """Return the CPU seconds of `function`, capped at `_PEER_TIMEOUT_SECONDS`, or NaN if it overflows."""

    def raise_timeout(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, raise_timeout)
    signal.setitimer(signal.ITIMER_PROF, _PEER_TIMEOUT_SECONDS)
    try:
        return _measure_cpu_seconds(function)
    except TimeoutError:
        return _PEER_TIMEOUT_SECONDS
    except OverflowError:
        return math.nan
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _build_peer_calls(
    network_graph: "nx.Graph[str]", infected: list[str]
) -> dict[tuple[str, str], Callable[[], object]]:
    import nsdlib
    from cosasi import single_source

    indices = {node: index for index, node in enumerate(dict.fromkeys([*infected, *network_graph]))}
    graph: nx.Graph[int] = nx.empty_graph(len(indices))  # both peers use a node as a row of a matrix
    graph.add_edges_from((indices[tail], indices[head]) for tail, head in network_graph.edges)
    subgraph = graph.subgraph(range(len(infected))).copy()
    return {
        ("jordan_center", "cosasi"): partial(single_source.jordan_centrality, subgraph, graph),
        ("jordan_center", "NSDlib"): partial(nsdlib.evaluation_jordan_center, subgraph),
        ("distance_center", "NSDlib"): partial(nsdlib.evaluation_closeness_centrality, subgraph),
        ("netsleuth", "cosasi"): partial(single_source.netsleuth, subgraph, graph),
        ("netsleuth", "NSDlib"): partial(nsdlib.evaluation_net_sleuth, subgraph),
        ("rumor_center", "cosasi"): partial(single_source.rumor_centrality, subgraph, graph, only_roots=True),
        ("rumor_center", "NSDlib"): partial(nsdlib.evaluation_rumor_centrality, subgraph),
    }


def measure_peers() -> tuple[pd.DataFrame, bool]:
    """Medians on the block model. A peer that overflows or times out is not called again."""
    warnings.simplefilter("ignore")
    network, interests = NETWORK_FACTORIES["block model"]()
    graph = network.to_networkx()
    rows = {}
    for size in (300, 1_000):
        timings: dict[tuple[str, str], list[float]] = {}
        for infected, _ in _simulate_cases(network, interests, size):
            for name, call in _build_peer_calls(graph, infected).items():
                if all(seconds < _PEER_TIMEOUT_SECONDS for seconds in timings.setdefault(name, [])):
                    timings[name].append(_time_peer(call))
        for (method, peer), seconds in timings.items():
            if (size, method) not in rows:
                rows[size, method] = {"ours": statistics.median(_time_locator(network, interests, size, method))}
            rows[size, method][peer] = statistics.median(seconds)
    table = pd.DataFrame.from_dict(rows, orient="index").sort_index()
    table["times faster"] = table[["cosasi", "NSDlib"]].min(axis=1) / table["ours"]
    return table, bool((table["times faster"] >= 10).all())


def main() -> None:
    parts = {"posterior": measure_posterior, "large": measure_large, "peers": measure_peers, "memory": measure_memory}
    missed = []
    for name in sys.argv[1:] or parts:
        table, meets_target = parts[name]()
        print(f"{name}: {parts[name].__doc__}\n{table.round(4).to_string(na_rep='')}\n", flush=True)
        if not meets_target:
            missed.append(name)
    if missed:
        raise SystemExit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
