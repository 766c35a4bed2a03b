"""The forecaster: who adopts next, and how large a cascade gets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from engine.data.cascades import Cascades
from engine.data.history import AdoptionHistory, get_cascades, get_independent_network
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.data.time_scale import DurationLike, TimeLike
from engine.errors import InputError
from engine.forecast.adopters.index import CandidateIndex
from engine.forecast.adopters.ranker import AdopterRanker
from engine.forecast.prefix import parse_prefix
from engine.forecast.size.predictor import SizeForecast, SizePredictor
from engine.progress import Progress, scale_progress
from engine.randomness import Rng, derive_seed


@dataclass(frozen=True, eq=False, repr=False)
class Forecaster:
    """Forecasts of a running cascade. Returned by `fit_forecaster`.

    Every answer reads only the history from before its moment, whatever else the history holds. The first question
    about a much earlier moment therefore fits a model for that moment, and takes seconds instead of milliseconds.

    Attributes
    ----------
    history : AdoptionHistory
        The indexed cascades.
    adopters : AdopterRanker
        The next-adopter models.
    sizes : SizePredictor
        The size models.
    network : Network or None
        The network that is used as evidence.
    texts : tuple of str
        The text of each of the history's cascades, or nothing.
    seed : int
        Seeds each model.
    """

    history: AdoptionHistory
    adopters: AdopterRanker
    sizes: SizePredictor
    network: Network | None
    texts: tuple[str, ...]
    seed: int

    def __repr__(self) -> str:
        return f"<Forecaster: {len(self.history.cascade_names):,} cascades, {len(self.history):,} adoptions>"

    def rank_adopters(
        self, prefix: pd.DataFrame, *, now: TimeLike | None = None, text: str | None = None, progress: Progress = None
    ) -> pd.Series:
        """Return each node's probability of being the next adopter.

        Parameters
        ----------
        prefix : DataFrame
            The adoptions so far, in the columns node and time.
        now : time, optional
            The moment of the forecast; by default the last time in `prefix`. Later rows are ignored.
        text : str, optional
            What is spreading. By default, the text of the history's own copy of this cascade, if there is one.
        progress : callable, optional
            Called with the completed fraction, if a model has to be fitted.

        Returns
        -------
        Series
            Probabilities by id, descending, for the nodes outside `prefix` that adopted anything before `now` or have
            a link. They sum to 1, so they assume that one of these nodes is next, and not a newcomer or nobody.
        """
        parsed = parse_prefix(self.history, prefix, now)
        scorer = self.adopters.checkpoints.get_model(parsed.cutoff, progress)
        candidates, (scores,) = self.adopters.score_candidates(parsed, [scorer.score], text)
        order = np.argsort(-scores, kind="stable")
        probabilities = softmax(scores[order]) if len(order) else scores
        return pd.Series(probabilities, self.adopters.index.node_ids[candidates[order]], name="probability")

    def predict_size(
        self, prefix: pd.DataFrame, horizon: DurationLike, *, now: TimeLike | None = None, progress: Progress = None
    ) -> SizeForecast:
        """Forecast the number of adopters at `now + horizon`, including those in `prefix`.

        Parameters
        ----------
        prefix : DataFrame
            The adoptions so far, in the columns node and time.
        horizon : duration
            A number on the scale of the times, a `Timedelta`, or text such as "2 hours".
        now : time, optional
            The moment of the forecast; by default the last time in `prefix`. Later rows are ignored.
        progress : callable, optional
            Called with the completed fraction, if a model has to be fitted.

        Returns
        -------
        SizeForecast
        """
        return self.predict_sizes(prefix, [horizon], now=now, progress=progress)[0]

    def predict_sizes(
        self,
        prefix: pd.DataFrame,
        horizons: Sequence[DurationLike],
        *,
        now: TimeLike | None = None,
        progress: Progress = None,
    ) -> list[SizeForecast]:
        """Return what `predict_size` returns, for each of `horizons`."""
        durations = np.array([self.history.clock.parse_duration("horizon", horizon) for horizon in horizons])
        return self.sizes.predict(parse_prefix(self.history, prefix, now), durations, progress)


def fit_forecaster(
    history: Cascades | RepostLog,
    network: Network | None = None,
    rng: Rng = 0,
    *,
    at: TimeLike | None = None,
    texts: Mapping[str, str] | None = None,
    progress: Progress = None,
) -> Forecaster:
    """Learn from observed cascades who adopts next, and how large a cascade gets.

    Parameters
    ----------
    history : Cascades or RepostLog
        Include the cascades that run alongside those that you will ask about: their activity is evidence.
    network : Network, optional
        By default, a log's follower network. One that was derived from the cascades is not used.
    rng : int or Generator
    at : time, optional
        The moment for which the models are fitted now; by default the end of `history`. It changes no answer.
    texts : mapping, optional
        The text of each cascade, by name. By default, a log's original posts.
    progress : callable, optional
        Called with the completed fraction.

    Returns
    -------
    Forecaster
    """
    forecaster = create_forecaster(history, network, rng, texts)
    indexed = forecaster.history
    event_count = len(indexed) if at is None else indexed.count_events_before(indexed.clock.parse_time("at", at))
    errors = []
    for start, task in ((0.0, forecaster.adopters), (0.5, forecaster.sizes)):
        try:
            task.checkpoints.get_model(event_count, scale_progress(progress, start, start + 0.5))
        except InputError as error:  # the other task may have enough data; this one raises again when it is asked
            errors.append(error)
    if len(errors) == 2:
        raise InputError(errors[0].message, " ", errors[1].message, code="insufficient_history")
    return forecaster


def create_forecaster(
    history: Cascades | RepostLog, network: Network | None, rng: Rng, texts: Mapping[str, str] | None = None
) -> Forecaster:
    """Return a forecaster that has indexed `history` and fitted no model yet."""
    network = get_independent_network(history, network)
    indexed = AdoptionHistory.from_cascades(get_cascades(history))
    if isinstance(history, RepostLog) and texts is None:
        originals = history.posts[history.posts["kind"] != "repost"].drop_duplicates("post")
        texts = dict(zip(originals["post"].tolist(), originals["text"].tolist(), strict=True))
    cascade_texts = () if texts is None else tuple(str(texts.get(name, "")) for name in indexed.cascade_names)
    return build_forecaster(indexed, network, cascade_texts, int(derive_seed(rng)))


def build_forecaster(
    history: AdoptionHistory, network: Network | None, texts: tuple[str, ...], seed: int
) -> Forecaster:
    ranker = AdopterRanker(CandidateIndex(history, network, texts), seed)
    return Forecaster(history, ranker, SizePredictor(history, seed), network=network, texts=texts, seed=seed)
