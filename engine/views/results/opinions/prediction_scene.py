"""A prediction for one item as a scene on the graph."""

from enum import IntEnum
from functools import partial

import numpy as np
import pandas as pd

from engine.data.labels import DeferredText, LabelFormatter
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.opinion.fitted import FittedInfluence
from engine.views.palette import INHIBITED, NEGATIVE, POSITIVE
from engine.views.results.opinions.formatting import format_small_probability
from engine.views.results.opinions.neighbor_effects import EffectsByUser, NeighborEffect, format_neighbor_effects
from engine.views.results.opinions.prediction import (
    PROBABILITY_HEADING,
    SCORE_HEADING,
    get_rater_nodes,
    select_top_candidates,
)
from engine.views.scene import Coloring, Marker, NodeGroup, Scene


class _Role(IntEnum):
    """The index of each group in `_GROUPS`."""

    NONE = -1
    POSITIVE_RATER = 0
    NEGATIVE_RATER = 1
    POSITIVE_CANDIDATE = 2
    NEGATIVE_CANDIDATE = 3
    LATER_RATER = 4


_GROUPS = (
    NodeGroup("Rated positive", POSITIVE),
    NodeGroup("Rated negative", NEGATIVE, "triangle"),
    NodeGroup("Predicted next, positive", "#009e73", "diamond"),
    NodeGroup("Predicted next, negative", INHIBITED, "square"),
    NodeGroup("Others who rated it later", "#906cb4", "ring"),
)


def build_prediction_scene(
    fitted: FittedInfluence, item_ratings: Ratings, outcomes: pd.DataFrame, effects: EffectsByUser
) -> Scene:
    """Highlight the raters and the top candidates. Every candidate has a tooltip and a value in the color menu."""
    network = fitted.network
    rater_nodes = get_rater_nodes(network, item_ratings)
    is_node = rater_nodes >= 0
    candidate_nodes = network.get_indices(outcomes["user"])
    hits = outcomes["rating"].notna().to_numpy()
    top = select_top_candidates(outcomes)
    top_nodes = candidate_nodes[: len(top)]

    roles = np.full(network.n_nodes, _Role.NONE)
    roles[rater_nodes[is_node]] = np.where(item_ratings.positive[is_node], _Role.POSITIVE_RATER, _Role.NEGATIVE_RATER)
    roles[candidate_nodes[hits]] = _Role.LATER_RATER
    is_positive = top["p_positive"] >= top["p_negative"]
    roles[top_nodes] = np.where(is_positive, _Role.POSITIVE_CANDIDATE, _Role.NEGATIVE_CANDIDATE)
    intensities = np.full(network.n_nodes, 0.3)
    intensities[top_nodes] = 0.5 + 0.5 * top["p_active"] / top["p_active"].max()

    measure_label = PROBABILITY_HEADING if fitted.calibrated else SCORE_HEADING
    probabilities = np.full(network.n_nodes, np.nan)
    probabilities[candidate_nodes] = outcomes["p_active"]
    tooltips = {}
    for user, node in zip(outcomes["user"], candidate_nodes.tolist(), strict=True):
        summary = f"{measure_label}: {format_small_probability(probabilities[node])}."
        tooltips[node] = DeferredText(partial(_format_tooltip, network, summary, effects.get(user, [])))

    markers = [Marker(node, "Likeliest next") for node in top_nodes[:1].tolist()]
    markers += [Marker(node, "Did rate it") for node in top_nodes[hits[: len(top)]].tolist()]
    return Scene(
        highlight=Coloring(_GROUPS, roles, intensities, "Larger is likelier"),
        markers=markers,
        tooltips=tooltips,
        measures={measure_label: probabilities},
        zoom_to_highlight=True,
    )


def _format_tooltip(network: Network, summary: str, effects: list[NeighborEffect], formatter: LabelFormatter) -> str:
    if not effects:
        return summary
    phrases = format_neighbor_effects(network, effects, formatter)
    return summary + "".join(f" {heading} {names}." for heading, names in phrases.items() if names)
