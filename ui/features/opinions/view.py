"""The widgets of the Opinions page."""

from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from engine.opinion.registry import METHODS
from engine.views.results.opinions.comparison import PROTOCOL_TITLES
from engine.views.results.opinions.options import list_cutoff_times, select_active_items
from ui.components.binding import bind_value, bind_widget
from ui.components.error_text import Control
from ui.components.navigation import render_page_link, switch_page
from ui.components.section import render_section
from ui.components.text import render_caption
from ui.features.opinions import compute, report
from ui.features.opinions.settings import OpinionSettings
from ui.state.workspace import Workspace

CONTROLS = {
    "item": Control("Item"),
    "at": Control("Cutoff time"),
    "method": Control("Method"),
    "protocol": Control("Evaluation protocol"),
}

_VIEW_LABELS = {"predict": "Predict", "explore": "Explore", "compare": "Compare", "influence": "Influence"}
_MAX_AUTOSTART_RATINGS = 20_000  # With more ratings, a slow analysis starts only when its button is pressed.


@dataclass
class _StartedAnalyses:
    """The network and ratings that each analysis was last started on, by analysis key."""

    inputs: dict[str, object] = field(default_factory=dict)


def render_page(workspace: Workspace) -> None:
    """Render the view selector and the selected view."""
    if workspace.dataset.ratings is None:
        st.info(
            "This data has no ratings. Add a file of them (user, item, rating, time), or open the small town sample."
        )
        render_page_link("network", "Go to Network")
        return
    settings = workspace.get_settings(OpinionSettings)
    st.segmented_control(
        "View",
        list(_VIEW_LABELS),
        format_func=_VIEW_LABELS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bind_widget(settings, "view"),
    )
    match settings.view:
        case "predict":
            _render_prediction(workspace)
        case "explore":
            render_section(workspace, report.build_patterns_section(workspace), key="rating probability")
        case "compare":
            _render_comparison(workspace)
        case "influence":
            _render_attribution(workspace)


def _render_prediction(workspace: Workspace) -> None:
    _render_prediction_controls(workspace)
    section = report.build_prediction_section(workspace)
    outcome_caption, *caveats = section.caveats
    has_candidates = section.table is not None and not section.table.empty
    render_section(
        workspace,
        replace(section, caveats=caveats, table=section.table if has_candidates else None),
        key="opinions",
        graph_height=400,
        table_name="predictions",
        after_summary=partial(render_caption, outcome_caption),
        before_table=partial(_render_play_button, workspace) if has_candidates else None,
    )


def _render_prediction_controls(workspace: Workspace) -> None:
    settings = workspace.get_settings(OpinionSettings)
    ratings, cutoff_time = compute.get_ratings_and_cutoff(workspace)
    item = compute.get_selected_item(workspace)
    known_item = item if item in ratings.item_ids else None
    item_labels = select_active_items(compute.get_known_ratings(workspace), include=known_item)
    # An unknown item stays in the list, so that the controls render above the error that names it.
    item_labels.setdefault(item, item)

    item_column, time_column, method_column = st.columns([3, 3, 2], gap="medium")
    item_column.selectbox(
        CONTROLS["item"].label,
        item_labels,
        format_func=lambda item_id: item_labels.get(item_id, item_id),
        accept_new_options=True,
        **bind_value("OpinionSettings.item", item, partial(setattr, settings, "item")),
    )
    time_column.select_slider(
        CONTROLS["at"].label,
        list_cutoff_times(ratings, include=cutoff_time),
        format_func=ratings.clock.format_time,
        help="The model sees no rating after this time.",
        **bind_value("OpinionSettings.cutoff_time", cutoff_time, partial(setattr, settings, "cutoff_time")),
    )
    method_column.selectbox(
        CONTROLS["method"].label,
        list(reversed(METHODS)),
        format_func=lambda key: METHODS[key].title,
        help="\n\n".join(f"**{method.title}**: {method.summary}" for method in reversed(METHODS.values())),
        **bind_widget(settings, "method"),
    )


def _render_play_button(workspace: Workspace) -> None:
    if st.button("Play a cascade from its first raters", icon=":material/play_circle:", key="play learned cascade"):
        switch_page("cascade", compute.build_cascade_request(workspace))


def _render_comparison(workspace: Workspace) -> None:
    settings = workspace.get_settings(OpinionSettings)
    st.radio(
        CONTROLS["protocol"].label,
        list(PROTOCOL_TITLES),
        format_func=PROTOCOL_TITLES.__getitem__,
        horizontal=True,
        help="How the ratings are split into training and test data. Only the split by time is a real forecast.",
        **bind_widget(settings, "protocol"),
    )
    description = "Fits every model, and tests it on held-out ratings."
    if _confirm_start(workspace, settings.protocol, "Compare the models", description):
        render_section(workspace, report.build_comparison_section(workspace), key="comparison")


def _render_attribution(workspace: Workspace) -> None:
    description = "Fits LT-PS to the real times, and to shuffled ones."
    if _confirm_start(workspace, "attribution", "Estimate each person's influence", description):
        render_section(workspace, report.build_attribution_section(workspace), key="influence")


def _confirm_start(workspace: Workspace, analysis_key: str, button_label: str, description: str) -> bool:
    """Return whether a slow analysis may run on the current data. If not, render the button that starts it."""
    ratings = compute.require_ratings(workspace)
    inputs = (workspace.network, ratings)
    started_inputs = workspace.get_state(_StartedAnalyses).inputs
    if len(ratings) <= _MAX_AUTOSTART_RATINGS or started_inputs.get(analysis_key) == inputs:
        return True
    render_caption(description, "With this many ratings it takes a while, and you can stop it.")
    on_click = partial(started_inputs.update, {analysis_key: inputs})
    st.button(button_label, type="primary", on_click=on_click, key="start analysis")
    return False
