"""The output buffers of a kernel: the current run, and the totals of a batch of runs."""

import math
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel, kernel

CURVE_INTERVAL_COUNT = 128


class RunAccumulator(NamedTuple):
    """The buffers that `Process.run` fills. `len(sizes)` is the number of runs in the batch.

    Attributes
    ----------
    infection_order, infection_times
        The nodes of the latest run in order of infection, and their infection times in the same order.
    parents, opinions
        By node index. Valid only for the infected nodes of the latest run.
    sizes, negative_counts
        By run: the number of infected nodes, and of those with a negative opinion.
    infection_counts
        By node index: the number of runs that infected the node.
    curves
        For each of the first runs, the infected count at 0, 1, 2, ... times the run's entry in `curve_spacings`.
    curve_spacings
        `time_unit` times a power of two, so that any curve can be resampled at the times of a longer run.
    positive_only
        Whether `infection_counts` and `curves` exclude nodes with a negative opinion.
    members
        The infected nodes of all runs, concatenated. A run that exceeds the capacity is not stored.
    """

    infection_order: IntArray
    infection_times: FloatArray
    parents: IntArray
    opinions: IntArray
    sizes: IntArray
    negative_counts: IntArray
    infection_counts: IntArray
    curves: IntArray
    curve_spacings: FloatArray
    time_unit: float
    positive_only: bool
    members: IntArray

    @classmethod
    def allocate(
        cls,
        n_nodes: int,
        run_count: int,
        *,
        time_unit: float = 1.0,
        positive_only: bool = False,
        capacity: int = 0,
    ) -> Self:
        """Allocate the buffers for `run_count` runs, without curves. `capacity` is the length of `members`."""
        return cls(
            infection_order=np.empty(n_nodes + 1, np.uint32),  # Branchless appends write one entry past the end.
            infection_times=np.empty(n_nodes),
            parents=np.empty(n_nodes, np.int32),
            opinions=np.ones(n_nodes, np.int8),
            sizes=np.empty(run_count, np.int64),
            negative_counts=np.zeros(run_count, np.int32),
            infection_counts=np.zeros(n_nodes, np.int32),
            curves=np.empty((0, CURVE_INTERVAL_COUNT + 1), np.int32),
            curve_spacings=np.empty(0),
            time_unit=time_unit,
            positive_only=positive_only,
            members=np.empty(capacity, np.int32),
        )


@kernel
def record_run(accumulator: RunAccumulator, batch_index: int, size: int, member_offset: int) -> None:
    """Add the latest run to the totals. `member_offset` is the total size of the batch's earlier runs."""
    negative_count = 0
    for rank in range(size):
        node = accumulator.infection_order[rank]
        is_negative = accumulator.opinions[node] < 0
        negative_count += is_negative
        accumulator.infection_counts[node] += 1 - (is_negative & accumulator.positive_only)
    accumulator.sizes[batch_index] = size
    accumulator.negative_counts[batch_index] = negative_count
    if member_offset + size <= len(accumulator.members):
        for rank in range(size):
            accumulator.members[member_offset + rank] = accumulator.infection_order[rank]
    if batch_index < len(accumulator.curve_spacings):
        _record_curve(accumulator, batch_index, size)


@inline_kernel
def _record_curve(accumulator: RunAccumulator, batch_index: int, size: int) -> None:
    """Sample the latest run's infected count at the smallest spacing whose curve covers the run."""
    times = accumulator.infection_times
    min_spacing = times[size - 1] / (accumulator.time_unit * CURVE_INTERVAL_COUNT) if size else 0.0
    spacing = accumulator.time_unit * 2.0 ** np.ceil(math.log2(max(min_spacing, 1.0)))
    accumulator.curve_spacings[batch_index] = spacing
    rank = 0
    infected_count = 0
    for point in range(CURVE_INTERVAL_COUNT + 1):
        while rank < size and times[rank] <= point * spacing:
            is_negative = accumulator.opinions[accumulator.infection_order[rank]] < 0
            infected_count += 1 - (is_negative & accumulator.positive_only)
            rank += 1
        accumulator.curves[batch_index, point] = infected_count
