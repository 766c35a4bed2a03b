"""The report's options, and the downloads of the report and the network."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from engine.data.labels import LabelFormatter
from engine.io.writers.graph_files import serialize_network
from engine.views.report.html import build_html_report
from engine.views.report.node_columns import build_node_columns
from engine.views.section import Section
from ui.components.binding import bind_value, bind_widget, format_widget_key
from ui.features.save.report import build_report_sections, get_label_formatter, list_report_pages, list_selected_pages
from ui.state.export_settings import get_export_settings
from ui.state.pages import discover_pages
from ui.state.stored_settings import encode_settings
from ui.state.workspace import Workspace

_GRAPH_FORMATS = ("GEXF", "GraphML")
_PSEUDONYMS_HELP = (
    "A random name such as “Node KXBT” replaces each name and id. File names, topic names, typed text and the Python "
    "code are left out. The links and the times can still reveal who is who."
)
_INCLUDE_TEXT_HELP = (
    "A click on a node in the report then shows what it wrote, and its other columns. With pseudonyms it shows only "
    "the posts, without handles, addresses and known names. A search for their wording can still find the author."
)


@dataclass
class _LastReport:
    inputs: object = None  # everything that the offered downloads depend on


def render_report_form(workspace: Workspace) -> None:
    """Render the options and a button. The downloads replace the button until any input of the report changes."""
    page_keys = list_selected_pages(workspace)
    _render_options(workspace, page_keys)
    st.caption("The report is one HTML file that opens offline. The network comes with it, as GEXF and GraphML.")

    def get_inputs() -> object:
        return workspace.dataset, encode_settings(workspace), page_keys

    last_report = workspace.get_state(_LastReport)
    placeholder = st.empty()
    is_current = last_report.inputs == get_inputs()
    if is_current or placeholder.button("Make the report", key="build report", type="primary", disabled=not page_keys):
        placeholder.empty()
        try:
            formatter = get_label_formatter(workspace)
            sections = build_report_sections(workspace, page_keys, formatter)
        finally:
            # Recorded after building, which creates the settings of unvisited pages, and also after a Stop.
            last_report.inputs = get_inputs()
        _render_downloads(workspace, sections, formatter, last_report.inputs)


def _render_options(workspace: Workspace, page_keys: list[str]) -> None:
    settings = get_export_settings(workspace)
    st.pills(
        "Findings, as their pages show them now",
        list_report_pages(),
        format_func=lambda key: discover_pages()[key].title,
        selection_mode="multi",
        **bind_value(
            format_widget_key(settings, "report_pages"), page_keys, partial(setattr, settings, "report_pages")
        ),
    )
    with st.container(horizontal=True, gap="large"):
        st.toggle("Pseudonyms", help=_PSEUDONYMS_HELP, **bind_widget(settings, "use_pseudonyms"))
        st.toggle("Include posts and columns", help=_INCLUDE_TEXT_HELP, **bind_widget(settings, "include_text"))


def _render_downloads(workspace: Workspace, sections: list[Section], formatter: LabelFormatter, inputs: object) -> None:
    settings = get_export_settings(workspace)
    network = workspace.network
    layout = workspace.get_layout()
    build_report = partial(
        build_html_report,
        workspace.dataset.title,
        network,
        layout,
        sections,
        formatter=formatter,
        include_text=settings.include_text,
    )
    report = workspace.compute("Writing the report", inputs, lambda progress: build_report())
    node_columns = build_node_columns(section.scene for section in sections if section.scene)
    render_download = partial(st.download_button, on_click="ignore", icon=":material/download:")
    with st.container(horizontal=True):
        render_download(
            "Download the report", lambda: report, "report.html", "text/html", key="download report", type="primary"
        )
        for graph_format in () if settings.use_pseudonyms else _GRAPH_FORMATS:
            render_download(
                f"The network as {graph_format}",
                partial(serialize_network, network, graph_format, columns=node_columns, layout=layout),
                f"network.{graph_format.lower()}",
                "application/xml",
                key=f"download {graph_format}",
            )
    if settings.use_pseudonyms:
        st.caption("GEXF and GraphML hold every name and column, so they are not offered with pseudonyms.")
    else:
        st.caption("GEXF and GraphML hold these results for Gephi, with every name and column.")
