"""Two-dimensional graph embedding: initialized by Pivot MDS, and refined by a neighbor embedding."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import derive_stream_key, draw_bits, draw_uniform

_PIVOT_COUNT = 30
_MIN_MDS_SIZE = 40  # smaller components converge from random positions
_COMMUNITY_SHRINKAGE = 0.9  # initial move toward the community's centroid, which keeps the community contiguous
_INTRA_COMMUNITY_WEIGHT = 7.0
_NEGATIVE_SAMPLE_COUNT = 4  # per attraction step
_MAX_TRIANGLE_SAMPLES = 64

# The total number of attraction steps, which determines the running time, is clipped to this range.
_MIN_STEPS = 6_000_000
_MAX_STEPS = 20_000_000
_TARGET_EPOCHS = 600
_MIN_EPOCHS = 100
_MAX_EPOCHS = 2_000
_BATCH_COUNT = 20  # progress is reported between batches of epochs

_MIN_EQUALIZATION_SIZE = 1_000  # in smaller components, overlap removal is enough
_EQUALIZATION_ITERATIONS = 12
_GRID_SIZE = 128
_MAX_DENSITY = 0.7  # as a fraction of the nodes, per square whose side is the root-mean-square radius


def compute_embedding(
    adjacency: csr_array, component_indptr: IntArray, communities: IntArray, progress: Progress
) -> FloatArray:
    """Return a position for each node of the symmetric `adjacency`, with each component embedded independently.

    Component c has the nodes `component_indptr[c]:component_indptr[c + 1]`.
    """
    positions = _initialize_positions(adjacency, component_indptr, communities, scale_progress(progress, 0, 0.3))
    _optimize_positions(positions, adjacency, component_indptr, communities, scale_progress(progress, 0.3, 1))
    for nodes in _get_component_slices(component_indptr, _MIN_EQUALIZATION_SIZE):
        positions[nodes] = _equalize_density(positions[nodes])
    return positions


def _get_component_slices(component_indptr: IntArray, min_size: int) -> list[slice]:
    components = np.flatnonzero(np.diff(component_indptr) >= min_size)
    return [slice(component_indptr[component], component_indptr[component + 1]) for component in components]


def _initialize_positions(
    adjacency: csr_array, component_indptr: IntArray, communities: IntArray, progress: Progress
) -> FloatArray:
    node_count = adjacency.shape[0]
    positions = np.random.default_rng(0).normal(size=(node_count, 2))
    for nodes in _get_component_slices(component_indptr, _MIN_MDS_SIZE):
        component_progress = scale_progress(progress, nodes.start / node_count, nodes.stop / node_count)
        positions[nodes] = 0.05 * positions[nodes] + _compute_pivot_mds(adjacency[nodes, nodes], component_progress)
    centroids = np.column_stack([np.bincount(communities, axis) / np.bincount(communities) for axis in positions.T])
    return positions + _COMMUNITY_SHRINKAGE * (centroids[communities] - positions)


def _compute_pivot_mds(adjacency: csr_array, progress: Progress) -> FloatArray:
    """Return the Pivot MDS coordinates of a connected graph (Brandes and Pich 2006)."""
    node_count = adjacency.shape[0]
    squared_hops = np.empty((node_count, _PIVOT_COUNT), order="F")
    # One pivot per call, because `dijkstra` holds the GIL.
    for index, pivot in enumerate(np.random.default_rng(0).choice(node_count, _PIVOT_COUNT, replace=False)):
        report_progress(progress, index / _PIVOT_COUNT)
        squared_hops[:, index] = dijkstra(adjacency, indices=pivot, unweighted=True) ** 2
    centered = squared_hops - squared_hops.mean(axis=0) - squared_hops.mean(axis=1, keepdims=True) + squared_hops.mean()
    axes = np.linalg.eigh(centered.T @ centered).eigenvectors[:, :-3:-1]
    axes *= np.copysign(1, axes[0])  # the sign of an eigenvector depends on the LAPACK implementation
    coordinates = centered @ axes
    return np.asarray(coordinates / coordinates.std() * 0.5 * node_count**0.25)


def _optimize_positions(
    positions: FloatArray, adjacency: csr_array, component_indptr: IntArray, communities: IntArray, progress: Progress
) -> None:
    indptr = adjacency.indptr.astype(np.int64)
    heads = adjacency.indices.astype(np.int64)
    cumulative_weights = _compute_cumulative_weights(indptr, heads, communities)
    step_count = np.clip(_TARGET_EPOCHS * len(positions), _MIN_STEPS, _MAX_STEPS)
    batch_size = int(np.clip(step_count // len(positions), _MIN_EPOCHS, _MAX_EPOCHS)) // _BATCH_COUNT
    for batch in range(_BATCH_COUNT):
        report_progress(progress, batch / _BATCH_COUNT)
        _run_epochs(
            positions,
            indptr,
            heads,
            cumulative_weights,
            component_indptr.astype(np.int64),
            first_epoch=batch * batch_size,
            epoch_count=batch_size,
            total_epoch_count=_BATCH_COUNT * batch_size,
        )


@kernel
def _compute_cumulative_weights(indptr: IntArray, heads: IntArray, communities: IntArray) -> FloatArray:
    """Return each node's cumulative arc sampling weights. Arcs in triangles or inside a community weigh more."""
    cumulative_weights = np.empty(len(heads))
    neighbor_of = np.full(len(indptr), -1)
    for node in range(len(indptr) - 1):
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor_of[heads[arc]] = node
        total = 0.0
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = heads[arc]
            degree = indptr[neighbor + 1] - indptr[neighbor]
            # The neighbors of a hub are subsampled, because a star would otherwise take quadratic time.
            stride = degree // _MAX_TRIANGLE_SAMPLES + 1
            triangle_count = 0
            for second_arc in range(indptr[neighbor], indptr[neighbor + 1], stride):
                triangle_count += stride * (neighbor_of[heads[second_arc]] == node)
            community_weight = _INTRA_COMMUNITY_WEIGHT if communities[node] == communities[neighbor] else 1.0
            total += (1.0 + triangle_count) / np.sqrt(degree) * community_weight
            cumulative_weights[arc] = total
    return cumulative_weights


