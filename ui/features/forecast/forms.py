"""The widgets that choose the cascade, the moment and the horizon."""

from functools import partial

import streamlit as st

from engine.forecast.defaults import DEFAULT_PREFIX_LENGTH, get_default_horizon
from engine.views.results.forecast.size import format_moment
from ui.components.binding import bind_value, bind_widget, format_widget_key
from ui.components.error_text import Control
from ui.components.observed_picker import render_observed_picker
from ui.features.forecast.compute import (
    find_example_cascade,
    get_cascades,
    get_forecaster,
    get_moment,
    get_selected_cascade,
)
from ui.features.forecast.settings import ForecastSettings
from ui.state.observed import ObservedCascadeSettings, list_cascade_options
from ui.state.workspace import Workspace

CONTROLS = {"text": Control("Adoptions so far"), "now": Control("Forecast from"), "horizon": Control("Horizon")}

_MODE_LABELS = {False: "An observed cascade", True: "Paste a cascade"}  # by `use_pasted`
_MAX_FIELD_LENGTH = 100


def render_cascade_form(workspace: Workspace) -> bool:
    """Render the picker or the text area, and return whether there is a cascade to forecast."""
    settings = workspace.get_settings(ForecastSettings)
    st.radio(
        "What to forecast",
        list(_MODE_LABELS),
        format_func=_MODE_LABELS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **bind_widget(settings, "use_pasted"),
    )
    if not settings.use_pasted:
        render_observed_picker(workspace)
        return True
    cascades = get_cascades(workspace)
    st.text_area(
        CONTROLS["text"].label,
        placeholder=f"{cascades.node_ids[cascades.nodes[-1]]}, {cascades.clock.to_column(cascades.times[-1:])[0]}",
        help="A node's id or name, a comma or a tab, and its time, on each line.",
        **bind_widget(settings, "pasted_text"),
    )
    if not settings.pasted_text.strip():
        st.info("Paste the adoptions so far: a node and a time on each line.")
    return bool(settings.pasted_text.strip())


def render_time_form(workspace: Workspace) -> None:
    """Render the moment and the horizon. Each shows its default while it is empty."""
    settings = workspace.get_settings(ForecastSettings)
    clock = get_cascades(workspace).clock
    cascade = get_selected_cascade(workspace)
    moment_column, horizon_column = st.columns(2)
    default_rule = "the last pasted time" if cascade.name is None else f"the time of adopter {DEFAULT_PREFIX_LENGTH}"
    moment_column.text_input(
        CONTROLS["now"].label,
        placeholder=format_moment(clock, cascade.default_moment).removeprefix("time "),
        max_chars=_MAX_FIELD_LENGTH,
        help=f"The moment of the forecast, by default {default_rule}. Nothing later is used. Dates are in UTC.",
        **bind_value(
            format_widget_key(settings, "moment_text"),
            settings.get_moment_text(cascade.name),
            partial(settings.set_moment_text, cascade.name),
        ),
    )
    default_horizon = ""
    try:
        moment = get_moment(workspace, cascade)
        default_horizon = clock.format_duration(get_default_horizon(get_forecaster(workspace).history, moment))
    finally:  # the field stays on the page while the moment is invalid
        horizon_column.text_input(
            CONTROLS["horizon"].label,
            placeholder=default_horizon,
            max_chars=_MAX_FIELD_LENGTH,
            help="How far ahead to forecast. By default, the time in which earlier cascades did 90% of their growth.",
            **bind_widget(settings, "horizon_text"),
        )


def render_example_button(workspace: Workspace, moment: float) -> None:
    """Offer a cascade that has the history that `moment` lacks, if there is one."""
    name = find_example_cascade(workspace, moment)
    if name is not None:
        st.button(
            "Forecast a later cascade that has enough history",
            key="forecast example",
            on_click=_select_cascade,
            args=(workspace, name),
        )


def _select_cascade(workspace: Workspace, name: str) -> None:
    settings = workspace.get_settings(ForecastSettings)
    settings.use_pasted = False
    settings.moment_text = ""
    settings.horizon_text = ""
    observed_settings = workspace.get_settings(ObservedCascadeSettings)
    observed_settings.search_query = ""
    observed_settings.cascade_name = name
    if name not in list_cascade_options(workspace).labels:  # the picker lists only the largest matches
        observed_settings.search_query = name
