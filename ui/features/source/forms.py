"""The controls of the Source page that select the snapshot, the evidence and the methods."""

from functools import partial
from typing import Any

import streamlit as st

from engine.source.evidence import MAX_SOURCE_COUNT, OBSERVED_FRACTION
from engine.source.locators.registry import LOCATORS
from ui.components.binding import bind_value, bind_widget, format_widget_key
from ui.components.error_text import Control
from ui.components.node_picker import render_node_picker
from ui.components.observed_picker import render_observed_picker
from ui.features.cascade.compute import build_run_call
from ui.features.source.settings import (
    EFFORT_OPTIONS,
    NODE_LIST,
    OBSERVED,
    PROBABILISTIC_METHODS,
    SIMULATED,
    SnapshotSettings,
    SourceSettings,
)
from ui.features.source.snapshot import get_input_mode, get_source_count, list_input_modes
from ui.state.workspace import Workspace

CONTROLS = {
    "infected": Control("Infected nodes"),
    "n_sources": Control("Number of sources"),
    "suspects": Control("Suspects"),
    "times": Control("Known times"),
    "size": Control("Cascade size"),
    "cascades": Control("Number of cascades"),
}
_INPUT_MODE_LABELS = {SIMULATED: "Simulated cascade", NODE_LIST: "List of nodes", OBSERVED: "Observed cascade"}


def bind_effective_value(settings: object, name: str, value: object) -> dict[str, Any]:
    """Bind a widget that shows `value`, and that writes to the field `name` only when the user changes it."""
    return bind_value(format_widget_key(settings, name), value, partial(setattr, settings, name))


def render_snapshot_form(workspace: Workspace) -> None:
    settings = workspace.get_settings(SnapshotSettings)
    input_mode = get_input_mode(workspace)
    mode_column, input_column = st.columns([5, 6])
    mode_column.radio(
        "Snapshot",
        list_input_modes(workspace),
        format_func=_INPUT_MODE_LABELS.__getitem__,
        horizontal=True,
        help="The nodes that have the item at one moment. The simulated cascade is the one on the Cascade page.",
        **bind_effective_value(settings, "input_mode", input_mode),
    )
    with input_column:
        if input_mode == SIMULATED:
            _render_size_slider(workspace, settings)
            return
        if input_mode == NODE_LIST:
            st.text_area(
                CONTROLS["infected"].label,
                placeholder=", ".join(workspace.network.ids[:3]),
                help="Ids or names, one per line or separated by commas.",
                **bind_widget(settings, "node_list_text"),
            )
        else:
            render_observed_picker(workspace)
            st.toggle(
                "Use observed times",
                help="Names the earliest poster. If several tie, the methods choose among them.",
                **bind_widget(settings, "use_times"),
            )
        st.toggle(
            "Assume the model and the message of the Cascade page",
            help="Gives that model's probabilities. Otherwise the answer is learned from earlier cascades, or is "
            "only a ranking if there are too few.",
            **bind_widget(settings, "use_cascade_model"),
        )


def _render_size_slider(workspace: Workspace, settings: SnapshotSettings) -> None:
    cascade_size = len(workspace.run(build_run_call(workspace)))
    if cascade_size > 1:
        st.slider(
            "Snapshot size",
            1,
            cascade_size,
            help="The snapshot is taken at the moment when this many nodes were infected.",
            **bind_effective_value(settings, "infected_count", min(settings.infected_count, cascade_size)),
        )


def render_evidence_form(workspace: Workspace) -> None:
    settings = workspace.get_settings(SnapshotSettings)
    network = workspace.network
    input_mode = get_input_mode(workspace)
    fraction_help = OBSERVED_FRACTION.help
    if input_mode == SIMULATED:
        fraction_help += " The other infections of the simulated cascade are hidden at random."
    left_column, right_column = st.columns(2, gap="large")
    with left_column:
        st.slider(
            OBSERVED_FRACTION.label,
            OBSERVED_FRACTION.low,
            1.0,
            step=0.05,
            format="percent",
            help=fraction_help,
            **bind_widget(settings, "observed_fraction"),
        )
        st.number_input(
            CONTROLS["n_sources"].label,
            1,
            MAX_SOURCE_COUNT,
            help="The sources are assumed to have started at the same time.",
            **bind_effective_value(settings, "n_sources", get_source_count(workspace)),
        )
    with right_column:
        render_node_picker(
            CONTROLS["suspects"].label,
            network,
            settings,
            "suspects",
            help="If you name any, only they can be a source.",
        )
        if input_mode != OBSERVED:
            st.text_area(
                CONTROLS["times"].label,
                placeholder=f"{network.ids[0]}, 2024-03-01 09:30",
                help="A node and its infection time on each line. Only the order of the times is used.",
                height=68,
                **bind_widget(settings, "known_times_text"),
            )


def render_stale_evidence_notice(workspace: Workspace) -> None:
    settings = workspace.get_settings(SnapshotSettings)
    st.info("Your suspects and known times were entered for another snapshot, so they are not used here.")
    with st.container(horizontal=True):
        st.button("Use them here", key="reuse evidence", on_click=settings.reuse_evidence)
        st.button("Clear them", key="clear evidence", on_click=settings.clear_evidence)


def render_method_picker(workspace: Workspace) -> None:
    settings = workspace.get_settings(SourceSettings)
    titles = {method: locator.title for method, locator in LOCATORS.items()}
    if len(PROBABILISTIC_METHODS) > 1:
        key = format_widget_key(settings, "primary_method")
        st.selectbox(
            "Primary method",
            PROBABILISTIC_METHODS,
            format_func=titles.__getitem__,
            help="The method that gives the probabilities and the credible set.",
            **bind_value(key, settings.primary_method, settings.select_primary_method),
        )
    st.multiselect(
        "Comparison methods",
        settings.comparison_options,
        format_func=titles.__getitem__,
        help=f"Further methods to run beside {titles[settings.primary_method]}.",
        **bind_widget(settings, "comparison_methods"),
    )


def render_effort_picker(workspace: Workspace) -> None:
    """Render the control for `effort` if a selected method has that parameter."""
    settings = workspace.get_settings(SourceSettings)
    for method in settings.methods:
        effort = LOCATORS[method].get_parameters().get("effort")
        if effort is not None:
            st.select_slider(
                effort.label,
                EFFORT_OPTIONS,
                format_func="{:g}×".format,
                help=effort.help,
                **bind_widget(settings, "effort"),
            )
            return
