"""The kernel of the opinion models: synchronous steps with positive and negative influence.

Each node makes one draw in a run, and becomes active at the first step in which its probability of positive influence
exceeds that draw. A new draw in each step would eventually activate every exposed node.

IC and LT also use this kernel in scenarios, where a correction spreads as the negative opinion.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from engine.arrays import FloatArray
from engine.data.cascade import InhibitionIntervals
from engine.data.links import Arcs
from engine.jit import inline_kernel, kernel
from engine.spread.kernels.accumulator import RunAccumulator, record_run
from engine.spread.kernels.influence_buffers import (
    CLOSED_FLAG,
    NEGATIVE,
    POSITIVE,
    WEIGHT_PLANE,
    ArcRows,
    InfluenceBuffers,
    deduplicate_candidates,
    reset_influence,
)
from engine.spread.kernels.opinion_activation import (
    activate_sources,
    append_open_candidates,
    select_activated,
    update_inhibition,
)
from engine.spread.kernels.opinion_arrays import (
    RULE_LT,
    OpinionArrays,
    StreamKeys,
    derive_stream_keys,
    is_cascade_rule,
    is_inhibiting_rule,
    is_threshold_rule,
)
from engine.spread.kernels.opinion_propagation import (
    Frontier,
    accumulate_and_screen,
    attempt_arcs,
    gather_arcs,
    list_all_heads,
    update_parents,
)
from engine.spread.kernels.opinion_trace import OpinionTrace
from engine.spread.kernels.process import RunConfig, get_source_rows, select_random_subset
from engine.spread.kernels.stages import Stages, create_single_stage_end_times


class OpinionProcess(OpinionArrays):
    """`OpinionArrays` with the interface of a `Process`."""

    __slots__ = ()

    @classmethod
    def from_arcs(
        cls,
        arcs: Arcs,
        rule: int,
        *,
        positive_weights: FloatArray,
        negative_weights: FloatArray,
        quality: float = 1.0,
        thresholds: FloatArray | None = None,
        slope: float = 0.0,
    ) -> Self:
        """Build a single-stage process. With `thresholds=None`, a threshold rule draws them in each run."""
        return cls(
            indptr=arcs.indptr.view(np.uint32),
            heads=arcs.heads.view(np.uint32),
            positive_weights=positive_weights[None],
            negative_weights=negative_weights[None],
            qualities=np.array([quality], np.float64),
            end_times=create_single_stage_end_times(),
            rule=rule,
            thresholds=np.empty(0) if thresholds is None else thresholds,
            slope=float(slope),
        )

    @classmethod
    def from_stages(cls, processes: Sequence[Self], stages: Stages) -> Self:
        """Combine single-stage `processes`, one for each of `stages`."""
        negative_weights = stages.mask_closed_arcs([process.negative_weights[0] for process in processes])
        if stages.correction_strength is not None:
            negative_weights = np.minimum(negative_weights * stages.correction_strength, 1)
        return processes[0]._replace(
            positive_weights=stages.mask_closed_arcs([process.positive_weights[0] for process in processes]),
            negative_weights=negative_weights,
            qualities=np.concatenate([process.qualities for process in processes]),
            end_times=stages.end_times,
        )

    def run(self, config: RunConfig, first_run: int, accumulator: RunAccumulator) -> InhibitionIntervals:
        """Simulate a batch of runs. See `Process.run`."""
        n_nodes = len(self.indptr) - 1
        buffers = InfluenceBuffers.allocate(n_nodes, len(self.heads))
        buffers.node_flags[config.blocked] = CLOSED_FLAG
        trace = OpinionTrace.allocate(n_nodes, len(self.heads), is_enabled=len(accumulator.sizes) == 1)
        interval_count = _simulate_batch(self, config, first_run, accumulator, buffers, trace)
        return trace.get_inhibition_intervals(interval_count)


@kernel
def _simulate_batch(
    arrays: OpinionArrays,
    config: RunConfig,
    first_run: int,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    trace: OpinionTrace,
) -> int:
    """Simulate the batch, and return the number of inhibition intervals in `trace`."""
    member_offset = 0
    interval_count = 0
    for batch_index in range(len(accumulator.sizes)):
        size, interval_count = _simulate_run(arrays, config, first_run + batch_index, accumulator, buffers, trace)
        record_run(accumulator, batch_index, size, member_offset)
        member_offset += size
    return interval_count


@inline_kernel
def _simulate_run(
    arrays: OpinionArrays,
    config: RunConfig,
    run_index: int,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    trace: OpinionTrace,
) -> tuple[int, int]:
    """Simulate one run, clear `buffers`, and return the run's size and its number of inhibition intervals."""
    keys = derive_stream_keys(config.seed, run_index)
    source_row, stop_row = get_source_rows(config.source_indptr, run_index)
    capacity = np.uint64(len(buffers.arc_heads))
    rows = ArcRows(np.uint64(0), np.uint64(0), negative_start=capacity, negative_stop=capacity)
    candidate_count = np.uint64(0)
    size = expanded_count = interval_count = time = stage = 0
    while True:
        source_row, size = activate_sources(config, accumulator, buffers.node_flags, source_row, stop_row, time, size)
        stop_rank = append_open_candidates(buffers, candidate_count, accumulator.infection_order, size)
        if trace.is_enabled and is_inhibiting_rule(arrays.rule):
            interval_count = update_inhibition(arrays, keys, buffers, candidate_count, trace, interval_count, time)
        influence = buffers.accumulated_influence
        stop_rank = select_activated(arrays, keys, influence, accumulator, trace, stage, size, stop_rank)
        size = _commit_activations(config, run_index, accumulator, buffers, time, size, stop_rank)

        time += 1
        if expanded_count == size:
            if source_row == stop_row:
                break
            time = max(time, int(config.times[source_row]))  # No node is spreading, so skip to the next source.
        if size >= config.max_infected or time > config.max_time:
            break
        while time > arrays.end_times[stage]:
            stage += 1

        frontier = Frontier(start_rank=expanded_count, stop_rank=size, stage=stage)
        if is_cascade_rule(arrays.rule):
            rows, candidate_count = attempt_arcs(arrays, frontier, config.seed, run_index, accumulator, buffers, rows)
        else:
            rows = gather_arcs(arrays, frontier, accumulator, buffers, rows)
            candidate_count = _find_candidates(arrays, config, keys, frontier, accumulator, buffers, trace, rows)
        candidate_count = deduplicate_candidates(buffers, candidate_count)
        expanded_count = size
    _reset_buffers(arrays.rule, accumulator, buffers, size, rows)
    return size, interval_count


