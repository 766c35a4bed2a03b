"""The second half of a step of the opinion kernel: propagating influence from the newly active nodes."""

from typing import NamedTuple

import numpy as np

from engine.jit import inline_kernel, subroutine_kernel
from engine.randomness import derive_stream_key
from engine.spread.kernels.accumulator import RunAccumulator
from engine.spread.kernels.influence_buffers import (
    CLOSED_FLAG,
    POSITIVE,
    ArcRows,
    InfluenceBuffers,
    accumulate_probabilities,
    accumulate_weights,
    initialize_threshold_deficits,
    select_candidates,
)
from engine.spread.kernels.live_arcs import DRAW_RANGE, draw_arc_value
from engine.spread.kernels.opinion_arrays import RULE_IC, RULE_LT_PS, OpinionArrays, StreamKeys, is_threshold_rule
from engine.spread.kernels.opinion_trace import OpinionTrace
from engine.spread.kernels.prefetch import prefetch
from engine.spread.kernels.process import ARC_STREAM, CORRECTION_STREAM_OFFSET

# Smaller networks fit in the processor's cache, where prefetching is pure overhead.
_MIN_PREFETCH_ARC_COUNT = 2**16


class Frontier(NamedTuple):
    """The nodes `infection_order[start_rank:stop_rank]`, which transmit with the weights of `stage`."""

    start_rank: int
    stop_rank: int
    stage: int


@inline_kernel
def attempt_arcs(
    arrays: OpinionArrays,
    frontier: Frontier,
    seed: np.uint64,
    run_index: int,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    previous_rows: ArcRows,
) -> tuple[ArcRows, np.uint64]:
    """IC-N and IC: attempt each out-arc of `frontier`. Return the rows added to `arc_heads`, and the candidate count.

    A head's parent is its successful in-neighbor with the highest priority. Given success, `draw / interval_width` is
    uniform, so that is the first in a random order. A correction precedes every attempt of the rumor.
    """
    one = np.uint64(1)
    influence = buffers.accumulated_influence
    candidate_count = np.uint64(0)
    positive_stop = previous_rows.positive_stop
    for rank in range(frontier.start_rank, frontier.stop_rank):
        node = accumulator.infection_order[np.uint64(rank)]
        is_negative = accumulator.opinions[node] < 0
        is_correction = is_negative and arrays.rule == RULE_IC
        arc_key = derive_stream_key(seed, run_index, ARC_STREAM + CORRECTION_STREAM_OFFSET * is_correction)
        probabilities = arrays.negative_weights if is_negative else arrays.positive_weights
        first_arc = arrays.indptr[node]
        for arc in range(first_arc, arrays.indptr[node + one]):
            lane = (arc - first_arc) & 7
            draw = draw_arc_value(arc_key, np.uint64(arc - lane), np.uint64(lane))
            interval_width = np.rint(probabilities[frontier.stage, arc] * DRAW_RANGE)
            head = arrays.heads[arc]
            if not (draw < interval_width and buffers.node_flags[head] < CLOSED_FLAG):
                continue
            priority = 1 + is_correction - draw / interval_width
            if priority > influence[POSITIVE, head, 0]:
                influence[POSITIVE, head, 0] = priority
                accumulator.parents[head] = node
                buffers.candidates[candidate_count] = head
                candidate_count += one
                buffers.arc_heads[positive_stop] = head
                positive_stop += one
    negative_start = previous_rows.negative_start
    return ArcRows(previous_rows.positive_stop, positive_stop, negative_start, negative_start), candidate_count


@subroutine_kernel  # Inlining these loops is measurably slower on dense networks.
def gather_arcs(
    arrays: OpinionArrays,
    frontier: Frontier,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    previous_rows: ArcRows,
) -> ArcRows:
    """Append the out-arcs of `frontier` whose heads are not closed to `buffers`, and return the rows added."""
    one = np.uint64(1)
    positive_weights = arrays.positive_weights[frontier.stage]
    negative_weights = arrays.negative_weights[frontier.stage]
    positive_row = previous_rows.positive_stop
    negative_row = previous_rows.negative_start - one
    for rank in range(frontier.start_rank, frontier.stop_rank):
        node = accumulator.infection_order[np.uint64(rank)]
        if len(arrays.heads) > _MIN_PREFETCH_ARC_COUNT:
            _prefetch_arcs(arrays, frontier, accumulator, rank)
        if accumulator.opinions[node] > 0:
            for arc in range(arrays.indptr[node], arrays.indptr[node + one]):
                positive_row += _write_arc(buffers, positive_row, arrays.heads[arc], positive_weights[arc])
        else:
            for arc in range(arrays.indptr[node], arrays.indptr[node + one]):
                negative_row -= _write_arc(buffers, negative_row, arrays.heads[arc], negative_weights[arc])
    return ArcRows(
        positive_start=previous_rows.positive_stop,
        positive_stop=positive_row,
        negative_start=negative_row + one,
        negative_stop=previous_rows.negative_start,
    )


