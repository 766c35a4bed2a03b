"""Out-of-sample comparison of opinion methods, with confidence intervals from a bootstrap over items."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from engine.data.diagnostics import Diagnostic, DiagnosticReport
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.errors import Argument, InputError, ParameterName
from engine.formatting import format_count, format_list
from engine.io.readers.ratings import read_ratings
from engine.opinion.errors import InsufficientRatingsError
from engine.opinion.evaluation import tables
from engine.opinion.evaluation.protocols import PROTOCOLS, Fold
from engine.opinion.evaluation.scoring import FoldScores, score_fold
from engine.opinion.history import MIN_ITEM_RATINGS, RatingHistory
from engine.opinion.items import reinfer_negative_threshold
from engine.opinion.preconditions import validate_raters
from engine.opinion.registry import METHODS
from engine.parallel import map_parallel, map_with_progress
from engine.parameters import validate_choice
from engine.progress import Progress
from engine.randomness import Rng, derive_seed


@dataclass(frozen=True, eq=False, repr=False)
class OpinionComparison:
    """The out-of-sample accuracy of opinion methods, as `compare_opinions` returns it.

    Attributes
    ----------
    protocol : {"forecast", "paper"}
    table : DataFrame
        The metrics by method, as `evaluate_opinions` returns them.
    by_category : DataFrame
        The ranking metrics by category and method, by descending hit count.
    by_date : DataFrame
        The break-even by cutoff time, with one column per method.
    curves : DataFrame
        The precision by recall, with one column per method.
    report : DiagnosticReport
        The raters, methods and cutoff times that were skipped.
    """

    protocol: str
    table: pd.DataFrame
    by_category: pd.DataFrame
    by_date: pd.DataFrame
    curves: pd.DataFrame
    report: DiagnosticReport


def evaluate_opinions(
    network: Network,
    ratings: Ratings | pd.DataFrame | str | Path,
    protocol: str = "forecast",
    *,
    methods: Sequence[str] | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Return the table of `compare_opinions`.

    Parameters
    ----------
    network, ratings, protocol, methods, rng, workers, executor, progress
        As in `compare_opinions`.

    Returns
    -------
    DataFrame
        One row per method. The columns are break_even and average_precision, each with a 95% interval (_low and
        _high), behind_best, cases, hits, share_with_friend, polarity_accuracy, always_positive and polarity_auc.
    """
    return compare_opinions(
        network, ratings, protocol, methods=methods, rng=rng, workers=workers, executor=executor, progress=progress
    ).table


