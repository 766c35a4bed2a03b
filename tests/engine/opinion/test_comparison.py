import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import engine
from engine.opinion.context import FitContext
from engine.opinion.evaluation.protocols import ItemFold
from engine.opinion.history import RatingHistory
from engine.opinion.items import with_outcomes
from engine.opinion.metrics import compute_break_even
from engine.opinion.registry import METHODS
from tests.support.factories.ratings import make_rated_town, make_ratings, simulate_rating_rows

NETWORK, ROWS = make_rated_town()
UNCATEGORIZED_RATINGS = make_ratings(ROWS)
CATEGORIES = tuple("odd" if int(item.removeprefix("item")) % 2 else "even" for item in UNCATEGORIZED_RATINGS.item_ids)
RATINGS = replace(UNCATEGORIZED_RATINGS, categories=CATEGORIES)


@pytest.fixture(scope="module")
def comparison():
    return engine.compare_opinions(NETWORK, RATINGS, workers=1)


class PicklingExecutor(ThreadPoolExecutor):
    """Pickles every task and result, as process pools and clusters do."""

    def submit(self, *task):
        function, *arguments = pickle.loads(pickle.dumps(task))
        return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))


def forecast_from_quantile(method, quantile):
    """Return one fold of the "forecast" protocol, computed with `fit_influence` and `predict`."""
    cutoff_time, end_time = np.quantile(RATINGS.times, [quantile, quantile + 0.2], method="inverted_cdf")
    horizon = end_time - cutoff_time
    past = RATINGS.until(cutoff_time)
    fitted = engine.fit_influence(NETWORK, past, method, horizon=horizon)
    prediction = fitted.predict(past.take(np.bincount(past.items)[past.items] >= 10), cutoff_time)
    outcomes = with_outcomes(prediction, RATINGS, cutoff_time, horizon)
    return outcomes.assign(hit=outcomes["rating"].notna())


def test_comparison_covers_every_method(comparison):
    assert comparison.table.index.tolist() == comparison.curves.columns.tolist() == list(METHODS)


@pytest.mark.parametrize("metric", ["break_even", "average_precision"])
def test_estimates_lie_within_their_intervals(comparison, metric):
    table = comparison.table
    assert table[metric].between(table[f"{metric}_low"], table[f"{metric}_high"]).all()


def test_break_even_is_mean_over_dates(comparison):
    assert comparison.table["break_even"].tolist() == pytest.approx(comparison.by_date.mean().tolist())


def test_popularity_baseline_is_behind_best(comparison):
    assert comparison.table["behind_best"][["bl1", "boosted"]].tolist() == [True, False]


@pytest.mark.parametrize("method", ["bl2", "boosted"])
def test_forecast_protocol_matches_fit_and_predict(comparison, method):
    folds = [forecast_from_quantile(method, quantile) for quantile in (0.5, 0.7, 0.8)]
    break_evens = [compute_break_even(fold["score"].to_numpy(), fold["hit"].to_numpy()) for fold in folds]
    average_precisions = [average_precision_score(fold["hit"], fold["score"]) for fold in folds]
    hits = pd.concat(folds).query("hit")
    is_positive = hits["rating"] > 2
    is_predicted_positive = hits["p_positive"] >= hits["p_negative"]

    row = comparison.table.loc[method]
    assert comparison.by_date[method].tolist() == pytest.approx(break_evens)
    assert row["average_precision"] == pytest.approx(np.mean(average_precisions))
    assert row["cases"] == sum(map(len, folds))
    assert row["hits"] == len(hits)
    assert row["always_positive"] == pytest.approx(is_positive.mean())
    assert row["polarity_accuracy"] == pytest.approx((is_predicted_positive == is_positive).mean())


def test_categories_partition_the_candidates(comparison):
    by_category = comparison.by_category.xs("ic", level="method")
    assert sorted(by_category.index) == ["even", "odd"]
    assert by_category[["cases", "hits"]].sum().tolist() == comparison.table.loc["ic", ["cases", "hits"]].tolist()


def test_results_are_independent_of_executor_and_method_subset(comparison):
    with PicklingExecutor(2) as executor:
        table = engine.evaluate_opinions(NETWORK, RATINGS, methods=["wp", "boosted"], executor=executor)
    pd.testing.assert_frame_equal(table, comparison.table.loc[["wp", "boosted"]], check_exact=True)


def test_item_fold_partitions_frequent_items():
    history = RatingHistory.from_ratings(NETWORK, RATINGS)
    (fold,) = ItemFold.build_folds(history, np.uint64(0))
    assert not (fold.training_mask & fold.test_mask).any()
    assert (fold.training_mask | fold.test_mask).tolist() == (history.count_by_item() >= 10).tolist()
    assert fold.test_mask.sum() / fold.training_mask.sum() == pytest.approx(0.25, abs=0.02)


def test_item_fold_scores_raters_on_earlier_ratings_only():
    history = RatingHistory.from_ratings(NETWORK, RATINGS)
    (fold,) = ItemFold.build_folds(history, np.uint64(0))
    candidates = fold.fit_predict(history, METHODS["bl1"](), FitContext()).candidates
    earlier_counts = [
        (history.times[history.items == item] < time).sum()
        for item, time in zip(candidates.items, candidates.rating_times, strict=True)
    ]
    assert np.isfinite(candidates.rating_times).any()
    assert candidates.scores[0] * NETWORK.n_nodes == pytest.approx(earlier_counts)


def test_lt_ps_beats_unsigned_models_on_signed_cascades():
    network = engine.Network.from_networkx(nx.random_regular_graph(8, 200, seed=0))
    model = engine.PolarityThreshold(quality=0.6, w_positive=0.2, w_negative=0.2, threshold=0.2)
    ratings = make_ratings(simulate_rating_rows(network, model, n_items=200, n_sources=12))
    table = engine.evaluate_opinions(network, ratings, "paper", methods=["ic", "lt", "lt_ps"])
    assert table["behind_best"].tolist() == [True, True, False]


def test_progress_increases_to_one():
    fractions = []
    engine.evaluate_opinions(NETWORK, RATINGS, methods=["bl1"], progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_progress_callback_stops_comparison():
    with PicklingExecutor(1) as executor, pytest.raises(engine.Stopped):
        engine.evaluate_opinions(NETWORK, RATINGS, methods=["bl1"], executor=executor, progress=lambda fraction: False)


@pytest.mark.parametrize(
    ("ratings", "options", "code"),
    [
        (RATINGS.until(0), {}, "too_few_test_hits"),
        (RATINGS.until(8), {}, "too_few_test_hits"),
        (RATINGS.until(8), {"protocol": "paper"}, "too_few_test_hits"),
        (RATINGS, {"protocol": "unknown"}, "unknown_choice"),
        (RATINGS, {"protocol": "paper", "methods": ["boosted"]}, "cutoff_time_required"),
        (RATINGS, {"methods": []}, "no_methods"),
    ],
)
def test_invalid_input_is_rejected(ratings, options, code):
    with pytest.raises(engine.InputError) as raised:
        engine.evaluate_opinions(NETWORK, ratings, **options)
    assert raised.value.code == code
