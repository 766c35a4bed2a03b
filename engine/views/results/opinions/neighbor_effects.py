"""The in-neighbors whose ratings raise or lower a candidate's probability of rating an item."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.data.labels import LabelFormatter
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.formatting import format_list
from engine.opinion.fitted import FittedInfluence
from engine.opinion.pushes import friend_pushes
from engine.views.results.network import quote_node

EXPLAINED_CANDIDATE_COUNT = 100
RAISED_HEADING = "Probability raised by"
LOWERED_HEADING = "Probability lowered by"


class NeighborEffect(NamedTuple):
    """The change in a candidate's probability of rating that one in-neighbor's rating causes."""

    node: int
    opinion: int
    effect: float


type EffectsByUser = dict[str, list[NeighborEffect]]


def compute_neighbor_effects(
    fitted: FittedInfluence, item_ratings: Ratings, prediction: pd.DataFrame, cutoff_time: float
) -> EffectsByUser:
    """Return the nonzero effects on each of the first `EXPLAINED_CANDIDATE_COUNT` users of `prediction`."""
    users = prediction["user"].head(EXPLAINED_CANDIDATE_COUNT).tolist()
    effects: EffectsByUser = {user: [] for user in users}
    if users:
        table = friend_pushes(fitted, item_ratings, users, cutoff_time)
        nodes = fitted.network.get_indices(table["friend"]).tolist()
        for user, node, opinion, effect in zip(table["user"], nodes, table["opinion"], table["push"], strict=True):
            if effect:
                effects[user].append(NeighborEffect(node, opinion, effect))
    return effects


def format_neighbor_effects(
    network: Network, effects: list[NeighborEffect], formatter: LabelFormatter
) -> dict[str, str]:
    """Return the in-neighbors with the largest effects as text, under `RAISED_HEADING` and `LOWERED_HEADING`."""
    nodes = np.array([entry.node for entry in effects], np.int64)
    phrases: dict[str, list[str]] = {RAISED_HEADING: [], LOWERED_HEADING: []}
    for index in formatter.argsort_nodes(network, nodes, [-abs(entry.effect) for entry in effects]).tolist():
        node, opinion, effect = effects[index]
        phrase = f"{quote_node(network, node, formatter)} ({'liked' if opinion > 0 else 'disliked'} it)"
        phrases[LOWERED_HEADING if effect < 0 else RAISED_HEADING].append(phrase)
    return {heading: format_list(entries, max_count=3) for heading, entries in phrases.items()}
