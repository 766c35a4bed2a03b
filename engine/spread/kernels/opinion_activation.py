"""The first half of a step of the opinion kernel: deciding which candidates become active or inhibited."""

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel
from engine.randomness import draw_uniform
from engine.spread.kernels.accumulator import RunAccumulator
from engine.spread.kernels.influence import (
    compute_independent_influence,
    compute_proportional_influence,
    compute_threshold_influence,
)
from engine.spread.kernels.influence_buffers import CLOSED_FLAG, NEGATIVE, POSITIVE, WEIGHT_PLANE, InfluenceBuffers
from engine.spread.kernels.opinion_arrays import (
    RULE_IA,
    RULE_LT,
    RULE_LT_PS,
    OpinionArrays,
    StreamKeys,
    is_cascade_rule,
    is_threshold_rule,
)
from engine.spread.kernels.opinion_trace import OpinionTrace, record_inhibition
from engine.spread.kernels.process import RunConfig


@inline_kernel
def activate_sources(
    config: RunConfig, accumulator: RunAccumulator, node_flags: IntArray, row: int, stop_row: int, time: int, size: int
) -> tuple[int, int]:
    """Activate the sources from `row` on that start before step `time + 1`. Return the next row and the new size."""
    while row < stop_row and config.times[row] < time + 1:
        source = np.uint32(config.sources[row])
        if node_flags[source] < CLOSED_FLAG:
            node_flags[source] = CLOSED_FLAG
            accumulator.infection_order[size] = source
            accumulator.infection_times[size] = time
            accumulator.parents[source] = -1
            accumulator.opinions[source] = config.opinions[row]
            size += 1
        row += 1
    return row, size


@inline_kernel
def append_open_candidates(buffers: InfluenceBuffers, candidate_count: np.uint64, order: IntArray, size: int) -> int:
    """Write the candidates that are not closed after `order[:size]`, and return the new length.

    Clears `CANDIDATE_FLAG` of every candidate.
    """
    for index in range(candidate_count):
        node = buffers.candidates[index]
        order[np.uint64(size)] = node
        size += buffers.node_flags[node] < CLOSED_FLAG
        buffers.node_flags[node] &= CLOSED_FLAG
    return size


@inline_kernel
def update_inhibition(
    arrays: OpinionArrays,
    keys: StreamKeys,
    buffers: InfluenceBuffers,
    candidate_count: np.uint64,
    trace: OpinionTrace,
    interval_count: int,
    time: int,
) -> int:
    """Record which candidates are inhibited at `time`, and return the new interval count."""
    for index in range(candidate_count):
        node = buffers.candidates[index]
        probability = _compute_influence(arrays, buffers.accumulated_influence, node, NEGATIVE, keys.threshold)
        is_open = buffers.node_flags[node] < CLOSED_FLAG
        is_inhibited = is_open and draw_uniform(keys.influence, node) > 1.0 - probability
        interval_count = record_inhibition(trace, interval_count, node, time, is_inhibited)
    return interval_count


@inline_kernel
def select_activated(
    arrays: OpinionArrays,
    keys: StreamKeys,
    influence: FloatArray,
    accumulator: RunAccumulator,
    trace: OpinionTrace,
    stage: int,
    size: int,
    stop_rank: int,
) -> int:
    """Compact `infection_order[size:stop_rank]` to the activated nodes, set their opinions, and return the new size."""
    order = accumulator.infection_order
    new_size = size
    for rank in range(size, stop_rank):
        node = order[np.uint64(rank)]
        is_positive = draw_uniform(keys.quality, node) < arrays.qualities[stage]
        if is_cascade_rule(arrays.rule):
            # Only the head of a successful attempt is a candidate.
            is_activated = True
            is_positive &= accumulator.opinions[accumulator.parents[node]] > 0
        else:
            probability = _compute_influence(arrays, influence, node, POSITIVE, keys.threshold)
            is_activated = draw_uniform(keys.influence, node) < probability
            if arrays.rule == RULE_LT and _is_corrected(arrays, keys, influence, node):
                is_activated = True
                is_positive = False
                accumulator.parents[node] = trace.correction_parents[node]
        accumulator.opinions[node] = 2 * is_positive - 1
        order[np.uint64(new_size)] = node
        new_size += is_activated
    return new_size


@inline_kernel
def _is_corrected(arrays: OpinionArrays, keys: StreamKeys, influence: FloatArray, node: int) -> bool:
    """LT: return whether the correction passes the threshold of `node`. It takes precedence over the rumor."""
    if not influence[WEIGHT_PLANE, node, NEGATIVE] > 0:
        return False
    probability = _compute_influence(arrays, influence, node, NEGATIVE, keys.correction_threshold)
    return draw_uniform(keys.correction_influence, node) < probability


@inline_kernel
def _compute_influence(
    arrays: OpinionArrays, influence: FloatArray, node: int, polarity: int, threshold_key: np.uint64
) -> float:
    """Return the probability that `node` is influenced with `polarity`, which is `POSITIVE` or `NEGATIVE`."""
    opposite = 1 - polarity
    if is_threshold_rule(arrays.rule):
        threshold = arrays.thresholds[node] if len(arrays.thresholds) else draw_uniform(threshold_key, node)
        weight = influence[WEIGHT_PLANE, node, polarity]
        if arrays.rule == RULE_LT_PS:
            weight -= influence[WEIGHT_PLANE, node, opposite]
        return compute_threshold_influence(weight, threshold, arrays.slope)
    own_failure = 1.0 - influence[polarity, node, 1]
    opposing_failure = 1.0 - influence[opposite, node, 1]
    if arrays.rule == RULE_IA:
        return compute_independent_influence(own_failure, opposing_failure)
    total_failure = own_failure * opposing_failure
    return compute_proportional_influence(influence[polarity, node, 0], influence[opposite, node, 0], total_failure)
