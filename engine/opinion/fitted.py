"""The result of `fit_influence`, and prediction from it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.diagnostics import DiagnosticReport
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.time_scale import TimeLike, TimeScale
from engine.errors import InputError, ParameterName
from engine.io.readers.ratings import read_ratings
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.calibration import LogisticCalibration, build_calibration_features, compute_item_features
from engine.opinion.candidates import score_candidates
from engine.opinion.history import RatingHistory
from engine.opinion.holdout import HoldoutReport
from engine.spread.models.base import Model


@dataclass(frozen=True, eq=False, repr=False)
class FittedInfluence:
    """An opinion method fitted to a network's ratings, as `fit_influence` returns it.

    Attributes
    ----------
    network : Network
        The network that it was fitted on.
    predictor : OpinionPredictor
        The learned parameters.
    horizon : float
        The period that predicted probabilities cover, in the ratings' time unit.
    negative_up_to : float
        The highest rating that counts as negative. `predict` applies it to any ratings that it receives.
    positive_fraction : float
        The smoothed fraction of positive ratings in the training data.
    calibration : LogisticCalibration or None
        The mapping from scores to probabilities, or None if holdout validation was skipped.
    held_out : HoldoutReport or None
        The accuracy in holdout validation, or None if it was skipped.
    why_not_held_out : str
        The reason that holdout validation was skipped, or "".
    report : DiagnosticReport
        The counts of the ratings that were used and skipped.
    """

    network: Network
    predictor: OpinionPredictor
    horizon: float
    negative_up_to: float
    positive_fraction: float
    calibration: LogisticCalibration | None
    held_out: HoldoutReport | None
    why_not_held_out: str
    report: DiagnosticReport

    def __repr__(self) -> str:
        return f"<FittedInfluence: {self.method.title}, {'calibrated' if self.calibrated else 'not calibrated'}>"

    @property
    def method(self) -> OpinionMethod:
        """The method, with the selected hyperparameters."""
        return self.predictor.method

    @property
    def calibrated(self) -> bool:
        """Whether `predict` returns calibrated probabilities."""
        return self.calibration is not None

    def model(self, quality: float = 0.8) -> Model:
        """Return the spread model with the learned parameters, which is valid only on `network`.

        Parameters
        ----------
        quality : float, default 0.8
            The probability that an activated node's opinion is positive. Unsigned models ignore it.

        Returns
        -------
        Model

        Raises
        ------
        InputError
            If the method is not a spread model.
        """
        return self.predictor.build_model(quality)

    def predict(self, ratings_so_far: Ratings | pd.DataFrame, at: TimeLike | None = None) -> pd.DataFrame:
        """Predict who rates each item next, and with which opinion.

        Parameters
        ----------
        ratings_so_far : Ratings or DataFrame
            The ratings of the items to predict. The items need not occur in the training data.
        at : float, str or Timestamp, optional
            The cutoff time; later ratings are ignored. Defaults to the latest time in `ratings_so_far`.

        Returns
        -------
        DataFrame
            One row for each item and each user who has not rated it but has an in-neighbor who has, by descending
            score within each item. The columns are item, user, p_active, p_positive, p_negative, score,
            positive_friends, negative_friends and calibrated. `p_active` is the probability of a rating within
            `horizon` after `at`. If `calibrated` is false, it equals `score` and is only a ranking.
        """
        history, cutoff_time = self.build_history(ratings_so_far, at)
        candidates = score_candidates(history, [self.predictor.build_scorer(history, cutoff_time)])
        order = np.lexsort((candidates.nodes, -candidates.scores[0], candidates.items))
        items = candidates.items[order]
        scores = candidates.scores[0][order]
        p_active = self.calibrate_scores(scores, items, history, cutoff_time)
        quality = candidates.estimate_quality(history, self.positive_fraction)
        polarity = self.predictor.predict_polarity(candidates, quality)[order]
        return pd.DataFrame(
            {
                "item": pd.array(history.item_ids, dtype="str").take(items),
                "user": pd.array(self.network.index.to_numpy()[candidates.nodes[order]], dtype="str"),
                "p_active": p_active,
                "p_positive": p_active * polarity,
                "p_negative": p_active * (1 - polarity),
                "score": scores,
                "positive_friends": candidates.positive_counts[order],
                "negative_friends": candidates.negative_counts[order],
                "calibrated": self.calibrated,
            }
        )

    def build_history(self, ratings_so_far: Ratings | pd.DataFrame, at: TimeLike | None) -> tuple[RatingHistory, float]:
        """Return the ratings up to `at`, which are all that a prediction may read, and `at` as a number."""
        ratings = self._read_ratings(ratings_so_far)
        if at is None:
            at = ratings.times[-1] if len(ratings) else 0.0
        cutoff_time = ratings.clock.parse_time("at", at)
        if math.isinf(cutoff_time):
            raise InputError(ParameterName("at"), f" must be finite; got {cutoff_time}.", code="infinite_time")
        return RatingHistory.from_ratings(self.network, ratings.until(cutoff_time)), cutoff_time

    def calibrate_scores(
        self, scores: FloatArray, items: IntArray, history: RatingHistory, cutoff_time: float
    ) -> FloatArray:
        """Return the probabilities for `scores` of `items`, or `scores` if the fit is not calibrated."""
        if self.calibration is None:
            return scores
        item_features = compute_item_features(history, cutoff_time, self.horizon)
        return self.calibration.predict_probabilities(build_calibration_features(scores, items, item_features))

    def _read_ratings(self, ratings: Ratings | pd.DataFrame) -> Ratings:
        if isinstance(ratings, Ratings):
            return replace(ratings, negative_up_to=self.negative_up_to)
        if isinstance(ratings, pd.DataFrame) and ratings.empty:
            return Ratings(
                user_ids=(),
                item_ids=(),
                users=np.empty(0, np.int32),
                items=np.empty(0, np.int32),
                values=np.empty(0),
                times=np.empty(0),
                negative_up_to=self.negative_up_to,
                # An empty frame has no time scale. A date scale accepts both numbers and dates for `at`.
                clock=TimeScale("date"),
            )
        return read_ratings(ratings, negative_up_to=self.negative_up_to)
