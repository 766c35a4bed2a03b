"""The widgets that select an observed cascade."""

from functools import partial

import streamlit as st

from engine.data.cascade import Cascade
from ui.components.binding import bind_value, bind_widget, format_widget_key
from ui.components.table import render_table
from ui.state.engine_call import EngineCall
from ui.state.observed import (
    MAX_OPTIONS,
    MAX_QUERY_LENGTH,
    ObservedCascadeSettings,
    build_observed_call,
    get_cascade_index,
    list_cascade_options,
)
from ui.state.workspace import Workspace


def render_observed_picker(workspace: Workspace) -> EngineCall[Cascade]:
    """Render a search box and the list of matching cascades, and return the call for the selected one."""
    settings = workspace.get_settings(ObservedCascadeSettings)
    has_posts = workspace.dataset.log is not None
    select_cascade = partial(setattr, settings, "cascade_name")
    search_column, list_column = st.columns([1, 2])
    search_column.text_input(
        "Search the cascades",
        placeholder="A name, a URL, a #hashtag or a phrase" if has_posts else "A name, a first node or a date",
        max_chars=MAX_QUERY_LENGTH,
        help="The list then also offers one cascade of all the posts that share it." if has_posts else None,
        **bind_widget(settings, "search_query", on_change=partial(select_cascade, None)),
    )
    options = list_cascade_options(workspace)
    truncation_note = f", the largest {MAX_OPTIONS} listed" if options.match_count > len(options.labels) else ""
    list_column.selectbox(
        f"Cascade ({options.match_count:,}{truncation_note})",
        list(options.labels),
        format_func=options.labels.__getitem__,
        **bind_value(format_widget_key(settings, "cascade_name"), options.selected_name, select_cascade),
    )
    return build_observed_call(workspace)


def render_observed_table(workspace: Workspace) -> None:
    """Render an expander with a row for each observed cascade. The table is sent only while it is open."""
    expander = st.expander("All the observed cascades", key="all observed", on_change="rerun")
    if expander.open:
        with expander:
            render_table(get_cascade_index(workspace), "cascades")
