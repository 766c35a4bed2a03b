"""Features that relate each candidate to the adopters so far, from the events before a cutoff.

Only the nodes that these features touch are written, so the cost of a query does not grow with the node count.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.history import EventArrays
from engine.forecast.adopters.index import Adjacency, TermIndex
from engine.jit import kernel

# Columns of `AffinityBuffers.features`. LAST is the last adopter, and LATEST the latest few, weighted by recency.
(
    NEXT_AFTER_LAST,
    SOON_AFTER_LAST,
    BEFORE_LAST,
    RECENTLY_AFTER_LAST,
    SOON_AFTER_LATEST,
    BEFORE_LATEST,
    RECENTLY_NEAR_LATEST,
    SIMILAR_CASCADES,
    MOST_SIMILAR_CASCADES,
    RECENT_SIMILAR_CASCADES,
    LATER_IN_SIMILAR_CASCADES,
    ALIGNED_IN_SIMILAR_CASCADES,
    SIMILAR_TEXTS,
    LINK_FROM_LAST,
    LINKS_FROM_LATEST,
    LINKS_FROM_PREFIX,
    LINKS_TO_PREFIX,
) = range(17)
AFFINITY_FEATURE_COUNT = 17

MAX_QUERY_LENGTH = 1_000
_MAX_PREFIX_NODES = 40  # the first adopter and the latest ones
_MAX_SEQUENCE_NODES = 8  # the latest adopters, whose neighbors in past cascades are counted
_MAX_NODE_EVENTS = 128  # the latest events of each of those nodes
_WINDOW = 8  # positions in a cascade
_MAX_SIMILAR_CASCADES = 64
_SIZE_EXPONENT = 0.35  # discounts large cascades, which overlap any prefix
_MAX_CASCADE_MEMBERS = 200
_MAX_NEIGHBORS = 2_000
_MAX_TERM_CASCADES = 500
_RECENT_EVENT_COUNT = 3_000.0  # ages are counted in events, which suits any time scale


class Query(NamedTuple):
    """A prefix, as the kernels read it."""

    nodes: IntArray  # the latest `MAX_QUERY_LENGTH` adopters, with -1 for an unknown node
    times: FloatArray
    length: int  # of the whole prefix
    start_time: float
    now: float  # at or after the last adoption
    terms: IntArray
    cutoff: int  # the number of events that may be read
    cascade: int  # the history's own copy of this cascade, which is no evidence about it, or -1


class AffinityBuffers(NamedTuple):
    features: NDArray[np.float32]  # a row for each node
    is_touched: BoolArray
    touched_nodes: IntArray
    similarities: FloatArray  # of each cascade to the query
    anchors: IntArray  # in each cascade, the position of the query's latest adopter that is in it
    touched_cascades: IntArray
    counts: IntArray  # the used lengths of `touched_nodes` and `touched_cascades`


def create_affinity_buffers(node_count: int, cascade_count: int) -> AffinityBuffers:
    return AffinityBuffers(
        features=np.zeros((node_count, AFFINITY_FEATURE_COUNT), np.float32),
        is_touched=np.zeros(node_count, np.bool_),
        touched_nodes=np.empty(node_count, np.int32),
        similarities=np.zeros(cascade_count),
        anchors=np.zeros(cascade_count, np.int32),
        touched_cascades=np.empty(cascade_count, np.int32),
        counts=np.zeros(2, np.int64),
    )


@kernel
def compute_affinities(
    events: EventArrays, adjacency: Adjacency, terms: TermIndex, query: Query, buffers: AffinityBuffers
) -> None:
    """Overwrite `buffers.features` with the features of `query`."""
    for node in buffers.touched_nodes[: buffers.counts[0]]:
        buffers.features[node] = 0
        buffers.is_touched[node] = False
    buffers.counts[0] = 0

    length = len(query.nodes)
    for lag in range(min(length, _MAX_PREFIX_NODES)):
        index = 0 if lag == _MAX_PREFIX_NODES - 1 else length - 1 - lag
        node = query.nodes[index]
        if node < 0:
            continue
        _add_links(adjacency, node, lag, buffers)
        if node < len(events.node_indptr) - 1:
            _add_past_adoptions(events, node, lag, query.cutoff, query.cascade, buffers)
    _add_similar_cascades(events, query.cutoff, False, buffers)
    _match_terms(events, terms, query, buffers)
    _add_similar_cascades(events, query.cutoff, True, buffers)


@kernel
def _add_links(adjacency: Adjacency, node: int, lag: int, buffers: AffinityBuffers) -> None:
    features, is_touched, touched_nodes, _, _, _, counts = buffers
    neighbors = adjacency.out_nodes[adjacency.out_indptr[node] : adjacency.out_indptr[node + 1]]
    for neighbor in neighbors[:_MAX_NEIGHBORS]:
        _touch(neighbor, is_touched, touched_nodes, counts)
        features[neighbor, LINK_FROM_LAST] += lag == 0
        features[neighbor, LINKS_FROM_LATEST] += 1 / ((1 + lag) * np.sqrt(len(neighbors)))
        features[neighbor, LINKS_FROM_PREFIX] += 1
    for neighbor in adjacency.in_nodes[adjacency.in_indptr[node] : adjacency.in_indptr[node + 1]][:_MAX_NEIGHBORS]:
        _touch(neighbor, is_touched, touched_nodes, counts)
        features[neighbor, LINKS_TO_PREFIX] += 1 / (1 + lag)


@kernel
def _add_past_adoptions(
    events: EventArrays, node: int, lag: int, cutoff: int, own_cascade: int, buffers: AffinityBuffers
) -> None:
    """Count who adopted around `node` in its earlier cascades, and add to the similarity of those cascades."""
    _, nodes, cascades, positions, cascade_indptr, cascade_events, node_indptr, node_events = events
    features, is_touched, touched_nodes, similarities, anchors, touched_cascades, counts = buffers
    past_events = node_events[node_indptr[node] : node_indptr[node + 1]]
    past_count = np.searchsorted(past_events, cutoff)
    rarity = 1 / np.sqrt(1 + past_count)
    lag_weight = 1 / (1 + lag)
    for event in past_events[max(past_count - _MAX_NODE_EVENTS, 0) : past_count]:
        cascade = cascades[event]
        position = positions[event]
        if cascade == own_cascade:
            continue
        if similarities[cascade] == 0:
            touched_cascades[counts[1]] = cascade
            counts[1] += 1
            anchors[cascade] = position
        similarities[cascade] += np.sqrt(rarity * lag_weight)
        if lag >= _MAX_SEQUENCE_NODES:
            continue
        start = cascade_indptr[cascade]
        recency = np.exp((event - cutoff) / _RECENT_EVENT_COUNT)
        for other_position in range(max(position - _WINDOW, 0), position + _WINDOW + 1):
            row = start + other_position
            if row >= cascade_indptr[cascade + 1] or cascade_events[row] >= cutoff:
                break
            offset = other_position - position
            if offset == 0:
                continue
            other = nodes[cascade_events[row]]
            closeness = 1 / abs(offset)
            _touch(other, is_touched, touched_nodes, counts)
            features[other, SOON_AFTER_LATEST if offset > 0 else BEFORE_LATEST] += closeness * lag_weight * rarity
            features[other, RECENTLY_NEAR_LATEST] += closeness * lag_weight * recency
            if lag == 0:
                features[other, NEXT_AFTER_LAST] += offset == 1
                features[other, SOON_AFTER_LAST if offset > 0 else BEFORE_LAST] += closeness * rarity
                features[other, RECENTLY_AFTER_LAST] += (offset > 0) * closeness * recency


@kernel
def _match_terms(events: EventArrays, terms: TermIndex, query: Query, buffers: AffinityBuffers) -> None:
    """Set each earlier cascade's similarity to the weight of the words that its text shares with the query's."""
    for term in query.terms:
        cascades = terms.term_cascades[terms.term_indptr[term] : terms.term_indptr[term + 1]]
        started_count = _count_started_cascades(events, cascades, query.cutoff)
        for cascade in cascades[max(started_count - _MAX_TERM_CASCADES, 0) : started_count]:
            if cascade == query.cascade:
                continue
            if buffers.similarities[cascade] == 0:
                buffers.touched_cascades[buffers.counts[1]] = cascade
                buffers.counts[1] += 1
                buffers.anchors[cascade] = 0
            buffers.similarities[cascade] += 1 / np.sqrt(started_count)


@kernel
def _count_started_cascades(events: EventArrays, cascades: IntArray, cutoff: int) -> int:
    """Return how many of the ascending `cascades` began before the event `cutoff`, by binary search."""
    low = 0
    high = len(cascades)
    while low < high:
        middle = (low + high) // 2
        if events.cascade_events[events.cascade_indptr[cascades[middle]]] < cutoff:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _add_similar_cascades(events: EventArrays, cutoff: int, by_text: bool, buffers: AffinityBuffers) -> None:
    """Credit the members of the most similar cascades, and reset the similarities."""
    _, nodes, _, _, cascade_indptr, cascade_events, _, _ = events
    features, is_touched, touched_nodes, similarities, anchors, touched_cascades, counts = buffers
    cascades = touched_cascades[: counts[1]]
    sizes = np.empty(len(cascades), np.int64)
    scores = np.empty(len(cascades))
    for index, cascade in enumerate(cascades):
        sizes[index] = np.searchsorted(cascade_events[cascade_indptr[cascade] : cascade_indptr[cascade + 1]], cutoff)
        scores[index] = similarities[cascade] / (1.0 if by_text else (4 + sizes[index]) ** _SIZE_EXPONENT)
        similarities[cascade] = 0
    counts[1] = 0

    for index in np.argsort(-scores)[:_MAX_SIMILAR_CASCADES]:
        cascade = cascades[index]
        score = scores[index]
        anchor = anchors[cascade]
        first_position = max(min(anchor - _MAX_CASCADE_MEMBERS // 3, sizes[index] - _MAX_CASCADE_MEMBERS), 0)
        for position in range(first_position, min(first_position + _MAX_CASCADE_MEMBERS, sizes[index])):
            event = cascade_events[cascade_indptr[cascade] + position]
            member = nodes[event]
            _touch(member, is_touched, touched_nodes, counts)
            if by_text:
                features[member, SIMILAR_TEXTS] += score
                continue
            features[member, SIMILAR_CASCADES] += score
            features[member, MOST_SIMILAR_CASCADES] += score**4
            features[member, RECENT_SIMILAR_CASCADES] += score**2 / (1 + 10 * (cutoff - event) / _RECENT_EVENT_COUNT)
            if position > anchor:
                features[member, LATER_IN_SIMILAR_CASCADES] += score**2
                features[member, ALIGNED_IN_SIMILAR_CASCADES] += score**4 / (position - anchor)


@kernel
def _touch(node: int, is_touched: BoolArray, touched_nodes: IntArray, counts: IntArray) -> None:
    if not is_touched[node]:
        is_touched[node] = True
        touched_nodes[counts[0]] = node
        counts[0] += 1
