"""Conversion between a result of `fit_influence` and its stored values and arrays."""

import msgspec
import numpy as np

from engine.data.diagnostics import DiagnosticReport
from engine.data.network import Network
from engine.errors import InputError
from engine.opinion import validation
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.calibration import LogisticCalibration
from engine.opinion.features import HistoryFeatures
from engine.opinion.fitted import FittedInfluence
from engine.opinion.holdout import HoldoutReport
from engine.opinion.methods.activity import Activity, ActivityPredictor
from engine.opinion.methods.bl1 import Bl1, PopularityPredictor
from engine.opinion.methods.boosted import BoostedPredictor
from engine.opinion.optimization.log_linear import LogLinearModel
from engine.opinion.optimization.parameter_vector import unpack_parameters
from engine.opinion.optimization.tree_ensemble import TreeEnsemble
from engine.opinion.paper_models import ArcWeightPredictor, PaperModel
from engine.opinion.registry import METHODS
from engine.project import schema
from engine.project.archive import ArchivePart
from engine.project.diagnostics import decode_diagnostics, encode_diagnostics


def encode_fit(fitted: FittedInfluence) -> ArchivePart:
    values = schema.FitValues(
        version=schema.FIT_VERSION,
        network_fingerprint=fitted.network.fingerprint,
        method_key=fitted.method.key,
        horizon=float(fitted.horizon),
        negative_threshold=float(fitted.negative_up_to),
        positive_fraction=float(fitted.positive_fraction),
        calibration=None if fitted.calibration is None else _encode_regression(fitted.calibration),
        holdout=None if fitted.held_out is None else _encode_holdout(fitted.held_out),
        holdout_skip_reason=fitted.why_not_held_out,
        diagnostics=encode_diagnostics(tuple(fitted.report)),
    )
    return ArchivePart.from_records(values).merge(_encode_predictor(fitted.predictor))


def decode_fit(part: ArchivePart, network: Network) -> FittedInfluence:
    try:
        values, method_values = schema.split_mapping(part.values, schema.FitValues)
        if values.version != schema.FIT_VERSION or values.method_key not in METHODS:
            raise InputError(
                "The saved fit comes from another version of Headwater. Upgrade Headwater to open it.",
                code="unsupported_version",
            )
        network.validate_fingerprint(values.network_fingerprint, "The saved fit")
        method = METHODS[values.method_key]()
        predictor = _decode_predictor(
            ArchivePart(method_values, part.arrays), network, method, values.positive_fraction
        )
        diagnostics = decode_diagnostics(values.diagnostics)
    except msgspec.ValidationError as error:
        raise InputError(
            f"The saved fit is damaged, or a newer version saved it ({error}). "
            "Upgrade Headwater, or fit the ratings again.",
            code="schema_mismatch",
        ) from error
    return FittedInfluence(
        network=network,
        predictor=predictor,
        horizon=values.horizon,
        negative_up_to=values.negative_threshold,
        positive_fraction=values.positive_fraction,
        calibration=None if values.calibration is None else _decode_regression(values.calibration),
        held_out=None if values.holdout is None else _decode_holdout(values.holdout),
        why_not_held_out=values.holdout_skip_reason,
        report=DiagnosticReport(diagnostics),
    )


def _encode_predictor(predictor: OpinionPredictor) -> ArchivePart:
    match predictor:
        case ArcWeightPredictor():
            return _encode_weights(predictor)
        case ActivityPredictor():
            return ArchivePart.from_records(
                schema.ActivityValues(predictor.window), schema.ActivityArrays(predictor.recent_counts)
            )
        case BoostedPredictor():
            return _encode_boosted(predictor)
    return ArchivePart({}, {})


def _decode_predictor(
    part: ArchivePart, network: Network, method: OpinionMethod, positive_fraction: float
) -> OpinionPredictor:
    match method:
        case Bl1():
            part.to_records(schema.Empty, schema.Empty)
            return PopularityPredictor(method)
        case Activity():
            values, arrays = part.to_records(schema.ActivityValues, schema.ActivityArrays)
            return validation.restore_recent_ratings(network, method, arrays.counts, values.span)
        case PaperModel():
            return _decode_weights(part, network, type(method))
    return _decode_boosted(part, network, method, positive_fraction)


def _encode_weights(weights: ArcWeightPredictor) -> ArchivePart:
    method = weights.method
    hyperparameters = schema.HyperparameterValues(float(method.penalty), method.shrink_to, method.likelihood)
    positive, negative, thresholds = unpack_parameters(weights.network, weights.parameters)
    return ArchivePart.from_records(
        schema.WeightsValues(hyperparameters, weights.background_rate),
        schema.WeightsArrays(positive, negative, thresholds),
    )


