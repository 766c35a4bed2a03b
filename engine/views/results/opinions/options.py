"""The cutoff times and items to offer for a prediction."""

import numpy as np

from engine.data.ratings import Ratings
from engine.formatting import format_count

_QUANTILE_COUNT = 20


def list_cutoff_times(ratings: Ratings, include: float | None = None) -> list[float]:
    """Return the rating time at every fifth percentile, and `include`, sorted and with distinct formatted labels."""
    quantiles = np.arange(1, _QUANTILE_COUNT + 1) / _QUANTILE_COUNT
    times = np.quantile(ratings.times, quantiles, method="inverted_cdf").tolist()
    if include is not None:
        times.append(include)
    return sorted({ratings.clock.format_time(time): time for time in times}.values())


def select_active_items(ratings: Ratings, include: str | None = None, max_count: int = 1_000) -> dict[str, str]:
    """Return a label by id for the items with the most ratings in the last tenth of `ratings`, and for `include`."""
    total_counts = np.bincount(ratings.items)
    recent_counts = np.bincount(ratings.items[len(ratings) * 9 // 10 :], minlength=len(total_counts))
    items = np.lexsort((-total_counts, -recent_counts))[: min(max_count, np.count_nonzero(total_counts))]
    counts_by_id = {ratings.item_ids[item]: int(total_counts[item]) for item in items.tolist()}
    if include:
        counts_by_id[include] = len(ratings.of_item(include))
    return {item_id: f"{item_id} ({format_count(count, 'rating')})" for item_id, count in counts_by_id.items()}
