"""Deterministic node positions for drawing a network.

SciPy and numba are slow to import, and a stored `Layout` needs neither, so the functions import them on first use.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray, freeze_arrays
from engine.data.network import Network
from engine.progress import Progress, report_progress, scale_progress

_COMPONENT_GAP = 1.5
_HORIZONTAL_STRETCH = 1.12
_ASPECT_RATIO = 1.6
_MIN_NODE_DISTANCE = 1.15
_MIN_DISTINCT_FRACTION = 0.8  # of the nodes, for stored positions to be used


@dataclass(frozen=True, eq=False)
class Layout:
    """The node positions of one network. Returned by `lay_out`.

    Attributes
    ----------
    fingerprint : str
        The fingerprint of the network.
    positions : ndarray of shape (n_nodes, 2)
        The coordinates in the order of `network.ids`, scaled so that the closest nodes are about 1 apart.
    """

    fingerprint: str
    positions: FloatArray

    def __post_init__(self) -> None:
        freeze_arrays(self.positions)


def lay_out(network: Network, *, progress: Progress = None) -> Layout:
    """Compute a deterministic position for each node.

    If the node table has the columns x and y, they are rescaled and used. Otherwise each connected component is
    embedded so that its communities form clusters, and the components are packed by descending size.

    Parameters
    ----------
    network : Network
        The network to lay out.
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.

    Returns
    -------
    Layout
        The positions.

    References
    ----------
    Brandes and Pich (2006). Eigensolver methods for progressive multidimensional scaling of large data.

    Tang, Liu, Zhang and Mei (2016). Visualizing large-scale and high-dimensional data.

    Examples
    --------
    >>> import networkx as nx
    >>> lay_out(Network.from_networkx(nx.path_graph(3))).positions.shape
    (3, 2)
    """
    stored_positions = read_stored_positions(network)
    if stored_positions is not None:
        return Layout(network.fingerprint, _rescale_positions(stored_positions))

    from scipy.sparse.csgraph import connected_components

    from engine.graph.communities import detect_communities
    from engine.graph.embedding import compute_embedding

    adjacency = network.to_symmetric_adjacency()
    _, components = connected_components(adjacency, directed=False)
    sizes = np.bincount(components)
    order = np.lexsort((components, -sizes[components]))
    component_indptr = np.concatenate([[0], np.sort(sizes)[::-1].cumsum()])
    communities = detect_communities(network)[order]
    adjacency = adjacency[order][:, order]

    positions = compute_embedding(adjacency, component_indptr, communities, scale_progress(progress, 0, 0.7))
    positions = _normalize_components(positions, component_indptr)
    positions = _pack_components(positions, component_indptr)
    positions = _remove_overlaps(positions, scale_progress(progress, 0.7, 1))
    return Layout(network.fingerprint, positions[np.argsort(order)].round(2))


def read_stored_positions(network: Network) -> FloatArray | None:
    """Return the node columns x and y, with NaN where missing, or None unless most nodes have distinct positions."""
    columns = [column for axis in "xy" if (column := network.find_column(axis)) is not None]
    if len(columns) < 2:
        return None
    texts = (network.nodes[column].astype("str").str.replace(",", ".") for column in columns)
    positions = np.column_stack([pd.to_numeric(text, errors="coerce").astype(float) for text in texts])
    is_valid = (np.abs(positions) < 1e100).all(axis=1)
    positions[~is_valid] = np.nan
    distinct_count = len(np.unique(positions[is_valid], axis=0))
    return positions if distinct_count >= max(network.n_nodes * _MIN_DISTINCT_FRACTION, 2) else None


def _rescale_positions(positions: FloatArray) -> FloatArray:
    """Scale `positions` to the standard node spacing, and arrange the nodes with NaN positions in rows below."""
    from scipy.spatial import KDTree

    is_missing = np.isnan(positions[:, 0])
    points = np.unique(positions[~is_missing], axis=0)
    median_spacing = np.median(KDTree(points).query(points, k=[2])[0])
    # The second term bounds the extent, which distant dense clusters would otherwise make huge.
    unit = max(median_spacing / 1.3, np.ptp(points, axis=0).max() / (8 * np.sqrt(len(points))))
    positions = (positions - points.min(axis=0)) / unit
    width, height = np.nanmax(positions, axis=0)
    rows, columns = np.divmod(np.arange(is_missing.sum()), max(width // _COMPONENT_GAP, 1))
    positions[is_missing] = np.column_stack([columns * _COMPONENT_GAP, height + (rows + 2) * _COMPONENT_GAP])
    return positions.round(2)


def _normalize_components(positions: FloatArray, component_indptr: IntArray) -> FloatArray:
    """Center each component, rotate its principal axis to horizontal, and scale its area to its node count."""
    sizes = np.diff(component_indptr)

    def compute_component_means(values: np.ndarray) -> np.ndarray:
        return np.repeat(np.add.reduceat(values, component_indptr[:-1]) / sizes, sizes)

    points = positions[:, 0] + 1j * positions[:, 1]
    points -= compute_component_means(points)
    points *= np.exp(-0.5j * np.angle(compute_component_means(points**2)))
    points /= np.sqrt(compute_component_means(np.abs(points) ** 2) + 1e-12)
    radii = np.repeat(np.sqrt(sizes) * np.interp(sizes, [10, 300], [0.45, 0.9]), sizes)
    # Soft clipping of the radius, so that one outlier does not enlarge the bounding box.
    points *= radii / (1 + (np.abs(points) / 1.8) ** 6) ** (1 / 6)
    return np.column_stack([points.real * _HORIZONTAL_STRETCH, points.imag / _HORIZONTAL_STRETCH])


def _pack_components(positions: FloatArray, component_indptr: IntArray) -> FloatArray:
    """Stack the bounding boxes of the components in columns, in a frame of about `_ASPECT_RATIO`."""
    origins = np.minimum.reduceat(positions, component_indptr[:-1])
    box_sizes = np.maximum.reduceat(positions, component_indptr[:-1]) - origins + _COMPONENT_GAP
    frame_height = max(box_sizes[:, 1].max(), np.sqrt(box_sizes.prod(axis=1).sum() / _ASPECT_RATIO))
    x = y = column_width = 0.0
    for component, (box_width, box_height) in enumerate(box_sizes.tolist()):
        if y + box_height > frame_height:
            x += column_width
            y = column_width = 0.0
        origins[component] -= (x, y)
        y += box_height
        margin = 2 * _COMPONENT_GAP if component == 0 else 0.0
        column_width = max(column_width, box_width + margin)
    return positions - np.repeat(origins, np.diff(component_indptr), axis=0)


def _remove_overlaps(positions: FloatArray, progress: Progress) -> FloatArray:
    """Move each node away from those of its five nearest neighbors that are within `_MIN_NODE_DISTANCE`."""
    from scipy.spatial import KDTree

    node_count = len(positions)
    if node_count == 1:
        return positions
    iteration_count = int(np.clip(200_000 // node_count, 2, 60))
    neighbor_ranks = list(range(2, min(node_count, 6) + 1))  # rank 1 is the node itself
    for iteration in range(iteration_count):
        report_progress(progress, iteration / iteration_count)
        distances, neighbors = KDTree(positions, balanced_tree=False).query(positions, k=neighbor_ranks)
        overlaps = np.maximum(_MIN_NODE_DISTANCE - distances, 0) / (distances + 1e-9)
        positions = positions + 0.5 * (overlaps[..., None] * (positions[:, None] - positions[neighbors])).sum(axis=1)
    return positions
