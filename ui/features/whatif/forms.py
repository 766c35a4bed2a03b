"""The controls at the top of the What-if page. The model and the sources are shared with the Cascade page."""

from functools import partial
from typing import get_args

import numpy as np
import streamlit as st

from engine.data.cascade import Cascade
from engine.views.results.whatif.formatting import GOAL_LABELS
from ui.components.binding import bind_widget
from ui.components.node_picker import render_node_picker
from ui.components.observed_picker import render_observed_picker
from ui.components.popover import render_popover
from ui.components.text import render_caption
from ui.features.cascade.forms import render_item_form, render_model_picker
from ui.features.cascade.settings import MAX_RANDOM_SEED, CascadeSettings
from ui.features.forecast.settings import ForecastSettings
from ui.features.whatif.baseline import get_fit_target, list_fit_targets
from ui.features.whatif.binding import bind_effective_value
from ui.features.whatif.continuation import get_continuation_time, is_continuing_observed
from ui.features.whatif.controls import CONTROLS
from ui.features.whatif.parameters import ModelParameterForm
from ui.features.whatif.settings import MAX_INPUT_VALUE, MAX_SUGGESTION_COUNT, RunCount, WhatIfSettings, WhatIfView
from ui.state.observed import has_observed_cascades
from ui.state.workspace import Workspace

_MAX_TIME_OPTIONS = 200
_MAX_HORIZON_LENGTH = 100
_VIEW_LABELS = {"compare": "Compare", "sweep": "Sweep", "two_models": "Two models", "fit": "Model fit"}
_FIT_TARGET_LABELS = {"cascades": "Observed cascades", "ratings": "Ratings"}


def render_toolbar(workspace: Workspace, parameter_form: ModelParameterForm) -> None:
    settings = workspace.get_settings(WhatIfSettings)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "View",
            get_args(WhatIfView),
            format_func=_VIEW_LABELS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bind_widget(settings, "view"),
        )
        if settings.view != "two_models" and list_fit_targets(workspace):
            st.toggle(
                "Fit to the data",
                help="Scale the model until its cascades are as large as the real ones. This overrides its strength.",
                **bind_widget(settings, "fit_to_data"),
            )
        if settings.view != "two_models" and has_observed_cascades(workspace):
            st.toggle(
                "Continue an observed cascade",
                help="Start from the nodes that a real cascade had reached by some date.",
                **bind_effective_value(settings, "continue_observed", is_continuing_observed(workspace)),
            )
        render_content = partial(_render_advanced_settings, workspace, parameter_form)
        render_popover("More settings", render_content, key="whatif more settings")


def render_baseline_form(workspace: Workspace, parameter_form: ModelParameterForm) -> None:
    if is_continuing_observed(workspace):
        _render_continuation_form(workspace, parameter_form)
        return
    cascade_settings = workspace.get_settings(CascadeSettings)
    model_column, parameter_column, source_column = st.columns([3, 6, 4])
    with model_column:
        render_model_picker(workspace)
    with source_column:
        render_node_picker("Sources", workspace.network, cascade_settings, "sources")
    with parameter_column:
        if cascade_settings.uses_topics:
            render_item_form(workspace)
        parameter_form.render_widgets(advanced=False)


def _render_continuation_form(workspace: Workspace, parameter_form: ModelParameterForm) -> None:
    cascade = workspace.run(render_observed_picker(workspace))
    model_column, parameter_column, time_column, horizon_column = st.columns([3, 3, 4, 2], gap="medium")
    with model_column:
        render_model_picker(workspace)
    with parameter_column:
        if workspace.get_settings(CascadeSettings).uses_topics:
            render_caption("The message is taken to be about the interests of its first node.")
        parameter_form.render_widgets(advanced=False)
    with time_column:
        _render_cutoff_slider(workspace, cascade)
    horizon_column.text_input(
        CONTROLS["horizon"].label,
        placeholder="Automatic",
        max_chars=_MAX_HORIZON_LENGTH,
        help="How long after the cutoff time to count, such as “2 hours”. The Forecast page shares it.",
        **bind_widget(workspace.get_settings(ForecastSettings), "horizon_text"),
    )


def _render_cutoff_slider(workspace: Workspace, cascade: Cascade) -> None:
    cutoff_time = get_continuation_time(workspace, cascade)
    times = np.unique(cascade.times)
    stride = len(times) // _MAX_TIME_OPTIONS + 1
    options = sorted({cutoff_time, float(times[-1]), *times[::stride].tolist()})
    if len(options) == 1:
        return
    texts = (str(value).removesuffix(".0") for value in cascade.clock.to_column(np.array(options)))
    labels = dict(zip(options, texts, strict=True))
    st.select_slider(
        "Cutoff time",
        options,
        format_func=labels.__getitem__,
        help="Everyone reached by then is a source, and time starts again at 0. No later data is used.",
        **bind_effective_value(workspace.get_settings(WhatIfSettings), "continuation_time", cutoff_time),
    )


def _render_advanced_settings(workspace: Workspace, parameter_form: ModelParameterForm) -> None:
    settings = workspace.get_settings(WhatIfSettings)
    cascade_settings = workspace.get_settings(CascadeSettings)
    fit_targets = list_fit_targets(workspace)
    is_continuing = is_continuing_observed(workspace) and settings.view != "two_models"
    if len(fit_targets) > 1 and not is_continuing:
        st.radio(
            "Fit the strength to",
            fit_targets,
            format_func=_FIT_TARGET_LABELS.__getitem__,
            horizontal=True,
            **bind_effective_value(settings, "fit_target", get_fit_target(workspace)),
        )
    if cascade_settings.model_class.signed or settings.view == "two_models":
        st.radio(
            CONTROLS["goal"].label,
            list(GOAL_LABELS),
            format_func=GOAL_LABELS.__getitem__,
            horizontal=True,
            help="What to count in each run. Nodes reached includes those with a negative opinion.",
            **bind_widget(settings, "goal"),
        )
    if cascade_settings.model_class.signed:
        render_node_picker(
            "Negative sources",
            workspace.network,
            cascade_settings,
            "negative_sources",
            help="Sources that start with a negative opinion.",
        )
    if not is_continuing:
        st.number_input(
            "Deadline",
            0.0,
            MAX_INPUT_VALUE,
            value=None,
            placeholder="Automatic",
            help="When to count. By default, a continuous-time model stops when it has typically reached a quarter "
            "of the nodes that it can, or at the fitted lifetime of a cascade.",
            **bind_widget(settings, "max_time"),
        )
    st.select_slider(
        "Runs",
        get_args(RunCount),
        format_func="{:,}".format,
        help="Monte Carlo runs of each scenario. More runs give narrower confidence intervals.",
        **bind_widget(settings, "run_count"),
    )
    st.number_input(CONTROLS["k"].label, 1, MAX_SUGGESTION_COUNT, **bind_widget(settings, "suggestion_count"))
    st.number_input("Random seed", 0, MAX_RANDOM_SEED, **bind_widget(settings, "random_seed"))
    parameter_form.render_widgets(advanced=True)
