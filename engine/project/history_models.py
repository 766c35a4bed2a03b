"""Encoding of the models that are learned from a project's cascades: the forecaster and the locator."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.cascades import Cascades
from engine.data.history import AdoptionHistory
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.forecast.adopters import features as adopter_features
from engine.forecast.adopters.scorer import CandidateScorer
from engine.forecast.forecaster import Forecaster, build_forecaster
from engine.forecast.size import features as size_features
from engine.forecast.size.predictor import SizeModel
from engine.opinion.optimization.tree_ensemble import TreeEnsemble
from engine.opinion.validation import restore_forest
from engine.project import schema
from engine.project.archive import ArchivePart
from engine.source.learned.locator import LearnedLocator, restore_locator


def encode_forecaster(forecaster: Forecaster, cascades: Cascades | None, network: Network) -> dict[str, ArchivePart]:
    """Return a part for `forecaster`, and one for each of its fitted checkpoints."""
    _validate_inputs("forecaster", forecaster.history, forecaster.network, cascades, network)
    values = schema.ForecasterValues(forecaster.seed, forecaster.network is not None, forecaster.texts)
    result = {schema.FORECASTER_PART: ArchivePart.from_records(values)}
    # Copied, because another thread may be fitting a checkpoint.
    for event_count, scorer in forecaster.adopters.checkpoints.models.copy().items():
        scorer_arrays = schema.ScorerArrays(scorer.means, scorer.scales, *scorer.weights, *scorer.biases)
        result[f"{schema.SCORER_PART_PREFIX}{event_count}"] = ArchivePart.from_records(schema.Empty(), scorer_arrays)
    for event_count, model in forecaster.sizes.checkpoints.models.copy().items():
        result[f"{schema.SIZE_MODEL_PART_PREFIX}{event_count}"] = ArchivePart.from_records(
            schema.SizeModelValues(model.min_horizon, model.max_horizon),
            schema.SizeModelArrays(*model.trees, model.calibration_predictions, model.calibration_residuals),
        )
    return result


def decode_forecaster(stored_parts: dict[str, ArchivePart], cascades: Cascades, network: Network) -> Forecaster:
    values, _ = stored_parts[schema.FORECASTER_PART].to_records(schema.ForecasterValues, schema.Empty)
    history = AdoptionHistory.from_cascades(cascades)
    if len(values.texts) not in (0, len(cascades)):
        raise ValueError("the forecaster's texts do not match the cascades")
    forecaster = build_forecaster(history, network if values.uses_network else None, values.texts, values.seed)
    for name, part in stored_parts.items():
        if name.startswith(schema.SCORER_PART_PREFIX):
            event_count = int(name.removeprefix(schema.SCORER_PART_PREFIX))
            forecaster.adopters.checkpoints.models[event_count] = _decode_scorer(part)
        elif name.startswith(schema.SIZE_MODEL_PART_PREFIX):
            event_count = int(name.removeprefix(schema.SIZE_MODEL_PART_PREFIX))
            forecaster.sizes.checkpoints.models[event_count] = _decode_size_model(part)
    return forecaster


def encode_locator(locator: LearnedLocator, cascades: Cascades | None, network: Network) -> ArchivePart:
    _validate_inputs("locator", locator.history, locator.network, cascades, network)
    return ArchivePart.from_records(
        schema.LocatorValues(locator.uses_network), schema.LocatorArrays(**locator.to_arrays())
    )


def decode_locator(part: ArchivePart, cascades: Cascades, network: Network) -> LearnedLocator:
    values, arrays = part.to_records(schema.LocatorValues, schema.LocatorArrays)
    fields = {name: getattr(arrays, name) for name in arrays.__struct_fields__}
    return restore_locator(cascades, network if values.uses_network else None, fields)


def _validate_inputs(
    name: str, history: AdoptionHistory, model_network: Network | None, cascades: Cascades | None, network: Network
) -> None:
    """Only the weights are stored, so a model must have been fitted on the project's own cascades and network."""
    if model_network is not None:
        network.validate_fingerprint(model_network.fingerprint, f"The {name}")
    expected = None if cascades is None else AdoptionHistory.from_cascades(cascades)
    if not (
        expected is not None
        and expected.node_ids.equals(history.node_ids)
        and all(map(np.array_equal, expected.events, history.events))
    ):
        raise InputError(
            ParameterName(name),
            " must be saved with the cascades or the log that it was fitted on.",
            code="invalid_project_contents",
        )


def _decode_scorer(part: ArchivePart) -> CandidateScorer:
    _, arrays = part.to_records(schema.Empty, schema.ScorerArrays)
    scorer = CandidateScorer(
        means=arrays.means,
        scales=arrays.scales,
        weights=[arrays.input_weights, arrays.hidden_weights, arrays.output_weights],
        biases=[arrays.input_biases, arrays.hidden_biases, arrays.output_biases],
    )
    _require_finite(scorer.score(np.ones((2, adopter_features.FEATURE_COUNT), np.float32)), (2,))
    return scorer


def _decode_size_model(part: ArchivePart) -> SizeModel:
    values, arrays = part.to_records(schema.SizeModelValues, schema.SizeModelArrays)
    trees = TreeEnsemble(arrays.tree_features, arrays.tree_thresholds, arrays.tree_leaves)
    for array in (arrays.predictions, arrays.residuals):
        _require_finite(array, (max(len(arrays.predictions), 1),))
    return SizeModel(
        trees=restore_forest(trees, size_features.FEATURE_COUNT),
        calibration_predictions=arrays.predictions,
        calibration_residuals=arrays.residuals,
        min_horizon=values.min_horizon,
        max_horizon=values.max_horizon,
    )


def _require_finite(array: NDArray[Any], shape: tuple[int, ...]) -> None:
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("the forecaster's arrays have an invalid shape or value")
