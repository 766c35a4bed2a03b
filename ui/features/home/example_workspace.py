"""Loading of the Home page's example into the workspace."""

from dataclasses import replace

from sample_data.catalog import DEFAULT_SAMPLE
from ui.features.cascade.compute import build_run_call
from ui.features.cascade.settings import CascadeSettings
from ui.features.source.settings import NODE_LIST, SnapshotSettings
from ui.state.dataset import load_sample_dataset
from ui.state.samples import open_dataset
from ui.state.stored_settings import encode_settings
from ui.state.workspace import Workspace


def open_example(workspace: Workspace, message: str, infected: list[str]) -> None:
    """Open the default sample with `message`, and with `infected` as the snapshot of the Source page.

    The user must confirm if that replaces other data or unsaved settings.
    """
    dataset = load_sample_dataset(DEFAULT_SAMPLE)
    example_workspace = Workspace(dataset)
    example_workspace.get_settings(CascadeSettings).message = message
    snapshot_settings = example_workspace.get_settings(SnapshotSettings)
    snapshot_settings.infected_count = len(infected)
    if example_workspace.run(build_run_call(example_workspace)).infected != infected:
        # Another LDA backend gives other topics, and therefore a run that differs from the recorded one.
        snapshot_settings.input_mode = NODE_LIST
        snapshot_settings.node_list_text = ", ".join(infected)
        snapshot_settings.use_cascade_model = True
    has_other_data = workspace.dataset.sample != DEFAULT_SAMPLE
    open_dataset(workspace, replace(dataset, settings=encode_settings(example_workspace)), confirm=has_other_data)
