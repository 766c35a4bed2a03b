"""The layout of the Save and share page, with its project and link panels."""

import io
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

import engine
from ui.components.errors import handle_user_errors
from ui.components.text import render_summary
from ui.features.save.project import write_project
from ui.features.save.report_view import render_report_form
from ui.state.pages import discover_pages
from ui.state.project_dataset import build_project_dataset
from ui.state.samples import open_dataset
from ui.state.settings_schema import LINK_QUERY_PARAMETER
from ui.state.share_links import encode_link_payload
from ui.state.workspace import Workspace

_DEFAULT_LINK_PAGE = "cascade"
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


@dataclass
class _ProjectUploader:
    upload_count: int = 0  # part of the widget key, because only a new key clears an uploader


def render_page(workspace: Workspace) -> None:
    _render_save_status(workspace)
    save_column, open_column = st.columns(2, border=True)
    with save_column, handle_user_errors(workspace):
        st.subheader("Save a project", anchor=False)
        _render_project_download(workspace)
    with open_column, handle_user_errors(workspace):
        st.subheader("Open a project", anchor=False)
        _render_project_uploader(workspace)
    with st.container(border=True), handle_user_errors(workspace):
        st.subheader("Send the findings", anchor=False)
        render_report_form(workspace)
    with st.container(border=True), handle_user_errors(workspace):
        st.subheader("Share a link", anchor=False)
        _render_share_link(workspace)


@st.fragment(run_every=1)
def _render_save_status(workspace: Workspace) -> None:
    """Poll the status, because neither a download nor a change in another tab reruns this page."""
    if workspace.has_unsaved_changes:
        status = "has changes that are not saved"
    elif workspace.is_saved:
        status = "is saved"
    else:
        status = "can be saved, sent or shared"
    render_summary(f"Your work on {workspace.dataset.title} {status}.")


def _render_project_download(workspace: Workspace) -> None:
    st.caption("One file with all your data, the topics and their names, the layout, fitted models and scenarios.")
    workspace.get_layout()  # `write_project` stores the layout only if it is finished
    st.download_button(
        "Save project",
        partial(write_project, workspace),
        "project.headwater",
        key="download project",
        type="primary",
        icon=":material/save:",
        on_click="ignore",
    )


def _render_project_uploader(workspace: Workspace) -> None:
    uploader = workspace.get_state(_ProjectUploader)
    file = st.file_uploader("A .headwater file", key=f"project {uploader.upload_count}")
    if file is None:
        return
    open_project = partial(engine.open_project, io.BytesIO(file.getvalue()))
    project = workspace.compute("Opening the project", file.file_id, open_project)
    open_dataset(workspace, build_project_dataset(project, file.name))
    uploader.upload_count += 1
    st.rerun()


def _render_share_link(workspace: Workspace) -> None:
    if workspace.dataset.sample is None:
        st.info("A link never carries uploaded data. Send the project file, or have the host publish it as a sample.")
        return
    pages = discover_pages()
    page_keys = [key for key, page in pages.items() if page.is_link_target]
    page_key = st.selectbox(
        "Landing page",
        page_keys,
        index=page_keys.index(_DEFAULT_LINK_PAGE),
        format_func=lambda key: pages[key].title,
        key="link page",
    )
    current_url = st.context.url or "http://localhost/"
    base_url = current_url.rpartition("/")[0]
    payload = encode_link_payload(workspace)
    st.code(f"{base_url}/{pages[page_key].url_path}?{LINK_QUERY_PARAMETER}={payload}", language=None)
    caption = "It carries the sample's name, your settings and the seed, and never uploaded data."
    if urlsplit(current_url).hostname in _LOOPBACK_HOSTS:
        caption += (
            " It works only on this machine: to serve a room, start Headwater with `--server.address` and its address."
        )
    st.caption(caption)