@inline_kernel
def _commit_activations(
    config: RunConfig,
    run_index: int,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    time: int,
    size: int,
    stop_rank: int,
) -> int:
    """Activate `infection_order[size:stop_rank]`, or a random subset up to `max_infected`, and return the new size."""
    order = accumulator.infection_order
    if stop_rank > config.max_infected:
        select_random_subset(order[size:stop_rank], config.max_infected - size, config.seed, run_index)
        stop_rank = config.max_infected
    for rank in range(size, stop_rank):
        buffers.node_flags[order[rank]] = CLOSED_FLAG
        accumulator.infection_times[rank] = time
    return stop_rank


@inline_kernel
def _find_candidates(
    arrays: OpinionArrays,
    config: RunConfig,
    keys: StreamKeys,
    frontier: Frontier,
    accumulator: RunAccumulator,
    buffers: InfluenceBuffers,
    trace: OpinionTrace,
    rows: ArcRows,
) -> np.uint64:
    """Accumulate the gathered `rows`, list the nodes that they may affect, and return the candidate count."""
    candidate_count = accumulate_and_screen(arrays, keys, buffers, rows)
    if trace.is_enabled:
        update_parents(arrays, frontier, accumulator, buffers, trace)
    # The screen covers positive activation only, so it omits inhibited and corrected nodes. It also changes the order
    # of the candidates, on which the truncation at `max_infected` depends.
    may_truncate = config.max_infected < len(buffers.node_flags)
    has_correction = arrays.rule == RULE_LT and rows.negative_start < rows.negative_stop
    if trace.is_enabled or may_truncate or has_correction:
        return list_all_heads(arrays, frontier, accumulator, buffers)
    return candidate_count


@inline_kernel
def _reset_buffers(
    rule: int, accumulator: RunAccumulator, buffers: InfluenceBuffers, size: int, last_rows: ArcRows
) -> None:
    """Clear the entries of `buffers` that a run of `size` nodes wrote. Blocked nodes stay closed."""
    for rank in range(size):
        buffers.node_flags[accumulator.infection_order[rank]] = 0
    positive_plane = WEIGHT_PLANE if is_threshold_rule(rule) else POSITIVE
    negative_plane = WEIGHT_PLANE if is_threshold_rule(rule) else NEGATIVE
    reset_influence(buffers, positive_plane, np.uint64(0), last_rows.positive_stop)
    reset_influence(buffers, negative_plane, last_rows.negative_start, np.uint64(len(buffers.arc_heads)))
