"""The workspaces of all visitors. A token in a cookie finds a workspace again after a reload or a lost connection."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from sample_data.catalog import DEFAULT_SAMPLE
from ui.state.dataset import load_sample_dataset
from ui.state.workspace import Workspace

DISCONNECT_TIMEOUT_SECONDS = 15  # a workspace is idle after this long without a connected session
MAX_IDLE_WORKSPACES = 40


@dataclass
class _Entry:
    workspace: Workspace
    session_ids: set[str] = field(default_factory=set)
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def retention_priority(self) -> tuple[bool, bool, float]:
        return self.workspace.dataset.sample is None, self.workspace.has_unsaved_changes, self.last_seen


class WorkspaceRegistry:
    """A thread-safe mapping from token to workspace."""

    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._lock = threading.Lock()

    def get_or_create_workspace(self, token: object, session_id: str, default: Workspace) -> tuple[str, Workspace]:
        """Return `token` and its workspace, or a new token and `default` if this registry did not issue `token`.

        A client therefore cannot choose a token, which prevents session fixation.
        """
        with self._lock:
            if not isinstance(token, str) or token not in self._entries:
                token = secrets.token_urlsafe(24)
            entry = self._entries.setdefault(token, _Entry(default))
            entry.session_ids.add(session_id)
            entry.last_seen = time.monotonic()
        return token, entry.workspace

    def evict_idle_workspaces(self, is_connected: Callable[[str], bool], now: float) -> None:
        """Cancel the jobs of idle workspaces, and keep the `MAX_IDLE_WORKSPACES` of highest retention priority."""
        with self._lock:
            for entry in self._entries.values():
                if any(map(is_connected, entry.session_ids)):
                    entry.last_seen = now
            idle_tokens = [
                token for token, entry in self._entries.items() if now - entry.last_seen > DISCONNECT_TIMEOUT_SECONDS
            ]
            for token in idle_tokens:
                self._entries[token].workspace.cancel_unfinished_jobs()
            idle_tokens.sort(key=lambda token: self._entries[token].retention_priority, reverse=True)
            for token in idle_tokens[MAX_IDLE_WORKSPACES:]:
                del self._entries[token]


def get_workspace() -> Workspace:
    """Return the workspace of the current Streamlit session."""
    if "workspace" not in st.session_state:
        context = get_script_run_ctx()
        st.session_state.token, st.session_state.workspace = _get_registry().get_or_create_workspace(
            st.context.cookies.get(_get_cookie_name()),
            context.session_id if context else "",
            Workspace(load_sample_dataset(DEFAULT_SAMPLE)),
        )
    workspace: Workspace = st.session_state.workspace
    return workspace


def format_session_cookie() -> str:
    """Return the cookie that identifies the workspace which `get_workspace` returned."""
    return f"{_get_cookie_name()}={st.session_state.token}; path=/; SameSite=Lax"


def _get_cookie_name() -> str:
    # Cookies ignore ports, so two servers on one machine need different names.
    return f"headwater{st.get_option('server.port')}"


@st.cache_resource(show_spinner=False)
def _get_registry() -> WorkspaceRegistry:
    registry = WorkspaceRegistry()
    runtime = Runtime.instance()

    def evict_periodically() -> None:
        while True:
            time.sleep(DISCONNECT_TIMEOUT_SECONDS / 5)
            registry.evict_idle_workspaces(runtime.is_active_session, time.monotonic())

    threading.Thread(target=evict_periodically, daemon=True).start()
    return registry
