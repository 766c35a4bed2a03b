"""Penalized maximum likelihood for arc weights, solved per node (Garg, King and Lyu 2012, section 3)."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.opinion.context import FitContext
from engine.opinion.exposures import MERGED_ITEM, Exposures, build_exposures, partition_nodes
from engine.opinion.history import RatingHistory
from engine.opinion.optimization.loss import compute_loss
from engine.opinion.optimization.parameter_vector import PooledParameters, compute_offsets
from engine.opinion.optimization.projected_gradient import minimize_projected_gradient
from engine.parallel import map_parallel

_MAX_NEIGHBORS = 64  # The pooled fit omits the rare exposures with this many in-neighbors of one polarity.
_MAX_CACHED_IMPRESSIONS = 30_000_000  # Above this, exposures are rebuilt for each pass to limit memory.
_MIN_UNIT_DELAY_FRACTION = 0.95


class LikelihoodSpec(NamedTuple):
    """The influence rule, initial values and bounds of one model's fit."""

    rule: int  # A RULE_* constant of `engine.opinion.optimization.loss`.
    signed: bool
    initial: PooledParameters
    lower_bounds: PooledParameters
    upper_bound: float

    def prepare_exposures(self, exposures: Exposures) -> Exposures:
        """Return `exposures`, without polarity if the model is unsigned."""
        return exposures if self.signed else exposures.drop_polarity()


def has_discrete_steps(history: RatingHistory) -> bool:
    """Return whether nearly all activations occur one time unit after the latest in-neighbor's, as in a simulation."""
    exposures = build_exposures(history, _get_middle_block(history), merge=True, with_times=True)
    if not exposures.activated.any():
        return False
    latest_times = np.maximum.reduceat(exposures.neighbor_times, exposures.indptr[:-1].astype(np.int64))
    delays = (exposures.rating_times - latest_times)[exposures.activated]
    return bool((delays == 1).mean() >= _MIN_UNIT_DELAY_FRACTION)


def maximize_likelihood(
    spec: LikelihoodSpec,
    history: RatingHistory,
    penalties: Sequence[float],
    context: FitContext,
    *,
    shrink_to_mean: bool,
    stepwise: bool,
) -> tuple[list[FloatArray], float]:
    """Return the parameter vector for each of `penalties`, and the background rate.

    Each node starts from the pooled fit of all nodes. The penalty is centered there if `shrink_to_mean`, and otherwise
    at zero. `stepwise` selects the discrete-time likelihood (see `compute_loss`).
    """

    def build_block(block: range) -> Exposures:
        exposures = spec.prepare_exposures(build_exposures(history, block, merge=True, with_times=stepwise))
        return exposures.sort_entries_by_time() if stepwise else exposures

    get_block = cache(build_block) if history.cumulative_impressions[-1] <= _MAX_CACHED_IMPRESSIONS else build_block
    blocks = partition_nodes(history)
    block_histograms = map_parallel(
        lambda block: _build_histogram(get_block(block)),
        blocks,
        context.workers,
        context.scale_progress(0, 0.2).progress,
    )
    histogram = reduce(np.add, block_histograms)
    background_rate = _estimate_background_rate(history, histogram, stepwise)
    # The histogram discards the order of the in-neighbors, which the stepwise likelihood needs.
    pooled_exposures = get_block(_get_middle_block(history)) if stepwise else _expand_histogram(histogram)
    pooled = _fit_pooled_parameters(spec, pooled_exposures, background_rate)

    def fit_block(block: range) -> list[FloatArray]:
        offsets = compute_offsets(history.network, block)
        offsets = offsets - offsets[0]
        initial = pooled.to_vector(offsets)
        minimize = partial(
            minimize_projected_gradient,
            partial(compute_loss, spec.rule, get_block(block), offsets, background_rate),
            offsets,
            initial=initial,
            lower_bounds=spec.lower_bounds.to_vector(offsets),
            upper_bound=spec.upper_bound,
            center=initial if shrink_to_mean else np.zeros(len(initial)),
        )
        return [minimize(penalty=penalty) for penalty in penalties]

    block_solutions = map_parallel(fit_block, blocks, context.workers, context.scale_progress(0.2, 1).progress)
    return [np.concatenate(segments) for segments in zip(*block_solutions, strict=True)], background_rate


def _get_middle_block(history: RatingHistory) -> range:
    blocks = partition_nodes(history)
    return blocks[(len(blocks) - 1) // 2]


def _build_histogram(exposures: Exposures) -> IntArray:
    """Return the exposure counts, indexed by [activated, positive in-neighbors, negative in-neighbors]."""
    size = _MAX_NEIGHBORS + 1
    positive_counts, negative_counts = (np.minimum(counts, _MAX_NEIGHBORS) for counts in exposures.count_neighbors())
    cells = (exposures.activated * size + positive_counts) * size + negative_counts
    return np.bincount(cells, exposures.counts, 2 * size * size).astype(np.int64).reshape(2, size, size)


def _expand_histogram(histogram: IntArray) -> Exposures:
    """Return the exposures of a single node, with one merged exposure for each nonzero cell of `histogram`."""
    cells = np.nonzero(histogram[:, :-1, :-1])
    activated, positive_counts, negative_counts = cells
    polarities = np.tile(np.array([0, 1], np.uint32), len(activated))
    return Exposures(
        node_indptr=np.array([0, len(activated)]),
        indptr=np.append(0, np.cumsum(positive_counts + negative_counts)).astype(np.uint32),
        slots=np.repeat(polarities, np.column_stack([positive_counts, negative_counts]).ravel()),
        neighbor_times=np.empty(0),
        items=np.full(len(activated), MERGED_ITEM, np.int32),
        rating_times=np.where(activated, 0.0, np.inf),
        counts=histogram[cells],
    )


def _estimate_background_rate(history: RatingHistory, histogram: IntArray, stepwise: bool) -> float:
    """Return the probability that a node rates an item without exposure, with Laplace smoothing."""
    ratings = history.by_node
    spontaneous_count = len(ratings.items) - histogram[1].sum()
    if stepwise:
        # A simulated cascade's sources are given, so they are no evidence about the rate at later steps.
        start_times = np.full(history.n_items, np.inf)
        np.minimum.at(start_times, ratings.items, ratings.times)
        spontaneous_count -= np.count_nonzero(ratings.times == start_times[ratings.items])
    pair_count = history.network.n_nodes * np.count_nonzero(np.bincount(ratings.items))
    return float((spontaneous_count + 1) / (pair_count - histogram.sum() + 2))


def _fit_pooled_parameters(spec: LikelihoodSpec, exposures: Exposures, background_rate: float) -> PooledParameters:
    """Fit `exposures` as those of a single node whose in-arcs all share their parameters."""
    pooled_exposures = exposures._replace(
        node_indptr=np.array([0, len(exposures.items)]), slots=exposures.slots & np.uint32(1)
    )
    offsets = np.array([0, 3])
    initial = np.array(spec.initial, np.float64)
    solution = minimize_projected_gradient(
        partial(compute_loss, spec.rule, pooled_exposures, offsets, background_rate),
        offsets,
        initial=initial,
        lower_bounds=np.array(spec.lower_bounds, np.float64),
        upper_bound=spec.upper_bound,
        center=initial,
        # A weak penalty determines the parameters that are not identifiable, as when no exposure has two entries.
        penalty=10,
        tolerance=1e-6,
        max_iterations=500,
    )
    return PooledParameters(*solution.tolist())
