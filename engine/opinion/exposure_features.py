"""The feature matrix of exposures: node features, then item features, then features of the pair.

Saved models refer to columns by index, so any change to the columns requires a new `FIT_VERSION`.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.opinion.exposures import Exposures
from engine.opinion.features import (
    COUNT_COLUMN,
    FOLLOW_RATE_COLUMN,
    LONG_COUNT_COLUMN,
    NODE_FEATURE_COUNT,
    RECENT_COUNT_COLUMN,
    RECENT_FOLLOW_RATE_COLUMN,
    SHORT_COUNT_COLUMN,
    SHORT_DECAY,
    SIMILARITY_COLUMN,
    HistoryFeatures,
    build_weighted_rating_matrix,
    compute_activity_features,
    get_category_columns,
)
from engine.opinion.history import MIN_ITEM_RATINGS, RatingHistory
from engine.opinion.optimization.tree_ensemble import FeatureMatrix

_ITEM_FEATURE_COUNT = 8

# Monotonicity constraints: 1 for increasing, -1 for decreasing, 0 for none. Those of the pair features follow the
# order in `_build_matrix`, and guarantee that an in-neighbor's positive rating never lowers a score.
_PAIR_CONSTRAINTS = (1, 0, 1, -1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
_PAIR_FEATURE_COUNT = len(_PAIR_CONSTRAINTS)
LINEAR_CONSTRAINTS = (0,) * (NODE_FEATURE_COUNT + _ITEM_FEATURE_COUNT) + _PAIR_CONSTRAINTS
# Trees can overfit one node's past burst of ratings, so they must also increase with activity and recency.
_ACTIVITY_CONSTRAINTS = (0, 0, -1, 0, 1, 1, 1)
TREE_CONSTRAINTS = (*_ACTIVITY_CONSTRAINTS, 1, 1, 1, 0, 0, *_ACTIVITY_CONSTRAINTS, 0, *_PAIR_CONSTRAINTS)
FEATURE_COUNT = len(LINEAR_CONSTRAINTS)


class _NodeArrays(NamedTuple):
    features: FloatArray
    affinities: FloatArray
    interests: FloatArray
    interest_fractions: FloatArray
    embeddings: FloatArray
    in_indptr: IntArray


class _ItemArrays(NamedTuple):
    features: FloatArray
    category_columns: IntArray
    embeddings: FloatArray


class _AgeScale(NamedTuple):
    cutoff_time: float
    elapsed_times: FloatArray
    ages: FloatArray


class ExposureFeaturizer:
    """Builds feature matrices from `history_features` and from the items' ratings in `history`, at `cutoff_time`."""

    def __init__(self, history_features: HistoryFeatures, history: RatingHistory, cutoff_time: float) -> None:
        self.history_features = history_features
        node_features = history_features.node_features
        ages = history_features.compute_ages(cutoff_time - history.times)
        item_counts = history.count_by_item()

        # Summed in node order, so that rounding does not depend on the order of simultaneous ratings.
        rater_log_counts = np.repeat(np.log1p(node_features[:, COUNT_COLUMN]), np.diff(history.by_node.indptr))
        log_count_sums = np.bincount(history.by_node.items, rater_log_counts, history.n_items)
        activity_features = compute_activity_features(
            history.items, history.n_items, ages, history.positive, history_features.positive_fraction
        )
        self.item_features = np.column_stack([activity_features, log_count_sums / np.maximum(item_counts, 1)])

        is_node = history.nodes >= 0
        matrix = build_weighted_rating_matrix(history.select_rows(is_node), ages[is_node], node_features, item_counts)
        self._item_arrays = _ItemArrays(
            features=self.item_features,
            category_columns=get_category_columns(history_features.categories, history),
            embeddings=matrix.T @ history_features.embeddings,
        )
        self._node_arrays = _NodeArrays(
            features=node_features,
            affinities=history_features.affinities,
            interests=history_features.interests,
            interest_fractions=history_features.interests / (history_features.interests.sum(axis=0) + 1),
            embeddings=history_features.embeddings,
            in_indptr=history.network.arcs.in_indptr,
        )
        self._age_scale = _AgeScale(cutoff_time, history_features.elapsed_times, history_features.ages)

    def build_matrix(self, exposures: Exposures, block: range, rows: IntArray) -> FeatureMatrix:
        """Return the features of the exposures of `block` at the indices `rows`."""
        nodes = exposures.get_nodes(block)[rows]
        arc_features = self.history_features.arc_features
        return _build_matrix(
            exposures, rows, nodes, self._node_arrays, self._item_arrays, arc_features, self._age_scale
        )


def build_polarity_features(
    quality: FloatArray, node_fractions: FloatArray, positive_counts: IntArray, negative_counts: IntArray
) -> FloatArray:
    """Return the logits of the item's and the node's positive fractions, and the in-neighbors' mean opinion."""
    mean_opinions = (positive_counts - negative_counts) / (positive_counts + negative_counts + 1)
    return np.column_stack([logit(quality), logit(node_fractions), mean_opinions])


