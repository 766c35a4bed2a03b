"""Node and arc features computed from a rating history.

The age of a rating is the fraction of all ratings that came after it. Features therefore do not depend on the time
unit, or on how the overall rating rate changes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.jit import kernel
from engine.opinion.history import MIN_ITEM_RATINGS, RatingHistory, RatingsByNode
from engine.opinion.items import estimate_quality

# The time constants of the exponentially decayed counts, in units of age.
SHORT_DECAY = 0.01
_MEDIUM_DECAY = 0.04
_LONG_DECAY = 0.16

# The leading columns of both node and item features. Columns 2 and 3 are the ages of the newest and oldest rating.
COUNT_COLUMN = 0
POSITIVE_FRACTION_COLUMN = 1
SHORT_COUNT_COLUMN = 4
RECENT_COUNT_COLUMN = 5
LONG_COUNT_COLUMN = 6
NODE_FEATURE_COUNT = 12

FOLLOW_RATE_COLUMN = 0
RECENT_FOLLOW_RATE_COLUMN = 1
SIMILARITY_COLUMN = 2
ARC_FEATURE_COUNT = 3

_AGE_GRID = np.linspace(0, 1, 41) ** 2
_MAX_CATEGORIES = 40
_MAX_EMBEDDING_SIZE = 48
_MIN_EMBEDDED_ITEM_RATINGS = 5
_MIN_POPULAR_ITEM_RATINGS = 30
_FOLLOW_RATE_SMOOTHING = 30  # Added to the denominator, so that one hit does not give a high rate.


class HistoryFeatures(NamedTuple):
    """Features of the nodes and arcs at the end of a rating history.

    Attributes
    ----------
    elapsed_times, ages : ndarray
        The knots of the piecewise linear map from elapsed time to age.
    positive_fraction : float
        The smoothed fraction of positive ratings.
    node_features : ndarray of shape (n_nodes, NODE_FEATURE_COUNT)
    arc_features : ndarray of shape (n_arcs, ARC_FEATURE_COUNT)
        In the order of `arcs.in_arcs`.
    categories : tuple of str
        The most rated categories.
    affinities : ndarray of shape (n_nodes, len(categories) + 1)
        Decayed rating counts by category. The last column covers all other categories.
    interests : ndarray
        Like `affinities`, with a faster decay and for frequent items only.
    embeddings : ndarray
        One row per node. Nodes that recently rated the same items have similar rows.
    """

    elapsed_times: FloatArray
    ages: FloatArray
    positive_fraction: float
    node_features: FloatArray
    arc_features: FloatArray
    categories: tuple[str, ...]
    affinities: FloatArray
    interests: FloatArray
    embeddings: FloatArray

    @classmethod
    def from_history(cls, history: RatingHistory, seed: int) -> HistoryFeatures:
        """Compute the features. `seed` initializes the randomized SVD of the embeddings."""
        network = history.network
        end_time = history.times[-1]
        knot_times = np.unique([history.get_time_quantile(1 - age) for age in _AGE_GRID])[::-1]
        elapsed_times = end_time - knot_times
        knot_ages = 1 - np.searchsorted(history.times, knot_times, side="right") / len(history)

        in_network = history.select_rows(history.nodes >= 0)
        nodes = in_network.nodes
        ages = np.interp(end_time - in_network.times, elapsed_times, knot_ages)
        item_counts = history.count_by_item()
        is_frequent = item_counts[in_network.items] >= MIN_ITEM_RATINGS
        is_popular = item_counts[in_network.items] >= _MIN_POPULAR_ITEM_RATINGS
        long_weights = np.exp(-ages / _LONG_DECAY)
        interest_weights = is_frequent * np.exp(-ages / _MEDIUM_DECAY)
        node_features = np.column_stack(
            [
                compute_activity_features(nodes, network.n_nodes, ages, in_network.positive, history.positive_fraction),
                np.bincount(nodes, is_frequent * long_weights, network.n_nodes),
                np.bincount(nodes, interest_weights, network.n_nodes),
                np.bincount(nodes, is_popular * long_weights**2, network.n_nodes),
                network.in_degrees,
                network.out_degrees,
            ]
        )

        row_weights = np.exp(-np.interp(end_time - history.by_node.times, elapsed_times, knot_ages) / _LONG_DECAY)
        in_neighbors = network.arcs.tails[network.arcs.in_arcs]
        categories = _select_categories(history)
        rating_matrix = build_weighted_rating_matrix(in_network, ages, node_features, item_counts)
        return cls(
            elapsed_times=elapsed_times,
            ages=knot_ages,
            positive_fraction=history.positive_fraction,
            node_features=node_features,
            arc_features=_compute_arc_features(
                network.arcs.in_indptr, in_neighbors, history.by_node, row_weights, history.n_items
            ),
            categories=categories,
            affinities=_sum_by_node_and_category(in_network, categories, long_weights),
            interests=_sum_by_node_and_category(in_network, categories, interest_weights),
            embeddings=_compute_embeddings(rating_matrix[:, item_counts >= _MIN_EMBEDDED_ITEM_RATINGS], seed),
        )

    def compute_ages(self, elapsed_times: FloatArray) -> FloatArray:
        """Convert `elapsed_times`, in the ratings' time unit, to ages."""
        return np.interp(elapsed_times, self.elapsed_times, self.ages)

    def get_positive_fractions(self, nodes: IntArray) -> FloatArray:
        """Return the smoothed fraction of positive ratings by each of `nodes`."""
        return self.node_features[nodes, POSITIVE_FRACTION_COLUMN]


