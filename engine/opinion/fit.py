"""Fitting an opinion method to a network and its ratings."""

import math
from pathlib import Path

import pandas as pd

from engine.data.diagnostics import Diagnostic, DiagnosticReport
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.time_scale import DurationLike
from engine.errors import InputError, ParameterName
from engine.io.readers.ratings import read_ratings
from engine.opinion.base import OpinionMethod
from engine.opinion.context import FitContext
from engine.opinion.fitted import FittedInfluence
from engine.opinion.history import RatingHistory
from engine.opinion.holdout import get_default_cutoff, run_holdout_validation
from engine.opinion.items import reinfer_negative_threshold
from engine.opinion.preconditions import require_activations, validate_raters
from engine.opinion.registry import METHODS
from engine.parameters import validate_choice
from engine.progress import Progress, report_progress
from engine.randomness import Rng, derive_seed


def fit_influence(
    network: Network,
    ratings: Ratings | pd.DataFrame | str | Path,
    method: str | OpinionMethod = "lt_ps",
    *,
    horizon: DurationLike | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> FittedInfluence:
    """Fit a model of who rates an item after their in-neighbors do.

    Holdout validation on the last `horizon` of the ratings selects the hyperparameters and calibrates the scores.
    The method is then refitted on all the ratings.

    Parameters
    ----------
    network : Network
        An arc from u to v means that v sees the ratings of u.
    ratings : Ratings, DataFrame or path
        Anything that `read_ratings` accepts.
    method : str or OpinionMethod, default "lt_ps"
        A method's key, such as "ic" or "boosted", or an instance, such as ``LtPs(penalty=300)``.
    horizon : float, str or Timedelta, optional
        The period that predictions cover, in the ratings' time unit or as a duration such as "30 days". Defaults to
        the time span of the last fifth of the ratings.
    rng : int or Generator, default 0
        The random seed.
    workers : int, optional
        The number of threads; one per core by default. Does not affect the result.
    progress : callable, optional
        Called with the fraction completed. Returning False raises `Stopped`.

    Returns
    -------
    FittedInfluence

    Raises
    ------
    InputError
        If no rater is in the network, or there are too few ratings for `method`.

    References
    ----------
    Garg, King and Lyu, "Information Propagation in Social Rating Networks", CIKM 2012.
    """
    if not isinstance(method, OpinionMethod):
        method = validate_choice("method", method, METHODS)()
    ratings = reinfer_negative_threshold(read_ratings(ratings))
    if horizon is not None:
        horizon = _parse_horizon(ratings, horizon)
    history = RatingHistory.from_ratings(network, ratings)
    diagnostics = validate_raters(history, ratings)
    require_activations(history)

    end_time = float(history.times[-1])
    if horizon is None:
        cutoff_time = get_default_cutoff(history)
        horizon = end_time - cutoff_time
    else:
        cutoff_time = end_time - horizon

    context = FitContext(horizon=horizon, seed=derive_seed(rng), workers=workers, progress=progress)
    holdout = run_holdout_validation(history, method, cutoff_time, context.scale_progress(0, 0.6))
    (predictor,) = holdout.method.fit(history, context.scale_progress(0.6, 1))
    report_progress(progress, 1)

    if holdout.skip_reason:
        message = f"{holdout.skip_reason} The probabilities are not calibrated: read them only as a ranking"
        diagnostics.append(Diagnostic("assumed", message))
    return FittedInfluence(
        network=network,
        predictor=predictor,
        horizon=horizon,
        negative_up_to=ratings.negative_up_to,
        positive_fraction=history.positive_fraction,
        calibration=holdout.calibration,
        held_out=holdout.report,
        why_not_held_out=holdout.skip_reason,
        report=DiagnosticReport(tuple(diagnostics)),
    )


def _parse_horizon(ratings: Ratings, horizon: DurationLike) -> float:
    duration = ratings.clock.parse_duration("horizon", horizon)
    if not 0 < duration < math.inf:
        raise InputError(
            ParameterName("horizon"),
            f" must be finite and > 0; got {duration:g}.",
            code="out_of_range",
            values={"value": duration, "low": 0, "high": math.inf, "choices": ()},
        )
    return duration
