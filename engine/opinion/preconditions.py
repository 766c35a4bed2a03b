"""Checks that ratings match a network and contain enough evidence to fit."""

import numpy as np

from engine.data.diagnostics import Diagnostic
from engine.data.ratings import Ratings
from engine.errors import InputError
from engine.formatting import format_count, format_list, quote_text
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.exposures import build_exposures, partition_nodes
from engine.opinion.history import RatingHistory

MIN_ACTIVATIONS = 10


def validate_raters(history: RatingHistory, ratings: Ratings) -> list[Diagnostic]:
    """Return diagnostics that count the raters inside and outside the network. Raise `InputError` if none is inside."""
    if not len(ratings):
        raise InputError(
            "There are no ratings to learn from. Add ratings, or choose a later cutoff time.", code="no_ratings"
        )
    unmatched_mask = history.nodes < 0
    unmatched_ids = sorted(ratings.user_ids[user] for user in np.unique(ratings.users[unmatched_mask]).tolist())
    if unmatched_mask.all():
        rater_examples = format_list([quote_text(user) for user in unmatched_ids], max_count=3)
        node_examples = format_list([quote_text(node) for node in history.network.ids[:2]])
        raise InputError(
            f"None of the raters is in the network. The ratings name {rater_examples}, while the network's ids look "
            f"like {node_examples}. Both must use the same ids.",
            code="raters_outside_network",
        )

    unmatched_count = int(unmatched_mask.sum())
    matched_ratings = format_count(len(history) - unmatched_count, "rating")
    matched_nodes = format_count(int(np.count_nonzero(np.diff(history.by_node.indptr))), "node")
    diagnostics = [Diagnostic("matched", f"Learned from {matched_ratings} by {matched_nodes}")]
    if unmatched_ids:
        # The ids are omitted: this text appears in reports, where only nodes are pseudonymized.
        message = (
            f"Found {format_count(len(unmatched_ids), 'rater')} not in the network, with "
            f"{format_count(unmatched_count, 'rating')}: these count only towards an item's popularity and quality"
        )
        values = {"rater_count": len(unmatched_ids), "rating_count": unmatched_count}
        diagnostics.append(Diagnostic("skipped", message, code="raters_outside_network", values=values))
    return diagnostics


def require_activations(history: RatingHistory) -> None:
    """Raise `InsufficientRatingsError` unless `MIN_ACTIVATIONS` ratings follow an in-neighbor's rating of the item."""
    if history.times[0] == history.times[-1]:
        raise InsufficientRatingsError(
            "All the ratings have the same time, so none follows a friend's rating. "
            "Fitting needs at least two distinct times.",
            code="constant_rating_time",
        )
    activation_count = 0
    for block in partition_nodes(history):
        activation_count += int(build_exposures(history, block, merge=True).activated.sum())
        if activation_count >= MIN_ACTIVATIONS:
            return
    raise InsufficientRatingsError(
        f"Too few ratings to learn from: {format_count(activation_count, 'rating')} followed a friend's rating of the "
        f"same item, and fitting needs at least {MIN_ACTIVATIONS}. Add ratings, choose a later cutoff time, or check "
        "the direction of the links.",
        code="too_few_activations",
        values={"count": activation_count, "minimum": MIN_ACTIVATIONS},
    )
