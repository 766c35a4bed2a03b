"""Imputation of interests for nodes that have no text."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve_triangular

from engine.arrays import BoolArray, FloatArray
from engine.data.network import Network


class Imputation(NamedTuple):
    interests: FloatArray
    neighbor_imputed_count: int
    mean_imputed_count: int


def impute_interests(network: Network, interests: FloatArray, is_known: BoolArray) -> Imputation:
    """Fill in the rows of `interests` where `is_known` is False.

    A node gets the weighted mean of its neighbors that are one hop closer to a known node. A node with no path to a
    known node gets the mean of the known rows.
    """
    if is_known.all():
        return Imputation(interests, neighbor_imputed_count=0, mean_imputed_count=0)
    adjacency = network.to_symmetric_adjacency().tocoo()
    hops = dijkstra(adjacency, indices=np.flatnonzero(is_known), unweighted=True, min_only=True)
    is_unreachable = np.isinf(hops)
    fixed_interests = np.where(is_known[:, None], interests, 0.0)
    fixed_interests[is_unreachable] = interests[is_known].mean(axis=0)

    is_closer = hops[adjacency.col] < hops[adjacency.row]
    target_nodes = adjacency.row[is_closer]
    donor_nodes = adjacency.col[is_closer]
    weights = adjacency.data[is_closer]
    weights = weights / np.bincount(target_nodes, weights)[target_nodes]

    # Sorted by hops, each node depends only on earlier nodes, so the system is triangular.
    order = np.argsort(hops, kind="stable")
    ranks = np.argsort(order)
    averaging = csr_array((weights, (ranks[target_nodes], ranks[donor_nodes])), shape=adjacency.shape)
    system = (eye_array(network.n_nodes) - averaging).tocsc()
    system.indices = system.indices.astype(np.int32)
    system.indptr = system.indptr.astype(np.int32)
    solution = np.asarray(spsolve_triangular(system, fixed_interests[order], unit_diagonal=True), np.float64)
    return Imputation(
        interests=solution[ranks],
        neighbor_imputed_count=int((~is_known & ~is_unreachable).sum()),
        mean_imputed_count=int(is_unreachable.sum()),
    )
