"""Every key of a project file, in format 1.

The strings in this module are a released format: add keys, and never change one. Each field states its stored key in
`name=`, so Python names may change freely. A key that is added needs a default, because earlier files lack it. Decoding
rejects an unknown key. `engine.project.diagnostics` defines the entries of the "notes" lists.
"""

import math
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import UNSET, Meta, UnsetType, field

from engine.opinion.validation import MAX_MAGNITUDE

FORMAT_NAME = "Headwater project"
FORMAT_VERSION = 1
FIT_VERSION = 1  # of the fit records, and of the order and meaning of the features that stored arrays index
MANIFEST_FILE = "project.json"

PROJECT_PART = "project"
NETWORK_PART = "network"
LOADED_NETWORK_PART = "loaded"
RATINGS_PART = "ratings"
CASCADES_PART = "cascades"
LOG_PART = "log"
LOG_NETWORK_PART = "log network"
LOG_CASCADES_PART = "log cascades"
TOPICS_PART = "topics"
LAYOUT_PART = "layout"
FORECASTER_PART = "forecaster"
LOCATOR_PART = "locator"
FIXED_PARTS = (
    PROJECT_PART,
    NETWORK_PART,
    LOADED_NETWORK_PART,
    RATINGS_PART,
    CASCADES_PART,
    LOG_PART,
    LOG_NETWORK_PART,
    LOG_CASCADES_PART,
    TOPICS_PART,
    LAYOUT_PART,
    FORECASTER_PART,
    LOCATOR_PART,
)
FIT_PART_PREFIX = "fitted "  # followed by the fit's index
SCORER_PART_PREFIX = "adopter model "  # followed by the checkpoint's event count
SIZE_MODEL_PART_PREFIX = "size model "  # likewise
PART_PREFIXES = (FIT_PART_PREFIX, SCORER_PART_PREFIX, SIZE_MODEL_PART_PREFIX)
ARRAY_FILE = "{part}/{key}.npy"
COLUMN_ARRAY_PREFIX = "column "  # followed by the table column's index

