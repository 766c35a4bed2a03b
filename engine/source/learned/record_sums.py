"""Sums over each candidate's adoptions in earlier cascades."""

from enum import IntEnum

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.history import EventArrays
from engine.jit import kernel
from engine.source.learned.index import AdoptionRecords

_MAX_RECORDS_PER_NODE = 300
_MIN_RECORDS_PER_NODE = 8
_MAX_RECORDS_PER_SNAPSHOT = 50_000
_FAST_DECAY_CASCADE_COUNT = 30
_SLOW_DECAY_FRACTION = 0.15


class Weighting(IntEnum):
    """The weight of an earlier cascade."""

    UNIFORM = 0
    SLOW_DECAY = 1  # exponential in the fraction of the cascades that started since
    FAST_DECAY = 2  # hyperbolic in their number
    OVERLAP = 3  # the number of other candidates in it
    SIMILARITY = 4  # the squared cosine similarity to the snapshot, with slow decay
    HIGH_SIMILARITY = 5  # the fourth power of that similarity


class Statistic(IntEnum):
    """A value of one adoption. Each `EXPECTED_` value is the mean of the previous one if the order were random."""

    COUNT = 0
    FIRST = 1
    EXPECTED_FIRST = 2
    TOP_THREE = 3
    EXPECTED_TOP_THREE = 4
    LEADER = 5  # first among the candidates
    EXPECTED_LEADER = 6
    RANK = 7  # from -0.5 for the first adopter to 0.5 for the last
    LOG_RANK = 8
    CANDIDATE_RANK = 9  # as RANK, among the candidates
    EARLIER_HALF = 10
    LOG_SIZE = 11  # relative to the snapshot's size


_WEIGHTING_COUNT = len(Weighting)
_STATISTIC_COUNT = len(Statistic)


@kernel
def sum_records(
    events: EventArrays, records: AdoptionRecords, nodes: IntArray, cascade_count: int, cutoff: int
) -> FloatArray:
    """Sum over the latest adoptions of `nodes` in the first `cascade_count` cascades, before the event `cutoff`.

    The result is indexed by node, `Weighting` and `Statistic`.
    """
    rows, owners = _select_records(records, nodes, cascade_count, cutoff)
    order = np.argsort(records.cascades[rows].astype(np.int64) * cutoff + records.events[rows])
    rows = rows[order]
    owners = owners[order]
    sums = np.zeros((len(nodes), _WEIGHTING_COUNT, _STATISTIC_COUNT))
    weights = np.empty(_WEIGHTING_COUNT)
    values = np.empty(_STATISTIC_COUNT)
    stop = 0
    while stop < len(rows):
        start = stop
        cascade = records.cascades[rows[start]]
        while stop < len(rows) and records.cascades[rows[stop]] == cascade:
            stop += 1
        size = count_adopters(events, cascade, cutoff)
        if size < 2:
            continue
        overlap = stop - start
        _fill_weights(weights, cascade_count - cascade, cascade_count, overlap - 1, size * len(nodes))
        values[Statistic.COUNT.value] = 1
        values[Statistic.EXPECTED_FIRST.value] = 1 / size
        values[Statistic.EXPECTED_TOP_THREE.value] = min(3 / size, 1)
        values[Statistic.EXPECTED_LEADER.value] = 1 / overlap
        values[Statistic.LOG_SIZE.value] = np.log(size / len(nodes))
        tie_start = tie_stop = start
        for index in range(start, stop):
            rank = records.ranks[rows[index]]
            if index == tie_stop:
                tie_start = index
                while tie_stop < stop and records.ranks[rows[tie_stop]] == rank:
                    tie_stop += 1
            candidate_rank = (tie_start + tie_stop - 1) / 2 - start
            values[Statistic.FIRST.value] = records.first_fractions[rows[index]]
            values[Statistic.TOP_THREE.value] = rank < 3
            values[Statistic.LEADER.value] = (tie_start == start) / (tie_stop - tie_start)
            values[Statistic.RANK.value] = rank / (size - 1) - 0.5
            values[Statistic.LOG_RANK.value] = np.log((rank + 1) / size) + 0.85  # centered for typical sizes
            values[Statistic.CANDIDATE_RANK.value] = candidate_rank / max(overlap - 1, 1) - 0.5
            values[Statistic.EARLIER_HALF.value] = rank < (size - 1) / 2
            for weighting in range(_WEIGHTING_COUNT):
                for statistic in range(_STATISTIC_COUNT):
                    sums[owners[index], weighting, statistic] += weights[weighting] * values[statistic]
    return sums


@kernel
def count_adopters(events: EventArrays, cascade: int, cutoff: int) -> int:
    """Return the size of `cascade` within the first `cutoff` events."""
    members = events.cascade_events[events.cascade_indptr[cascade] : events.cascade_indptr[cascade + 1]]
    return len(members) if members[-1] < cutoff else int(np.searchsorted(members, cutoff))


@kernel
def _fill_weights(weights: FloatArray, age: int, cascade_count: int, other_count: int, size_product: int) -> None:
    slow_decay = np.exp(-age / (_SLOW_DECAY_FRACTION * cascade_count + 1))
    similarity = 10 * other_count**2 / size_product
    weights[Weighting.UNIFORM.value] = 1
    weights[Weighting.SLOW_DECAY.value] = slow_decay
    weights[Weighting.FAST_DECAY.value] = 1 / (1 + age / _FAST_DECAY_CASCADE_COUNT)
    weights[Weighting.OVERLAP.value] = other_count
    weights[Weighting.SIMILARITY.value] = similarity * (0.3 + slow_decay)
    weights[Weighting.HIGH_SIMILARITY.value] = similarity**2


@kernel
def _select_records(
    records: AdoptionRecords, nodes: IntArray, cascade_count: int, cutoff: int
) -> tuple[IntArray, IntArray]:
    """Return the selected rows of `records`, and the index in `nodes` of each."""
    limit = min(max(_MAX_RECORDS_PER_SNAPSHOT // len(nodes), _MIN_RECORDS_PER_NODE), _MAX_RECORDS_PER_NODE)
    rows = np.empty(limit * len(nodes), np.int64)
    owners = np.empty(limit * len(nodes), np.int64)
    row_count = 0
    for owner, node in enumerate(nodes):
        if node < 0:
            continue
        start = records.indptr[node]
        stop = start + np.searchsorted(records.cascades[start : records.indptr[node + 1]], cascade_count)
        max_row_count = row_count + limit
        for row in range(stop - 1, start - 1, -1):
            if row_count == max_row_count:
                break
            if records.events[row] < cutoff:
                rows[row_count] = row
                owners[row_count] = owner
                row_count += 1
    return rows[:row_count], owners[:row_count]
