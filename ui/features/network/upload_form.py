"""The file uploader, and a card for each uploaded file."""

from functools import partial

import streamlit as st

from ui.components.errors import handle_user_errors
from ui.features.network.compute import UploadLoader
from ui.features.network.settings import Upload, UploadState, detach_uploads
from ui.features.network.upload_card import render_upload_card
from ui.state.dataset import Dataset
from ui.state.workspace import Workspace

_UPLOADER_HELP = """
- **Links**: a row for each link, an adjacency matrix, or a GEXF, GraphML, GML, Pajek, Matrix Market or JSON graph.
- **Nodes**: an id with columns such as name and text, or a table of posts.
- **Ratings**: user, item, rating and time.
- **Observed cascades**: cascade, node and time. Without a file of links, the links are inferred.
- **A repost log**: who, from whom or which post, when, and the text. It needs no other file.

A table can be CSV, Excel, Parquet or JSON Lines, also gzipped or alone in a zip. Your files go to the computer
that serves this page, and nowhere else. If someone else runs it, they can read them.
"""


def render_upload_form(workspace: Workspace) -> None:
    """Render the uploader and the cards. The workspace's dataset changes only when the uploads give a network."""
    state = workspace.get_state(UploadState)
    state.track_project(workspace.dataset)
    _render_uploader(workspace, state)

    card_container = st.container()  # above the progress bars, but filled after the reads
    loader = UploadLoader(workspace, state)
    if workspace.is_upload_selected:
        with handle_user_errors(workspace):
            loader.load_dataset()
    elif state.uploads:
        st.button("Go back to these files", key="select uploads", on_click=_set_upload_selected, args=(workspace, True))
    with card_container:
        for upload in state.uploads:
            render_upload_card(workspace, upload, loader.result)

    dataset = loader.result.dataset
    if dataset is None:
        return
    state.network_uploads = state.get_network_uploads()
    if _get_containers(dataset) != _get_containers(workspace.dataset):
        workspace.replace_dataset(dataset, on_cancel=partial(_set_upload_selected, workspace, False))
        st.rerun()


def _render_uploader(workspace: Workspace, state: UploadState) -> None:
    label = "Add more files" if state.uploads else "Or drop your own files"
    files = st.file_uploader(
        f"{label}: links, nodes, ratings, cascades or a repost log",
        accept_multiple_files=True,
        help=_UPLOADER_HELP,
        key=f"upload {state.uploader_generation}",
    )
    if not files:
        return
    if state.project and not workspace.is_upload_selected:  # the existing uploads predate the project
        detach_uploads(state.uploads)
    state.add_uploads([Upload(file.name, file.getvalue()) for file in files])
    workspace.is_upload_selected = True
    st.rerun()


def _set_upload_selected(workspace: Workspace, is_selected: bool) -> None:
    workspace.is_upload_selected = is_selected


def _get_containers(dataset: Dataset) -> tuple[object, ...]:
    return dataset.network, dataset.ratings, dataset.cascades
