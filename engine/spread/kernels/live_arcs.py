"""The kernel of IC and LT: a breadth-first search over the arcs that are live in a run.

Kempe, Kleinberg and Tardos (2003) prove that both models are equivalent to this search. In IC each arc is live
independently. In LT each node makes one draw, which selects at most one live in-arc.

Most IC attempts fail, so a node's arcs are screened in blocks of eight. One random word holds the top seven bits of
each arc's draw, in one byte ("lane") for each arc, and one subtraction compares all eight with their probabilities.
Only the arcs that pass draw their remaining bits.

Lists are appended to without a branch: the entry is always written, and the length is incremented by 0 or 1.
"""

from typing import NamedTuple, Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.links import Arcs
from engine.jit import inline_kernel, kernel
from engine.randomness import Index, derive_stream_key, draw_bits
from engine.spread.kernels.accumulator import RunAccumulator, record_run
from engine.spread.kernels.process import ARC_STREAM, RunConfig, get_source_rows, select_random_subset

# Draws have 31 bits, so that the interval of probability 1 still fits in a uint32.
DRAW_RANGE = 2**31

_LOW_SEVEN_BITS = np.uint64(0x7F7F7F7F7F7F7F7F)
_LANE_INDICES = np.uint64(0x0001020304050607)


class LiveArcProcess(NamedTuple):
    """An arc is live if its draw is in an interval of length `interval_widths[arc]`, which starts at 0 in IC.

    Attributes
    ----------
    indptr, heads
        The arcs in CSR form. Unsigned, so that numba omits the check for a negative index.
    interval_widths
        The probability of each arc, times `DRAW_RANGE`.
    screening_words
        IC only, else empty: one word for each block of eight arcs of a node.
    interval_starts, selecting_nodes
        LT only, else empty: the start of each arc's interval, and the node whose draw decides the arc.
    """

    indptr: IntArray
    heads: IntArray
    interval_widths: IntArray
    screening_words: IntArray
    interval_starts: IntArray
    selecting_nodes: IntArray

    @classmethod
    def from_independent_arcs(cls, arcs: Arcs, probabilities: FloatArray) -> Self:
        """Build the process in which each arc is live independently (IC)."""
        indptr = arcs.indptr.view(np.uint32)
        heads = arcs.heads.view(np.uint32)
        interval_widths = np.rint(probabilities * DRAW_RANGE).astype(np.uint32)
        screening_words = np.full(len(heads) // 8 + len(indptr), _LOW_SEVEN_BITS)
        _fill_screening_words(indptr, interval_widths, screening_words)
        return cls(
            indptr=indptr,
            heads=heads,
            interval_widths=interval_widths,
            screening_words=screening_words,
            interval_starts=np.empty(0, np.uint32),
            selecting_nodes=heads[:0],  # Read-only as in LT, so that both use one compiled signature.
        )

    @classmethod
    def from_exclusive_arcs(cls, arcs: Arcs, probabilities: FloatArray, selecting_nodes: IntArray) -> Self:
        """Build the process in which at most one of the arcs with the same selecting node is live (LT)."""
        selecting_nodes = selecting_nodes.view(np.uint32)
        interval_starts = np.empty(len(probabilities), np.uint32)
        interval_widths = np.empty(len(probabilities), np.uint32)
        _fill_intervals(selecting_nodes, probabilities, np.zeros(len(arcs.indptr)), interval_starts, interval_widths)
        return cls(
            indptr=arcs.indptr.view(np.uint32),
            heads=arcs.heads.view(np.uint32),
            interval_widths=interval_widths,
            screening_words=np.empty(0, np.uint64),
            interval_starts=interval_starts,
            selecting_nodes=selecting_nodes,
        )

    def run(self, config: RunConfig, first_run: int, accumulator: RunAccumulator) -> None:
        """Simulate a batch of runs. See `Process.run`."""
        capacity = len(self.heads) + 1
        buffers = _SearchBuffers(
            is_visited=np.zeros(len(self.indptr), np.uint8),
            blocks=np.empty((capacity, 2), np.uint32),
            lane_masks=np.empty(capacity, np.uint64),
        )
        buffers.is_visited[config.blocked] = 1
        _simulate_batch(self, config, first_run, accumulator, buffers)


class _SearchBuffers(NamedTuple):
    is_visited: IntArray  # 1 for infected and blocked nodes.
    blocks: IntArray  # The queue of blocks that passed screening, as rows (tail, first arc).
    lane_masks: IntArray  # For each queued block, the top bit of each lane that passed.


class _Step(NamedTuple):
    arc_key: np.uint64
    time: int
    # The previous step infected the nodes `infection_order[frontier_start:frontier_stop]`.
    frontier_start: int
    frontier_stop: int
    is_traced: bool  # Whether to record parents and times.


@kernel
def draw_arc_value(arc_key: np.uint64, block_start: Index, lane: Index) -> np.uint64:
    """Return the IC draw of arc `block_start + lane`. `block_start` is its tail's first arc plus a multiple of 8."""
    high_bits = (draw_bits(arc_key, block_start) >> (np.uint64(8) * np.uint64(lane))) & np.uint64(127)
    return (high_bits << np.uint64(24)) | (draw_bits(~arc_key, block_start + lane) >> np.uint64(40))


@kernel
def _fill_screening_words(indptr: IntArray, interval_widths: IntArray, screening_words: IntArray) -> None:
    """Add `ceil(128 * probability)` to each arc's lane, which holds 127 on entry.

    Subtracting a smaller 7-bit draw from the lane then leaves its top bit set.
    """
    for node in range(len(indptr) - 1):
        for offset in range(indptr[node + 1] - indptr[node]):
            ceiling = (interval_widths[indptr[node] + offset] + 2**24 - 1) >> 24
            screening_words[(indptr[node] >> 3) + node + (offset >> 3)] += np.uint64(ceiling << (8 * (offset & 7)))


@kernel
def _fill_intervals(
    selecting_nodes: IntArray,
    probabilities: FloatArray,
    cumulative_sums: FloatArray,
    interval_starts: IntArray,
    interval_widths: IntArray,
) -> None:
    """Assign adjacent intervals to the arcs of each selecting node. Rounding cumulative sums leaves no gap."""
    for arc, node in enumerate(selecting_nodes):
        interval_starts[arc] = round(cumulative_sums[node] * DRAW_RANGE)
        cumulative_sums[node] += probabilities[arc]
        interval_widths[arc] = round(cumulative_sums[node] * DRAW_RANGE) - interval_starts[arc]


@kernel
def _simulate_batch(
    process: LiveArcProcess, config: RunConfig, first_run: int, accumulator: RunAccumulator, buffers: _SearchBuffers
) -> None:
    run_count = len(accumulator.sizes)
    member_offset = 0
    for batch_index in range(run_count):
        is_traced = batch_index == run_count - 1 or batch_index < len(accumulator.curve_spacings)
        size = _simulate_run(process, config, first_run + batch_index, accumulator, buffers, is_traced)
        record_run(accumulator, batch_index, size, member_offset)
        member_offset += size


@inline_kernel
def _simulate_run(
    process: LiveArcProcess,
    config: RunConfig,
    run_index: int,
    accumulator: RunAccumulator,
    buffers: _SearchBuffers,
    is_traced: bool,
) -> int:
    """Simulate one run, restore `buffers.is_visited`, and return the run's size."""
    order = accumulator.infection_order
    arc_key = derive_stream_key(config.seed, run_index, ARC_STREAM)
    size = _infect_sources(config, run_index, accumulator, buffers.is_visited)
    visited_count = size
    expanded_count = 0
    time = 0
    while expanded_count < size < config.max_infected and time + 1 <= config.max_time:
        time += 1
        step = _Step(arc_key, time, frontier_start=expanded_count, frontier_stop=size, is_traced=is_traced)
        if len(process.screening_words):
            block_count = _screen_blocks(process, step, order, buffers)
            visited_count = _follow_screened_arcs(process, step, accumulator, buffers, block_count)
        else:
            visited_count = _follow_selected_arcs(process, step, accumulator, buffers.is_visited)
        if visited_count > config.max_infected:
            select_random_subset(order[size:visited_count], config.max_infected - size, config.seed, run_index)
        expanded_count = size
        size = min(visited_count, config.max_infected)
    for rank in range(visited_count):
        buffers.is_visited[order[rank]] = 0
    return size


@inline_kernel
def _infect_sources(config: RunConfig, run_index: int, accumulator: RunAccumulator, is_visited: IntArray) -> int:
    """Infect the run's sources at time 0, and return their number."""
    size = 0
    start_row, stop_row = get_source_rows(config.source_indptr, run_index)
    for row in range(start_row, stop_row):
        source = np.uint32(config.sources[row])
        if not is_visited[source]:
            is_visited[source] = 1
            accumulator.infection_order[size] = source
            accumulator.infection_times[size] = 0.0
            accumulator.parents[source] = -1
            size += 1
    return size


@inline_kernel
def _screen_blocks(process: LiveArcProcess, step: _Step, order: IntArray, buffers: _SearchBuffers) -> np.uint64:
    """IC: queue the frontier's blocks in which at least one arc passes screening, and return their number."""
    one = np.uint64(1)
    block_count = np.uint64(0)
    for rank in range(step.frontier_start, step.frontier_stop):
        node = order[np.uint64(rank)]
        block_start = np.uint64(process.indptr[node])
        stop_arc = np.uint64(process.indptr[node + one])
        word_index = (block_start >> np.uint64(3)) + node
        while block_start < stop_arc:
            high_bits = draw_bits(step.arc_key, block_start) & _LOW_SEVEN_BITS
            lane_mask = (process.screening_words[word_index] - high_bits) & ~_LOW_SEVEN_BITS
            block_count = _enqueue_block(buffers, block_count, node, block_start, lane_mask)
            block_start += np.uint64(8)
            word_index += one
    return block_count


@inline_kernel
def _enqueue_block(
    buffers: _SearchBuffers, block_count: np.uint64, node: Index, block_start: np.uint64, lane_mask: np.uint64
) -> np.uint64:
    """Append a block to the queue unless `lane_mask` is zero, and return the queue's new length."""
    buffers.blocks[block_count, 0] = node
    buffers.blocks[block_count, 1] = block_start
    buffers.lane_masks[block_count] = lane_mask
    return block_count + np.uint64(lane_mask != 0)


@inline_kernel
def _follow_screened_arcs(
    process: LiveArcProcess, step: _Step, accumulator: RunAccumulator, buffers: _SearchBuffers, block_count: np.uint64
) -> int:
    """IC: complete the draw of each arc that passed screening, visit the live arcs' heads, and return the new size."""
    one = np.uint64(1)
    size = step.frontier_stop
    index = np.uint64(0)
    while index < block_count:
        node = buffers.blocks[index, 0]
        block_start = np.uint64(buffers.blocks[index, 1])
        lane_mask = buffers.lane_masks[index]
        index += one
        # Process the lowest lane, and queue the block again with the remaining lanes.
        remaining_lanes = lane_mask & (lane_mask - one)
        block_count = _enqueue_block(buffers, block_count, node, block_start, remaining_lanes)
        lane = (((lane_mask ^ remaining_lanes) >> np.uint64(7)) * _LANE_INDICES) >> np.uint64(56)
        head = process.heads[block_start + lane]
        is_live = draw_arc_value(step.arc_key, block_start, lane) < process.interval_widths[block_start + lane]
        is_new = np.uint8(is_live) & (buffers.is_visited[head] ^ np.uint8(1))
        if step.is_traced and is_new:
            accumulator.parents[head] = node
            accumulator.infection_times[size] = step.time
        accumulator.infection_order[np.uint64(size)] = head
        size += np.int64(is_new).item()
        buffers.is_visited[head] |= is_new
    return size


@inline_kernel
def _follow_selected_arcs(
    process: LiveArcProcess, step: _Step, accumulator: RunAccumulator, is_visited: IntArray
) -> int:
    """LT: visit the heads of the frontier's live arcs, and return the new size."""
    one = np.uint64(1)
    size = step.frontier_stop
    for rank in range(step.frontier_start, step.frontier_stop):
        node = accumulator.infection_order[np.uint64(rank)]
        arc = np.uint64(process.indptr[node])
        stop_arc = np.uint64(process.indptr[node + one])
        while arc < stop_arc:
            draw = np.uint32(draw_bits(step.arc_key, process.selecting_nodes[arc]) >> np.uint64(33))
            # A draw below the interval wraps around, so one unsigned comparison tests both bounds.
            if np.uint32(draw - process.interval_starts[arc]) < process.interval_widths[arc]:
                head = process.heads[arc]
                if step.is_traced and not is_visited[head]:
                    accumulator.parents[head] = node
                    accumulator.infection_times[size] = step.time
                accumulator.infection_order[np.uint64(size)] = head
                size += 1 - is_visited[head]
                is_visited[head] = 1
            arc += one
    return size