def compute_activity_features(
    groups: IntArray, group_count: int, ages: FloatArray, positive: BoolArray, prior: float
) -> FloatArray:
    """Return the columns that nodes and items share. `groups` holds the node or the item of each rating."""
    counts = np.bincount(groups, minlength=group_count)
    positive_fractions = estimate_quality(np.bincount(groups[positive], minlength=group_count), counts, prior)
    min_ages = np.ones(group_count)
    np.minimum.at(min_ages, groups, ages)
    max_ages = np.zeros(group_count)
    np.maximum.at(max_ages, groups, ages)
    decayed_counts = [
        np.bincount(groups, np.exp(-ages / decay), group_count) for decay in (SHORT_DECAY, _MEDIUM_DECAY, _LONG_DECAY)
    ]
    return np.column_stack([counts, positive_fractions, min_ages, max_ages, *decayed_counts])


def get_category_columns(categories: tuple[str, ...], history: RatingHistory) -> IntArray:
    """Return the index in `categories` of each item's category, or `len(categories)` if it is absent."""
    indices = {name: index for index, name in enumerate(categories)}
    columns = np.array([indices.get(name, len(categories)) for name in history.categories], np.int64)
    return columns[history.item_categories]


def build_weighted_rating_matrix(
    history: RatingHistory, ages: FloatArray, node_features: FloatArray, item_counts: IntArray
) -> csr_array:
    """Return the node-by-item matrix of `history`, down-weighting old ratings, active nodes and popular items.

    Every rater in `history` must be a node.
    """
    volumes = (node_features[history.nodes, LONG_COUNT_COLUMN] + 3) * item_counts[history.items]
    weights = np.exp(-ages / _LONG_DECAY) * volumes**-0.25
    return csr_array((weights, (history.nodes, history.items)), (history.network.n_nodes, history.n_items))


def _select_categories(history: RatingHistory) -> tuple[str, ...]:
    rating_counts = np.bincount(history.item_categories[history.items], minlength=len(history.categories))
    counts_by_name = pd.Series(rating_counts, history.categories)
    return tuple(counts_by_name[counts_by_name > 0].nlargest(_MAX_CATEGORIES).index)


def _sum_by_node_and_category(history: RatingHistory, categories: tuple[str, ...], weights: FloatArray) -> FloatArray:
    column_count = len(categories) + 1
    cells = history.nodes.astype(np.int64) * column_count + get_category_columns(categories, history)[history.items]
    sums = np.bincount(cells, weights, history.network.n_nodes * column_count)
    return sums.astype(np.float64).reshape(-1, column_count)


def _compute_embeddings(rating_matrix: csr_array, seed: int) -> FloatArray:
    """Return the leading left singular vectors of `rating_matrix`."""
    from sklearn.utils.extmath import randomized_svd  # Deferred: scikit-learn is slow to import.

    if not rating_matrix.nnz:
        return np.zeros((rating_matrix.shape[0], 1))
    # The rank must be low: at full rank, the rows of different nodes are orthogonal.
    rank = min(_MAX_EMBEDDING_SIZE, 1 + min(rating_matrix.shape) // 10)
    left_vectors = randomized_svd(rating_matrix, rank, n_oversamples=4, n_iter=2, random_state=seed % 2**32)[0]
    return np.ascontiguousarray(left_vectors.clip(-1, 1))


@kernel
def _compute_arc_features(
    in_indptr: IntArray, in_neighbors: IntArray, ratings: RatingsByNode, row_weights: FloatArray, n_items: int
) -> FloatArray:
    """Return each arc's follow rate, the same weighted by `row_weights`, and the cosine similarity of its endpoints.

    The follow rate is the fraction of the tail's items that the head rated later.
    """
    features = np.zeros((len(in_neighbors), ARC_FEATURE_COUNT))
    head_row_by_item = np.full(n_items, -1, np.int32)
    for head in range(len(in_indptr) - 1):
        head_start = ratings.indptr[head]
        head_end = ratings.indptr[head + 1]
        for row in range(head_start, head_end):
            head_row_by_item[ratings.items[row]] = row

        for arc in range(in_indptr[head], in_indptr[head + 1]):
            tail_start = ratings.indptr[in_neighbors[arc]]
            tail_end = ratings.indptr[in_neighbors[arc] + 1]
            common_count = 0.0
            follow_count = 0.0
            decayed_follow_count = 0.0
            for row in range(tail_start, tail_end):
                head_row = head_row_by_item[ratings.items[row]]
                if head_row >= 0:
                    common_count += 1
                    if ratings.times[row] < ratings.times[head_row]:
                        follow_count += 1
                        decayed_follow_count += row_weights[head_row]
            tail_count = tail_end - tail_start
            features[arc, FOLLOW_RATE_COLUMN] = follow_count / (tail_count + _FOLLOW_RATE_SMOOTHING)
            features[arc, RECENT_FOLLOW_RATE_COLUMN] = decayed_follow_count / (tail_count + _FOLLOW_RATE_SMOOTHING)
            norm = np.sqrt((tail_count + 1.0) * (head_end - head_start + 1.0))
            features[arc, SIMILARITY_COLUMN] = common_count / norm

        head_row_by_item[ratings.items[head_start:head_end]] = -1
    return features