@kernel
def _build_matrix(
    exposures: Exposures,
    rows: IntArray,
    nodes: IntArray,
    node_arrays: _NodeArrays,
    item_arrays: _ItemArrays,
    arc_features: FloatArray,
    age_scale: _AgeScale,
) -> FeatureMatrix:
    node_features, affinities, interests, interest_fractions, node_embeddings, in_indptr = node_arrays
    item_features, category_columns, item_embeddings = item_arrays
    cutoff_time, elapsed_times, ages = age_scale
    matrix = np.empty((len(rows), FEATURE_COUNT), np.float32)
    for row, exposure in enumerate(rows):
        node = nodes[row]
        item = exposures.items[exposure]

        negative_count = 0.0
        min_age = 1.0
        recency_sum = 0.0
        follow_rate_sum = 0.0
        max_follow_rate = 0.0
        weighted_positive_rate_sum = 0.0
        recent_follow_rate_sum = 0.0
        similarity_sum = 0.0
        for entry in range(exposures.indptr[exposure], exposures.indptr[exposure + 1]):
            arc = in_indptr[node] + (exposures.slots[entry] >> 1)
            is_negative = exposures.slots[entry] & 1
            age = _interpolate_age(cutoff_time - exposures.neighbor_times[entry], elapsed_times, ages)
            recency = 1 / (1 + age / SHORT_DECAY)
            follow_rate = arc_features[arc, FOLLOW_RATE_COLUMN]
            negative_count += is_negative
            min_age = min(min_age, age)
            recency_sum += recency
            follow_rate_sum += follow_rate
            max_follow_rate = max(max_follow_rate, follow_rate)
            weighted_positive_rate_sum += recency * follow_rate * (1 - is_negative)
            recent_follow_rate_sum += arc_features[arc, RECENT_FOLLOW_RATE_COLUMN]
            similarity_sum += arc_features[arc, SIMILARITY_COLUMN]

        embedding_score = 0.0
        for dimension in range(node_embeddings.shape[1]):
            embedding_score += node_embeddings[node, dimension] * item_embeddings[item, dimension]
        embedding_score = max(embedding_score, 0)

        neighbor_count = float(exposures.indptr[exposure + 1] - exposures.indptr[exposure])
        category = category_columns[item]
        volume = (node_features[node, LONG_COUNT_COLUMN] + 3) * item_features[item, COUNT_COLUMN]
        pair_features = (
            neighbor_count - negative_count,
            negative_count,
            neighbor_count / (in_indptr[node + 1] - in_indptr[node]),
            min_age,
            recency_sum,
            follow_rate_sum,
            max_follow_rate,
            weighted_positive_rate_sum,
            recent_follow_rate_sum,
            similarity_sum,
            embedding_score,
            embedding_score * np.sqrt(np.sqrt(volume)),
            interests[node, category],
            interest_fractions[node, category] * item_features[item, LONG_COUNT_COLUMN],
            affinities[node, category] / (node_features[node, LONG_COUNT_COLUMN] + 1),
            affinities[node, category] * item_features[item, RECENT_COUNT_COLUMN],
            node_features[node, SHORT_COUNT_COLUMN] * item_features[item, SHORT_COUNT_COLUMN],
            node_features[node, RECENT_COUNT_COLUMN] * item_features[item, RECENT_COUNT_COLUMN],
        )

        for column in range(NODE_FEATURE_COUNT):
            matrix[row, column] = node_features[node, column]
        for column in range(_ITEM_FEATURE_COUNT):
            matrix[row, NODE_FEATURE_COUNT + column] = item_features[item, column]
        for column in range(_PAIR_FEATURE_COUNT):
            matrix[row, NODE_FEATURE_COUNT + _ITEM_FEATURE_COUNT + column] = pair_features[column]
        # Cap the total counts. If the early ratings share one timestamp, the total is a proxy for the recent count in
        # training, but not at prediction time.
        for column in (COUNT_COLUMN, NODE_FEATURE_COUNT + COUNT_COLUMN):
            matrix[row, column] = min(matrix[row, column], MIN_ITEM_RATINGS)
    return matrix


@kernel
def _interpolate_age(elapsed_time: float, elapsed_times: FloatArray, ages: FloatArray) -> float:
    """Return `np.interp(elapsed_time, elapsed_times, ages)` without the array allocation of numba's version."""
    index = int(np.searchsorted(elapsed_times, elapsed_time))
    if index == 0 or index == len(elapsed_times):
        return ages[min(index, len(elapsed_times) - 1)]
    offset = elapsed_time - elapsed_times[index - 1]
    interval = elapsed_times[index] - elapsed_times[index - 1]
    return ages[index - 1] + (ages[index] - ages[index - 1]) * offset / interval
