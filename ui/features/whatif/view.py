"""The layout of the What-if page."""

import streamlit as st

from ui.components.section import render_section
from ui.features.whatif.baseline import build_baseline
from ui.features.whatif.comparison_view import render_comparison_view
from ui.features.whatif.continuation import get_unsupported_section, run_continuation_fit
from ui.features.whatif.fit_view import render_fit_view
from ui.features.whatif.forms import render_baseline_form, render_toolbar
from ui.features.whatif.models_view import render_models_view
from ui.features.whatif.parameters import ModelParameterForm
from ui.features.whatif.settings import WhatIfSettings
from ui.features.whatif.sweep_view import render_sweep_view
from ui.state.workspace import Workspace

_BASELINE_VIEWS = {"compare": render_comparison_view, "sweep": render_sweep_view, "fit": render_fit_view}


def render_page(workspace: Workspace) -> None:
    parameter_form = ModelParameterForm(workspace)
    render_toolbar(workspace, parameter_form)
    view = workspace.get_settings(WhatIfSettings).view
    if view == "two_models":
        render_models_view(workspace)
        return
    render_baseline_form(workspace, parameter_form)
    with st.container(gap=None):
        continuation = run_continuation_fit(workspace)
        unsupported_section = get_unsupported_section(workspace, continuation)
        if unsupported_section is not None:
            render_section(workspace, unsupported_section, key="unsupported")
            return
        baseline = build_baseline(workspace, continuation)
    parameter_form.render_effective_values(baseline)
    _BASELINE_VIEWS[view](workspace, baseline)
