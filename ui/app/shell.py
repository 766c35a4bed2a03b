"""The entry point of every page script: sidebar, heading, share links and error handling."""

from pathlib import Path

import streamlit as st

from engine.data.network import format_link_count
from engine.formatting import format_count
from ui.app.notices import render_load_confirmation, render_reset_notice
from ui.app.warm_up import schedule_warm_up
from ui.components.binding import track_bound_widgets
from ui.components.errors import handle_user_errors
from ui.components.navigation import render_navigation
from ui.components.progress import render_job_progress
from ui.components.text import escape_markdown
from ui.state.dataset import Dataset
from ui.state.jobs import monitor_jobs
from ui.state.pages import discover_pages
from ui.state.registry import format_session_cookie, get_workspace
from ui.state.settings_schema import LINK_QUERY_PARAMETER
from ui.state.workspace import Workspace

_ASSET_DIRECTORY = Path(__file__).parent


def run_page(page_key: str) -> None:
    """Render the page that `ui.features.<page_key>` declares."""
    page = discover_pages()[page_key]
    # The icon is a file because Streamlit fetches a named icon from the internet.
    icon_path = str(_ASSET_DIRECTORY / "icon.svg")
    st.set_page_config(f"{page.title} · Headwater", icon_path, layout="wide", initial_sidebar_state=220)
    st.html(_ASSET_DIRECTORY / "style.css")
    workspace = get_workspace()
    _render_sidebar(workspace.dataset)
    st.title(page.resolve_reference(page.get_heading)() if page.get_heading else page.heading, anchor=False)
    _open_share_link(workspace)
    with track_bound_widgets(page_key):
        if workspace.pending_load:
            render_load_confirmation(workspace, workspace.pending_load)
            st.stop()
        render_reset_notice(workspace)
        with (
            monitor_jobs(render_job_progress),
            workspace.track_page_run(page_key),
            handle_user_errors(workspace, page.load_controls()),
        ):
            page.resolve_reference(page.render)(workspace)
        if workspace.pending_load:
            st.rerun()
    schedule_warm_up()


def _render_sidebar(dataset: Dataset) -> None:
    origin = "Sample" if dataset.sample else "Your data"
    size = f"{format_count(dataset.network.n_nodes, 'node')}, {format_link_count(dataset.network)}"
    with st.sidebar:
        st.html(f'<script>document.cookie = "{format_session_cookie()}"</script>', unsafe_allow_javascript=True)
        render_navigation()
        st.divider()
        st.caption(f"{origin}  \n**{escape_markdown(dataset.title)}**  \n{size}")


def _open_share_link(workspace: Workspace) -> None:
    payload = st.query_params.pop(LINK_QUERY_PARAMETER, None)
    if payload is None:
        return
    # Deferred: it imports the project reader and the result views, which would delay the first render of Home.
    from ui.state.share_links import open_link_payload

    with handle_user_errors(workspace):
        open_link_payload(workspace, payload)
