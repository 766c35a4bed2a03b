"""The engine calls of the Opinions page. The Cascade page also uses the influence fit."""

from typing import Any

import engine
from engine.data.ratings import Ratings
from engine.errors import InputError
from engine.opinion.analysis.attribution import InfluenceAttribution
from engine.opinion.analysis.patterns import OpinionPatterns
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.evaluation.comparison import OpinionComparison
from engine.opinion.fitted import FittedInfluence
from engine.opinion.items import first_raters, item_quality, reinfer_negative_threshold
from engine.opinion.registry import METHODS
from engine.views.results.opinions.comparison import PROTOCOL_TITLES
from ui.features.opinions.settings import OpinionSettings
from ui.state.engine_call import EngineCall, Expression
from ui.state.page_requests import LearnedCascadeRequest
from ui.state.settings_schema import FIT_NAME_TEMPLATE
from ui.state.workspace import Workspace


def require_ratings(workspace: Workspace) -> Ratings:
    """Return the dataset's ratings, or raise `InputError` if it has none."""
    if workspace.dataset.ratings is None:
        raise InputError(
            "This data has no ratings. Add a ratings file on the Network page, or open the small town sample.",
            code="no_ratings",
        )
    return workspace.dataset.ratings


def get_ratings_and_cutoff(workspace: Workspace) -> tuple[Ratings, float]:
    """Return all the ratings, and the selected cutoff time."""
    ratings = require_ratings(workspace)
    return ratings, workspace.get_settings(OpinionSettings).resolve_cutoff_time(ratings)


def get_known_ratings(workspace: Workspace) -> Ratings:
    """Return the ratings up to the cutoff time, with a negative threshold that ignores later ratings."""
    ratings, cutoff_time = get_ratings_and_cutoff(workspace)
    return reinfer_negative_threshold(ratings.until(cutoff_time))


def get_selected_item(workspace: Workspace) -> str:
    """Return the id of the item to predict."""
    return workspace.get_settings(OpinionSettings).resolve_item(require_ratings(workspace))


def build_influence_call(workspace: Workspace, method_key: str = "lt_ps") -> EngineCall[FittedInfluence]:
    """Return the fit of a method to the ratings up to the cutoff time."""
    _, cutoff_time = get_ratings_and_cutoff(workspace)
    return EngineCall(
        engine.fit_influence,
        (workspace.network_input, _build_known_ratings_call(workspace), method_key),
        variable="fitted",
        label=f"Learning from the ratings ({METHODS[method_key].title})",
        saved_as=FIT_NAME_TEMPLATE.format(method_key=method_key, cutoff_time=cutoff_time),
    )


def fit_selected_method(workspace: Workspace) -> FittedInfluence:
    """Fit the selected method, or its fallback if there are too few ratings for it."""
    method_class = METHODS[workspace.get_settings(OpinionSettings).method]
    try:
        return workspace.run(build_influence_call(workspace, method_class.key))
    except InsufficientRatingsError:
        if method_class.fallback_key is None:
            raise
        return workspace.run(build_influence_call(workspace, method_class.fallback_key))


def build_prediction_call(workspace: Workspace, method_key: str) -> Expression[Any]:
    """Return the prediction for the selected item at the cutoff time."""
    _, cutoff_time = get_ratings_and_cutoff(workspace)
    item_ratings = _build_known_ratings_call(workspace).call_method("of_item", get_selected_item(workspace))
    fitted = build_influence_call(workspace, method_key)
    return fitted.call_method("predict", item_ratings, at=cutoff_time).assign_to("prediction")


def build_patterns_call(workspace: Workspace) -> EngineCall[OpinionPatterns]:
    """Return the descriptive analysis of all the ratings."""
    return EngineCall(engine.explore_opinions, _get_inputs(workspace), variable="patterns", label="Counting exposures")


def build_comparison_call(workspace: Workspace) -> EngineCall[OpinionComparison]:
    """Return the comparison of all methods under the selected protocol."""
    protocol = workspace.get_settings(OpinionSettings).protocol
    return EngineCall(
        engine.compare_opinions,
        (*_get_inputs(workspace), protocol),
        variable="comparison",
        label=f"Comparing the models ({PROTOCOL_TITLES[protocol].lower()})",
    )


def build_attribution_call(workspace: Workspace) -> EngineCall[InfluenceAttribution]:
    """Return the influence attribution over all the ratings."""
    label = "Estimating each person's influence"
    return EngineCall(engine.measure_sway, _get_inputs(workspace), variable="attribution", label=label)


def build_cascade_request(workspace: Workspace) -> LearnedCascadeRequest:
    """Return the request to simulate the selected item, with its raters so far as the sources."""
    ratings = get_known_ratings(workspace)
    item = get_selected_item(workspace)
    opinions = first_raters(workspace.network, ratings, item, count=len(ratings))
    return LearnedCascadeRequest(opinions, item_quality(ratings, item))


def _build_known_ratings_call(workspace: Workspace) -> Expression[Ratings]:
    _, cutoff_time = get_ratings_and_cutoff(workspace)
    return workspace.ratings_input.call_method("until", cutoff_time).assign_to("known")


def _get_inputs(workspace: Workspace) -> tuple[Expression[Any], Expression[Any]]:
    require_ratings(workspace)
    return workspace.network_input, workspace.ratings_input
