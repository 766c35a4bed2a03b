"""A check of whether any infection order along the links agrees with the known times."""

import heapq
from dataclasses import replace

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.csgraph import breadth_first_order

from engine.source.components import Snapshot


def has_time_conflict(snapshot: Snapshot, observed_fraction: float) -> bool:
    """Return whether the known times permit no infection order, so that every source has likelihood 0.

    A snapshot that no order explains even without its times is scored per component, and is a conflict only where the
    times would then make the result certain.
    """
    if snapshot.times is None or permits_order(snapshot, observed_fraction):
        return False
    candidate_count = sum(int(component.prior.sum()) for component in snapshot.components)
    if candidate_count <= snapshot.source_count:
        return True
    return permits_order(replace(snapshot, times=None), observed_fraction)


def permits_order(snapshot: Snapshot, observed_fraction: float) -> bool:
    """Return whether `snapshot.source_count` sources can reach each infected node via no later node.

    Visits the infected nodes in order of time. One that is still unreached needs another source, and all its possible
    sources are then added at once. The count is exact on undirected links and a lower bound on directed ones, so False
    is always correct. With `observed_fraction` < 1, any node may be an intermediate node.
    """
    network = snapshot.network
    nodes = np.arange(network.n_nodes) if observed_fraction < 1 else np.sort(snapshot.infected)
    graph = network.to_adjacency((snapshot.rates > 0).astype(np.float64))[nodes][:, nodes]
    graph.eliminate_zeros()
    times = np.full(len(nodes), np.nan) if snapshot.times is None else snapshot.times[nodes]
    earliest_times = np.where(np.isnan(times), -np.inf, times)
    deadlines = np.where(np.isnan(times), np.inf, times)
    infected = np.searchsorted(nodes, snapshot.infected)

    queue: list[tuple[float, int]] = []
    is_queued, is_reached = np.zeros((2, len(nodes)), np.bool_)

    def enqueue_nodes(indices: np.ndarray) -> None:
        indices = indices[~is_queued[indices]]
        is_queued[indices] = True
        for entry in zip(earliest_times[indices].tolist(), indices.tolist(), strict=True):
            heapq.heappush(queue, entry)

    source_count = 0
    for node in infected[np.argsort(deadlines[infected])].tolist():
        while not is_reached[node] and queue and queue[0][0] <= deadlines[node]:
            _, sender = heapq.heappop(queue)
            is_reached[sender] = True
            enqueue_nodes(graph.indices[graph.indptr[sender] : graph.indptr[sender + 1]])
        if is_reached[node]:
            continue
        timely_arcs = diags_array((earliest_times <= deadlines[node]).astype(np.float64)) @ graph
        timely_arcs.eliminate_zeros()
        ancestors, _ = breadth_first_order(timely_arcs.T.tocsr(), node)
        sources = ancestors[snapshot.allowed_mask[nodes[ancestors]]]
        source_count += 1
        if source_count > snapshot.source_count or not len(sources):
            return False
        enqueue_nodes(sources)
    return True
