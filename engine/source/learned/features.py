"""The features of a snapshot's candidates, grouped by the kind of evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.source.learned.contributions import EvidenceKind
from engine.source.learned.index import Candidates, LocatorIndex
from engine.source.learned.record_sums import Statistic, Weighting, sum_records
from engine.source.learned.subgraph import compute_component_sizes, compute_harmonic_reach, extract_arcs


class FeatureGroup(NamedTuple):
    """The features of one kind of evidence, and the `count` and `total` of its contributions. One row a candidate."""

    values: FloatArray
    counts: FloatArray | IntArray
    totals: FloatArray | IntArray


type Features = dict[EvidenceKind, FeatureGroup]


def compute_features(
    index: LocatorIndex, snapshots: Sequence[Candidates], cascade_counts: IntArray, cutoff: int
) -> Features:
    """Return the features of the candidates of all `snapshots`, concatenated.

    Snapshot i reads the first `cascade_counts[i]` cascades, within the first `cutoff` events. No feature depends on
    the unit of time.
    """
    features = _compute_record_features(index, snapshots, cascade_counts, cutoff)
    if index.network is not None:
        features |= _compute_network_features(index.network, snapshots)
    return features


def stack_features(features: Features) -> FloatArray:
    return np.hstack([group.values for group in features.values()])


def _compute_record_features(
    index: LocatorIndex, snapshots: Sequence[Candidates], cascade_counts: IntArray, cutoff: int
) -> Features:
    results = [
        sum_records(index.history.events, index.records, snapshot.history_nodes, cascade_count, cutoff)
        for snapshot, cascade_count in zip(snapshots, cascade_counts.tolist(), strict=True)
    ]
    sums = np.concatenate(results).transpose(1, 2, 0)
    uniform = sums[Weighting.UNIFORM]
    slow = sums[Weighting.SLOW_DECAY]
    fast = sums[Weighting.FAST_DECAY]
    overlap = sums[Weighting.OVERLAP]
    similar = sums[Weighting.SIMILARITY]
    most_similar = sums[Weighting.HIGH_SIMILARITY]
    counts = uniform[Statistic.COUNT]
    pair_counts = overlap[Statistic.COUNT]
    first_adopter = [
        np.log1p(uniform[Statistic.FIRST]),
        np.log(fast[Statistic.FIRST] + 0.02),
        _compute_mean(uniform, Statistic.FIRST, 1),
        _compute_log_lift(uniform, Statistic.FIRST, 0.3),
        _compute_log_lift(slow, Statistic.FIRST, 0.2),
        _compute_log_lift(similar, Statistic.FIRST, 0.05),
    ]
    early_adopter = [
        _compute_mean(uniform, Statistic.RANK, 2),
        _compute_mean(uniform, Statistic.LOG_RANK, 2),
        _compute_mean(slow, Statistic.RANK, 1),
        _compute_log_lift(uniform, Statistic.TOP_THREE, 0.5),
    ]
    activity = [
        np.log1p(counts),
        counts == 0,
        np.log(fast[Statistic.COUNT] + 0.05),
        np.log(slow[Statistic.COUNT] + 0.1),
        _compute_mean(uniform, Statistic.LOG_SIZE, 1),
    ]
    precedence = [
        np.log1p(pair_counts),
        np.log(similar[Statistic.COUNT] + 0.05),
        _compute_mean(overlap, Statistic.CANDIDATE_RANK, 4),
        _compute_mean(similar, Statistic.CANDIDATE_RANK, 0.3),
        _compute_log_lift(similar, Statistic.LEADER, 0.1),
        _compute_log_lift(most_similar, Statistic.LEADER, 0.05),
    ]
    earlier_counts = np.repeat(cascade_counts, [len(snapshot.ids) for snapshot in snapshots])
    preceded_counts = pair_counts / 2 - overlap[Statistic.CANDIDATE_RANK]
    return {
        EvidenceKind.FIRST_ADOPTER: FeatureGroup(np.column_stack(first_adopter), uniform[Statistic.FIRST], counts),
        EvidenceKind.EARLY_ADOPTER: FeatureGroup(
            np.column_stack(early_adopter), uniform[Statistic.EARLIER_HALF], counts
        ),
        EvidenceKind.ACTIVITY: FeatureGroup(np.column_stack(activity), counts, earlier_counts),
        EvidenceKind.PRECEDENCE: FeatureGroup(np.column_stack(precedence), preceded_counts, pair_counts),
    }


def _compute_mean(sums: FloatArray, statistic: Statistic, pseudocount: float) -> FloatArray:
    """Return the weighted mean of `statistic`, shrunk toward 0."""
    means: FloatArray = sums[statistic] / (sums[Statistic.COUNT] + pseudocount)
    return means


def _compute_log_lift(sums: FloatArray, statistic: Statistic, pseudocount: float) -> FloatArray:
    """Return the log of the ratio of `statistic` to its expected value, shrunk toward 0."""
    log_lifts: FloatArray = np.log((sums[statistic] + pseudocount) / (sums[statistic + 1] + pseudocount))
    return log_lifts


def _compute_network_features(network: Network, snapshots: Sequence[Candidates]) -> Features:
    nodes = np.concatenate([snapshot.network_nodes for snapshot in snapshots])
    sizes = np.array([len(snapshot.ids) for snapshot in snapshots])
    # Isolated and absent nodes have the same features, because a log adds its later accounts as isolated nodes.
    out_degrees = np.where(nodes >= 0, network.out_degrees[nodes], 0)
    in_degrees = np.where(nodes >= 0, network.in_degrees[nodes], 0)
    local_indices = np.zeros(network.n_nodes, np.int32)
    out_counts, in_counts, *centralities = np.hstack(
        [_measure_subgraph(network, snapshot.network_nodes, local_indices) for snapshot in snapshots]
    )
    degree = [np.log1p(out_degrees), np.log1p(in_degrees), out_degrees + in_degrees == 0]
    snapshot_links = [
        np.log1p(out_counts),
        np.log1p(in_counts),
        out_counts / (out_degrees + 1),
        in_counts / (in_degrees + 1),
        in_counts == 0,
        *centralities,
    ]
    return {
        EvidenceKind.DEGREE: FeatureGroup(np.column_stack(degree), out_degrees, in_degrees),
        EvidenceKind.SNAPSHOT_LINKS: FeatureGroup(
            np.column_stack(snapshot_links), out_counts, np.repeat(sizes - 1, sizes)
        ),
    }


def _measure_subgraph(network: Network, nodes: IntArray, local_indices: IntArray) -> FloatArray:
    """Return rows of out-degrees, in-degrees and then centralities, in the subgraph that `nodes` induce."""
    node_count = len(nodes)
    tails, heads = extract_arcs(network.arcs.indptr, network.arcs.heads, nodes, local_indices)
    out_counts = np.bincount(tails, minlength=node_count)
    in_counts = np.bincount(heads, minlength=node_count)
    # The expected number of children, if each node's parent is a uniform draw from its infected in-neighbors.
    child_counts = np.bincount(tails, 1 / in_counts[heads], minlength=node_count)
    return np.array(
        [
            out_counts,
            in_counts,
            out_counts / out_counts.max(initial=1),
            child_counts / np.sqrt(node_count),
            np.log(compute_component_sizes(tails, heads, node_count)),
            np.log1p(compute_harmonic_reach(tails, heads, node_count)),
            np.log1p(compute_harmonic_reach(heads, tails, node_count)),
        ]
    )
