"""The layout of a model's parameters in one flat vector.

Each node owns a contiguous segment: a positive and a negative value for each of its in-arcs, then its threshold.
"""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network


class PooledParameters(NamedTuple):
    """Parameter values that all arcs and nodes share."""

    positive: float
    negative: float
    threshold: float

    def to_vector(self, offsets: IntArray) -> FloatArray:
        """Return the parameter vector with these values in each segment that `offsets` delimits."""
        is_threshold = np.zeros(offsets[-1], np.bool_)
        is_threshold[offsets[1:] - 1] = True
        arc_count = (len(is_threshold) - len(offsets) + 1) // 2
        parameters = np.full(offsets[-1], self.threshold, np.float64)
        parameters[~is_threshold] = np.tile([self.positive, self.negative], arc_count)
        return parameters


def compute_offsets(network: Network, block: range) -> IntArray:
    """Return the start of the segment of each node in `block`, followed by the end of the last segment."""
    in_indptr = network.arcs.in_indptr[block.start : block.stop + 1].astype(np.int64)
    return 2 * in_indptr + np.arange(block.start, block.stop + 1)


def unpack_parameters(network: Network, parameters: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the positive and the negative value of each arc, and the threshold of each node."""
    threshold_indices = compute_offsets(network, range(network.n_nodes))[1:] - 1
    arc_values = np.empty((2, len(network.arcs.in_arcs)))
    arc_values[:, network.arcs.in_arcs] = np.delete(parameters, threshold_indices).reshape(-1, 2).T
    return arc_values[0], arc_values[1], parameters[threshold_indices]


def pack_parameters(network: Network, positive: FloatArray, negative: FloatArray, thresholds: FloatArray) -> FloatArray:
    """Return the parameter vector. The inverse of `unpack_parameters`."""
    slot_values = np.column_stack([positive, negative])[network.arcs.in_arcs].ravel()
    return np.insert(slot_values, 2 * network.arcs.in_indptr[1:].astype(np.int64), thresholds)