@kernel
def _run_epochs(
    positions: FloatArray,
    indptr: IntArray,
    heads: IntArray,
    cumulative_weights: FloatArray,
    component_indptr: IntArray,
    first_epoch: int,
    epoch_count: int,
    total_epoch_count: int,
) -> None:
    """Update `positions` by stochastic gradient descent with negative sampling, as in LargeVis (Tang et al. 2016)."""
    for epoch in range(first_epoch, first_epoch + epoch_count):
        learning_rate = 1.0 - epoch / total_epoch_count
        key = derive_stream_key(np.uint64(0), epoch, 0)
        component = 0
        for node in range(len(positions)):
            component += node == component_indptr[component + 1]
            start, stop = indptr[node], indptr[node + 1]
            if start == stop:
                continue
            draw_index = node * (_NEGATIVE_SAMPLE_COUNT + 1)
            draw = draw_uniform(key, draw_index) * cumulative_weights[stop - 1]
            neighbor = heads[start + np.searchsorted(cumulative_weights[start : stop - 1], draw)]
            dx = positions[neighbor, 0] - positions[node, 0]
            dy = positions[neighbor, 1] - positions[node, 1]
            # Attraction decays slowly, as (1 + d²)^(-3/4), so that long links hold a sparse network together.
            distance = np.sqrt(1.0 + dx * dx + dy * dy)
            attraction = 0.5 * learning_rate / (distance * np.sqrt(distance))
            positions[neighbor, 0] -= attraction * dx
            positions[neighbor, 1] -= attraction * dy
            x = positions[node, 0] + attraction * dx
            y = positions[node, 1] + attraction * dy

            component_size = np.uint64(component_indptr[component + 1] - component_indptr[component])
            for sample in range(1, _NEGATIVE_SAMPLE_COUNT + 1):
                # Multiply and shift maps 32 random bits to an offset without a division.
                offset = ((draw_bits(key, draw_index + sample) >> np.uint64(32)) * component_size) >> np.uint64(32)
                negative_sample = component_indptr[component] + np.int64(offset)
                dx = x - positions[negative_sample, 0]
                dy = y - positions[negative_sample, 1]
                squared_distance = dx * dx + dy * dy
                denominator = (0.1 + squared_distance) * (1.0 + squared_distance)
                repulsion = learning_rate * (negative_sample != node) / denominator
                x += repulsion * dx
                y += repulsion * dy
            positions[node, 0] = x
            positions[node, 1] = y


def _equalize_density(positions: FloatArray) -> FloatArray:
    """Expand the regions above `_MAX_DENSITY` with a smooth flow, as in a cartogram, which preserves neighborhoods."""
    # Imported on first use: it is slow to import, and only large components need it.
    from scipy.ndimage import gaussian_filter, map_coordinates

    offsets = np.fft.fftfreq(2 * _GRID_SIZE, 1 / (2 * _GRID_SIZE))
    displacements = offsets[:, None] + 1j * offsets
    flow_spectrum = np.fft.fft2(displacements / (2 * np.pi * np.maximum(np.abs(displacements) ** 2, 1)))
    for _ in range(_EQUALIZATION_ITERATIONS):
        points = (positions - positions.min(axis=0)) * ((_GRID_SIZE - 1) / np.ptp(positions, axis=0).max())
        cell_capacity = _MAX_DENSITY / points.var(axis=0).sum() * len(points)
        counts = np.histogram2d(points[:, 0], points[:, 1], bins=np.arange(_GRID_SIZE + 1) - 0.5)[0]
        excess = np.clip(gaussian_filter(counts, 0.7) / cell_capacity - 1, 0, 1)
        flow = np.fft.ifft2(np.fft.fft2(excess, flow_spectrum.shape) * flow_spectrum)
        velocities = [map_coordinates(axis, points.T, order=1) for axis in (flow.real, flow.imag)]
        positions = points + 0.6 * np.column_stack(velocities)
    return positions
