"""The interface of the simulation kernels. A model on a network reduces to the arrays of one kernel."""

from typing import NamedTuple, Protocol

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import InhibitionIntervals
from engine.jit import inline_kernel
from engine.randomness import derive_stream_key, draw_bits
from engine.spread.kernels.accumulator import RunAccumulator

# Each type of decision has its own random stream, so that changing one leaves the draws of the others unchanged.
# Seeded results depend on these values.
ARC_STREAM = 0
DELAY_STREAM = 1
THINNING_STREAM = 2
INFLUENCE_STREAM = 3
THRESHOLD_STREAM = 4
QUALITY_STREAM = 5
TRUNCATION_STREAM = 6
CORRECTION_STREAM_OFFSET = 8  # Added to a stream id, so that a correction is independent of the rumor.


class RunConfig(NamedTuple):
    """The initial conditions and stopping conditions of the runs.

    Source set `i` is the rows `source_indptr[i]:source_indptr[i + 1]` of `sources`, `opinions` and `times`, sorted by
    time. Successive runs cycle through the sets. A source that is already infected at its time is skipped.
    """

    seed: np.uint64
    source_indptr: IntArray
    sources: IntArray
    opinions: IntArray
    times: FloatArray
    blocked: IntArray
    max_infected: int
    max_time: float


class Process(Protocol):
    """A model on one network, in the form that a kernel runs."""

    def run(self, config: RunConfig, first_run: int, accumulator: RunAccumulator) -> InhibitionIntervals | None:
        """Simulate `len(accumulator.sizes)` runs, with indices from `first_run`.

        The parents and the returned inhibition intervals are valid only for a batch of one run.
        """


@inline_kernel
def get_source_rows(source_indptr: IntArray, run_index: int) -> tuple[int, int]:
    """Return the start and stop rows of the source set of run `run_index`."""
    set_index = np.uint64(run_index) % np.uint64(len(source_indptr) - 1)
    return source_indptr[set_index], source_indptr[set_index + np.uint64(1)]


@inline_kernel
def select_random_subset(nodes: IntArray, count: int, seed: np.uint64, run_index: int) -> None:
    """Move a uniform sample of `count` nodes to the front of `nodes`, by a partial Fisher-Yates shuffle.

    Truncating a step at `max_infected` without it would favor low node indices.
    """
    key = derive_stream_key(seed, run_index, TRUNCATION_STREAM)
    for index in range(count):
        swap_index = index + np.int64(draw_bits(key, index) % np.uint64(len(nodes) - index))
        nodes[index], nodes[swap_index] = nodes[swap_index], nodes[index]
