"""Ranking metrics for binary outcomes, with bootstrap replicates over items."""

from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray

RECALL_GRID = np.geomspace(0.005, 1, 60)
_RANK_BIN_COUNT = 300


class RankingMetrics(NamedTuple):
    """In `break_even` and `average_precision`, entry 0 is the point estimate and the rest are bootstrap replicates."""

    break_even: FloatArray
    average_precision: FloatArray
    precision_curve: FloatArray  # The precision at each recall in `RECALL_GRID`.


def compute_break_even(scores: FloatArray | IntArray, hits: BoolArray) -> float:
    """Return the precision among the top k scores, where k is the number of hits, or NaN if there is no hit.

    At that rank, precision equals recall. Ties count by their expected value under a random order.

    >>> compute_break_even(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False]))
    0.75
    """
    hit_count = int(hits.sum())
    if not hit_count:
        return float("nan")
    threshold = np.partition(scores, -hit_count)[-hit_count]
    is_above = scores > threshold
    expected_tied_hits = (hit_count - is_above.sum()) * hits[scores == threshold].mean()
    return float((hits[is_above].sum() + expected_tied_hits) / hit_count)


def compute_roc_auc(scores: FloatArray, hits: BoolArray) -> float:
    """Return the area under the ROC curve, or NaN if `hits` has only one class.

    >>> compute_roc_auc(np.array([0.9, 0.5, 0.5]), np.array([True, True, False]))
    0.75
    """
    miss_scores = np.sort(scores[~hits])
    if not len(miss_scores) or not hits.any():
        return float("nan")
    lower_counts = np.searchsorted(miss_scores, scores[hits])
    lower_or_equal_counts = np.searchsorted(miss_scores, scores[hits], side="right")
    return float((lower_counts + lower_or_equal_counts).mean() / 2 / len(miss_scores))


def compute_ranking_metrics(
    scores: FloatArray, hits: BoolArray, items: IntArray, bootstrap_counts: FloatArray
) -> RankingMetrics:
    """Return the metrics of `scores`. `hits` must have a true entry.

    `bootstrap_counts[r, i]` is the multiplicity of item i in replicate r. The point estimates are exact. Replicates
    are computed on binned ranks, and shifted by the error that binning causes in the point estimate.
    """
    sorted_scores = np.sort(scores)
    hit_scores = np.sort(scores[hits])
    true_positive_counts = len(hit_scores) - np.searchsorted(hit_scores, hit_scores)
    precisions = (true_positive_counts / (len(scores) - np.searchsorted(sorted_scores, hit_scores)))[::-1]
    exact = np.array([compute_break_even(scores, hits), precisions.mean()])

    bin_edges = np.unique(sorted_scores[-np.geomspace(1, len(scores), _RANK_BIN_COUNT).round().astype(np.int64)])
    bin_count = len(bin_edges)
    bins = bin_count - np.searchsorted(bin_edges, scores, side="right")
    is_present = np.bincount(items, minlength=bootstrap_counts.shape[1]) > 0
    cells = (is_present.cumsum() - 1)[items] * bin_count + bins
    item_weights = np.vstack([np.ones(is_present.sum()), bootstrap_counts[:, is_present]])

    def count_by_bin(selected_cells: IntArray) -> FloatArray:
        counts = np.bincount(selected_cells, minlength=is_present.sum() * bin_count)
        return item_weights @ counts.reshape(-1, bin_count)

    binned = _compute_binned_metrics(count_by_bin(cells), count_by_bin(cells[hits]))
    estimates = np.clip(binned + (exact - binned[:, 0])[:, None], 0, 1)
    estimates[:, 0] = exact
    return RankingMetrics(
        break_even=estimates[0],
        average_precision=estimates[1],
        precision_curve=precisions[np.ceil(RECALL_GRID * len(hit_scores)).astype(np.int64) - 1],
    )


def _compute_binned_metrics(total_counts: FloatArray, hit_counts: FloatArray) -> FloatArray:
    """Return break-even and average precision for each row of counts by bin, highest scores first.

    Both are NaN for a row with no hit.
    """
    cumulative_counts = total_counts.cumsum(axis=1)
    total_hits = hit_counts.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        fraction_in_top = np.clip((total_hits - (cumulative_counts - total_counts)) / total_counts, 0, 1)
        precisions = hit_counts.cumsum(axis=1) / cumulative_counts
        return np.nansum([fraction_in_top * hit_counts, precisions * hit_counts], axis=2) / total_hits[:, 0]
