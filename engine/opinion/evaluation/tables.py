"""Aggregation of fold scores into tables, with bootstrap confidence intervals."""

import numpy as np
import pandas as pd

from engine.arrays import FloatArray
from engine.opinion.evaluation.scoring import FoldScores
from engine.opinion.metrics import RECALL_GRID, compute_roc_auc

# The minimum evidence for a table. A bootstrap over fewer items is uninformative.
MIN_HITS = 20
MIN_HIT_ITEMS = 5

type ScoresByMethod = dict[str, list[FoldScores]]


def build_ranking_table(scores: ScoresByMethod, category: str | None = None) -> pd.DataFrame | None:
    """Return each method's ranking metrics for `category` (all items if None), or None if it has too few hits.

    Metrics are averaged over the folds in which the category has a hit.
    """
    groups = [[fold.groups[category] for fold in folds if category in fold.groups] for folds in scores.values()]
    hit_items = [item for group in groups[0] for item in group.hit_items.tolist()]
    if len(hit_items) < MIN_HITS or len(set(hit_items)) < MIN_HIT_ITEMS:
        return None

    break_even = _average_over_folds([[group.metrics.break_even for group in folds] for folds in groups])
    average_precision = _average_over_folds([[group.metrics.average_precision for group in folds] for folds in groups])
    gaps_to_best = break_even[break_even[:, 0].argmax(), 1:] - break_even[:, 1:]
    columns = {
        **_build_interval_columns("break_even", break_even),
        "behind_best": np.quantile(gaps_to_best, 0.025, axis=1) > 0,
        **_build_interval_columns("average_precision", average_precision),
        "cases": sum(group.candidate_count for group in groups[0]),
        "hits": len(hit_items),
    }
    return pd.DataFrame(columns, index=pd.Index(list(scores), name="method"))


def build_polarity_table(scores: ScoresByMethod) -> pd.DataFrame:
    """Return each method's coverage and polarity metrics, pooled over the hits of all folds."""
    rows = []
    for folds in scores.values():
        predicted = np.concatenate([fold.predicted_polarity for fold in folds])
        is_positive = np.concatenate([fold.is_positive for fold in folds])
        rows.append(
            {
                "share_with_friend": len(is_positive) / sum(fold.test_rating_count for fold in folds),
                "polarity_accuracy": float(((predicted >= 0.5) == is_positive).mean()),
                "always_positive": float(is_positive.mean()),
                "polarity_auc": compute_roc_auc(predicted, is_positive),
            }
        )
    return pd.DataFrame(rows, index=pd.Index(list(scores), name="method"))


def build_category_table(scores: ScoresByMethod, categories: tuple[str, ...], overall: pd.DataFrame) -> pd.DataFrame:
    """Return the ranking tables of the categories with enough hits, by descending hit count.

    If there is none, the result is empty and has the columns of `overall`.
    """
    scored_categories = {name for fold in next(iter(scores.values())) for name in fold.groups}
    tables = {}
    for name in categories:
        table = build_ranking_table(scores, name) if name in scored_categories else None
        if table is not None:
            tables[name] = table
    sorted_tables = dict(sorted(tables.items(), key=lambda entry: -entry[1]["hits"].iloc[0]))
    return pd.concat(sorted_tables or {"": overall.head(0)}, names=["category"])


def build_date_table(scores: ScoresByMethod, cutoff_times: list[float]) -> pd.DataFrame:
    """Return the break-even at each of `cutoff_times`, with one column per method."""
    columns = {key: [fold.groups[None].metrics.break_even[0] for fold in folds] for key, folds in scores.items()}
    return pd.DataFrame(columns, index=pd.Index(cutoff_times, name="at"))


def build_curve_table(scores: ScoresByMethod) -> pd.DataFrame:
    """Return the precision by recall, averaged over folds, with one column per method."""
    columns = {
        key: np.mean([fold.groups[None].metrics.precision_curve for fold in folds], axis=0)
        for key, folds in scores.items()
    }
    return pd.DataFrame(columns, index=pd.Index(RECALL_GRID, name="recall"))


def _average_over_folds(estimates: list[list[FloatArray]]) -> FloatArray:
    """Reduce `estimates[method][fold][replicate]` to [method, replicate], omitting replicates that have no hit."""
    values = np.array(estimates)
    fold_counts = np.isfinite(values).sum(axis=1)
    has_hit = fold_counts[0] > 0
    return np.nansum(values, axis=1)[:, has_hit] / fold_counts[:, has_hit]


def _build_interval_columns(name: str, estimates: FloatArray) -> dict[str, FloatArray]:
    low, high = np.quantile(estimates[:, 1:], [0.025, 0.975], axis=1)
    return {name: estimates[:, 0], f"{name}_low": low, f"{name}_high": high}
