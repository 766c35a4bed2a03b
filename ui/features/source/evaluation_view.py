"""The Accuracy and Backtest tabs of the Source page."""

from dataclasses import replace

import streamlit as st

from engine.errors import InputError
from engine.views.section import Section
from ui.components.binding import bind_widget
from ui.components.section import render_section
from ui.components.text import escape_markdown, render_caption
from ui.features.source.evaluation import (
    compute_accuracy_section,
    compute_backtest_section,
    is_accuracy_test_requested,
    prepare_accuracy_request,
)
from ui.features.source.forms import CONTROLS, bind_effective_value, render_method_picker
from ui.features.source.settings import (
    MAX_TRIAL_COUNT,
    MIN_TRIAL_COUNT,
    MIN_TRIAL_SIZE,
    SourceEvaluationSettings,
    get_trial_size,
)
from ui.state.observed import has_observed_cascades
from ui.state.workspace import Workspace


def render_accuracy_tab(workspace: Workspace) -> None:
    settings = workspace.get_settings(SourceEvaluationSettings)
    max_size = workspace.network.n_nodes - 1
    if max_size < MIN_TRIAL_SIZE:
        raise InputError(
            f"The network is too small to measure accuracy on. Load one with at least {MIN_TRIAL_SIZE + 1} nodes.",
            code="network_too_small",
        )
    size_column, count_column, method_column = st.columns([1, 1, 2])
    size_column.number_input(
        CONTROLS["size"].label,
        MIN_TRIAL_SIZE,
        max_size,
        step=10,
        help="The number of infected nodes in each simulated snapshot.",
        **bind_effective_value(settings, "cascade_size", get_trial_size(workspace)),
    )
    count_column.number_input(
        CONTROLS["cascades"].label,
        MIN_TRIAL_COUNT,
        MAX_TRIAL_COUNT,
        step=50,
        help="More cascades give narrower intervals.",
        **bind_widget(settings, "cascade_count"),
    )
    with method_column:
        render_method_picker(workspace)
    if is_accuracy_test_requested(workspace):
        _render_evaluation(workspace, compute_accuracy_section(workspace), "accuracy")
        return
    st.button(
        "Measure the accuracy", key="measure accuracy", type="primary", on_click=prepare_accuracy_request(workspace)
    )
    render_caption("Simulates the Cascade page's model and message from random sources, and tries to find each source.")


def render_backtest_tab(workspace: Workspace) -> None:
    settings = workspace.get_settings(SourceEvaluationSettings)
    if not has_observed_cascades(workspace):
        st.info("A backtest needs observed cascades. Load some, or a repost log, on the Network page.")
        return
    render_method_picker(workspace)
    if workspace.dataset.log is not None:
        st.toggle(
            "Use the posts' topics",
            help="Fits topics to the text from before each cascade, and assumes T-SI instead of SI.",
            **bind_widget(settings, "use_topics"),
        )
    if settings.backtest_enabled:
        _render_evaluation(workspace, compute_backtest_section(workspace), "backtest")
        return
    st.button(
        "Run the backtest",
        key="run backtest",
        type="primary",
        on_click=setattr,
        args=(settings, "backtest_enabled", True),
    )
    render_caption("Hides the times of observed cascades, locates each, and compares the result with the first poster.")


def _render_evaluation(workspace: Workspace, section: Section, key: str) -> None:
    """Render `section`, with its first caveat directly below the summary."""
    first_caveat, *other_caveats = section.caveats
    render_section(
        workspace,
        replace(section, caveats=other_caveats),
        key=key,
        after_summary=lambda: st.write(escape_markdown(first_caveat)),
    )
