"""Messages about the workspace that can appear on any page."""

from functools import partial

import streamlit as st

from engine.formatting import format_list
from ui.components.text import escape_markdown
from ui.state.workspace import PendingLoad, Workspace


def render_load_confirmation(workspace: Workspace, pending_load: PendingLoad) -> None:
    """Ask whether to load `pending_load`. With unsaved changes, the primary button cancels."""

    def cancel_load() -> None:
        workspace.pending_load = None
        pending_load.on_cancel()

    confirm_load = partial(workspace.load, pending_load.dataset, pending_load.settings)
    new_title = escape_markdown(pending_load.dataset.title)
    if workspace.has_unsaved_changes:
        current_title = escape_markdown(workspace.dataset.title)
        st.warning(
            f"Opening **{new_title}** discards your unsaved work on **{current_title}**. "
            "To save it, keep it and go to “Save and share”."
        )
        with st.container(horizontal=True):
            st.button("Keep my work", key="cancel load", type="primary", on_click=cancel_load)
            st.button("Discard it and go on", key="confirm load", on_click=confirm_load)
    else:
        st.info(f"This opens **{new_title}** with its own settings, in place of what you have open.")
        with st.container(horizontal=True):
            st.button("Open it", key="confirm load", type="primary", on_click=confirm_load)
            st.button("No, thanks", key="cancel load", on_click=cancel_load)


def render_reset_notice(workspace: Workspace) -> None:
    """List the saved settings that were reset on load, until the user dismisses the notice."""
    if names := workspace.reset_names:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(escape_markdown(f"These saved settings were invalid, and are reset: {format_list(names, 20)}."))
            st.button("Dismiss", key="dismiss reset notice", on_click=names.clear)
