"""The record of the forecasts on the latest part of a history, beside simple baselines."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.data.time_scale import TimeLike
from engine.errors import InputError
from engine.forecast.adopters.evaluation import evaluate_adopters
from engine.forecast.forecaster import create_forecaster
from engine.forecast.size.evaluation import evaluate_sizes
from engine.progress import Progress, scale_progress
from engine.randomness import Rng, derive_seed


def evaluate_forecasts(
    history: Cascades | RepostLog,
    network: Network | None = None,
    rng: Rng = 0,
    *,
    until: TimeLike | None = None,
    texts: Mapping[str, str] | None = None,
    progress: Progress = None,
) -> pd.DataFrame:
    """Score the forecasts on a split by time. Each is made from the data before its own moment.

    Parameters
    ----------
    history : Cascades or RepostLog
    network : Network, optional
        As for `fit_forecaster`.
    rng : int or Generator
    until : time, optional
        Only the adoptions before this time are used, for fitting and for scoring.
    texts : mapping, optional
        As for `fit_forecaster`.
    progress : callable, optional
        Called with the completed fraction.

    Returns
    -------
    DataFrame
        A row for each task ("next_adopter" and "size") and method. Each has a `case_count`. Next-adopter rows have
        `hits_at_10`, `hits_at_50`, `hits_at_100`, `map_at_10` and `newcomer_fraction`, the fraction of cases that are
        misses because the adopter was not yet known. Size rows have `squared_log_error` (base 2) and the `coverage`
        of the 90% interval, at `horizon` after the first `prefix_length` adopters. A task that has too little data
        is left out.
    """
    seed = int(derive_seed(rng))
    forecaster = create_forecaster(history, network, rng, texts)
    indexed = forecaster.history
    event_count = (
        len(indexed) if until is None else indexed.count_events_before(indexed.clock.parse_time("until", until))
    )
    tasks = {
        "next_adopter": lambda *arguments: evaluate_adopters(forecaster.adopters, *arguments),
        "size": lambda *arguments: evaluate_sizes(forecaster.sizes, *arguments),
    }
    tables = {}
    errors = []
    for index, (task, evaluate) in enumerate(tasks.items()):
        try:
            task_progress = scale_progress(progress, index / len(tasks), (index + 1) / len(tasks))
            tables[task] = evaluate(event_count, np.random.default_rng(seed), task_progress)
        except InputError as error:
            errors.append(error)
    if not tables:
        raise InputError(errors[0].message, " ", errors[1].message, code="insufficient_history")
    return pd.concat(tables, names=["task", "method"])
