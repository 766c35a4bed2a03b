"""The layout shared by the lessons and the game."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

GRAPH_KEY = "learn"


def create_columns() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return the text column and the view column, in the container that view.css styles."""
    with st.container(key="lesson"):
        text_column, view_column = st.columns((5, 8), gap="medium")
    return text_column, view_column
