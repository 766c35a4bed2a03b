"""The layout of the Cascade page."""

from dataclasses import replace

import streamlit as st

from engine.views.scene import Scene
from engine.views.section import Section
from ui.components.binding import bind_widget
from ui.components.error_text import Control
from ui.components.errors import handle_user_errors
from ui.components.graph_view import render_graph_view
from ui.components.navigation import render_page_link
from ui.components.node_picker import render_node_picker
from ui.components.observed_picker import render_observed_picker, render_observed_table
from ui.components.section import render_section, render_section_details
from ui.components.text import render_summary
from ui.features.cascade.forms import render_model_form, render_model_picker, render_run_controls
from ui.features.cascade.report import build_observed_section, build_simulated_section
from ui.features.cascade.settings import CascadeSettings
from ui.state.observed import ObservedCascadeSettings, has_observed_cascades
from ui.state.workspace import Workspace

CONTROLS = {
    "model": Control("Model"),
    "sources": Control("Sources"),
    "max_infected": Control("Maximum cascade size"),
    "rng": Control("Random seed"),
}

_MODE_LABELS = {False: "Simulate a cascade", True: "Replay an observed one"}  # By `show_observed`.
_GRAPH_HEIGHT = 400


def render_page(workspace: Workspace) -> None:
    """Render a simulated or an observed cascade."""
    observed_settings = workspace.get_settings(ObservedCascadeSettings)
    if has_observed_cascades(workspace):
        st.radio(
            "What to show",
            list(_MODE_LABELS),
            format_func=_MODE_LABELS.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            **bind_widget(observed_settings, "show_observed"),
        )
    if observed_settings.show_observed:
        _render_observed_cascade(workspace)
    else:
        _render_simulated_cascade(workspace)


def _render_simulated_cascade(workspace: Workspace) -> None:
    settings = workspace.get_settings(CascadeSettings)
    model_column, item_column, source_column = st.columns([3, 6, 4])
    with model_column:
        render_model_picker(workspace)
    with source_column:
        placeholder = "Type a name, or click a node"
        render_node_picker("Sources", workspace.network, settings, "sources", placeholder=placeholder)

    section = None
    with st.container(gap=None), handle_user_errors(workspace):
        with item_column:
            render_model_form(workspace)
        # The number of progress placeholders varies. Their own container keeps the summary's position fixed.
        with st.container():
            section = build_simulated_section(workspace)
        render_summary(section.summary)

    # The graph and the controls are rendered after an error too, because the user corrects it with them.
    render_graph_view(
        workspace.network,
        workspace.get_layout(),
        section.scene if section and section.scene else Scene(),
        key="cascade",
        height=_GRAPH_HEIGHT,
        on_click=settings.toggle_source,
        click_label="Add or remove as a source",
    )
    render_run_controls(workspace)
    if section is not None:
        section = _append_hint(section, "Click a node to read about it, or to make it a source.")
        render_section_details(section, key="cascade", before_table=_render_source_link)


def _render_observed_cascade(workspace: Workspace) -> None:
    render_observed_picker(workspace)
    section = build_observed_section(workspace)
    if workspace.dataset.log is not None:
        section = _append_hint(section, "Click a node to read its posts.")
    render_section(workspace, section, key="cascade", graph_height=_GRAPH_HEIGHT, before_table=_render_source_link)
    render_observed_table(workspace)


def _append_hint(section: Section, hint: str) -> Section:
    return replace(section, caveats=[*section.caveats, hint])


def _render_source_link() -> None:
    render_page_link("source", "Now find its source from a snapshot")
