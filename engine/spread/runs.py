"""Batched simulation. Totals are accumulated per batch, so memory does not grow with runs × nodes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.parallel import get_thread_count, map_parallel
from engine.parameters import validate_integer
from engine.progress import Progress
from engine.spread.kernels.accumulator import CURVE_INTERVAL_COUNT, RunAccumulator
from engine.spread.kernels.process import Process, RunConfig
from engine.spread.models.base import Model

MAX_RUNS = 100_000_000
MAX_CURVE_RUNS = 1_000
_ARCS_PER_BATCH = 20_000_000  # Keeps the interval between progress reports below a second.
_MAX_BATCHES = 32  # Each batch allocates arrays over all nodes.
_MIN_RELATIVE_SPACING = 2.0**-40  # The finest curve spacing in continuous time, as a fraction of `max_time`.


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """The totals of many runs of one model, as returned by `simulate_many`.

    Attributes
    ----------
    network : Network
        The network of the runs.
    sizes : ndarray of int
        The number of infected nodes in each run, including the sources.
    positive, negative : ndarray of int
        The number of those with a positive, and with a negative, opinion.
    infection_counts : ndarray of int
        The number of runs that infected each node, in the order of `network.ids`.
    probability : pandas.Series
        The fraction of runs that infected each node, by id.
    curve : pandas.DataFrame
        The infected count over time in the first 1,000 runs. The columns are `time`, `mean`, `median`, and the 5% and
        95% quantiles `low` and `high`.
    """

    network: Network
    sizes: IntArray
    negative: IntArray
    infection_counts: IntArray
    _curves: IntArray
    _curve_spacings: FloatArray
    _max_time: float

    def __repr__(self) -> str:
        return f"<Runs: {len(self.sizes):,}, of mean size {self.sizes.mean():,.1f}>"

    @property
    def positive(self) -> IntArray:
        """The number of nodes with a positive opinion in each run."""
        return self.sizes - self.negative

    @property
    def probability(self) -> "pd.Series[float]":
        """The fraction of runs that infected each node, by id."""
        return pd.Series(self.infection_counts / len(self.sizes), self.network.index, name="probability")

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The infected count over time, until its mean stops increasing."""
        spacing = self._curve_spacings.max()
        points = np.arange(CURVE_INTERVAL_COUNT + 1)
        columns = np.minimum(np.outer(spacing / self._curve_spacings, points), CURVE_INTERVAL_COUNT).astype(int)
        counts = np.take_along_axis(self._curves, columns, axis=1)
        mean = counts.mean(axis=0)
        low, median, high = np.quantile(counts, [0.05, 0.5, 0.95], axis=0)
        times = np.minimum(points * spacing, self._max_time)
        frame = pd.DataFrame({"time": times, "mean": mean, "low": low, "median": median, "high": high})
        return frame[: mean.argmax() + 1]


def simulate_batches(
    network: Network,
    model: Model,
    process: Process,
    config: RunConfig,
    run_count: int,
    *,
    positive_only: bool = False,
    record_curves: bool = True,
    workers: int | None = None,
    progress: Progress = None,
) -> Runs:
    """Simulate `run_count` runs of `process` on `workers` threads.

    With `positive_only`, the probabilities and the curve exclude nodes with a negative opinion.
    """
    run_count = validate_integer("runs", run_count, low=1, high=MAX_RUNS)
    batch_size = _choose_batch_size(network, run_count, get_thread_count(workers))
    curve_run_count = min(run_count, MAX_CURVE_RUNS) if record_curves else 0
    time_horizon = config.max_time if 0 < config.max_time < math.inf else 1.0
    time_unit = 1.0 if model.discrete_time else _MIN_RELATIVE_SPACING * time_horizon
    sizes = np.empty(run_count, np.int64)
    negative_counts = np.empty(run_count, np.int32)
    curves = np.empty((curve_run_count, CURVE_INTERVAL_COUNT + 1), np.int32)
    curve_spacings = np.empty(curve_run_count)

    def simulate_batch(first_run: int) -> IntArray:
        rows = slice(first_run, first_run + batch_size)
        accumulator = RunAccumulator.allocate(network.n_nodes, 0, time_unit=time_unit, positive_only=positive_only)
        # Batches write to disjoint slices of the shared outputs.
        accumulator = accumulator._replace(
            sizes=sizes[rows],
            negative_counts=negative_counts[rows],
            curves=curves[rows],
            curve_spacings=curve_spacings[rows],
        )
        process.run(config, first_run, accumulator)
        return accumulator.infection_counts

    infection_counts = np.zeros(network.n_nodes, np.int32)
    for batch_counts in map_parallel(simulate_batch, range(0, run_count, batch_size), workers, progress):
        infection_counts += batch_counts
    return Runs(
        network,
        sizes=sizes,
        negative=negative_counts,
        infection_counts=infection_counts,
        _curves=curves,
        _curve_spacings=curve_spacings,
        _max_time=config.max_time,
    )


def _choose_batch_size(network: Network, run_count: int, thread_count: int) -> int:
    """Return a batch size that gives every thread the same number of batches."""
    max_work_per_run = network.n_nodes + len(network.arcs.heads)
    target_size = max(_ARCS_PER_BATCH // max_work_per_run, math.ceil(run_count / _MAX_BATCHES))
    batches_per_thread = math.ceil(run_count / target_size / thread_count)
    return math.ceil(run_count / (thread_count * batches_per_thread))
