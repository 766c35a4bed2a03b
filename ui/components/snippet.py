"""The Python script that reproduces a result."""

import streamlit as st


def render_snippet(*lines: str) -> None:
    """Render `lines`, usually from `build_snippet`, in a collapsed expander."""
    with st.expander("The same in Python", icon=":material/code:"):
        st.code("\n".join(["import engine", *lines]), wrap_lines=True)
