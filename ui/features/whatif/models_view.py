"""The "Two models" view of the What-if page: two models from the same sources."""

from dataclasses import replace

import streamlit as st

from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.models.linear_threshold import LinearThreshold
from engine.spread.models.registry import MODELS
from engine.views.results.whatif.comparison_summary import describe_model_comparison, describe_sampling_error
from engine.whatif.scenario import Scenario
from ui.components.node_picker import render_node_picker
from ui.components.parameter_form import render_parameter_form
from ui.components.section import render_section_details
from ui.components.text import render_caption, render_summary
from ui.features.cascade.compute import build_model_call
from ui.features.cascade.forms import render_model_form, render_model_picker
from ui.features.cascade.settings import MODEL_TITLES, CascadeSettings
from ui.features.whatif.baseline import BaselineScenario, build_simulation_options
from ui.features.whatif.binding import bind_effective_value
from ui.features.whatif.compute import get_comparison_section, run_comparison
from ui.features.whatif.maps import SIDES, render_map, render_play_toggle
from ui.features.whatif.settings import WhatIfSettings
from ui.state.engine_call import EngineCall
from ui.state.workspace import Workspace

_DEFAULT_SECOND_MODEL_KEYS = (IndependentCascade.key, LinearThreshold.key)  # In order of preference.


def render_models_view(workspace: Workspace) -> None:
    cascade_settings = workspace.get_settings(CascadeSettings)
    second_key = _render_model_forms(workspace)
    summary_container = st.container(gap="xsmall")
    maps_container = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_node_picker("Sources", workspace.network, cascade_settings, "sources")
        render_play_toggle(workspace)

    with summary_container:
        scenario_calls = [
            _build_scenario_call(workspace, cascade_settings.model_key).assign_to("first_scenario"),
            _build_scenario_call(workspace, second_key).assign_to("second_scenario"),
        ]
        scenarios = [workspace.run(call) for call in scenario_calls]
        options = build_simulation_options(workspace, *(scenario.model for scenario in scenarios))
        baseline = BaselineScenario(scenario=scenarios[0], scenario_call=scenario_calls[0], options=options)
        comparison = run_comparison(workspace, baseline, scenario_calls, "Comparing the models")
        render_summary(describe_model_comparison(comparison.value))
        render_caption(describe_sampling_error(comparison.value))
    for index, column in enumerate(maps_container.columns(2)):
        with column:
            render_map(workspace, comparison, index, SIDES[index])
    render_section_details(get_comparison_section(workspace, baseline, comparison), key="scenarios")


def _render_model_forms(workspace: Workspace) -> str:
    """Render the picker and the main parameters of each model, and return the key of the second model."""
    settings = workspace.get_settings(WhatIfSettings)
    cascade_settings = workspace.get_settings(CascadeSettings)
    available_keys = [key for key in MODELS if key != cascade_settings.model_class.key]
    second_key = next(key for key in (settings.second_model_key, *_DEFAULT_SECOND_MODEL_KEYS) if key in available_keys)

    first_picker_column, first_form_column, second_picker_column, second_form_column = st.columns([2, 3, 2, 3])
    with first_picker_column:
        render_model_picker(workspace)
    second_picker_column.selectbox(
        "Second model",
        available_keys,
        format_func=MODEL_TITLES.__getitem__,
        **bind_effective_value(settings, "second_model_key", second_key),
    )
    with first_form_column:
        render_model_form(workspace)
    with second_form_column:
        if cascade_settings.uses_topics:
            # The first form already has the message and the topic mix, which all models share.
            render_parameter_form(MODELS[second_key], cascade_settings.model_parameters[second_key], advanced=False)
        else:
            render_model_form(workspace, second_key)
    return second_key


def _build_scenario_call(workspace: Workspace, model_key: str) -> EngineCall[Scenario]:
    cascade_settings = replace(workspace.get_settings(CascadeSettings), model_key=model_key)
    sources = cascade_settings.get_simulation_arguments()["sources"]
    model_call = build_model_call(workspace, model_key=model_key)
    return EngineCall(Scenario, (model_call, sources), {"name": MODEL_TITLES[model_key]})
