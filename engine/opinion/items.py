"""Statistics of rated items, and the observed outcomes of a prediction."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.network import Network
from engine.data.ratings import NEGATIVE_THRESHOLD_INFERRED, Ratings
from engine.data.time_scale import DurationLike, TimeLike
from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.columns.rating_scales import infer_negative_threshold
from engine.parameters import validate_integer

_PRIOR_WEIGHT = 5  # The overall positive fraction counts as this many ratings of each item.


def reinfer_negative_threshold(ratings: Ratings) -> Ratings:
    """Infer `negative_up_to` from `ratings` alone, if its current value was inferred from a whole file.

    Otherwise a change of rating scale after the cutoff time would leak into a forecast.
    """
    thresholds = [
        entry.values.get("threshold") for entry in ratings.report if entry.code == NEGATIVE_THRESHOLD_INFERRED
    ]
    # A migrated diagnostic has the threshold to six significant digits only.
    is_inferred = any(
        isinstance(threshold, int | float) and math.isclose(threshold, ratings.negative_up_to, rel_tol=1e-5)
        for threshold in thresholds
    )
    if len(ratings) and is_inferred:
        return replace(ratings, negative_up_to=float(infer_negative_threshold(ratings.values)[0]))
    return ratings


def estimate_positive_fraction(positive: BoolArray) -> float:
    """Return the mean of `positive` with Laplace smoothing, so that it is never 0 or 1."""
    return (int(positive.sum()) + 1) / (len(positive) + 2)


def estimate_quality(positive_counts: IntArray, total_counts: IntArray, prior: float) -> FloatArray:
    """Return `positive_counts / total_counts`, shrunk toward `prior`."""
    return (positive_counts + _PRIOR_WEIGHT * prior) / (total_counts + _PRIOR_WEIGHT)


def item_table(ratings: Ratings) -> pd.DataFrame:
    """Summarize each rated item.

    Parameters
    ----------
    ratings : Ratings

    Returns
    -------
    DataFrame
        The columns item, ratings (the count), share_negative, first and last (times), by descending count.
    """
    groups = pd.DataFrame({"negative": ~ratings.positive, "time": ratings.times}).groupby(ratings.items)
    table = groups.agg(
        ratings=("time", "size"), share_negative=("negative", "mean"), first=("time", "min"), last=("time", "max")
    )
    table.insert(0, "item", pd.Index(ratings.item_ids, dtype="str").take(table.index.to_numpy()))
    return table.sort_values(["ratings", "item"], ascending=[False, True], ignore_index=True)


def item_quality(ratings: Ratings, item: object) -> float:
    """Estimate the probability that the next rating of an item is positive.

    Parameters
    ----------
    ratings : Ratings
    item : str
        The item's id.

    Returns
    -------
    float
        The item's fraction of positive ratings, with the fraction in all `ratings` counted as five more ratings.
    """
    positive = ratings.of_item(item).positive
    prior = estimate_positive_fraction(ratings.positive)
    return float(estimate_quality(np.array(positive.sum()), np.array(len(positive)), prior))


def first_raters(network: Network, ratings: Ratings, item: object, count: int = 10) -> dict[str, int]:
    """Return the first nodes to rate an item, as sources for `simulate`.

    Parameters
    ----------
    network : Network
        Raters outside it are skipped.
    ratings : Ratings
    item : str
        The item's id.
    count : int, default 10
        The maximum number of raters. Ties in time are broken by id.

    Returns
    -------
    dict
        The opinion, +1 or -1, by node id.

    Raises
    ------
    InputError
        If no node of `network` has rated `item`.
    """
    count = validate_integer("count", count, low=1)
    item_ratings = ratings.of_item(item)
    if not len(item_ratings):
        raise InputError(
            f"Nobody has rated the item {quote_text(item)}. Choose another item, or a later cutoff time.",
            code="unrated_item",
            parameters=["item"],
        )
    user_ids = [ratings.user_ids[user] for user in item_ratings.users.tolist()]
    in_network = network.get_indices(user_ids) >= 0
    rows = sorted(zip(item_ratings.times.tolist(), user_ids, item_ratings.positive.tolist(), in_network, strict=True))
    raters = [(user_id, 1 if is_positive else -1) for _, user_id, is_positive, is_node in rows if is_node]
    if not raters:
        raise InputError(
            f"None of the raters of {quote_text(item)} is in the network. Choose another item.",
            code="raters_outside_network",
            parameters=["item"],
        )
    return dict(raters[:count])


def with_outcomes(
    prediction: pd.DataFrame, ratings: Ratings, at: TimeLike, horizon: DurationLike, cut: float | None = None
) -> pd.DataFrame:
    """Join a prediction with the ratings that followed it.

    Parameters
    ----------
    prediction : DataFrame
        A result of `FittedInfluence.predict`.
    ratings : Ratings
        All ratings, including those after `at`.
    at : float, str or Timestamp
        The cutoff time of the prediction.
    horizon : float, str or Timedelta
        Only ratings within this period after `at` count.
    cut : float, optional
        The highest rating that counts as negative. Defaults to `ratings.negative_up_to`.

    Returns
    -------
    DataFrame
        `prediction` with the columns rating and time, which are missing where there is no rating, and outcome:
        "positive", "negative", "not rated", or "not yet" if `ratings` ends before the horizon does.
    """
    start_time = ratings.clock.parse_time("at", at)
    end_time = start_time + ratings.clock.parse_duration("horizon", horizon)
    negative_threshold = ratings.negative_up_to if cut is None else cut
    is_predicted_item = pd.Index(ratings.item_ids, dtype=object).isin(prediction["item"].unique())
    future = ratings.take((ratings.times > start_time) & (ratings.times <= end_time) & is_predicted_item[ratings.items])

    outcomes = future.to_frame()[["item", "user", "rating", "time"]]
    outcomes["outcome"] = pd.array(np.where(future.values > negative_threshold, "positive", "negative"), dtype="str")
    covers_horizon = len(ratings) > 0 and ratings.times[-1] >= end_time
    joined = prediction.merge(outcomes, on=["item", "user"], how="left")
    return joined.fillna({"outcome": "not rated" if covers_horizon else "not yet"})