Array = np.ndarray
Strings = tuple[str, ...]
StoredDiagnostics = list[dict[str, Any]]
BoundedFloat = Annotated[float, Meta(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
RegressionTerms = Annotated[list[BoundedFloat], Meta(min_length=3, max_length=3)]


class Record(msgspec.Struct, forbid_unknown_fields=True):
    """A JSON object, or the named arrays of one part."""

    def to_mapping(self) -> dict[str, Any]:
        """Return the fields that are set, by stored key. Arrays and users' values are not copied or converted."""
        entries = zip(self.__struct_encode_fields__, msgspec.structs.astuple(self), strict=True)
        return {key: _encode_value(value) for key, value in entries if value is not UNSET}


class Empty(Record):
    """The values or the arrays of a part that has none."""


class ManifestHeader(msgspec.Struct):
    """The keys that a manifest of any version has."""

    format_name: Any = field(name="format", default=None)
    version: int = field(name="version", default=0)


class PartEntry(Record):
    values: dict[str, Any] = field(name="values")
    array_keys: list[str] = field(name="arrays")


class Manifest(Record):
    format_name: str = field(name="format")
    version: int = field(name="version")
    parts: dict[str, dict[str, Any]] = field(name="parts")  # a `PartEntry` by part name


class ProjectValues(Record):
    title: Any = field(name="title")  # released files may hold any JSON value
    settings: dict[str, Any] = field(name="settings")


class TimeScaleValues(Record):
    kind: Literal["steps", "date", "time of day"] = field(name="kind")
    ticks_per_second: int = field(name="ticks_a_second")
    is_years: bool | UnsetType = field(name="years", default=UNSET)


class ColumnValues(Record):
    name: Any = field(name="name")
    dtype: str = field(name="type")
    cells: list[Any] | UnsetType = field(name="cells", default=UNSET)  # unset if the column is stored as an array


class InferenceValues(Record):
    clock: TimeScaleValues = field(name="clock")
    weighted: bool = field(name="weighted")
    cutoff_time: float | None = field(name="before")
    link_count: Annotated[int, Meta(ge=1)] | None = field(name="link count")
    seed: Annotated[int, Meta(ge=0)] = field(name="seed")
    is_reversed: bool = field(name="reversed")


class InferenceArrays(Record):
    """In the part of a network that has `NetworkValues.inference`."""

    cascade_indptr: Array = field(name="cascade indptr")
    cascade_nodes: Array = field(name="cascade nodes")
    adoption_times: Array = field(name="adoption times")
    parents: Array = field(name="adoption parents")


class NetworkValues(Record):
    ids: Strings = field(name="ids")
    directed: bool = field(name="directed")
    diagnostics: StoredDiagnostics = field(name="notes")
    columns: list[ColumnValues] = field(name="columns")
    inference: InferenceValues | UnsetType = field(name="inference", default=UNSET)  # set if the links are inferred


class NetworkArrays(Record):
    tails: Array = field(name="tails")
    heads: Array = field(name="heads")
    weights: Array = field(name="weights")


class LinkHistoryValues(Record):
    """Optional in a network's part, together with `LinkHistoryArrays`."""

    clock: TimeScaleValues = field(name="repost clock")
    weighted: bool = field(name="reposts counted")
    cutoff_time: float | None = field(name="reposts before")


class LinkHistoryArrays(Record):
    tails: Array = field(name="repost tails")
    heads: Array = field(name="repost heads")
    times: Array = field(name="repost times")
    cascade_indptr: Array = field(name="cascade indptr")
    cascade_nodes: Array = field(name="cascade nodes")
    cascade_start_times: Array = field(name="cascade start times")


class RatingsValues(Record):
    user_ids: Strings = field(name="user_ids")
    item_ids: Strings = field(name="item_ids")
    negative_threshold: float = field(name="negative_up_to")
    categories: Strings | None = field(name="categories")
    clock: TimeScaleValues = field(name="clock")
    diagnostics: StoredDiagnostics = field(name="notes")


class RatingsArrays(Record):
    users: Array = field(name="users")
    items: Array = field(name="items")
    values: Array = field(name="values")
    times: Array = field(name="times")


class CascadesValues(Record):
    names: Strings = field(name="names")
    node_ids: Strings = field(name="node_ids")
    clock: TimeScaleValues = field(name="clock")
    diagnostics: StoredDiagnostics = field(name="notes")


class CascadesArrays(Record):
    indptr: Array = field(name="starts")
    nodes: Array = field(name="nodes")
    times: Array = field(name="times")
    parents: Array = field(name="parents")


class LogValues(Record):
    columns: list[ColumnValues] = field(name="columns")
    row_count: int = field(name="rows")
    credits_original: bool = field(name="credits_original")
    uses_follower_network: bool = field(name="on_followers")


class TopicsValues(Record):
    names: Strings = field(name="names")
    origin: Literal["text", "communities"] = field(name="origin")
    vocabulary: Strings = field(name="vocabulary")
    neighbor_imputed_count: int = field(name="from_neighbours")
    mean_imputed_count: int = field(name="from_average")
    column: str | int | None = field(name="column")


class TopicsArrays(Record):
    interests: Array = field(name="interests")
    word_weights: Array = field(name="word_weights")
    word_counts: Array = field(name="word_counts")


class LayoutArrays(Record):
    positions: Array = field(name="positions")


class NamedFitValues(Record):
    name: Any = field(name="name")  # released files may hold any JSON value
    fit: dict[str, Any] = field(name="fit")  # `FitValues`, and the values of the method's own record


class RegressionValues(Record):
    intercept: BoundedFloat = field(name="intercept")
    loss: BoundedFloat = field(name="loss")
    slopes: RegressionTerms = field(name="slopes")
    feature_minima: RegressionTerms = field(name="lowest")
    feature_maxima: RegressionTerms = field(name="highest")


class HoldoutValues(Record):
    min_rating_count: int = field(name="least_ratings")
    item_count: int = field(name="items")
    case_count: int = field(name="cases")
    hit_count: int = field(name="hits")
    cutoff_time: BoundedFloat = field(name="cut")
    expected_hits: BoundedFloat = field(name="expected_hits")
    break_even: BoundedFloat = field(name="break_even")
    calibrated_break_even: BoundedFloat = field(name="calibrated_break_even")
    popularity_break_even: BoundedFloat = field(name="popularity_break_even")
    exposed_fraction: BoundedFloat = field(name="share_with_friend")


class FitValues(Record):
    version: int = field(name="version")
    network_fingerprint: str = field(name="network")
    method_key: str = field(name="method")  # the `method` argument of `fit_influence`
    horizon: Annotated[float, Meta(ge=math.ulp(0), le=MAX_MAGNITUDE)] = field(name="horizon")
    negative_threshold: BoundedFloat = field(name="negative_up_to")
    positive_fraction: Annotated[float, Meta(ge=1e-15, le=1 - 1e-15)] = field(name="positive_share")
    calibration: RegressionValues | None = field(name="calibration")
    holdout: HoldoutValues | None = field(name="held_out")
    holdout_skip_reason: str = field(name="why_not_held_out")
    diagnostics: StoredDiagnostics = field(name="notes")


class HyperparameterValues(Record):
    penalty: BoundedFloat = field(name="penalty")
    shrink_to: str = field(name="shrink_to")
    likelihood: str = field(name="likelihood")


class WeightsValues(Record):
    hyperparameters: HyperparameterValues = field(name="settings")
    background: Annotated[float, Meta(ge=0, le=1)] = field(name="background")


class WeightsArrays(Record):
    positive_weights: Array = field(name="arc_positive")
    negative_weights: Array = field(name="arc_negative")
    thresholds: Array = field(name="node_threshold")


class ActivityValues(Record):
    span: Annotated[float, Meta(ge=0, le=MAX_MAGNITUDE)] = field(name="recent_span")


class ActivityArrays(Record):
    counts: Array = field(name="node_recent")


class BoostedValues(Record):
    categories: list[str] = field(name="categories")
    polarity: RegressionValues = field(name="polarity")
    log_linear_intercept: BoundedFloat = field(name="law_intercept")


class BoostedArrays(Record):
    spans: Array = field(name="clock_spans")
    ages: Array = field(name="clock_ages")
    node_features: Array = field(name="node_habits")
    affinities: Array = field(name="node_affinities")
    interests: Array = field(name="node_interests")
    embeddings: Array = field(name="node_tastes")
    arc_features: Array = field(name="arc_habits")
    tree_features: Array = field(name="tree_features")
    tree_thresholds: Array = field(name="tree_thresholds")
    tree_leaves: Array = field(name="tree_leaves")
    log_linear_shifts: Array = field(name="law_shifts")
    log_linear_exponents: Array = field(name="law_powers")


def _encode_value(value: object) -> object:
    if isinstance(value, Record):
        return value.to_mapping()
    if isinstance(value, list) and value and isinstance(value[0], Record):
        return [record.to_mapping() for record in value]
    return value


def split_mapping[R: Record](mapping: dict[str, Any], record_class: type[R]) -> tuple[R, dict[str, Any]]:
    """Decode the keys of `record_class` from `mapping`, and return the record and the remaining entries."""
    remaining = dict(mapping)
    entries = {key: remaining.pop(key) for key in record_class.__struct_encode_fields__ if key in remaining}
    return msgspec.convert(entries, record_class), remaining


class ForecasterValues(Record):
    seed: Annotated[int, Meta(ge=0)] = field(name="seed")
    uses_network: bool = field(name="uses_network")
    texts: Strings = field(name="texts")


class ScorerArrays(Record):
    means: Array = field(name="means")
    scales: Array = field(name="scales")
    input_weights: Array = field(name="input_weights")
    hidden_weights: Array = field(name="hidden_weights")
    output_weights: Array = field(name="output_weights")
    input_biases: Array = field(name="input_biases")
    hidden_biases: Array = field(name="hidden_biases")
    output_biases: Array = field(name="output_biases")


class SizeModelValues(Record):
    min_horizon: Annotated[float, Meta(gt=0)] = field(name="min_horizon")
    max_horizon: Annotated[float, Meta(gt=0)] = field(name="max_horizon")


class SizeModelArrays(Record):
    tree_features: Array = field(name="tree_features")
    tree_thresholds: Array = field(name="tree_thresholds")
    tree_leaves: Array = field(name="tree_leaves")
    predictions: Array = field(name="calibration_predictions")
    residuals: Array = field(name="calibration_residuals")


class LocatorValues(Record):
    uses_network: bool = field(name="uses_network")


class LocatorArrays(Record):
    seed: Array = field(name="seed")
    checkpoints: Array = field(name="checkpoints")
    weights: Array = field(name="weights")
    calibration_scores: Array = field(name="calibration_scores")
    records: Array = field(name="records")
