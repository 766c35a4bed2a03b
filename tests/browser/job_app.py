"""A page whose job runs until the test releases it."""

import threading

import streamlit as st

from engine.progress import report_progress
from ui.components.errors import handle_user_errors
from ui.components.progress import render_job_progress
from ui.state.jobs import monitor_jobs
from ui.state.registry import get_workspace


def render_page():
    workspace = get_workspace()
    starts, release = st.session_state.setdefault("job", ([], threading.Event()))

    def count_starts(progress):
        starts.append(1)
        while not release.wait(0.02):
            report_progress(progress, 0.5)
        return len(starts)

    st.text(f"Starts: {len(starts)}" if st.button("Rerun", key="rerun") else "")
    st.button("Release", key="release", on_click=release.set)
    with monitor_jobs(render_job_progress), handle_user_errors(workspace):
        st.text(f"Result: {workspace.compute('Counting', None, count_starts)}")


if __name__ == "__main__":
    render_page()
