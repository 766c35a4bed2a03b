"""The influence that each node has accumulated, and a conservative screen for the nodes that it may activate.

A step first gathers its arcs and then accumulates them, in separate branchless loops, so that the processor overlaps
the cache misses of many nodes. The screen rejects most nodes, and never one that the exact formula would activate.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel
from engine.randomness import draw_uniform_float32

# The bits of `node_flags`.
CANDIDATE_FLAG = 1  # The node is in `candidates`.
CLOSED_FLAG = 2  # The node is active or blocked.

# Polarities, which are also the first two planes of `accumulated_influence`.
POSITIVE = 0
NEGATIVE = 1
WEIGHT_PLANE = 2

_FLOAT32_TOLERANCE = np.float32(1e-6)


class InfluenceBuffers(NamedTuple):
    """The working memory of the opinion kernel.

    Attributes
    ----------
    node_flags
        `CANDIDATE_FLAG` and `CLOSED_FLAG` of each node.
    accumulated_influence
        Shape `(3, n_nodes, 2)`, so that the values that one arc updates are adjacent in memory. IA and WP store
        `[polarity, node] = (Σp, 1 − Π(1 − p))`. LT-PS and LT store `[WEIGHT_PLANE, node, polarity] = Σw`. IC-N and IC
        store the priority of the best successful attempt in `[POSITIVE, node, 0]`.
    arc_heads, arc_weights
        The arcs gathered in this run: those with a positive tail from the front, and the others from the back.
    activation_deficits
        For each gathered positive arc, a lower bound on the further influence that its head needs.
    candidates
        The nodes that may be activated in this step.
    """

    node_flags: IntArray
    accumulated_influence: FloatArray
    arc_heads: IntArray
    arc_weights: FloatArray
    activation_deficits: NDArray[np.float32]
    candidates: IntArray

    @classmethod
    def allocate(cls, n_nodes: int, arc_count: int) -> Self:
        """Allocate cleared buffers."""
        capacity = arc_count + 2  # Branchless appends write one entry past each end's last arc.
        arc_heads, candidates = np.empty((2, capacity), np.uint32)
        return cls(
            node_flags=np.zeros(n_nodes, np.uint8),
            accumulated_influence=np.zeros((3, n_nodes, 2)),
            arc_heads=arc_heads,
            arc_weights=np.empty(capacity),
            activation_deficits=np.empty(capacity, np.float32),
            candidates=candidates,
        )


class ArcRows(NamedTuple):
    """The half-open ranges of rows that one step added to `arc_heads`."""

    positive_start: np.uint64
    positive_stop: np.uint64
    negative_start: np.uint64
    negative_stop: np.uint64


@inline_kernel
def accumulate_probabilities(buffers: InfluenceBuffers, rows: ArcRows, influence_key: np.uint64) -> None:
    """IA and WP: accumulate `rows`, and set their deficits. Activation requires a positive Σp above the node's draw."""
    influence = buffers.accumulated_influence
    deficits = buffers.activation_deficits
    for row in range(rows.negative_start, rows.negative_stop):
        head = buffers.arc_heads[row]
        probability = buffers.arc_weights[row]
        influence[NEGATIVE, head, 0] += probability
        influence[NEGATIVE, head, 1] += probability * (1.0 - influence[NEGATIVE, head, 1])
    for row in range(rows.positive_start, rows.positive_stop):
        head = buffers.arc_heads[row]
        probability = buffers.arc_weights[row]
        probability_sum = influence[POSITIVE, head, 0] + probability
        deficits[row] = probability_sum
        influence[POSITIVE, head, 0] = probability_sum
        influence[POSITIVE, head, 1] += probability * (1.0 - influence[POSITIVE, head, 1])
    for row in range(rows.positive_start, rows.positive_stop):
        draw = draw_uniform_float32(influence_key, buffers.arc_heads[row])
        deficits[row] = draw - deficits[row] - _FLOAT32_TOLERANCE