def compare_opinions(
    network: Network,
    ratings: Ratings | pd.DataFrame | str | Path,
    protocol: str = "forecast",
    *,
    methods: Sequence[str] | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> OpinionComparison:
    """Fit each method on training ratings, and measure how well it ranks the test ratings.

    Parameters
    ----------
    network : Network
    ratings : Ratings, DataFrame or path
        Anything that `read_ratings` accepts.
    protocol : {"forecast", "paper"}, default "forecast"
        "forecast" splits by time. "paper" splits by item, as Garg, King and Lyu (2012) do, and is not a forecast.
    methods : sequence of str, optional
        The keys of the methods to compare. Defaults to all that support `protocol`.
    rng : int or Generator, default 0
        The random seed.
    workers : int, optional
        The number of threads; one per core by default. Does not affect the result.
    executor : concurrent.futures.Executor, optional
        Runs the fits, in place of the threads. Does not affect the result.
    progress : callable, optional
        Called with the fraction completed. Returning False raises `Stopped`.

    Returns
    -------
    OpinionComparison

    Raises
    ------
    InputError
        If there are too few ratings, or one of `methods` does not support `protocol`.
    """
    fold_class = validate_choice("protocol", protocol, PROTOCOLS)
    seed = derive_seed(rng)
    method_keys = _resolve_method_keys(methods, fold_class.has_cutoff_time)
    ratings = reinfer_negative_threshold(read_ratings(ratings))
    history = RatingHistory.from_ratings(network, ratings)
    rater_diagnostics = [entry for entry in validate_raters(history, ratings) if entry.kind == "skipped"]

    folds = fold_class.build_folds(history, seed)
    tasks = list(product(method_keys, folds))
    score_task = partial(score_fold, history, seed)
    if executor is None:
        results = map_with_progress(score_task, tasks, workers, progress)
    else:
        results = list(map_parallel(score_task, tasks, workers, progress, executor=executor))

    scores, scored_folds, skip_diagnostics = _select_common_folds(method_keys, folds, results)
    ranking_table = tables.build_ranking_table(scores) if scores else None
    if ranking_table is None:
        raise InsufficientRatingsError(
            f"Too few ratings to compare methods. That needs training and test items with {MIN_ITEM_RATINGS} or more "
            f"ratings, and at least {tables.MIN_HITS} test ratings of {tables.MIN_HIT_ITEMS} or more items that "
            "followed a friend's rating. Add ratings, or check the direction of the links.",
            code="too_few_test_hits",
        )
    return OpinionComparison(
        protocol=protocol,
        table=ranking_table.join(tables.build_polarity_table(scores)),
        by_category=tables.build_category_table(scores, history.categories, ranking_table),
        by_date=tables.build_date_table(scores, [fold.cutoff_time for fold in scored_folds]),
        curves=tables.build_curve_table(scores),
        report=DiagnosticReport((*rater_diagnostics, *skip_diagnostics)),
    )


def _resolve_method_keys(methods: Sequence[str] | None, has_cutoff_time: bool) -> list[str]:
    """Return the distinct validated keys in `methods`, or the keys of all applicable methods if it is None."""
    if methods is None:
        return [
            key for key, method_class in METHODS.items() if has_cutoff_time or not method_class.requires_cutoff_time
        ]
    keys = [methods] if isinstance(methods, str) else list(methods)
    if not keys:
        raise InputError(
            ParameterName("methods"), " must name at least one method. Omit it to compare all.", code="no_methods"
        )
    for key in keys:
        if validate_choice("method", key, METHODS).requires_cutoff_time and not has_cutoff_time:
            raise InputError(
                f"{key} forecasts from a cutoff time, and the paper's protocol has none. Set ",
                Argument("protocol", "forecast"),
                ".",
                code="cutoff_time_required",
                parameters=["methods"],
            )
    return list(dict.fromkeys(keys))


def _select_common_folds(
    method_keys: list[str], folds: Sequence[Fold], results: list[FoldScores | None]
) -> tuple[tables.ScoresByMethod, list[Fold], list[Diagnostic]]:
    """Return the scores by method, the folds that they cover, and diagnostics for what was skipped.

    `results` is in the order of `product(method_keys, folds)`. Methods must be compared on the same folds, so a fold
    is skipped if no method has a result for it, and a method is skipped if it lacks a result for any other fold.
    """
    tasks = product(method_keys, range(len(folds)))
    completed = {task: result for task, result in zip(tasks, results, strict=True) if result is not None}
    fold_indices = sorted({index for _, index in completed})
    if not fold_indices:
        return {}, [], []
    scores = {
        key: [completed[key, index] for index in fold_indices]
        for key in method_keys
        if all((key, index) in completed for index in fold_indices)
    }

    diagnostics = []
    skipped_titles = [METHODS[key].title for key in method_keys if key not in scores]
    if skipped_titles:
        message = f"Left out {format_list(skipped_titles)}, with too few earlier ratings to learn from"
        diagnostics.append(Diagnostic("skipped", message))
    if len(fold_indices) < len(folds):
        message = f"Left out {format_count(len(folds) - len(fold_indices), 'date')} with too few ratings"
        diagnostics.append(Diagnostic("skipped", message))
    return scores, [folds[index] for index in fold_indices], diagnostics
