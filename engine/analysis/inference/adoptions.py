"""The adoptions that links are inferred from, indexed by cascade and by node."""

from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray

MAX_BIN_COUNT = 16


class Adoptions(NamedTuple):
    """One row per adoption, sorted by cascade and time. Times count from the start of their cascade."""

    indptr: IntArray  # the rows of each cascade
    cascades: IntArray
    nodes: IntArray
    times: FloatArray
    is_event: BoolArray  # whether the adoption needs a parent: it is not at the start, and has no recorded one
    node_indptr: IntArray  # node v has the rows `node_rows[node_indptr[v]:node_indptr[v + 1]]`, by cascade
    node_rows: IntArray
    end_times: FloatArray  # the time at which each cascade is censored
    bin_edges: FloatArray  # bin k holds the delays in (`bin_edges[k]`, `bin_edges[k + 1]`]; the last is unbounded


def index_adoptions(cascades: IntArray, nodes: IntArray, times: FloatArray, has_parent: BoolArray) -> Adoptions:
    """Index sorted rows, at least one of which must follow its cascade's start. `nodes` must cover a range from 0."""
    _, cascades, sizes = np.unique(cascades, return_inverse=True, return_counts=True)
    indptr = np.concatenate([[0], sizes.cumsum()])
    times = times - times[indptr[:-1]][cascades]
    gaps = np.diff(times, prepend=0)
    is_later = gaps > 0
    durations = times[indptr[1:] - 1]

    # The data does not state when observation ended, so a cascade is censored when its last gap has passed again.
    last_gaps = durations - np.maximum.reduceat(np.where(times < durations[cascades], times, 0), indptr[:-1])
    end_times = durations + np.where(durations > 0, last_gaps, np.median(gaps[is_later]))

    # With an integer ratio, the edges are whole steps if times are discrete.
    first_edge = np.quantile(gaps[is_later], 0.2, method="lower")
    ratio = max(2.0, np.ceil((durations.max() / first_edge) ** (1 / (MAX_BIN_COUNT - 1))))
    edges = first_edge * ratio ** np.arange(MAX_BIN_COUNT - 1)
    return Adoptions(
        indptr=indptr,
        cascades=cascades.astype(np.int32),
        nodes=nodes.astype(np.int32),
        times=times,
        is_event=(times > 0) & ~has_parent,
        node_indptr=np.concatenate([[0], np.bincount(nodes).cumsum()]),
        node_rows=np.argsort(nodes, kind="stable").astype(np.int32),
        end_times=end_times,
        bin_edges=np.concatenate([[0], edges[edges < durations.max()]]),
    )
