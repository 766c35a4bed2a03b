"""Kernels for the terms of the additive hazard model.

A link u → v adds `rate * profile[k]` to the hazard of v while the time since the adoption by u is in delay bin k. The
background is a weak link from every node, with one rate for each v. Simultaneous adopters add nothing to each other.
"""

from typing import NamedTuple

import numpy as np

from engine.analysis.inference.adoptions import Adoptions
from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel, kernel


class Totals(NamedTuple):
    """Sums over all adopters, at a rate of 1."""

    hazards: FloatArray  # by row: the background hazard at that adoption
    background_exposures: FloatArray  # by node: the integral of the background hazard while it had not adopted
    durations: FloatArray  # by node and bin: the time from its adoptions to the ends of their cascades


class Design(NamedTuple):
    """The likelihood of one node's adoptions, as a CSC matrix with a row per event and a column per candidate."""

    indptr: IntArray
    events: IntArray
    bins: IntArray
    durations: FloatArray  # by candidate and bin: the time for which the candidate had adopted and the node had not


@inline_kernel
def _find_bin(edges: FloatArray, delay: float) -> int:
    index = 0
    while index + 1 < len(edges) and edges[index + 1] < delay:
        index += 1
    return index


@inline_kernel
def _add_durations(durations: FloatArray, row: int, edges: FloatArray, delay: float, sign: float) -> None:
    """Add `sign` times the overlap of (0, `delay`] with each bin to `durations[row]`."""
    last = _find_bin(edges, delay)
    for index in range(last):
        durations[row, index] += sign * (edges[index + 1] - edges[index])
    durations[row, last] += sign * max(delay - edges[last], 0.0)


@kernel
def compute_totals(data: Adoptions, profile: FloatArray) -> Totals:
    """Return the totals in time linear in the number of adoptions, by treating `profile` as a sum of step functions."""
    times, edges = data.times, data.bin_edges
    node_count = len(data.node_indptr) - 1
    hazards = np.zeros(len(times))
    exposures = np.zeros(node_count)
    durations = np.zeros((node_count, len(edges)))
    total_exposure = 0.0
    for cascade, end_time in enumerate(data.end_times):
        start, stop = data.indptr[cascade], data.indptr[cascade + 1]
        for index, edge in enumerate(edges):
            step = profile[index] - (profile[index - 1] if index else 0.0)
            exposure = 0.0
            for row in range(start, stop):
                exposure += max(end_time - times[row] - edge, 0.0)
            total_exposure += step * exposure
            cursor = start
            time_sum = 0.0
            for row in range(start, stop):
                while times[row] - times[cursor] > edge:
                    time_sum += times[cursor]
                    cursor += 1
                hazards[row] += step * (cursor - start)
                exposures[data.nodes[row]] += step * ((cursor - start) * (times[row] - edge) - time_sum - exposure)
        for row in range(start, stop):
            _add_durations(durations, data.nodes[row], edges, end_time - times[row], 1.0)
    # The lower bounds remove rounding errors.
    return Totals(
        np.maximum(hazards, profile.min()), np.maximum(exposures + total_exposure, 1e-12 * total_exposure), durations
    )


@kernel
def select_candidates(
    data: Adoptions, profile: FloatArray, event_rows: IntArray, window: int, limit: int, shares: FloatArray
) -> IntArray:
    """Return up to `limit` nodes that precede `event_rows` most often, and more often than their activity predicts.

    Only the `window` latest predecessors of an event count. `shares` is a buffer of zeros, by node, and is restored.
    """
    found = np.empty(min(len(shares), len(event_rows) * window), np.int32)
    count = 0
    hazards = np.empty(window)
    for row in event_rows:
        start = data.indptr[data.cascades[row]]
        stop = start + np.searchsorted(data.times[start:row], data.times[row])
        start = max(start, stop - window)
        for other in range(start, stop):
            hazards[other - start] = profile[_find_bin(data.bin_edges, data.times[row] - data.times[other])]
        total = hazards[: stop - start].sum()
        for other in range(start, stop):
            node = data.nodes[other]
            if shares[node] == 0:
                found[count] = node
                count += 1
            shares[node] += hazards[other - start] / total
    scores = np.empty(count)
    for index in range(count):
        node = found[index]
        expected = len(event_rows) * (data.node_indptr[node + 1] - data.node_indptr[node]) / len(data.nodes)
        scores[index] = -shares[node] * np.log1p(shares[node] / expected)
        shares[node] = 0
    return found[np.argsort(scores, kind="mergesort")[:limit]]


@kernel
def build_design(data: Adoptions, totals: Totals, head: int, candidates: IntArray) -> Design:
    """Return the terms of the links from `candidates` to `head`. Events are numbered in the order of their rows."""
    node_indptr, node_rows = data.node_indptr, data.node_rows
    head_rows = node_rows[node_indptr[head] : node_indptr[head + 1]]
    capacity = 0
    for tail in candidates:
        capacity += min(len(head_rows), node_indptr[tail + 1] - node_indptr[tail])
    indptr = np.zeros(len(candidates) + 1, np.int64)
    events = np.empty(capacity, np.int32)
    bins = np.empty(capacity, np.int32)
    durations = totals.durations[candidates]
    count = 0
    for column, tail in enumerate(candidates):
        tail_rows = node_rows[node_indptr[tail] : node_indptr[tail + 1]]
        event = -1
        for row in head_rows:
            event += data.is_event[row]
            cascade = data.cascades[row]
            index = np.searchsorted(tail_rows, data.indptr[cascade])
            if index == len(tail_rows) or tail_rows[index] >= data.indptr[cascade + 1]:
                continue
            tail_time = data.times[tail_rows[index]]
            delay = data.times[row] - tail_time
            _add_durations(durations, column, data.bin_edges, data.end_times[cascade] - tail_time, -1.0)
            _add_durations(durations, column, data.bin_edges, delay, 1.0)
            if delay > 0 and data.is_event[row]:
                events[count] = event
                bins[count] = _find_bin(data.bin_edges, delay)
                count += 1
        indptr[column + 1] = count
    return Design(indptr, events[:count], bins[:count], np.maximum(durations, 0.0))
