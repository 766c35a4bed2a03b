"""Associations between negative opinions and rating rates (Garg, King and Lyu 2012, section 1 and Figure 1)."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.exposures import build_exposures, partition_nodes
from engine.opinion.history import MIN_ITEM_RATINGS, RatingHistory
from engine.opinion.preconditions import require_activations, validate_raters
from engine.parallel import map_parallel
from engine.progress import Progress

_STRATUM_LOWER_BOUNDS = {"1": 1, "2": 2, "3–4": 3, "5–9": 5, "10+": 10}  # The number of in-neighbors that rated.
_MIN_ITEMS = 5  # For a confidence interval.
_Z_95 = 1.96


class RateDifference(NamedTuple):
    """A difference between two probabilities of rating.

    Attributes
    ----------
    value : float
        The point estimate.
    low, high : float
        The bounds of its 95% confidence interval.
    """

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class OpinionPatterns:
    """Rating statistics of the items with 10 or more ratings, as `explore_opinions` returns them.

    The 95% intervals treat items as independent, and are NaN where there are fewer than 5 items.

    Attributes
    ----------
    by_negative_share : DataFrame
        Items in ten bins by their fraction of negative ratings. The columns are share (the bin's midpoint), items,
        ratings (the mean count), low and high.
    by_friends : DataFrame
        Exposures by the number of in-neighbors that rated, and their majority opinion. The columns are friends,
        mostly_negative, cases, chance (the fraction that led to a rating), low and high.
    when_negative : float
        The probability of a rating when most of the in-neighbors that rated were negative.
    otherwise : float
        The probability in the other exposures, standardized to the same distribution of in-neighbor counts.
    drop : RateDifference
        `otherwise - when_negative`.
    """

    by_negative_share: pd.DataFrame
    by_friends: pd.DataFrame
    when_negative: float
    otherwise: float
    drop: RateDifference


def explore_opinions(
    network: Network, ratings: Ratings, *, workers: int | None = None, progress: Progress = None
) -> OpinionPatterns:
    """Measure how negative ratings are associated with the number of further ratings. No model is fitted.

    Parameters
    ----------
    network : Network
    ratings : Ratings
    workers : int, optional
        The number of threads; one per core by default. Does not affect the result.
    progress : callable, optional
        Called with the fraction completed. Returning False raises `Stopped`.

    Returns
    -------
    OpinionPatterns

    Raises
    ------
    InputError
        If fewer than 5 items have 10 or more ratings.

    References
    ----------
    Garg, King and Lyu, "Information Propagation in Social Rating Networks", CIKM 2012.
    """
    history = RatingHistory.from_ratings(network, ratings)
    validate_raters(history, ratings)
    is_frequent = history.frequent_item_mask
    item_count = int(is_frequent.sum())
    if item_count < _MIN_ITEMS:
        raise InsufficientRatingsError(
            f"Too few ratings to explore. That needs at least {_MIN_ITEMS} items with {MIN_ITEM_RATINGS} or more "
            f"ratings each, and this data has {item_count}.",
            code="too_few_frequent_items",
            values={"count": item_count, "minimum": _MIN_ITEMS},
        )
    history = history.select_items(is_frequent)
    require_activations(history)

    count_block = partial(_count_exposures, history, is_frequent.cumsum() - 1)
    histogram = reduce(np.add, map_parallel(count_block, partition_nodes(history), workers, progress))
    # Indexed by [item, stratum, mostly negative].
    exposure_counts = histogram.sum(axis=3)
    hit_counts = histogram[..., 1]
    totals = exposure_counts.sum(axis=0)
    rates = hit_counts.sum(axis=0) / np.maximum(totals, 1)
    # Each item's contribution to the error of each rate, for standard errors clustered by item.
    residuals = (hit_counts - rates * exposure_counts) / np.maximum(totals, 1)

    stratum_weights = _compute_stratum_weights(exposure_counts)
    otherwise, when_negative = (stratum_weights @ rates).tolist()
    difference = otherwise - when_negative
    margin = _Z_95 * float(np.linalg.norm((residuals[..., 0] - residuals[..., 1]) @ stratum_weights))
    return OpinionPatterns(
        by_negative_share=_build_popularity_table(
            history.count_by_item()[is_frequent], history.count_by_item(~history.positive)[is_frequent]
        ),
        by_friends=_build_rate_table(totals, hit_counts, rates, residuals),
        when_negative=when_negative,
        otherwise=otherwise,
        drop=RateDifference(difference, low=difference - margin, high=difference + margin),
    )


def _count_exposures(history: RatingHistory, item_rows: IntArray, block: range) -> IntArray:
    """Return the exposure counts of `block`, indexed by [item_rows[item], stratum, mostly negative, activated]."""
    exposures = build_exposures(history, block)
    positive_counts, negative_counts = exposures.count_neighbors()
    lower_bounds = list(_STRATUM_LOWER_BOUNDS.values())
    strata = np.searchsorted(lower_bounds, positive_counts + negative_counts, side="right") - 1
    shape = (int(item_rows[-1]) + 1, len(lower_bounds), 2, 2)
    indices = (item_rows[exposures.items], strata, negative_counts > positive_counts, exposures.activated)
    return np.bincount(np.ravel_multi_index(indices, shape), minlength=np.prod(shape)).reshape(shape)


def _compute_stratum_weights(exposure_counts: IntArray) -> FloatArray:
    """Return the distribution of the mostly negative exposures over strata, or NaN if they cover too few items.

    A negative majority is more likely among few in-neighbors, so the two groups are compared within strata.
    """
    totals = exposure_counts.sum(axis=0)
    stratum_counts = totals[:, 1] * (totals[:, 0] > 0)
    item_count = (exposure_counts[:, stratum_counts > 0, 1].sum(axis=1) > 0).sum()
    if item_count < _MIN_ITEMS:
        return np.full(len(stratum_counts), np.nan)
    return stratum_counts / stratum_counts.sum()


def _build_rate_table(totals: IntArray, hit_counts: IntArray, rates: FloatArray, residuals: FloatArray) -> pd.DataFrame:
    """Return `OpinionPatterns.by_friends`."""
    cells = np.nonzero(totals)
    strata, majorities = cells
    has_enough_items = (hit_counts > 0).sum(axis=0) >= _MIN_ITEMS
    margins = np.where(has_enough_items, _Z_95 * np.sqrt((residuals**2).sum(axis=0)), np.nan)
    return pd.DataFrame(
        {
            "friends": np.array(list(_STRATUM_LOWER_BOUNDS))[strata],
            "mostly_negative": majorities == 1,
            "cases": totals[cells],
            "chance": rates[cells],
            "low": (rates - margins)[cells].clip(0),
            "high": (rates + margins)[cells],
        }
    )


def _build_popularity_table(rating_counts: IntArray, negative_counts: IntArray) -> pd.DataFrame:
    """Return `OpinionPatterns.by_negative_share`."""
    bin_midpoints: FloatArray = (np.minimum(10 * negative_counts // rating_counts, 9) + 0.5) / 10
    table = pd.Series(rating_counts).groupby(bin_midpoints).agg(items="size", ratings="mean", standard_error="sem")
    margins = _Z_95 * table.pop("standard_error").where(table["items"] >= _MIN_ITEMS)
    return table.assign(low=table["ratings"] - margins, high=table["ratings"] + margins).reset_index(names="share")
