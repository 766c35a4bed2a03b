"""The datasets that every visitor may open: the built-in samples, and the projects that the host has published."""

import os
from dataclasses import replace
from pathlib import Path

import streamlit as st

import engine
from headwater import PUBLISH_VARIABLE
from sample_data.catalog import SAMPLES, Sample
from ui.state.dataset import Dataset, load_sample_dataset
from ui.state.project_dataset import build_project_dataset
from ui.state.stored_settings import decode_settings
from ui.state.workspace import Workspace

_BUILT_IN_SAMPLES = {sample.title: sample for sample in SAMPLES}


def list_sample_titles() -> list[str]:
    return list(_BUILT_IN_SAMPLES | _find_published_projects())


def load_sample(title: str) -> Dataset:
    """Return the dataset for `title`, which is one of `list_sample_titles()` and is never used as a path."""
    if title in _BUILT_IN_SAMPLES:
        return load_sample_dataset(_BUILT_IN_SAMPLES[title])
    path = _find_published_projects()[title]
    return _load_published_project(path, path.stat().st_mtime)


def open_dataset(workspace: Workspace, dataset: Dataset, *, confirm: bool = False) -> None:
    """Open a sample or a project with its saved settings. Uploaded files stay available on the Network page."""
    settings = decode_settings(dataset)
    was_upload_selected = workspace.is_upload_selected

    def restore_upload_selection() -> None:
        workspace.is_upload_selected = was_upload_selected

    workspace.is_upload_selected = False
    workspace.replace_dataset(dataset, settings, on_cancel=restore_upload_selection, confirm=confirm)


def _find_published_projects() -> dict[str, Path]:
    directory = os.environ.get(PUBLISH_VARIABLE)
    return {path.stem: path for path in sorted(Path(directory).glob("*.headwater"))} if directory else {}


@st.cache_resource(max_entries=20, show_spinner=False)
def _load_published_project(path: Path, modification_time: float) -> Dataset:
    """Open the project at `path`. `modification_time` is part of the cache key."""
    sample = Sample(path.stem, "Published by the host of this dashboard.", edges_file=path.name)
    return replace(build_project_dataset(engine.open_project(path), path.name), title=sample.title, sample=sample)