def _decode_weights(part: ArchivePart, network: Network, method_class: type[PaperModel]) -> ArcWeightPredictor:
    values, arrays = part.to_records(schema.WeightsValues, schema.WeightsArrays)
    hyperparameters = values.hyperparameters
    return validation.restore_weights(
        network,
        method_class(
            penalty=hyperparameters.penalty, shrink_to=hyperparameters.shrink_to, likelihood=hyperparameters.likelihood
        ),
        positive=arrays.positive_weights,
        negative=arrays.negative_weights,
        thresholds=arrays.thresholds,
        background=values.background,
    )


def _encode_boosted(predictor: BoostedPredictor) -> ArchivePart:
    features = predictor.history_features
    trees = predictor.trees
    log_linear = predictor.log_linear
    values = schema.BoostedValues(
        categories=list(features.categories),
        polarity=_encode_regression(predictor.polarity_model),
        log_linear_intercept=log_linear.intercept,
    )
    arrays = schema.BoostedArrays(
        spans=features.elapsed_times,
        ages=features.ages,
        node_features=features.node_features,
        affinities=features.affinities,
        interests=features.interests,
        embeddings=features.embeddings,
        arc_features=features.arc_features,
        tree_features=trees.features,
        tree_thresholds=trees.thresholds,
        tree_leaves=trees.leaves,
        log_linear_shifts=log_linear.shifts,
        log_linear_exponents=log_linear.exponents,
    )
    return ArchivePart.from_records(values, arrays)


def _decode_boosted(
    part: ArchivePart, network: Network, method: OpinionMethod, positive_fraction: float
) -> BoostedPredictor:
    values, arrays = part.to_records(schema.BoostedValues, schema.BoostedArrays)
    features = HistoryFeatures(
        elapsed_times=arrays.spans,
        ages=arrays.ages,
        positive_fraction=positive_fraction,
        node_features=arrays.node_features,
        arc_features=arrays.arc_features,
        categories=tuple(values.categories),
        affinities=arrays.affinities,
        interests=arrays.interests,
        embeddings=arrays.embeddings,
    )
    trees = TreeEnsemble(arrays.tree_features, arrays.tree_thresholds, arrays.tree_leaves)
    log_linear = LogLinearModel(values.log_linear_intercept, arrays.log_linear_shifts, arrays.log_linear_exponents)
    return BoostedPredictor(
        method,
        validation.restore_history_features(network, features),
        validation.restore_forest(trees),
        validation.restore_log_linear_model(log_linear),
        _decode_regression(values.polarity),
    )


def _encode_regression(regression: LogisticCalibration) -> schema.RegressionValues:
    return schema.RegressionValues(
        intercept=regression.intercept,
        loss=float(regression.loss),
        slopes=regression.slopes.tolist(),
        feature_minima=regression.feature_minima.tolist(),
        feature_maxima=regression.feature_maxima.tolist(),
    )


def _decode_regression(values: schema.RegressionValues) -> LogisticCalibration:
    return LogisticCalibration(
        intercept=values.intercept,
        slopes=np.array(values.slopes),
        feature_minima=np.array(values.feature_minima),
        feature_maxima=np.array(values.feature_maxima),
        loss=values.loss,
    )


def _encode_holdout(holdout: HoldoutReport) -> schema.HoldoutValues:
    return schema.HoldoutValues(
        min_rating_count=holdout.least_ratings,
        item_count=holdout.items,
        case_count=holdout.cases,
        hit_count=holdout.hits,
        cutoff_time=holdout.cut,
        expected_hits=holdout.expected_hits,
        break_even=holdout.break_even,
        calibrated_break_even=holdout.calibrated_break_even,
        popularity_break_even=holdout.popularity_break_even,
        exposed_fraction=holdout.share_with_friend,
    )


def _decode_holdout(values: schema.HoldoutValues) -> HoldoutReport:
    return HoldoutReport(
        least_ratings=values.min_rating_count,
        items=values.item_count,
        cases=values.case_count,
        hits=values.hit_count,
        cut=values.cutoff_time,
        expected_hits=values.expected_hits,
        break_even=values.break_even,
        calibrated_break_even=values.calibrated_break_even,
        popularity_break_even=values.popularity_break_even,
        share_with_friend=values.exposed_fraction,
    )
