"""The scenario without interventions: the model, its fit to the data, and the sources."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import engine
from engine.data.labels import DeferredText, LabelFormatter
from engine.errors import InputError
from engine.spread.models.base import Model
from engine.topics.topics import Topics
from engine.whatif.continuation_fit import ContinuationFit
from engine.whatif.scenario import Scenario
from engine.whatif.strength_fit import StrengthFit
from ui.components.error_text import format_error
from ui.features.cascade.compute import build_model_call
from ui.features.cascade.settings import CascadeSettings
from ui.features.topics.compute import get_learned_topics
from ui.features.whatif.continuation import build_past_model_call, build_past_topics_call
from ui.features.whatif.settings import BASELINE_KEY, SCENARIO_LABELS, FitTarget, WhatIfSettings
from ui.state.engine_call import EngineCall, Expression, SnippetValue
from ui.state.workspace import Workspace

DERIVED_LINKS_CAVEAT = (
    "The links come from these same reposts. So the network explains them by construction, the holdout validation is "
    "optimistic, and no run can reach someone by a route that nobody took."
)


@dataclass(frozen=True, kw_only=True)
class BaselineScenario:
    """The scenario that every plan modifies.

    Attributes
    ----------
    scenario, scenario_call
        The scenario, and the call that builds it.
    options : dict
        The `goal`, `max_time` and `rng` arguments of every simulation.
    fit, fit_call
        The strength fit and its call, or None if the model is not fitted.
    continuation : SnippetValue of ContinuationFit, optional
        Replaces `fit` if the scenario continues an observed cascade.
    caveats : list of str
        The caveats of every result that is based on this scenario.
    """

    scenario: Scenario
    scenario_call: EngineCall[Scenario]
    options: dict[str, Any]
    fit: StrengthFit | None = None
    fit_call: EngineCall[StrengthFit] | None = None
    continuation: SnippetValue[ContinuationFit] | None = None
    caveats: list[str] = field(default_factory=list)


def build_baseline(workspace: Workspace, continuation: SnippetValue[ContinuationFit] | None) -> BaselineScenario:
    """Return the baseline that the settings describe. A failed fit becomes a caveat, and the model stays unfitted."""
    if continuation is not None:
        return _build_continued_baseline(workspace, continuation)
    model_call = build_model_call(workspace)
    model = workspace.run(model_call)

    caveats: list[str] = []
    fit_call = _build_fit_call(workspace, model_call)
    try:
        fit = None if fit_call is None else workspace.run(fit_call)
    except InputError as error:
        fit = None
        fit_call = None
        caveats.append(DeferredText(partial(_describe_fit_error, format_error(error))))

    scenario_call = _build_source_scenario_call(workspace, model_call, fit_call)
    scenario_call = scenario_call.call_method("plus", name=SCENARIO_LABELS[BASELINE_KEY]).assign_to("baseline")

    log = workspace.dataset.log
    if log is not None and not log.uses_follower_network:
        caveats.append(DERIVED_LINKS_CAVEAT)
    options = build_simulation_options(workspace, model)
    if options["max_time"] is None and fit is not None:
        options["max_time"] = fit.deadline
    return BaselineScenario(
        scenario=workspace.run(scenario_call),
        scenario_call=scenario_call,
        options=options,
        fit=fit,
        fit_call=fit_call,
        caveats=caveats,
    )


def build_simulation_options(workspace: Workspace, *models: Model) -> dict[str, Any]:
    """Return the `goal`, `max_time` and `rng` arguments for simulations of `models`."""
    settings = workspace.get_settings(WhatIfSettings)
    goal = settings.goal if any(model.signed for model in models) else "reach"
    return {"goal": goal, "max_time": settings.max_time or None, "rng": settings.random_seed}


def get_baseline_topics(workspace: Workspace, baseline: BaselineScenario) -> Topics:
    """Return the topics that the baseline's model uses."""
    if baseline.continuation is None:
        return get_learned_topics(workspace)
    return workspace.run(build_past_topics_call(workspace, baseline.continuation))


def list_fit_targets(workspace: Workspace) -> list[FitTarget]:
    """Return the kinds of observations that the dataset has."""
    dataset = workspace.dataset
    observations: dict[FitTarget, object] = {"cascades": dataset.cascades, "ratings": dataset.ratings}
    return [target for target, data in observations.items() if data is not None]


def get_fit_target(workspace: Workspace) -> FitTarget | None:
    """Return the selected fit target if the dataset has it, and otherwise any that it has, or None."""
    targets = list_fit_targets(workspace)
    selected_target = workspace.get_settings(WhatIfSettings).fit_target
    return selected_target if selected_target in targets else next(iter(targets), None)


def _build_continued_baseline(workspace: Workspace, continuation: SnippetValue[ContinuationFit]) -> BaselineScenario:
    model_call = build_past_model_call(workspace, continuation)
    calibrate = workspace.get_settings(WhatIfSettings).fit_to_data
    scenario_call = continuation.call_method("scenario", model_call, calibrate=calibrate).as_job(
        "Continuing the cascade"
    )
    scenario_call = scenario_call.call_method("plus", name=SCENARIO_LABELS[BASELINE_KEY]).assign_to("baseline")
    scenario = workspace.run(scenario_call)
    options = build_simulation_options(workspace, scenario.model)
    options["max_time"] = continuation.value.get_deadline(scenario.model)
    return BaselineScenario(scenario=scenario, scenario_call=scenario_call, options=options, continuation=continuation)


def _build_fit_call(workspace: Workspace, model_call: Expression[Model]) -> EngineCall[StrengthFit] | None:
    target = get_fit_target(workspace)
    if target is None or not workspace.get_settings(WhatIfSettings).fit_to_data:
        return None
    observations = workspace.cascades_input if target == "cascades" else workspace.ratings_input
    return EngineCall(
        engine.fit_strength,
        (workspace.network_input, model_call, observations),
        variable="fit",
        label="Fitting the model's strength",
    )


def _build_source_scenario_call(
    workspace: Workspace, model_call: Expression[Model], fit_call: Expression[StrengthFit] | None
) -> EngineCall[Scenario]:
    sources = workspace.get_settings(CascadeSettings).get_simulation_arguments()["sources"]
    if fit_call is None:
        return EngineCall(Scenario, (model_call, sources))
    return fit_call.call_method("scenario", sources)


def _describe_fit_error(message: str, formatter: LabelFormatter) -> str:
    return formatter.format_text(message, "The model's strength could not be fitted to this data.")