@inline_kernel
def initialize_threshold_deficits(
    buffers: InfluenceBuffers,
    rows: ArcRows,
    influence_key: np.uint64,
    threshold_key: np.uint64,
    thresholds: FloatArray,
    slope: float,
) -> None:
    """LT-PS and LT: set the deficits of `rows` to a lower bound on the net weight that activates each head.

    U < σ(slope · (f − θ)) implies f > θ + log(U) / slope.
    """
    deficits = buffers.activation_deficits
    if len(thresholds):
        for row in range(rows.positive_start, rows.positive_stop):
            deficits[row] = thresholds[buffers.arc_heads[row]]
    else:
        for row in range(rows.positive_start, rows.positive_stop):
            deficits[row] = draw_uniform_float32(threshold_key, buffers.arc_heads[row])
    log_scale = np.float32(0.6932 * 2.0**-23 / slope)  # 0.6932 is log(2), rounded up.
    for row in range(rows.positive_start, rows.positive_stop):
        draw = np.float32(draw_uniform_float32(influence_key, buffers.arc_heads[row]))
        # The bit pattern of a float32, minus the exponent bias, is a lower bound on 2**23 * log2 of its value.
        scaled_log = np.int32(draw.view(np.int32) - np.int32(127 << 23))
        deficits[row] = max(deficits[row] + log_scale * np.float32(scaled_log) - _FLOAT32_TOLERANCE, np.float32(0))


@inline_kernel
def accumulate_weights(buffers: InfluenceBuffers, rows: ArcRows, subtract_negative: bool) -> None:
    """LT-PS and LT: accumulate `rows`, and subtract each head's positive or net weight from its deficit."""
    influence = buffers.accumulated_influence
    for row in range(rows.negative_start, rows.negative_stop):
        influence[WEIGHT_PLANE, buffers.arc_heads[row], NEGATIVE] += buffers.arc_weights[row]
    for row in range(rows.positive_start, rows.positive_stop):
        head = buffers.arc_heads[row]
        weight = influence[WEIGHT_PLANE, head, POSITIVE] + buffers.arc_weights[row]
        influence[WEIGHT_PLANE, head, POSITIVE] = weight
        if subtract_negative:
            weight -= influence[WEIGHT_PLANE, head, NEGATIVE]
        buffers.activation_deficits[row] -= weight


@inline_kernel
def select_candidates(buffers: InfluenceBuffers, rows: ArcRows) -> np.uint64:
    """Write the heads of `rows` with a negative deficit to `candidates`, and return their number.

    This is a separate loop so that the accumulation has no data dependency on the count.
    """
    candidate_count = np.uint64(0)
    for row in range(rows.positive_start, rows.positive_stop):
        buffers.candidates[candidate_count] = buffers.arc_heads[row]
        candidate_count += np.uint64(buffers.activation_deficits[row] < 0)
    return candidate_count


@inline_kernel
def deduplicate_candidates(buffers: InfluenceBuffers, candidate_count: np.uint64) -> np.uint64:
    """Remove duplicates from `candidates[:candidate_count]` in place, and return the number of unique nodes.

    Preserves order and sets `CANDIDATE_FLAG` in `node_flags` for each node.
    """
    unique_count = np.uint64(0)
    for index in range(candidate_count):
        node = buffers.candidates[index]
        # Branchless compaction: always write, and increment `unique_count` only for a first occurrence.
        buffers.candidates[unique_count] = node
        unique_count += np.uint64(buffers.node_flags[node] & CANDIDATE_FLAG == 0)
        buffers.node_flags[node] |= CANDIDATE_FLAG
    return unique_count


@inline_kernel
def reset_influence(buffers: InfluenceBuffers, plane: int, start_row: np.uint64, stop_row: np.uint64) -> None:
    """Zero one `plane` of `accumulated_influence` for at least the nodes `arc_heads[start_row:stop_row]`."""
    influence = buffers.accumulated_influence
    n_nodes = influence.shape[1]
    if 2 * (stop_row - start_row) > n_nodes:  # A sequential pass is then faster than scattered writes.
        for node in range(np.uint64(n_nodes)):
            influence[plane, node, 0] = 0.0
            influence[plane, node, 1] = 0.0
    else:
        for row in range(start_row, stop_row):
            head = buffers.arc_heads[row]
            influence[plane, head, 0] = 0.0
            influence[plane, head, 1] = 0.0
