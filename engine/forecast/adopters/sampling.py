"""Training examples for a sampled softmax: the true next adopter of past prefixes, among sampled negatives."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.data.history import EventArrays
from engine.forecast.adopters import affinity
from engine.forecast.adopters.activity import count_node_events
from engine.forecast.adopters.affinity import MAX_QUERY_LENGTH, AffinityBuffers, Query, compute_affinities
from engine.forecast.adopters.features import fill_features
from engine.forecast.adopters.index import Adjacency, NodeActivity, TermIndex
from engine.jit import kernel

# Negatives come in equal parts from the adopters in each of these windows of latest events, from all candidates
# uniformly, and (two parts) from the nodes with an affinity to the prefix.
_EVENT_WINDOWS = (100, 3_000, 2**31)
_UNIFORM_PART = 3
_PART_COUNT = 6


@kernel
def sample_examples(
    events: EventArrays,
    adjacency: Adjacency,
    terms: TermIndex,
    activity: NodeActivity,
    targets: IntArray,
    cutoffs: IntArray,
    known_counts: IntArray,
    buffers: AffinityBuffers,
    draws: FloatArray,
    features: NDArray[np.float32],
    offsets: NDArray[np.float32],
) -> None:
    """Fill `features` and `offsets` (see `fit_scorer`) for each event in `targets`, whose node is candidate 0.

    `cutoffs` and `known_counts` are the numbers of events and of nodes before each target's previous adoption.
    `draws` has a uniform number for each candidate of each target.
    """
    in_prefix = np.zeros(len(buffers.is_touched), np.bool_)
    weights = np.zeros(len(buffers.is_touched))
    for example, target in enumerate(targets):
        query = _build_query(events, terms, target, cutoffs[example])
        compute_affinities(events, adjacency, terms, query, buffers)
        in_prefix[query.nodes] = True
        touched_nodes = buffers.touched_nodes[: buffers.counts[0]]
        for node in touched_nodes:
            weights[node] = 0.0 if in_prefix[node] else _compute_proposal_weight(buffers.features[node])
        cumulative_weights = np.cumsum(weights[touched_nodes])
        total_weight = cumulative_weights[-1] if len(touched_nodes) else 0.0
        known_count = known_counts[example]
        uniform_count = known_count + len(adjacency.linked_nodes)

        candidates = np.full(features.shape[1], events.nodes[target], np.int32)
        for slot in range(1, len(candidates)):
            part = slot % _PART_COUNT
            draw = draws[example, slot]
            if part < len(_EVENT_WINDOWS):
                candidates[slot] = events.nodes[query.cutoff - 1 - int(draw * min(query.cutoff, _EVENT_WINDOWS[part]))]
            elif part == _UNIFORM_PART or total_weight == 0:
                index = int(draw * uniform_count)
                candidates[slot] = index if index < known_count else adjacency.linked_nodes[index - known_count]
            else:
                candidates[slot] = touched_nodes[np.searchsorted(cumulative_weights, draw * total_weight)]

        for slot, node in enumerate(candidates):
            uniform_probability = (int(node < known_count) + int(adjacency.is_linked[node])) / uniform_count
            affinity_probability = weights[node] / total_weight if total_weight else uniform_probability
            window_probability = _sum_window_shares(events, int(node), query.cutoff)
            proposal = uniform_probability + 2 * affinity_probability + window_probability
            offsets[example, slot] = -np.inf if in_prefix[node] else -np.log(proposal)
        fill_features(events, adjacency, activity, query, buffers, candidates, features[example])
        in_prefix[query.nodes] = False
        weights[touched_nodes] = 0


@kernel
def _build_query(events: EventArrays, terms: TermIndex, target: int, cutoff: int) -> Query:
    # 64-bit, as in a query from Python, so that the kernels are compiled for one type of `Query`.
    cascade: int = np.int64(events.cascades[target])  # type: ignore[assignment]
    length: int = np.int64(events.positions[target])  # type: ignore[assignment]
    members = events.cascade_events[events.cascade_indptr[cascade] :]
    latest = members[max(length - MAX_QUERY_LENGTH, 0) : length]
    return Query(
        nodes=events.nodes[latest],
        times=events.times[latest],
        length=length,
        start_time=events.times[members[0]],
        now=events.times[latest[-1]],
        terms=terms.cascade_terms[terms.cascade_indptr[cascade] : terms.cascade_indptr[cascade + 1]],
        cutoff=cutoff,
        cascade=cascade,
    )


@kernel
def _compute_proposal_weight(affinities: NDArray[np.float32]) -> float:
    """Return a positive weight that favors the nodes that a fitted model is likely to rank high."""
    return float(
        1e-6
        + affinities[affinity.SOON_AFTER_LATEST]
        + affinities[affinity.LINKS_FROM_LATEST]
        + 0.3 * affinities[affinity.MOST_SIMILAR_CASCADES]
        + 0.3 * affinities[affinity.RECENT_SIMILAR_CASCADES]
        + 0.1 * affinities[affinity.SIMILAR_CASCADES]
    )


@kernel
def _sum_window_shares(events: EventArrays, node: int, cutoff: int) -> float:
    """Return the sum, over `_EVENT_WINDOWS`, of the fraction of the window's events that are `node`'s."""
    event_count = count_node_events(events, node, cutoff)
    total = 0.0
    for window in _EVENT_WINDOWS:
        total += (event_count - count_node_events(events, node, max(cutoff - window, 0))) / min(cutoff, window)
    return total
