"""The layout of the Network page."""

import streamlit as st

from engine.views.results.network import build_node_table, describe_attached_data, describe_network, group_diagnostics
from engine.views.scene import Scene
from engine.views.section import Section
from ui.components.binding import bind_value, bind_widget
from ui.components.error_text import format_note
from ui.components.errors import handle_user_errors
from ui.components.navigation import render_page_link
from ui.components.section import render_section
from ui.components.text import escape_markdown, render_caption
from ui.features.network.controls import get_card_controls
from ui.features.network.upload_form import render_upload_form
from ui.state.engine_call import build_snippet
from ui.state.samples import list_sample_titles, load_sample, open_dataset
from ui.state.workspace import NetworkSettings, Workspace

_GRAPH_HEIGHT = 520


def render_page(workspace: Workspace) -> None:
    _render_sample_picker(workspace)
    with st.container():
        render_upload_form(workspace)
    section = Section(
        "Network",
        f"{workspace.dataset.title}: {describe_network(workspace.network)}",
        scene=Scene(),
        table=build_node_table(workspace.network),
        code_lines=build_snippet(workspace.network_input, "print(net.report)"),
    )
    render_section(
        workspace,
        section,
        key="network",
        graph_height=_GRAPH_HEIGHT,
        table_name="nodes",
        after_summary=lambda: _render_dataset_details(workspace),
    )


def _render_sample_picker(workspace: Workspace) -> None:
    def open_sample(title: str | None) -> None:
        if title is not None and title in list_sample_titles():
            with handle_user_errors(workspace):
                open_dataset(workspace, load_sample(title))

    sample = workspace.dataset.sample
    st.pills(
        "Open a sample",
        list_sample_titles(),
        format_func=escape_markdown,
        **bind_value("sample.title", sample.title if sample else None, open_sample),
    )


def _render_dataset_details(workspace: Workspace) -> None:
    dataset = workspace.dataset
    if dataset.sample:
        render_caption(dataset.sample.description)
    else:
        render_caption(describe_attached_data(workspace.network, dataset.ratings, dataset.cascades, dataset.log))
    with st.container(horizontal=True, vertical_alignment="center"):
        _render_network_settings(workspace)
        if dataset.cascades and not dataset.sample:
            render_page_link("cascade", "Replay a cascade")
    _render_diagnostics(workspace)


def _render_network_settings(workspace: Workspace) -> None:
    settings = workspace.get_settings(NetworkSettings)
    if workspace.network.directed:
        help_text = "Influence runs the other way along every link."
        st.toggle("Reverse direction", help=help_text, **bind_widget(settings, "flipped"))
    if workspace.dataset.network.weighted:
        help_text = "Heavier links carry more influence. When this is off, all links count equally."
        st.toggle("Use link weights", help=help_text, **bind_widget(settings, "weighted"))


def _render_diagnostics(workspace: Workspace) -> None:
    dataset = workspace.dataset
    diagnostics = list(workspace.network.diagnostics)
    for data in (dataset.cascades, dataset.ratings):
        if data:
            diagnostics += data.report
    if not diagnostics:
        return
    controls = get_card_controls("links", location="on the file's card")
    with st.expander("What was matched, skipped, merged or assumed", expanded=not dataset.sample):
        for heading, group in group_diagnostics(diagnostics).items():
            items = [f"- {escape_markdown(format_note(diagnostic, controls))}" for diagnostic in group]
            st.markdown("\n".join([f"**{heading}**", *items]))
