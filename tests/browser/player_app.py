"""A Streamlit app that shows only a graph view, with checkboxes that change its inputs."""

import sys
from pathlib import Path

import numpy as np
import streamlit as st

sys.path.insert(0, str(Path(__file__).parents[2]))

from engine.views.scene import Coloring, NodeGroup, Scene
from tests.support.factories.player import MARKERS, build_grid, build_row_cascade
from ui.components.graph_view import render_graph_view


def record_click(node_id):
    st.session_state.setdefault("clicks", []).append(node_id)


def render_app():
    st.set_page_config(layout="wide")
    st.session_state.run_count = st.session_state.get("run_count", 0) + 1
    has_markers = st.sidebar.checkbox("Markers", key="markers")
    has_longer_cascade = st.sidebar.checkbox("Longer cascade", key="longer_cascade")
    has_smaller_network = st.sidebar.checkbox("Smaller network", key="smaller_network")
    has_other_container = st.sidebar.checkbox("Other container", key="other_container")
    network, layout = build_grid(8 if has_smaller_network else 12)
    scene = Scene(
        base=Coloring([NodeGroup("<i>Cats</i>", "#00aa00")], np.zeros(network.n_nodes, int)),
        cascade=build_row_cascade(network, 8 if has_longer_cascade else 5),
        markers=MARKERS if has_markers else (),
        tooltips={40: "<u>Likes</u> cats"},
    )
    on_click = record_click if "clickable" in st.query_params else None
    click_label = st.query_params.get("label", "")
    st.text(f"Runs: {st.session_state.run_count}. Clicks: {st.session_state.get('clicks', [])}")
    with st.columns(1)[0] if has_other_container else st.container():
        render_graph_view(network, layout, scene, key="graph", height=480, on_click=on_click, click_label=click_label)
    st.container(height=900, border=False).text("Padding that makes the page scroll")


if __name__ == "__main__":
    render_app()
