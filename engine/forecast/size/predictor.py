"""Fitting the size model, and forecasting with it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.checkpoints import CheckpointCache
from engine.data.history import AdoptionHistory
from engine.errors import InputError, ParameterName
from engine.forecast.prefix import Prefix
from engine.forecast.size.examples import SizeExamples, get_horizon_range, sample_examples
from engine.forecast.size.features import FEATURE_COUNT, compute_features
from engine.opinion.optimization.tree_ensemble import FeatureMatrix, TreeEnsemble, fit_tree_ensemble
from engine.progress import Progress, report_progress, scale_progress

MIN_CASCADE_COUNT = 20
INTERVAL_LEVEL = 0.9
_MAX_EXAMPLE_COUNT = 30_000
_EXAMPLES_PER_CASCADE = 30
_FOLD_COUNT = 3
_NEIGHBOR_FRACTION = 0.08  # of the calibration examples: those whose prediction is nearest to the query's
_MIN_NEIGHBOR_COUNT = 100
_TREE_PARAMETERS = {"max_depth": 6, "learning_rate": 0.06, "max_features": 0.3, "max_leaf_nodes": None}


@dataclass(frozen=True)
class SizeForecast:
    """The forecast size of a cascade, including its adopters so far. Returned by `Forecaster.predict_size`.

    Attributes
    ----------
    median : float
        The central estimate. It is fitted on a log scale, and minimizes the squared log error.
    low, high : float
        A 90% interval, from the errors on earlier cascades that the model was not fitted on.
    doubling_probability : float
        The probability that the size at least doubles within the horizon.
    current_size : int
        The number of adopters at the moment of the forecast.
    horizon : float
        On the scale of the times.
    """

    median: float
    low: float
    high: float
    doubling_probability: float
    current_size: int
    horizon: float


class SizeModel(NamedTuple):
    """Predicts the growth: the base-2 log of the later size over the current one."""

    trees: TreeEnsemble
    calibration_predictions: FloatArray  # out of fold, ascending
    calibration_residuals: FloatArray
    min_horizon: float
    max_horizon: float


class SizePredictor:
    """Forecasts sizes from the events before a prefix's moment.

    Attributes
    ----------
    history : AdoptionHistory
    checkpoints : CheckpointCache of SizeModel
    """

    def __init__(self, history: AdoptionHistory, seed: int) -> None:
        self.history = history
        self.checkpoints = CheckpointCache(self._fit_checkpoint, seed)

    def predict(self, prefix: Prefix, horizons: FloatArray, progress: Progress = None) -> list[SizeForecast]:
        model = self.checkpoints.get_model(prefix.cutoff, progress)
        span = prefix.now - float(self.history.events.times[0])
        if (horizons > span).any():
            raise InputError(
                ParameterName("horizon"),
                f" must be at most {self.history.clock.format_duration(span)}, which is the length of the history "
                "before this moment.",
                code="horizon_too_long",
                values={"high": span},
            )
        return [self._predict_one(model, prefix, horizon) for horizon in horizons.tolist()]

    def _predict_one(self, model: SizeModel, prefix: Prefix, horizon: float) -> SizeForecast:
        learned_horizon = min(max(horizon, model.min_horizon), model.max_horizon)
        features = self._compute_features(prefix.nodes, prefix.times, prefix.now, learned_horizon, prefix.cascade)
        growth = float(model.trees.predict(features[None].astype(np.float32))[0])

        # The errors depend on the prediction: a cascade that has died down is certain, and a young one is not.
        distances = abs(model.calibration_predictions - growth)
        neighbor_count = max(int(_NEIGHBOR_FRACTION * len(distances)), _MIN_NEIGHBOR_COUNT)
        residuals = model.calibration_residuals[np.argsort(distances, kind="stable")[:neighbor_count]]
        current_size = len(prefix.nodes)
        rate_factor = min(
            horizon / model.min_horizon, 1
        )  # below the learned range, adoptions are taken as even in time
        sizes = current_size * (1 + rate_factor * (np.exp2(np.maximum(np.append(growth + residuals, growth), 0)) - 1))
        sizes = np.minimum(sizes, self._get_max_size(prefix))
        samples = np.sort(np.round(sizes[:-1]))
        low, high = _find_shortest_interval(samples)
        doubling_count = int((samples >= 2 * current_size).sum())
        return SizeForecast(
            median=float(np.clip(sizes[-1], low, high)),
            low=low,
            high=high,
            doubling_probability=(doubling_count + 0.5) / (len(samples) + 1) if horizon else 0.0,
            current_size=current_size,
            horizon=horizon,
        )

    def _get_max_size(self, prefix: Prefix) -> float:
        """Return the node count if the population is closed: no newcomer in the latest half of the earlier events."""
        first_events = self.history.node_first_events
        known_count = int(np.searchsorted(first_events, prefix.cutoff))
        has_newcomer = ((prefix.nodes < 0) | (prefix.nodes >= known_count)).any()
        return math.inf if has_newcomer or 2 * first_events[known_count - 1] >= prefix.cutoff else known_count

    def _compute_features(
        self, nodes: IntArray, times: FloatArray, now: float, horizon: float, cascade: int
    ) -> FloatArray:
        return compute_features(self.history.events, nodes, times, now, horizon, cascade, self.history.day_length)

    def _compute_example_features(self, examples: SizeExamples, progress: Progress) -> FeatureMatrix:
        events = self.history.events
        features = np.empty((len(examples.cascades), FEATURE_COUNT), np.float32)
        for row, (cascade, length, now, horizon, _) in enumerate(
            zip(*(array.tolist() for array in examples), strict=True)
        ):
            report_progress(progress, row / len(features))
            members = self.history.get_cascade_events(cascade)[:length]
            features[row] = self._compute_features(events.nodes[members], events.times[members], now, horizon, cascade)
        return features

    def _fit_checkpoint(self, event_count: int, generator: np.random.Generator, progress: Progress) -> SizeModel:
        started_count = int(np.searchsorted(self.history.cascade_first_events, event_count))
        max_count = min(_EXAMPLES_PER_CASCADE * started_count, _MAX_EXAMPLE_COUNT)
        examples = sample_examples(self.history, event_count, max_count, generator)
        cascades, cascade_ranks = np.unique(examples.cascades, return_inverse=True)
        if len(cascades) < MIN_CASCADE_COUNT:
            raise InputError(
                f"A size forecast needs at least {MIN_CASCADE_COUNT} earlier cascades to learn from, with adoptions at "
                f"different times. There are {len(cascades)}. Choose a later moment, or load more cascades.",
                code="insufficient_history",
                values={"required": MIN_CASCADE_COUNT, "available": len(cascades)},
            )
        features = self._compute_example_features(examples, scale_progress(progress, 0, 0.4))
        growths = np.log2(examples.sizes / examples.lengths)
        seed = int(generator.integers(2**32))
        parameters = _TREE_PARAMETERS | {"max_iter": int(np.clip(len(cascades), 50, 200)), "min_samples_leaf": 50}

        def fit_trees(mask: np.ndarray | slice) -> TreeEnsemble:
            return fit_tree_ensemble(features[mask], growths[mask], None, seed, **parameters)

        # Each fold is a period of start times, so that the residuals include the drift between periods.
        folds = cascade_ranks * _FOLD_COUNT // len(cascades)
        predictions = np.empty(len(growths))
        for fold in range(_FOLD_COUNT):
            report_progress(progress, 0.4 + 0.6 * fold / (_FOLD_COUNT + 1))
            predictions[folds == fold] = fit_trees(folds != fold).predict(features[folds == fold])
        order = np.argsort(predictions, kind="stable")
        min_horizon, max_horizon = get_horizon_range(self.history, event_count)
        return SizeModel(
            fit_trees(slice(None)), predictions[order], (growths - predictions)[order], min_horizon, max_horizon
        )


def _find_shortest_interval(sorted_sizes: FloatArray) -> tuple[float, float]:
    """Return the interval, shortest on a log scale, that holds `INTERVAL_LEVEL` of `sorted_sizes`.

    An equal-tailed interval would cover 95% whenever no growth at all is likely.
    """
    count = math.ceil(INTERVAL_LEVEL * len(sorted_sizes))
    start = int(np.argmin(sorted_sizes[count - 1 :] / sorted_sizes[: len(sorted_sizes) - count + 1]))
    return float(sorted_sizes[start]), float(sorted_sizes[start + count - 1])
