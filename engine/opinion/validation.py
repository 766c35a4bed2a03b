"""Restoring a predictor from saved arrays. Shapes and ranges are validated, because kernels check neither."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.errors import InputError
from engine.opinion.base import OpinionMethod
from engine.opinion.exposure_features import FEATURE_COUNT
from engine.opinion.features import ARC_FEATURE_COUNT, NODE_FEATURE_COUNT, POSITIVE_FRACTION_COLUMN, HistoryFeatures
from engine.opinion.methods.activity import ActivityPredictor
from engine.opinion.optimization.log_linear import MIN_SHIFT, LogLinearModel
from engine.opinion.optimization.parameter_vector import pack_parameters
from engine.opinion.optimization.tree_ensemble import TreeEnsemble
from engine.opinion.paper_models import ArcWeightPredictor, PaperModel

MAX_MAGNITUDE = 1e30  # Far above any fitted value, and small enough that no sum or product overflows.


def restore_recent_ratings(
    network: Network, method: OpinionMethod, counts: NDArray[Any], span: float
) -> ActivityPredictor:
    """Return the predictor with the validated rating `counts` per node, over a window of length `span`."""
    recent_counts: NDArray[Any] = _validate_array("recent rating counts", counts, (network.n_nodes,))
    return ActivityPredictor(method, recent_counts, span)


def restore_weights(
    network: Network,
    method: PaperModel,
    *,
    positive: FloatArray,
    negative: FloatArray,
    thresholds: FloatArray,
    background: float,
) -> ArcWeightPredictor:
    """Return the predictor with the validated arc and node parameters, and the background rate `background`."""
    arc_shape = network.arcs.heads.shape
    upper_bound = method.spec.upper_bound
    parameters = pack_parameters(
        network,
        _validate_array("positive weights", positive, arc_shape, high=upper_bound),
        _validate_array("negative weights", negative, arc_shape, high=upper_bound),
        _validate_array("node thresholds", thresholds, (network.n_nodes,), high=upper_bound),
    )
    return ArcWeightPredictor(method, network, parameters, background)


def restore_history_features(network: Network, stored: HistoryFeatures) -> HistoryFeatures:
    """Return `stored` with its arrays validated against `network`."""
    elapsed_times = _validate_array("time spans", stored.elapsed_times, (None,))
    _require_valid((np.diff(elapsed_times) > 0).all(), "time spans")
    node_features = _validate_array("node features", stored.node_features, (network.n_nodes, NODE_FEATURE_COUNT))
    positive_fractions = node_features[:, POSITIVE_FRACTION_COLUMN]
    _require_valid(((positive_fractions > 0) & (positive_fractions < 1)).all(), "node features")
    category_shape = (network.n_nodes, len(stored.categories) + 1)
    return stored._replace(
        elapsed_times=elapsed_times,
        ages=_validate_array("ages", stored.ages, elapsed_times.shape, high=1),
        node_features=node_features,
        arc_features=_validate_array("arc features", stored.arc_features, (len(network.arcs.heads), ARC_FEATURE_COUNT)),
        affinities=_validate_array("affinities", stored.affinities, category_shape),
        interests=_validate_array("interests", stored.interests, category_shape),
        embeddings=_validate_array("node embeddings", stored.embeddings, (network.n_nodes, None), low=-1, high=1),
    )


def restore_forest(stored: TreeEnsemble, feature_count: int = FEATURE_COUNT) -> TreeEnsemble:
    """Return `stored` with its arrays validated as complete trees over `feature_count` features."""
    features = _validate_array("tree features", stored.features, (None, None), high=feature_count - 1)
    tree_count, split_count = features.shape
    _require_valid(split_count & (split_count + 1) == 0, "tree features")  # A complete tree has 2**depth leaves.
    return TreeEnsemble(
        features=features.astype(np.uint32),
        thresholds=_validate_array("tree thresholds", stored.thresholds, features.shape, low=-MAX_MAGNITUDE),
        leaves=_validate_array("tree leaves", stored.leaves, (tree_count, split_count + 1), low=-MAX_MAGNITUDE),
    )


def restore_log_linear_model(stored: LogLinearModel) -> LogLinearModel:
    """Return `stored` with its arrays validated against the exposure features."""
    return stored._replace(
        shifts=_validate_array("feature shifts", stored.shifts, (FEATURE_COUNT,), low=MIN_SHIFT),
        exponents=_validate_array("feature exponents", stored.exponents, (FEATURE_COUNT,), low=-MAX_MAGNITUDE),
    )


def _validate_array(
    name: str, array: NDArray[Any], shape: tuple[int | None, ...], low: float = 0, high: float = MAX_MAGNITUDE
) -> FloatArray:
    """Return a C-contiguous float64 copy of `array`. None in `shape` matches any length above 0."""
    _require_valid(array.dtype.kind in "iuf" and array.ndim == len(shape), name)
    for length, expected in zip(array.shape, shape, strict=True):
        _require_valid(length > 0 if expected is None else length == expected, name)
    result = np.array(array, np.float64, order="C")
    _require_valid(((low <= result) & (result <= high)).all(), name)
    return result


def _require_valid(condition: object, name: str) -> None:
    if not condition:
        raise InputError(
            f"The saved fit is damaged: its {name} have an invalid shape or range. Fit the ratings again.",
            code="damaged_project",
            values={"array": name},
        )
