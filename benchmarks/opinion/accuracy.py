"""Speed and accuracy of the opinion methods on real ratings.

    python -m benchmarks.opinion.accuracy DIRECTORY [speed] [paper] [forecast] [odd-items] [analyses]
        [--workers N] [--methods KEY ...]

DIRECTORY holds `trust.csv.gz` and `ratings.csv.gz`. By default all benchmarks run. `speed` reports CPU times.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import engine
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.opinion.analysis.attribution import POLARITY_COLUMNS
from engine.opinion.base import OpinionMethod
from engine.opinion.context import FitContext
from engine.opinion.evaluation.protocols import TemporalFold
from engine.opinion.history import MIN_ITEM_RATINGS, RatingHistory
from engine.opinion.items import item_table, with_outcomes
from engine.opinion.metrics import compute_break_even
from engine.opinion.paper_models import LtPs, PaperModel
from engine.opinion.registry import METHODS
from engine.randomness import derive_seed
from engine.views.results.opinions.attribution import describe_totals


def measure_cpu_seconds(function: Callable[[], object], repeat_count: int = 1) -> float:
    """Return the median CPU time of `repeat_count` calls."""
    durations = []
    for _ in range(repeat_count):
        start = time.process_time()
        function()
        durations.append(time.process_time() - start)
    return median(durations)


def benchmark_speed(network: Network, ratings: Ratings, arguments: argparse.Namespace) -> None:
    """Time single fits of the paper's models, and then complete forecasts."""

    def fit_once(method: OpinionMethod) -> None:
        method.fit(RatingHistory.from_ratings(network, ratings), FitContext(workers=arguments.workers))

    # Load the kernels before timing.
    LtPs(penalty=300).fit(RatingHistory.from_ratings(network, ratings.take(slice(1_000))), FitContext())
    for method_class in METHODS.values():
        if issubclass(method_class, PaperModel):
            durations = [measure_cpu_seconds(partial(fit_once, method_class(penalty))) for penalty in (30, 300, 3000)]
            formatted = " ".join(f"{duration:.2f}" for duration in durations)
            print(f"One fit of {method_class.title} at penalty 30, 300, 3000: {formatted} s", flush=True)
    for method_key in ("lt_ps", "boosted"):
        benchmark_forecast(network, ratings, method_key, arguments.workers)


def benchmark_forecast(network: Network, ratings: Ratings, method_key: str, workers: int) -> None:
    """Time a fit to the first four fifths of the ratings, and check its calibration on the last fifth."""
    cutoff_time = RatingHistory.from_ratings(network, ratings).get_time_quantile(0.8)
    past = ratings.until(cutoff_time)
    start = time.process_time()
    fitted = engine.fit_influence(network, past, method_key, horizon=ratings.times[-1] - cutoff_time, workers=workers)
    print(f"fit_influence, {method_key}, on four fifths: {time.process_time() - start:.1f} s")

    item_ratings = past.of_item(item_table(past)["item"][0])
    duration = measure_cpu_seconds(partial(fitted.predict, item_ratings, cutoff_time), repeat_count=11)
    print(f"  predict, most rated item: {1000 * duration:.0f} ms")

    sample_mask = (np.bincount(past.items)[past.items] >= MIN_ITEM_RATINGS) & (past.items % 4 == 0)
    outcomes = with_outcomes(fitted.predict(past.take(sample_mask), cutoff_time), ratings, cutoff_time, fitted.horizon)
    expected_count = outcomes["p_active"].sum()
    observed_count = outcomes["rating"].count()
    print(f"  a quarter of the frequent items: {expected_count:.0f} expected, {observed_count} observed", flush=True)


def benchmark_protocol(protocol: str, network: Network, ratings: Ratings, arguments: argparse.Namespace) -> None:
    """Compare the methods under `protocol`."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    result = engine.compare_opinions(network, ratings, protocol, methods=arguments.methods, workers=arguments.workers)
    wall_seconds = time.perf_counter() - wall_start
    print(f"Protocol {protocol}: {wall_seconds:.0f} s, {time.process_time() - cpu_start:.0f} s of CPU time")
    print(result.table.round(4).to_string(), result.by_date.round(4).to_string(), result.report, sep="\n")
    by_category = result.by_category["break_even"].unstack()
    print(by_category.round(3).to_string())
    print("Categories led:", by_category.idxmax(axis=1).value_counts().to_dict(), flush=True)


def benchmark_odd_items(network: Network, ratings: Ratings, arguments: argparse.Namespace) -> None:
    """Run the "forecast" protocol on the odd-numbered items. The even ones were used to develop "boosted"."""
    history = RatingHistory.from_ratings(network, ratings)
    context = FitContext(seed=derive_seed(0), workers=arguments.workers)
    for method_key in arguments.methods or METHODS:
        break_evens = []
        for fold in TemporalFold.build_folds(history, context.seed):
            predictions = fold.fit_predict(history, METHODS[method_key](), context)
            is_odd = predictions.candidates.items % 2 == 1
            hits = predictions.opinions[is_odd] != 0
            break_evens.append(compute_break_even(predictions.candidates.scores[0][is_odd], hits))
        print(f"Break-even of {method_key} on odd-numbered items: {np.mean(break_evens):.4f}", flush=True)


def run_analyses(network: Network, ratings: Ratings, arguments: argparse.Namespace) -> None:
    """Print the results of `explore_opinions` and `measure_sway`."""
    patterns = engine.explore_opinions(network, ratings, workers=arguments.workers)
    print(patterns.by_negative_share.round(2).to_string(), patterns.by_friends.round(4).to_string(), sep="\n")
    print(f"Rating probability: {patterns.otherwise:.4f}; with mostly negative friends: {patterns.when_negative:.4f}")
    print(patterns.drop)
    attribution = engine.measure_sway(network, ratings, workers=arguments.workers)
    print(*describe_totals(attribution), sep="\n")
    print("Significant:", {column: attribution.is_significant(column) for column in POLARITY_COLUMNS}, flush=True)


BENCHMARKS: dict[str, Callable[[Network, Ratings, argparse.Namespace], None]] = {
    "speed": benchmark_speed,
    "paper": partial(benchmark_protocol, "paper"),
    "forecast": partial(benchmark_protocol, "forecast"),
    "odd-items": benchmark_odd_items,
    "analyses": run_analyses,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("benchmarks", nargs="*")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--methods", nargs="+", help="the keys of the methods to compare")
    arguments = parser.parse_args()
    network = engine.read_network(arguments.directory / "trust.csv.gz")
    ratings = engine.read_ratings(arguments.directory / "ratings.csv.gz", negative_up_to=2)
    print(arguments.directory.name, network, ratings)
    for name in arguments.benchmarks or BENCHMARKS:
        BENCHMARKS[name](network, ratings, arguments)


if __name__ == "__main__":
    main()
