"""The wall-clock speedup of two threads over one, and the peak memory on a million nodes. Requires two idle cores.

To run one part, name it on the command line: measure_threads or measure_memory.
"""

import math
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks.io.loading import get_peak_megabytes
from benchmarks.whatif.networks import MODELS, build_topic_model, load_graphs, print_header, print_row, run_parts
from engine.spread.models.base import Model
from engine.spread.runs import Runs

_TARGET_SECONDS = 0.5
_REPEAT_COUNT = 3
_NODE_COUNT = 1_000_000
_LINK_COUNT = 5_000_000


def measure_threads() -> None:
    models = MODELS | {"SI": engine.SI(), "LT-PS": engine.PolarityThreshold()}
    print_header("Two threads over one", *models)
    for name, _, network, sources in load_graphs():
        print_row(name, *(_measure_speedup(network, model, sources) for model in models.values()))


def measure_memory() -> None:
    """Measure the peak memory of a new process that reads random links from a file and then runs each model."""
    rng = np.random.default_rng(0)
    links = {"source": np.arange(_LINK_COUNT) % _NODE_COUNT, "target": rng.integers(_NODE_COUNT, size=_LINK_COUNT)}
    with tempfile.TemporaryDirectory() as directory, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        path = Path(directory, "links.csv")
        pd.DataFrame(links).to_csv(path, index=False)
        pool.submit(_simulate_from_file, path).result()


def _measure_speedup(network: engine.Network, model: Model, sources: list[int]) -> str:
    """Return the ratio of the best times with one thread and with two, and flag any difference in results."""

    def time_runs(run_count: int, workers: int) -> tuple[float, Runs]:
        start_time = time.perf_counter()
        runs = engine.simulate_many(network, model, sources, run_count, workers=workers)
        return time.perf_counter() - start_time, runs

    run_count = 2
    time_runs(run_count, workers=1)  # Loads the kernels.
    seconds, _ = time_runs(run_count, workers=1)
    while seconds < _TARGET_SECONDS / 4:
        run_count *= 4
        seconds, _ = time_runs(run_count, workers=1)
    run_count = 2 * math.ceil(run_count * _TARGET_SECONDS / seconds / 2)

    best_seconds = {1: math.inf, 2: math.inf}
    results = {}
    for _ in range(_REPEAT_COUNT):
        for workers in best_seconds:
            seconds, results[workers] = time_runs(run_count, workers)
            best_seconds[workers] = min(best_seconds[workers], seconds)
    speedup = f"{best_seconds[1] / best_seconds[2]:.2f}x"
    return speedup if _are_runs_equal(results[1], results[2]) else f"{speedup}, with different results"


def _are_runs_equal(first: Runs, second: Runs) -> bool:
    return (
        np.array_equal(first.sizes, second.sizes)
        and np.array_equal(first.infection_counts, second.infection_counts)
        and first.curve.equals(second.curve)
    )


def _simulate_from_file(path: Path) -> None:
    network = engine.read_network(path)
    print_header(f"{network.n_nodes:,} nodes, {network.n_edges:,} links", "Ten runs", "Mean size", "Peak memory so far")
    print_row("Reading the CSV", "", "", f"{get_peak_megabytes():,.0f} MB")
    models = [
        engine.IndependentCascade(0.2),
        engine.LinearThreshold(),
        engine.SI(),
        build_topic_model(network.n_nodes),
        engine.PolarityThreshold(),
        engine.IndependentActivation(0.3),
    ]
    for model in models:
        start_time = time.perf_counter()
        sizes = engine.simulate_many(network, model, network.ids[:10], 10, workers=2).sizes
        seconds = time.perf_counter() - start_time
        print_row(model.title, f"{seconds:.1f} s", f"{sizes.mean():,.0f}", f"{get_peak_megabytes():,.0f} MB")


if __name__ == "__main__":
    run_parts(measure_threads, measure_memory)
