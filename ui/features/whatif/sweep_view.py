"""The "Sweep" view of the What-if page."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import engine
from engine.parameters import Parameter
from engine.spread.models.independent_cascade import IndependentCascade
from engine.views.results.whatif.assumptions import list_assumptions, list_continuation_assumptions
from engine.views.results.whatif.sweep import (
    build_sweep_chart,
    build_sweep_table,
    describe_sweep,
    describe_sweep_method,
)
from engine.views.section import Section
from engine.whatif.cutoff import restrict_network
from engine.whatif.scenario import Scenario
from engine.whatif.sweep import get_sweep_parameters
from engine.whatif.sweep_range import suggest_range
from ui.components.binding import bind_value, format_widget_key
from ui.components.section import render_section_details
from ui.components.text import render_summary
from ui.features.cascade.settings import CascadeSettings
from ui.features.whatif.baseline import BaselineScenario
from ui.features.whatif.binding import bind_effective_value
from ui.features.whatif.plans import build_scenario_calls
from ui.features.whatif.settings import BASELINE_KEY, MAX_INPUT_VALUE, SCENARIO_LABELS, SweepAxis, WhatIfSettings
from ui.state.engine_call import EngineCall, build_snippet
from ui.state.workspace import Workspace

_POINTS_PER_AXIS = {1: 25, 2: 12}  # By the number of axes.
_RUN_COUNT = 300
_AXIS_LABELS = {"x_axis": "Vary", "y_axis": "Second parameter"}


def render_sweep_view(workspace: Workspace, baseline: BaselineScenario) -> None:
    settings = workspace.get_settings(WhatIfSettings)
    scenario_calls = build_scenario_calls(workspace, baseline)
    scenario_key = settings.sweep_scenario if settings.sweep_scenario in scenario_calls else BASELINE_KEY
    scenario = workspace.run(scenario_calls[scenario_key])
    with st.container(horizontal=True):
        st.selectbox(
            "Scenario",
            list(scenario_calls),
            format_func=SCENARIO_LABELS.__getitem__,
            width=130,
            **bind_effective_value(settings, "sweep_scenario", scenario_key),
        )
        axes = _render_axis_forms(workspace, scenario)

    values = {axis.parameter: _list_axis_values(axis, _POINTS_PER_AXIS[len(axes)]) for axis in axes}
    call = EngineCall(
        engine.sweep,
        (workspace.network_input, scenario_calls[scenario_key], values),
        {"runs": _RUN_COUNT, **baseline.options},
        variable="result",
        label="Sweeping",
    )
    result = workspace.run(call)
    if baseline.continuation is None:
        assumptions = list_assumptions([scenario], result.deadline, baseline.fit)
    else:
        assumptions = list_continuation_assumptions(scenario, baseline.continuation.value)
    section = Section(
        "Sweep",
        describe_sweep(result, baseline.fit),
        caveats=[describe_sweep_method(result, _RUN_COUNT), *baseline.caveats, *assumptions],
        figures=[build_sweep_chart(result)],
        table=build_sweep_table(result),
        code_lines=build_snippet(call, "print(result.table)"),
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        render_summary(section.summary)
        if not scenario.model.terminates:
            select_model = partial(
                setattr, workspace.get_settings(CascadeSettings), "model_key", IndependentCascade.key
            )
            st.button("Try a model that has one", key="select terminating model", on_click=select_model)
    render_section_details(section, key="sweep")


def _render_axis_forms(workspace: Workspace, scenario: Scenario) -> list[SweepAxis]:
    """Render both axes, and return those that are in use, with their effective parameters and ranges."""
    settings = workspace.get_settings(WhatIfSettings)
    x_parameters = get_sweep_parameters(scenario)
    x_axis = _resolve_axis(workspace, scenario, settings.x_axis, x_parameters)
    _render_axis_form(settings, "x_axis", x_axis, x_parameters)

    y_parameters: dict[str, Parameter | None] = {"": None, **x_parameters}
    del y_parameters[x_axis.parameter]
    y_axis = _resolve_axis(workspace, scenario, settings.y_axis, y_parameters)
    _render_axis_form(settings, "y_axis", y_axis, y_parameters)
    return [x_axis, y_axis] if y_axis.parameter else [x_axis]


def _resolve_axis(
    workspace: Workspace, scenario: Scenario, axis: SweepAxis, parameters: Mapping[str, Parameter | None]
) -> SweepAxis:
    """Return `axis` with one of `parameters`, by default the first, and with any automatic range filled in."""
    if axis.parameter not in parameters:
        axis = replace(axis, parameter=next(iter(parameters)), auto_range=True)
    parameter = parameters[axis.parameter]
    if parameter is None or not axis.auto_range:
        return axis
    default_low = 0.1 if parameter.low_exclusive else 0.0
    default_high = parameter.high if math.isfinite(parameter.high) else 3.0
    network = restrict_network(workspace.network, scenario.cutoff)
    low, high = suggest_range(network, scenario.model, axis.parameter) or (default_low, default_high)
    return replace(axis, low=float(low), high=float(high))


def _render_axis_form(
    settings: WhatIfSettings, axis_field: str, axis: SweepAxis, parameters: Mapping[str, Parameter | None]
) -> None:
    """Render the resolved `axis`. A change stores it in the field `axis_field` of `settings`."""

    def bind_axis_field(name: str, *, auto_range: bool) -> dict[str, Any]:
        def store_axis(value: Any) -> None:
            setattr(settings, axis_field, replace(axis, auto_range=auto_range, **{name: value}))

        return bind_value(format_widget_key(axis, name, axis_field), getattr(axis, name), store_axis)

    labels = {name: "None" if parameter is None else parameter.label for name, parameter in parameters.items()}
    st.selectbox(
        _AXIS_LABELS[axis_field],
        list(labels),
        format_func=labels.__getitem__,
        **bind_axis_field("parameter", auto_range=True),
    )
    if not axis.parameter:
        return
    for name, label in (("low", "From"), ("high", "To")):
        st.number_input(
            label,
            -MAX_INPUT_VALUE,
            MAX_INPUT_VALUE,
            step=0.1,
            format="%g",
            width=90,
            **bind_axis_field(name, auto_range=False),
        )


def _list_axis_values(axis: SweepAxis, point_count: int) -> list[float]:
    """Return evenly spaced values, rounded to 4 significant digits so that the snippet is short and exact."""
    return [float(f"{value:.4g}") for value in np.linspace(axis.low, axis.high, point_count)]