@inline_kernel
def _write_arc(buffers: InfluenceBuffers, row: np.uint64, head: int, weight: float) -> np.uint64:
    """Write an arc to `row`. Return 1 if `head` is not closed, and otherwise 0, so that the row is overwritten."""
    buffers.arc_heads[row] = head
    buffers.arc_weights[row] = weight
    return np.uint64(buffers.node_flags[head] == 0)


@inline_kernel
def _prefetch_arcs(arrays: OpinionArrays, frontier: Frontier, accumulator: RunAccumulator, rank: int) -> None:
    """Prefetch two cache lines of the arcs of the node at `rank + 4`, and the `indptr` entry at `rank + 8`."""
    last_rank = frontier.stop_rank - 1
    node = accumulator.infection_order[np.uint64(min(rank + 4, last_rank))]
    prefetch(arrays.indptr, accumulator.infection_order[np.uint64(min(rank + 8, last_rank))])
    first_arc = arrays.indptr[node]
    prefetch(arrays.heads, first_arc)
    prefetch(arrays.heads, first_arc + np.uint64(16))
    stage_offset = np.uint64(frontier.stage * len(arrays.heads))
    prefetch(arrays.positive_weights, stage_offset + first_arc)
    prefetch(arrays.positive_weights, stage_offset + first_arc + np.uint64(8))
    # For a positive node this is the stage's first weight, which is already cached. That avoids a branch.
    negative_offset = stage_offset + first_arc * np.uint64(accumulator.opinions[node] < 0)
    prefetch(arrays.negative_weights, negative_offset)
    prefetch(arrays.negative_weights, negative_offset + np.uint64(8))


@inline_kernel
def accumulate_and_screen(
    arrays: OpinionArrays, keys: StreamKeys, buffers: InfluenceBuffers, rows: ArcRows
) -> np.uint64:
    """Accumulate the gathered `rows`, write the heads that pass the screen to `candidates`, and return their number."""
    if is_threshold_rule(arrays.rule):
        initialize_threshold_deficits(buffers, rows, keys.influence, keys.threshold, arrays.thresholds, arrays.slope)
        accumulate_weights(buffers, rows, arrays.rule == RULE_LT_PS)
    else:
        accumulate_probabilities(buffers, rows, keys.influence)
    return select_candidates(buffers, rows)


@inline_kernel
def list_all_heads(
    arrays: OpinionArrays, frontier: Frontier, accumulator: RunAccumulator, buffers: InfluenceBuffers
) -> np.uint64:
    """Write the head of every out-arc of `frontier` to `candidates`, and return their number."""
    one = np.uint64(1)
    candidate_count = np.uint64(0)
    for rank in range(frontier.start_rank, frontier.stop_rank):
        node = accumulator.infection_order[np.uint64(rank)]
        for arc in range(arrays.indptr[node], arrays.indptr[node + one]):
            buffers.candidates[candidate_count] = arrays.heads[arc]
            candidate_count += one
    return candidate_count


@inline_kernel
def update_parents(
    arrays: OpinionArrays,
    frontier: Frontier,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    trace: OpinionTrace,
) -> None:
    """Update the prospective parent of each out-neighbor of `frontier`."""
    for rank in range(frontier.start_rank, frontier.stop_rank):
        node = accumulator.infection_order[np.uint64(rank)]
        for arc in range(arrays.indptr[node], arrays.indptr[node + np.uint64(1)]):
            head = arrays.heads[arc]
            if accumulator.opinions[node] < 0:
                if arrays.negative_weights[frontier.stage, arc] > 0:
                    trace.correction_parents[head] = node
                continue
            weight = arrays.positive_weights[frontier.stage, arc]
            if buffers.node_flags[head] < CLOSED_FLAG and weight > trace.max_positive_weights[head]:
                trace.max_positive_weights[head] = weight
                accumulator.parents[head] = node
