"""A popover that is safe for bound widgets."""

from collections.abc import Callable

import streamlit as st


def render_popover(label: str, render_content: Callable[[], object], *, key: str) -> None:
    """Show a popover, and call `render_content` only while it is open.

    The browser does not mount the widgets of a closed popover. They would miss every value that the server sends,
    and later report their defaults or stale values as the user's changes.
    """
    popover = st.popover(label, key=key, on_change="rerun")
    if popover.open:
        with popover:
            render_content()
