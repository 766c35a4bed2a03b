"""The calls that continue the selected observed cascade, from only the data before the cutoff time."""

from dataclasses import replace

import engine
from engine.data.cascade import Cascade
from engine.forecast.question import get_adoptions
from engine.spread.models.base import Model
from engine.topics.topics import Topics
from engine.views.results.whatif.continuation import build_unsupported_section
from engine.views.section import Section
from engine.whatif.continuation_fit import ContinuationFit
from ui.features.cascade.compute import build_model_call
from ui.features.cascade.settings import CascadeSettings
from ui.features.forecast.compute import build_forecaster_input, get_history_input, get_horizon
from ui.features.topics.compute import build_topics_call
from ui.features.whatif.settings import WhatIfSettings
from ui.state.engine_call import EngineCall, Expression, SnippetValue, build_snippet
from ui.state.observed import (
    ObservedCascadeSettings,
    get_observed_selection,
    has_observed_cascades,
)
from ui.state.workspace import Workspace


def is_continuing_observed(workspace: Workspace) -> bool:
    """Return whether the baseline continues an observed cascade, instead of starting from the selected sources."""
    if not has_observed_cascades(workspace):
        return False
    continue_observed = workspace.get_settings(WhatIfSettings).continue_observed
    if continue_observed is None:
        return bool(workspace.get_settings(ObservedCascadeSettings).show_observed)
    return continue_observed


def get_continuation_time(workspace: Workspace, cascade: Cascade) -> float:
    """Return the selected cutoff time if `cascade` has an adoption at that time, and otherwise its median time."""
    selected_time = workspace.get_settings(WhatIfSettings).continuation_time
    if selected_time is not None and selected_time in cascade.times:
        return selected_time
    return float(cascade.times[(len(cascade) - 1) // 2])


def run_continuation_fit(workspace: Workspace) -> SnippetValue[ContinuationFit] | None:
    """Return the fit for the selected cascade and cutoff time, or None if no cascade is being continued."""
    if not is_continuing_observed(workspace):
        return None
    cascades, name = get_observed_selection(workspace)
    moment = get_continuation_time(workspace, workspace.run(cascades).cascade(name, workspace.network))
    adoptions = EngineCall(get_adoptions, (cascades, name), variable="adoptions")
    call = EngineCall(
        engine.fit_continuation,
        (get_history_input(workspace), workspace.network_input, adoptions),
        {"at": moment, "horizon": get_horizon(workspace, moment)},
        variable="continuation",
        label="Forecasting the cascade",
    )
    # The Forecast page's forecaster only saves time, so the snippet omits it.
    forecaster = build_forecaster_input(workspace, moment)
    fit = workspace.run(replace(call, kwargs={**call.kwargs, "forecaster": forecaster}))
    return SnippetValue(fit, "continuation", build_snippet(call))


def get_unsupported_section(workspace: Workspace, continuation: SnippetValue[ContinuationFit] | None) -> Section | None:
    """Return the section that replaces every result if the data supports no effect, and otherwise None."""
    if continuation is None:
        return None
    error = continuation.value.get_error(workspace.get_settings(WhatIfSettings).fit_to_data)
    if error is None:
        return None
    section = build_unsupported_section(continuation.value, error)
    return replace(section, code_lines=build_snippet(continuation, "print(continuation.forecast)"))


def build_past_topics_call(workspace: Workspace, continuation: Expression[ContinuationFit]) -> EngineCall[Topics]:
    """Return the call that fits the topics to the network at the cutoff time."""
    call = build_topics_call(workspace)
    if workspace.dataset.log is None and not workspace.network.is_derived:
        return call
    network = continuation.get_attribute("network")
    return replace(call, args=(network,), label="Fitting the topics up to the cutoff time", saved_as=None)


def build_past_model_call(workspace: Workspace, continuation: Expression[ContinuationFit]) -> EngineCall[Model]:
    """Return the selected model. Any item is the interests of the cascade's first node at the cutoff time."""
    settings = workspace.get_settings(CascadeSettings)
    if not settings.uses_topics:
        return build_model_call(workspace)
    topics = build_past_topics_call(workspace, continuation)
    first_node = continuation.get_attribute("prefix").get_attribute("nodes").get_item(0)
    inputs = {"topics": topics, "item": topics.get_attribute("interests").get_item(first_node)}
    arguments = tuple(inputs[name] for name in settings.model_class.required_inputs)
    return EngineCall(settings.model_class, arguments, settings.model_parameters[settings.model_key], variable="model")
