"""The two side-by-side graph views of the What-if page."""

import streamlit as st

from engine.views.results.whatif.scene import build_probability_scene, build_typical_run_scene
from engine.whatif.comparison import ScenarioComparison
from ui.components.binding import bind_widget
from ui.components.graph_view import render_graph_view
from ui.features.whatif.settings import WhatIfSettings
from ui.state.engine_call import EngineCall, Expression
from ui.state.workspace import Workspace

SIDES = ("left", "right")


def render_map(workspace: Workspace, comparison: Expression[ScenarioComparison], index: int, side: str) -> None:
    """Render the scenario at `index` of `comparison`. `side` is one of `SIDES`."""
    play_typical_run = workspace.get_settings(WhatIfSettings).play_typical_run
    build_scene = build_typical_run_scene if play_typical_run else build_probability_scene
    scene = workspace.run(EngineCall(build_scene, (comparison, index), label=f"Drawing the {side} map"))
    render_graph_view(workspace.network, workspace.get_layout(), scene, key=f"whatif-{side}", height=340)


def render_play_toggle(workspace: Workspace) -> None:
    st.toggle("Play a typical run", **bind_widget(workspace.get_settings(WhatIfSettings), "play_typical_run"))
