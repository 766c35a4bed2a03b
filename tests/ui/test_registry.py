import threading
import time

from sample_data.catalog import DEFAULT_SAMPLE
from ui.state.dataset import load_sample_dataset
from ui.state.jobs import JobHandle
from ui.state.registry import DISCONNECT_TIMEOUT_SECONDS, MAX_IDLE_WORKSPACES, WorkspaceRegistry
from ui.state.workspace import Workspace


def create_workspaces(count):
    return [Workspace(load_sample_dataset(DEFAULT_SAMPLE)) for _ in range(count)]


def register_workspaces(registry, workspaces):
    """Return the tokens. The session id of each workspace is its index."""
    return [
        registry.get_or_create_workspace(None, str(index), workspace)[0] for index, workspace in enumerate(workspaces)
    ]


def evict_after_timeout(registry, connected_session_id):
    now = time.monotonic() + DISCONNECT_TIMEOUT_SECONDS + 1
    registry.evict_idle_workspaces(lambda session_id: session_id == connected_session_id, now)


def test_only_issued_token_finds_workspace():
    registry = WorkspaceRegistry()
    first, second = create_workspaces(2)
    token, _ = registry.get_or_create_workspace("client token", "first session", first)
    assert registry.get_or_create_workspace(token, "reloaded session", second) == (token, first)
    assert registry.get_or_create_workspace("client token", "other session", second)[1] is second


def test_jobs_of_idle_workspace_are_cancelled():
    registry = WorkspaceRegistry()
    release = threading.Event()
    workspaces = create_workspaces(2)
    register_workspaces(registry, workspaces)
    handles = [JobHandle("Working", None, lambda progress: release.wait() and progress(0.5)) for _ in workspaces]
    for workspace, handle in zip(workspaces, handles, strict=True):
        workspace._job_handles["Working"] = handle
    evict_after_timeout(registry, connected_session_id="1")
    release.set()
    assert [handle.job.future.result() for handle in handles] == [False, True]


def test_eviction_removes_oldest_idle_workspace_without_unsaved_changes():
    registry = WorkspaceRegistry()
    workspaces = create_workspaces(MAX_IDLE_WORKSPACES + 2)
    tokens = register_workspaces(registry, workspaces)
    workspaces[0].mark_changed()
    evict_after_timeout(registry, connected_session_id="1")
    remaining = [registry.get_or_create_workspace(token, "new session", None)[1] for token in tokens[:4]]
    assert remaining == [workspaces[0], workspaces[1], None, workspaces[3]]
