"""Reference implementations for the opinion package, written directly from the definitions."""

from math import prod
from typing import NamedTuple

from scipy.special import expit


class Exposure(NamedTuple):
    node: str
    item: str | None
    activated: bool
    neighbors: frozenset  # (id, is_positive) for each in-neighbor that rated the item earlier


def enumerate_exposures(network, ratings):
    """Yield an `Exposure` for each node and each item that one of its in-neighbors rated first."""
    rows = {(row.user, row.item): row for row in ratings.to_frame().itertuples()}
    arcs = list(zip(network.ids_of(network.arcs.tails), network.ids_of(network.arcs.heads), strict=True))
    for node in network.ids:
        for item in ratings.item_ids:
            node_row = rows.get((node, item))
            neighbor_rows = [rows[tail, item] for tail, head in arcs if head == node and (tail, item) in rows]
            neighbors = frozenset(
                (row.user, row.rating > 2) for row in neighbor_rows if node_row is None or row.time < node_row.time
            )
            if neighbors:
                yield Exposure(node, item, node_row is not None, neighbors)


def compute_influence_probability(method_key, positive_weights, negative_weights, threshold):
    """Return the probability of positive influence, by the equations of Garg, King and Lyu (2012)."""
    if method_key in ("lt", "lt_ps"):
        net_weight = sum(positive_weights) - sum(negative_weights)
        return expit(20 * (net_weight - threshold)) if net_weight > 0 else 0.0
    p_positive = 1 - prod(1 - weight for weight in positive_weights)
    p_negative = 1 - prod(1 - weight for weight in negative_weights)
    if method_key == "wp":
        positive_fraction = sum(positive_weights) / sum(positive_weights + negative_weights)
        return positive_fraction * (1 - (1 - p_positive) * (1 - p_negative))
    return p_positive * (1 - p_negative) + p_positive * p_negative / 2
