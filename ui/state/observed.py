"""The selected observed cascade, which several pages share."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from engine.data.cascade import Cascade
from engine.data.cascades import Cascades
from engine.errors import InputError
from engine.formatting import format_count, quote_text
from engine.views.results.observed import build_cascade_index, format_cascade_labels, search_cascade_index
from ui.state.engine_call import EngineCall, Expression
from ui.state.workspace import Workspace

MAX_OPTIONS = 500
MAX_QUERY_LENGTH = 500
_PHRASE_OPTION = ""  # the cascade of all posts that contain the query; a cascade's name is never empty


@dataclass
class ObservedCascadeSettings:
    show_observed: bool | None = None  # whether the Cascade page replays; None if there are no observed cascades
    search_query: str = ""
    cascade_name: str | None = None  # None selects the first option

    def adapt_to_data(self, workspace: Workspace) -> None:
        self.search_query = self.search_query[:MAX_QUERY_LENGTH]
        if not has_observed_cascades(workspace):
            self.show_observed = None
        elif self.show_observed is None:
            self.show_observed = workspace.dataset.sample is None or workspace.dataset.network.is_inferred


class CascadeOptions(NamedTuple):
    """The cascades that match the search query."""

    labels: dict[str, str]  # by cascade name, for the `MAX_OPTIONS` largest
    match_count: int
    selected_name: str


def has_observed_cascades(workspace: Workspace) -> bool:
    return workspace.dataset.cascades is not None


def build_observed_call(workspace: Workspace) -> EngineCall[Cascade]:
    """Return the call that gives the selected cascade on the workspace's network, as the variable `run`."""
    cascades, name = get_observed_selection(workspace)
    return cascades.call_method("cascade", name, workspace.network_input).assign_to("run")


def get_observed_selection(workspace: Workspace) -> tuple[Expression[Cascades], str]:
    """Return the collection that holds the selected cascade, and its name there."""
    name = list_cascade_options(workspace).selected_name
    cascades: Expression[Cascades] = workspace.cascades_input
    if name == _PHRASE_OPTION:
        cascades = _build_phrase_call(workspace)
        name = workspace.run(cascades).names[0]
    return cascades, name


def get_cascade_index(workspace: Workspace) -> pd.DataFrame:
    """Return a table with a row for each observed cascade."""
    network = workspace.network
    cascades = workspace.dataset.cascades
    log = workspace.dataset.log
    if cascades is None:
        raise InputError(
            "There are no observed cascades. Load some, or a repost log, on the Network page.", code="no_cascades"
        )
    return workspace.compute(
        "Listing the cascades", (network, cascades, log), lambda progress: build_cascade_index(cascades, network, log)
    )


def list_cascade_options(workspace: Workspace) -> CascadeOptions:
    """Return the options for the search query. The first is selected unless the settings name another of them."""
    settings = workspace.get_settings(ObservedCascadeSettings)
    matches = search_cascade_index(get_cascade_index(workspace), settings.search_query)
    labels = format_cascade_labels(matches.head(MAX_OPTIONS))
    match_count = len(matches)
    if phrase_cascades := _find_phrase_cascades(workspace):
        size = format_count(len(phrase_cascades.nodes), "node")
        labels = {_PHRASE_OPTION: f"{size} · all posts that share {quote_text(phrase_cascades.names[0])}"} | labels
        match_count += 1
    if not labels:
        raise InputError(
            f"No cascade matches {quote_text(settings.search_query)}. Shorten the search, or clear it.",
            code="no_matching_cascade",
        )
    name = settings.cascade_name
    selected_name = name if name is not None and name in labels else next(iter(labels))
    return CascadeOptions(labels, match_count, selected_name)


def _build_phrase_call(workspace: Workspace) -> EngineCall[Cascades]:
    phrase = workspace.get_settings(ObservedCascadeSettings).search_query.strip()
    return workspace.log_input.call_method("sharing", phrase).as_job("Searching the posts").assign_to("matches")


def _find_phrase_cascades(workspace: Workspace) -> Cascades | None:
    if workspace.dataset.log is None or not workspace.get_settings(ObservedCascadeSettings).search_query.strip():
        return None
    try:
        return workspace.run(_build_phrase_call(workspace))
    except InputError:
        return None
