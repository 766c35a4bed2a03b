"""Gradient-boosted trees, fitted by scikit-learn and stored as arrays for serialization and fast prediction."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.jit import kernel

FeatureMatrix = NDArray[np.float32]

_BIN_COUNT = 64
_BATCH_SIZE = 128  # The number of rows that traverse a tree together.


class TreeEnsemble(NamedTuple):
    """Complete binary trees, one per row. Split s has the children 2s + 1 and, above its threshold, 2s + 2."""

    features: IntArray
    thresholds: FloatArray
    leaves: FloatArray

    @classmethod
    def from_sklearn(cls, estimator: Any) -> TreeEnsemble:
        """Convert a fitted gradient boosting estimator, which exposes its trees only as private attributes."""
        trees = [predictor.nodes for (predictor,) in estimator._predictors]
        split_count = 2**estimator.max_depth - 1
        features = np.zeros((len(trees), split_count), np.uint32)
        thresholds = np.zeros((len(trees), split_count))
        leaves = np.empty((len(trees), split_count + 1))
        for row, tree in enumerate(trees):
            level = np.zeros(1, np.int64)
            while len(level) <= split_count:
                nodes = tree[level]
                splits = slice(len(level) - 1, 2 * len(level) - 1)
                features[row, splits] = nodes["feature_idx"]
                thresholds[row, splits] = nodes["num_threshold"]
                # A leaf above the maximum depth is replicated as both of its own children.
                level = np.where(nodes["is_leaf"], level, [nodes["left"], nodes["right"]]).T.ravel()
            leaves[row] = tree["value"][level]
        leaves[0] += estimator._baseline_prediction.item()
        return cls(features, thresholds, leaves)

    def predict(self, features: FeatureMatrix) -> FloatArray:
        """Return a classifier's log-odds, or a regressor's value, for each row of `features`."""
        return _sum_leaf_values(features, self.features, self.thresholds, self.leaves)


def fit_tree_ensemble(
    features: FeatureMatrix, targets: BoolArray | FloatArray, weights: FloatArray | None, seed: int, **parameters: Any
) -> TreeEnsemble:
    """Fit a classifier to boolean `targets`, and otherwise a regressor. `parameters` must include `max_depth`."""
    # Deferred: scikit-learn is slow to import.
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    # Binned here, because scikit-learn's weighted quantiles take three times as long as fitting the trees.
    quantiles = np.arange(1, _BIN_COUNT) / _BIN_COUNT
    bin_edges = np.quantile(features, quantiles, axis=0, method="lower").T.astype(np.float64)
    bins = np.column_stack(
        [np.searchsorted(edges, column) for edges, column in zip(bin_edges, features.T, strict=True)]
    )
    estimator_class = HistGradientBoostingClassifier if targets.dtype == bool else HistGradientBoostingRegressor
    estimator = estimator_class(early_stopping=False, max_bins=_BIN_COUNT, random_state=seed % 2**32, **parameters)
    # One thread makes the summation order deterministic, and avoids OpenMP stalls under CPU contention.
    with threadpool_limits(1, "openmp"):
        ensemble = TreeEnsemble.from_sklearn(estimator.fit(bins, targets, sample_weight=weights))
    threshold_bins = np.minimum(ensemble.thresholds, _BIN_COUNT - 2).astype(np.int64)
    return ensemble._replace(thresholds=bin_edges[ensemble.features, threshold_bins])


@kernel
def _sum_leaf_values(
    matrix: FeatureMatrix, features: IntArray, thresholds: FloatArray, leaves: FloatArray
) -> FloatArray:
    sums = np.zeros(len(matrix))
    split_count = features.shape[1]
    positions = np.empty(_BATCH_SIZE, np.uint32)
    for start in range(0, len(matrix), _BATCH_SIZE):
        batch = matrix[start : start + _BATCH_SIZE]
        batch_sums = sums[start : start + _BATCH_SIZE]
        for tree in range(len(leaves)):
            tree_features = features[tree]
            tree_thresholds = thresholds[tree]
            tree_leaves = leaves[tree]
            positions[:] = 0
            while positions[0] < split_count:
                for row in range(len(batch)):
                    split = positions[row]
                    positions[row] = 2 * split + 1 + (batch[row, tree_features[split]] > tree_thresholds[split])
            for row in range(len(batch)):
                batch_sums[row] += tree_leaves[positions[row] - split_count]
    return sums
