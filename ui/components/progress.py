"""The progress bar and Stop button of a running job."""

from typing import Any

import streamlit as st

from ui.state.jobs import JobHandle

_DISPLAY_DELAY_SECONDS = 0.3  # a faster job shows no bar


def render_job_progress(handle: JobHandle[Any]) -> None:
    """Show the progress of the job until it ends or the user stops it. Pass this function to `monitor_jobs`."""
    job = handle.job
    # Created even for a finished job, so that later elements keep their positions and are not remounted.
    placeholder = st.empty()
    if handle.wait(_DISPLAY_DELAY_SECONDS):
        return
    with placeholder.container(horizontal=True, vertical_alignment="bottom"):
        progress_bar = st.progress(job.progress, f"{job.label}…")
        st.button("Stop", key=f"stop {job.label}", on_click=handle.stop)
    while not handle.wait():
        progress_bar.progress(job.progress, f"{job.label}…")
    placeholder.empty()
