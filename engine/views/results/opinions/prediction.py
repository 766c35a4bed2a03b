"""The summary, caveats and table of a prediction for one item."""

import pandas as pd

from engine.arrays import IntArray
from engine.data.diagnostics import DiagnosticReport
from engine.data.labels import LabelFormatter
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.formatting import format_count, format_probability, quote_text
from engine.opinion.fitted import FittedInfluence
from engine.views.results.network import quote_node
from engine.views.results.opinions.formatting import describe_negative_threshold, format_small_probability
from engine.views.results.opinions.neighbor_effects import (
    EXPLAINED_CANDIDATE_COUNT,
    LOWERED_HEADING,
    RAISED_HEADING,
    EffectsByUser,
    format_neighbor_effects,
)

PROBABILITY_HEADING = "Rating probability"
SCORE_HEADING = "Uncalibrated score"
POLARITY_HEADING = "Probability positive"
OUTCOME_HEADING = "Observed outcome"
PERCENT_COLUMNS = (PROBABILITY_HEADING, POLARITY_HEADING)

_TOP_CANDIDATE_COUNT = 10
_COMPARISON_VERBS = {"better": "beat", "worse": "lost to", "unclear": "could not be distinguished from"}


def sort_prediction(network: Network, prediction: pd.DataFrame, formatter: LabelFormatter) -> pd.DataFrame:
    """Return one item's prediction by descending score, with ties in the formatter's order."""
    order = formatter.argsort_nodes(network, network.get_indices(prediction["user"]), -prediction["score"].to_numpy())
    return prediction.iloc[order].reset_index(drop=True)


def select_top_candidates(prediction: pd.DataFrame) -> pd.DataFrame:
    """Return the first rows of a sorted `prediction`, or no rows if several candidates all have the same score."""
    is_uninformative = len(prediction) > 1 and prediction["score"].nunique() == 1
    return prediction.head(0 if is_uninformative else _TOP_CANDIDATE_COUNT)


def get_rater_nodes(network: Network, ratings: Ratings) -> IntArray:
    """Return the node index of the user of each rating, or -1 for a user outside `network`."""
    return network.get_indices([ratings.user_ids[user] for user in ratings.users.tolist()])


def describe_prediction(
    fitted: FittedInfluence, prediction: pd.DataFrame, item: str, item_ratings: Ratings, formatter: LabelFormatter
) -> str:
    """Return a summary that names the most probable next rater of `item`, or explains why there is none."""
    network = fitted.network
    item_label = formatter.format_text(quote_text(item), "the item")
    if not len(item_ratings):
        return f"Nobody had rated {item_label} by the cutoff time. Choose a later one, or another item."
    if (get_rater_nodes(network, item_ratings) < 0).all():
        return f"There is nobody to predict for: none of those who rated {item_label} is in the network."
    if prediction.empty:
        return f"There is nobody to predict for: no rater of {item_label} has a friend who has not rated it yet."

    best = prediction.iloc[0]
    opening = f"{format_count(len(prediction), 'person has', 'people have')} a friend who rated {item_label}."
    probability = ""
    if fitted.calibrated:
        horizon = item_ratings.clock.format_duration(fitted.horizon)
        probability = f": {format_small_probability(best['p_active'])} within {horizon}"
    if select_top_candidates(prediction).empty:
        return f"{opening} {fitted.method.title} gives them all the same probability{probability}."
    name = quote_node(network, int(network.get_indices(best["user"])[0]), formatter)
    polarity = format_probability(best["p_positive"] / best["p_active"])
    return (
        f"{opening} The likeliest to rate it next is {name}{probability}. "
        f"The probability that their rating would be positive: {polarity}."
    )


def describe_outcomes(fitted: FittedInfluence, outcomes: pd.DataFrame, ratings: Ratings, cutoff_time: float) -> str:
    """Return how many of the candidates rated the item. `outcomes` is a result of `with_outcomes`."""
    if outcomes.empty:
        return ""
    if ratings.times[-1] <= cutoff_time:
        return "The ratings end at the cutoff time, so the outcome is not known."
    hits = outcomes["rating"].notna()
    top_candidates = select_top_candidates(outcomes)
    period = ratings.clock.format_duration(min(fitted.horizon, float(ratings.times[-1] - cutoff_time)))
    summary = f"In the next {period}, {hits.sum():,} of these {len(hits):,} really rated it"
    if top_candidates.empty or not hits.any():
        return f"{summary}."
    return f"{summary}, including {hits[top_candidates.index].sum()} of the {len(top_candidates)} likeliest."


def list_prediction_caveats(fitted: FittedInfluence) -> list[str]:
    """Return the holdout accuracy and the assumptions of `fitted`."""
    if fitted.method.uses_neighbors:
        effects_note = (
            f"For the {EXPLAINED_CANDIDATE_COUNT} likeliest, a friend is listed if the probability would differ "
            "without their rating."
        )
    else:
        effects_note = f"{fitted.method.title} ignores friends, so none of them changes a probability."
    # The "assumed" diagnostic reports a skipped calibration, which `_describe_holdout` already covers.
    counts = DiagnosticReport(tuple(entry for entry in fitted.report if entry.kind != "assumed"))
    return [_describe_holdout(fitted), effects_note, describe_negative_threshold(fitted.negative_up_to), str(counts)]


def build_prediction_table(
    network: Network, outcomes: pd.DataFrame, effects: EffectsByUser, formatter: LabelFormatter
) -> pd.DataFrame:
    """Return one row per candidate, with its probabilities, its outcome and the in-neighbors that affect it."""
    phrases = {user: format_neighbor_effects(network, entries, formatter) for user, entries in effects.items()}
    columns = {
        PROBABILITY_HEADING if outcomes["calibrated"].all() else SCORE_HEADING: outcomes["p_active"],
        POLARITY_HEADING: outcomes["p_positive"] / outcomes["p_active"],
        OUTCOME_HEADING: outcomes["outcome"],
    }
    for heading in (RAISED_HEADING, LOWERED_HEADING):
        cells = [phrases[user][heading] if user in phrases else "" for user in outcomes["user"]]
        columns[heading] = pd.Series(cells, index=outcomes.index, dtype="str")
    columns["Positive friends"] = outcomes["positive_friends"]
    columns["Negative friends"] = outcomes["negative_friends"]
    return formatter.build_node_table(network, network.get_indices(outcomes["user"])).assign(**columns)


def _describe_holdout(fitted: FittedInfluence) -> str:
    holdout = fitted.held_out
    if holdout is None:
        return f"This forecast is untested, so read it only as a ranking. {fitted.why_not_held_out}"
    return (
        f"In holdout validation on {format_count(holdout.items, 'item')}, this forecast "
        f"{_COMPARISON_VERBS[holdout.against_popularity]} ranking by popularity: {holdout.break_even:.1%} of its top "
        f"predictions came true, against {holdout.popularity_break_even:.1%}. It covers only people with a friend who "
        f"rated first, who were {holdout.share_with_friend:.0%} of the real raters. Shared taste (homophily) can look "
        "like influence."
    )
