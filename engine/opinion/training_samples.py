"""Importance sampling of training data for a supervised forecast, at several historical cutoff times."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.opinion.context import FitContext
from engine.opinion.exposure_features import ExposureFeaturizer, build_polarity_features
from engine.opinion.exposures import build_exposures, get_opinions, partition_nodes
from engine.opinion.features import FOLLOW_RATE_COLUMN, RECENT_COUNT_COLUMN, HistoryFeatures
from engine.opinion.history import RatingHistory
from engine.opinion.items import estimate_quality
from engine.opinion.optimization.tree_ensemble import FeatureMatrix
from engine.parallel import map_parallel
from engine.randomness import derive_stream_key, draw_uniform

# Fractions of all the ratings.
_CUTOFF_QUANTILES = (0.5, 0.6, 0.7, 0.8, 0.9)
_MAX_LOOKAHEAD = 0.2
_WEIGHT_DECAY_SCALE = 0.25

# Limits per cutoff time.
_MIN_EXPECTED_MISSES = 25_000
_MAX_EXPECTED_MISSES = 60_000
_MAX_INFREQUENT_IMPRESSIONS = 3_000_000  # Above this, infrequent items are subsampled.
_MAX_FUTURE_RATINGS = 300_000  # Above this, hits are subsampled too.


class TrainingSamples(NamedTuple):
    """Sampled candidates. `opinions` is +1 or -1 for a hit and 0 for a miss; `weights` corrects for the sampling."""

    features: FeatureMatrix
    opinions: IntArray
    weights: FloatArray
    polarity_features: FloatArray


def sample_training_data(history: RatingHistory, context: FitContext) -> list[TrainingSamples]:
    """Return one batch of samples for each training period and block of nodes."""
    sample_period = partial(_sample_period, history, context)
    results = map_parallel(sample_period, _select_periods(history), context.workers, context.progress)
    return [batch for batches in results for batch in batches]


def _select_periods(history: RatingHistory) -> list[tuple[float, float]]:
    """Return the cutoff time and the end time of each training period."""
    times = history.times
    earlier_times = times[times < times[-1]]
    if not earlier_times.size:
        return []
    cutoffs = np.unique([min(history.get_time_quantile(quantile), earlier_times[-1]) for quantile in _CUTOFF_QUANTILES])
    end_rows = np.searchsorted(times, cutoffs, side="right") + int(_MAX_LOOKAHEAD * len(times))
    end_times = times[np.minimum(end_rows, len(times) - 1)]
    return list(zip(cutoffs.tolist(), end_times.tolist(), strict=True))


def _sample_period(history: RatingHistory, context: FitContext, period: tuple[float, float]) -> list[TrainingSamples]:
    """Return the hits of `period` and a weighted sample of its misses, in one batch per block of nodes."""
    cutoff_time, end_time = period
    end_time = min(end_time, cutoff_time + context.horizon)
    past = history.select_until(cutoff_time)
    future = history.select_rows((history.times > cutoff_time) & (history.times <= end_time))
    history_features = HistoryFeatures.from_history(past, int(context.seed))
    featurizer = ExposureFeaturizer(history_features, past, cutoff_time)
    rating_counts = past.count_by_item()
    quality = estimate_quality(past.count_by_item(past.positive), rating_counts, history_features.positive_fraction)

    stream_key = np.uint64(derive_stream_key(context.seed, len(past), 0))
    # Draws are keyed by an item's rank among those rated so far: its index depends on items that are rated later.
    item_keys = (rating_counts > 0).cumsum()
    impression_counts = past.count_impressions_by_item()
    # Subsampling infrequent items adds no bias, because the features include the rating count.
    is_frequent = past.frequent_item_mask
    item_draws = _draw_pair_uniforms(stream_key, np.full_like(item_keys, past.network.n_nodes), item_keys)
    is_sampled = item_draws * impression_counts[~is_frequent].sum() <= _MAX_INFREQUENT_IMPRESSIONS
    observed = past.select_items(is_sampled | is_frequent)

    expected_miss_count = np.clip(impression_counts.sum() / 500, _MIN_EXPECTED_MISSES, _MAX_EXPECTED_MISSES)
    node_factors, item_factors, arc_factors = _compute_sampling_factors(featurizer, observed, expected_miss_count)
    hit_sampling_rate = min(1.0, _MAX_FUTURE_RATINGS / max(1, len(future)))
    period_weight = math.exp((len(past) / len(history) - 1) / _WEIGHT_DECAY_SCALE)

    def sample_block(block: range) -> TrainingSamples:
        exposures = build_exposures(observed, block, with_times=True)
        nodes = exposures.get_nodes(block)
        opinions = get_opinions(future.by_node, nodes, exposures.items, past.n_items)
        entry_factors = arc_factors[exposures.get_in_arc_indices(observed, block)]
        neighbor_factors = np.add.reduceat(entry_factors, exposures.indptr[:-1].astype(np.int64))
        miss_sampling_rates = np.minimum(node_factors[nodes] * item_factors[exposures.items] * neighbor_factors, 1)
        sampling_rates = np.where(opinions, hit_sampling_rate, miss_sampling_rates)
        draws = _draw_pair_uniforms(stream_key, nodes, item_keys[exposures.items])
        rows = np.flatnonzero((draws < sampling_rates) & ~exposures.activated)

        positive_counts, negative_counts = exposures.count_neighbors()
        node_fractions = history_features.get_positive_fractions(nodes[rows])
        return TrainingSamples(
            features=featurizer.build_matrix(exposures, block, rows),
            opinions=opinions[rows],
            weights=period_weight / sampling_rates[rows],
            polarity_features=build_polarity_features(
                quality[exposures.items[rows]], node_fractions, positive_counts[rows], negative_counts[rows]
            ),
        )

    return [sample_block(block) for block in partition_nodes(observed)]


def _compute_sampling_factors(
    featurizer: ExposureFeaturizer, observed: RatingHistory, expected_miss_count: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the node, item and arc factors whose product is the sampling rate of a miss.

    They favor hard negatives: active nodes and items, with in-neighbors that are often followed. Otherwise the highest
    scores would go to regions of the feature space that happen to contain no sampled miss.
    """
    node_factors = np.sqrt(featurizer.history_features.node_features[:, RECENT_COUNT_COLUMN] + 0.01)
    item_factors = np.sqrt(featurizer.item_features[:, RECENT_COUNT_COLUMN] + 0.01)
    arc_factors = np.sqrt(featurizer.history_features.arc_features[:, FOLLOW_RATE_COLUMN] + 0.002)

    arcs = observed.network.arcs
    ratings = observed.by_node
    item_factor_sums = np.diff(np.append(0, item_factors[ratings.items].cumsum())[ratings.indptr])
    total = (node_factors[arcs.heads] * item_factor_sums[arcs.tails])[arcs.in_arcs] @ arc_factors
    node_factors *= expected_miss_count / max(total, 1e-9)
    return node_factors, item_factors, arc_factors


@kernel
def _draw_pair_uniforms(stream_key: np.uint64, nodes: IntArray, items: IntArray) -> FloatArray:
    """Return one uniform draw for each (node, item) pair, as a function of the pair and `stream_key` only."""
    draws = np.empty(len(nodes))
    for index in range(len(draws)):
        draws[index] = draw_uniform(stream_key, (np.int64(nodes[index]) << 32) + items[index])
    return draws
