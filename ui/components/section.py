"""Rendering of a result `Section` on a page."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from engine.views.section import Section
from ui.components.chart import render_chart
from ui.components.graph_view import render_graph_view
from ui.components.snippet import render_snippet
from ui.components.table import render_table
from ui.components.text import render_caption, render_summary
from ui.state.workspace import Workspace

type RenderHook = Callable[[], object] | None


def render_section(
    workspace: Workspace,
    section: Section,
    *,
    key: str,
    graph_height: int = 410,
    on_click: Callable[[str], None] | None = None,
    click_label: str = "",
    table_name: str | None = None,
    after_summary: RenderHook = None,
    after_graph: RenderHook = None,
    before_table: RenderHook = None,
) -> None:
    """Render the summary, the graph and then the details of `section`.

    `key`, `graph_height`, `on_click` and `click_label` are passed to `render_graph_view`. The hooks render a page's
    own elements at the positions that they name.
    """
    # In a container, so that the graph keeps its position, and is not remounted, when the hook's elements change.
    with st.container():
        render_summary(section.summary)
        if after_summary:
            after_summary()
    if section.scene is not None:
        render_graph_view(
            workspace.network,
            workspace.get_layout(),
            section.scene,
            key=key,
            height=graph_height,
            on_click=on_click,
            click_label=click_label,
        )
    if after_graph:
        after_graph()
    render_section_details(section, key=key, table_name=table_name, before_table=before_table)


def render_section_details(
    section: Section, *, key: str, table_name: str | None = None, before_table: RenderHook = None
) -> None:
    """Render the figures, caveats, table and snippet of `section`. The default `table_name` is `key`."""
    _render_figures(section.figures, key)
    render_caption(*section.caveats)
    if before_table:
        before_table()
    if section.table is not None:
        render_table(section.table, table_name or key, percent_columns=section.percent_columns)
    if section.code_lines:
        render_snippet(*section.code_lines)


def _render_figures(figures: Sequence[Any], key: str) -> None:
    """Render the first two of several figures side by side, and any other at full width."""
    columns = st.columns(2, gap="large") if len(figures) > 1 else []
    for index, figure in enumerate(figures):
        with columns[index] if index < len(columns) else st.container():
            render_chart(figure, f"{key} {index + 1}")
