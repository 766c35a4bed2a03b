"""A Plotly chart with a minimal toolbar."""

from typing import Any

import streamlit as st


def render_chart(figure: Any, key: str) -> None:
    """Render `figure`. `key` is also the file name of its image download."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"scale": 3, "filename": key},
    }
    st.plotly_chart(figure, key=f"chart {key}", config=config)
