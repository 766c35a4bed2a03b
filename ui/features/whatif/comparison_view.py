"""The "Compare" view of the What-if page."""

import streamlit as st

from ui.components.errors import handle_user_errors
from ui.components.section import render_section_details
from ui.components.text import render_caption, render_summary
from ui.features.whatif.baseline import BaselineScenario
from ui.features.whatif.binding import bind_effective_value
from ui.features.whatif.compute import get_comparison_section, list_summary_caveats, run_comparison
from ui.features.whatif.maps import SIDES, render_map, render_play_toggle
from ui.features.whatif.plans import build_scenario_calls
from ui.features.whatif.scenario_forms import render_plan_forms
from ui.features.whatif.settings import SCENARIO_LABELS, WhatIfSettings
from ui.state.workspace import Workspace

_SCENARIO_FIELDS = {"left": "left_scenario", "right": "right_scenario"}


def render_comparison_view(workspace: Workspace, baseline: BaselineScenario) -> None:
    summary_container = st.container(gap="xsmall")
    maps_container = st.container()
    # The forms are rendered first, so that they stay usable if the comparison fails or is stopped.
    render_plan_forms(workspace, baseline)
    with summary_container:
        scenario_calls = build_scenario_calls(workspace, baseline)
        comparison = run_comparison(workspace, baseline, scenario_calls.values())
        section = get_comparison_section(workspace, baseline, comparison)
        render_summary(section.summary)

    scenario_keys = list(scenario_calls)
    last_two_keys = scenario_keys[-2:]
    default_keys = (last_two_keys[0], last_two_keys[-1])
    for column, side, default_key in zip(maps_container.columns(2), SIDES, default_keys, strict=True):
        with column.container(gap="xsmall"):
            selected_key = _render_scenario_picker(workspace, scenario_keys, side, default_key)
            render_map(workspace, comparison, scenario_keys.index(selected_key), side)
    render_section_details(section, key="scenarios")

    # The sensitivity check runs last, so that it does not delay the result.
    with summary_container, handle_user_errors(workspace):
        render_caption(*list_summary_caveats(workspace, baseline, comparison))


def _render_scenario_picker(workspace: Workspace, scenario_keys: list[str], side: str, default_key: str) -> str:
    """Render the controls above the map at `side`, and return the key of the selected scenario."""
    settings = workspace.get_settings(WhatIfSettings)
    field_name = _SCENARIO_FIELDS[side]
    stored_key: str = getattr(settings, field_name)
    selected_key = stored_key if stored_key in scenario_keys else default_key
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        st.radio(
            f"On the {side}",
            scenario_keys,
            format_func=SCENARIO_LABELS.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            **bind_effective_value(settings, field_name, selected_key),
        )
        if side == SIDES[-1]:
            render_play_toggle(workspace)
    return selected_key
