"""Detection of the history's own copy of a snapshot, which would leak its source."""

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.history import EventArrays
from engine.jit import kernel
from engine.source.learned.index import AdoptionRecords
from engine.source.learned.record_sums import count_adopters

NO_MATCH = -1
_MIN_OVERLAP_FRACTION = 0.9
_MIN_SAMPLE_FRACTION = 0.4
_MAX_CLOSE_COINCIDENCES = 1e-2
_MAX_SPARSE_COINCIDENCES = 1e-10  # far lower, because the same few nodes often recur inside large cascades


@kernel
def find_matching_cascade(events: EventArrays, records: AdoptionRecords, nodes: IntArray, cutoff: int) -> int:
    """Return the earliest cascade that `nodes` may be a snapshot of, within the first `cutoff` events, or `NO_MATCH`.

    A cascade matches if it begins with exactly `nodes`. It also matches if it holds all of `nodes`, begins with nearly
    the same nodes, or is a majority of them, unless their activity makes that a plausible coincidence. The test of a
    cascade reads only that cascade and the events before its start, so later cascades cannot change the result.
    """
    overlaps = np.zeros(len(events.cascade_indptr) - 1, np.int32)
    is_infected = np.zeros(len(records.indptr) - 1, np.bool_)
    for node in nodes[nodes >= 0]:
        is_infected[node] = True
        for row in range(records.indptr[node], records.indptr[node + 1]):
            overlaps[records.cascades[row]] += records.events[row] < cutoff
    for cascade in np.flatnonzero(2 * overlaps > len(nodes)):
        overlap = overlaps[cascade]
        start = events.cascade_indptr[cascade]
        members = events.cascade_events[start : start + count_adopters(events, int(cascade), cutoff)]
        prefix_size = _measure_prefix(events, members, is_infected)
        if overlap == len(nodes) == prefix_size:
            return int(cascade)
        is_subset = overlap == len(nodes)
        is_close = (
            (is_subset and overlap >= _MIN_SAMPLE_FRACTION * prefix_size)
            or overlap >= _MIN_OVERLAP_FRACTION * max(len(nodes), prefix_size)
            or overlap == len(members)
        )
        max_expected_count = _MAX_CLOSE_COINCIDENCES if is_close else _MAX_SPARSE_COINCIDENCES
        if (is_close or is_subset) and _estimate_coincidences(events, members, is_infected) < max_expected_count:
            return int(cascade)
    return NO_MATCH


@kernel
def _measure_prefix(events: EventArrays, members: IntArray, is_infected: BoolArray) -> int:
    """Return the number of `members` that are infected, or strictly precede an infected one."""
    member_mask = is_infected[events.nodes[members]]
    times = events.times[members]
    return int((member_mask | (times < times[member_mask][-1])).sum())


@kernel
def _estimate_coincidences(events: EventArrays, members: IntArray, is_infected: BoolArray) -> float:
    """Return the expected number of cascades so far that hold the infected `members`, if nodes are independent."""
    expected_count = events.cascades[members[0]] + 1.0
    for event in members:
        node = events.nodes[event]
        if is_infected[node]:
            node_events = events.node_events[events.node_indptr[node] : events.node_indptr[node + 1]]
            activity = (np.searchsorted(node_events, members[0]) + 1) / (members[0] + len(members))
            expected_count *= -np.expm1(-activity * len(members))
    return float(expected_count)
