"""The inputs that the steps of the opinion kernel share."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel
from engine.randomness import derive_stream_key
from engine.spread.kernels.process import (
    CORRECTION_STREAM_OFFSET,
    INFLUENCE_STREAM,
    QUALITY_STREAM,
    THRESHOLD_STREAM,
)

# The activation rule, named after the model that uses it.
RULE_LT_PS = 0
RULE_LT = 1
RULE_IA = 2
RULE_WP = 3
RULE_IC_N = 4
RULE_IC = 5


class OpinionArrays(NamedTuple):
    """An opinion model on one network.

    Attributes
    ----------
    indptr, heads
        The arcs in CSR form. Unsigned, so that numba omits the check for a negative index.
    positive_weights, negative_weights
        Shape `(stage_count, arc_count)`: the weight or probability of an arc whose tail has that opinion.
    qualities, end_times
        By stage: the probability that an activated node is positive, and the stage's end time.
    rule
        One of the `RULE_*` constants.
    thresholds, slope
        Threshold rules only. Empty `thresholds` means a uniform draw for each node in each run.
    """

    indptr: IntArray
    heads: IntArray
    positive_weights: FloatArray
    negative_weights: FloatArray
    qualities: FloatArray
    end_times: FloatArray
    rule: int
    thresholds: FloatArray
    slope: float


class StreamKeys(NamedTuple):
    """The keys of one run's per-node random streams."""

    influence: np.uint64
    threshold: np.uint64
    quality: np.uint64
    correction_influence: np.uint64
    correction_threshold: np.uint64


@inline_kernel
def derive_stream_keys(seed: np.uint64, run_index: int) -> StreamKeys:
    """Return the stream keys of run `run_index`."""
    return StreamKeys(
        influence=derive_stream_key(seed, run_index, INFLUENCE_STREAM),
        threshold=derive_stream_key(seed, run_index, THRESHOLD_STREAM),
        quality=derive_stream_key(seed, run_index, QUALITY_STREAM),
        correction_influence=derive_stream_key(seed, run_index, INFLUENCE_STREAM + CORRECTION_STREAM_OFFSET),
        correction_threshold=derive_stream_key(seed, run_index, THRESHOLD_STREAM + CORRECTION_STREAM_OFFSET),
    )


@inline_kernel
def is_threshold_rule(rule: int) -> bool:
    """Return whether `rule` compares a sum of weights with a threshold (LT-PS and LT)."""
    return rule <= RULE_LT


@inline_kernel
def is_cascade_rule(rule: int) -> bool:
    """Return whether `rule` draws one independent attempt for each arc (IC-N and IC)."""
    return rule >= RULE_IC_N


@inline_kernel
def is_inhibiting_rule(rule: int) -> bool:
    """Return whether negative influence inhibits a node under `rule` (LT-PS, IA and WP)."""
    return rule != RULE_LT and not is_cascade_rule(rule)
