"""What the data before a moment supports about the continuation of an observed cascade."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.cascade import UNKNOWN, Cascade
from engine.data.cascades import Cascades
from engine.data.history import get_cascades
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.data.time_scale import DurationLike, TimeLike
from engine.errors import InputError, ParameterName
from engine.forecast.defaults import get_default_horizon
from engine.forecast.forecaster import Forecaster, create_forecaster
from engine.forecast.prefix import parse_prefix
from engine.forecast.question import ForecastQuestion, get_adoptions
from engine.forecast.size.predictor import SizeForecast
from engine.io.readers.reposts import detect_original_credits
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.spread.models.base import Model
from engine.whatif.calibration import calibrate_scenario
from engine.whatif.continuation import compute_median_delay, continue_from
from engine.whatif.cutoff import Cutoff, restrict_network, restrict_texts
from engine.whatif.link_share import LinkShare, estimate_link_share
from engine.whatif.scenario import Scenario

_MIN_GROWTH = 0.5
_FOLLOWER_ADVICE = "A follower network that includes these accounts would show who could see it."


@dataclass(frozen=True, eq=False, repr=False)
class ContinuationFit:
    """The result of `fit_continuation`.

    Attributes
    ----------
    question : ForecastQuestion
        The moment, the horizon, and the recorded adoptions, which serve only for comparison.
    network : Network
        The links, and a log's text, from before the moment. Fit topics to this network.
    prefix : Cascade
        The adopters up to the moment that are in `network`.
    forecast : SizeForecast or None
        None if there is too little history.
    link_share : LinkShare or None
        The fraction of earlier cascades' growth that followed links, in excess of chance.
    link_error, fit_error : InputError or None
        Why the links support no simulation, and why the data supports no calibration. `scenario` raises them.
    """

    question: ForecastQuestion
    network: Network
    prefix: Cascade
    forecast: SizeForecast | None
    link_share: LinkShare | None
    link_error: InputError | None
    fit_error: InputError | None

    def __repr__(self) -> str:
        return f"<ContinuationFit: at {self.question.clock.format_time(self.question.moment)}, {self.forecast}>"

    def get_error(self, calibrate: bool = True) -> InputError | None:
        """Return the error that `scenario` would raise for any model, or None."""
        return self.link_error or (self.fit_error if calibrate else None)

    def get_deadline(self, model: Model) -> float:
        """Return the model time of the horizon: 1, or in discrete time the number of median exposure delays."""
        return max(self.question.horizon // compute_median_delay(self.prefix), 1.0) if model.discrete_time else 1.0

    def scenario(self, model: Model, *, calibrate: bool = True, progress: Progress = None) -> Scenario:
        """Return the scenario without interventions.

        Its mean outcome is the forecast growth. With `calibrate=False`, it has the model's own strength and no
        background, and the horizon is `max_time=get_deadline(model)`.
        """
        if error := self.get_error(calibrate):
            raise error
        deadline = self.get_deadline(model)
        scenario = continue_from(self.prefix, model, self.question.moment, self.question.horizon / deadline)
        if not calibrate or self.forecast is None or self.link_share is None:
            return scenario
        return calibrate_scenario(self.network, scenario, deadline, self.forecast, self.link_share, progress)


def fit_continuation(
    history: Cascades | RepostLog,
    network: Network,
    cascade: str | pd.DataFrame,
    at: TimeLike,
    horizon: DurationLike | None = None,
    *,
    forecaster: Forecaster | None = None,
    rng: Rng = 0,
    progress: Progress = None,
) -> ContinuationFit:
    """Forecast a cascade's growth after `at`, and estimate the share of it that interventions on links can affect.

    No adoption, link or text from after `at` is used.

    Parameters
    ----------
    history : Cascades or RepostLog
        The observed cascades.
    network : Network
        The network that they spread on.
    cascade : str or DataFrame
        The name of a cascade in `history`, or adoptions in the columns node and time.
    at : time
        The moment of the intervention.
    horizon : duration, optional
        The time after `at` at which adopters are counted. By default, about the lifetime of earlier cascades.
    forecaster : Forecaster, optional
        A forecaster of `history`, whose fitted models are reused.
    rng : int or numpy.random.Generator, default 0
        The source of randomness for the bootstrap, and for a new forecaster.
    progress : callable, optional
        Receives the completed fraction.

    Returns
    -------
    ContinuationFit
    """
    cascades = get_cascades(history)
    clock = cascades.clock
    forecaster = forecaster or create_forecaster(history, network, rng)
    moment = clock.parse_time("at", at)
    adoptions = cascade if isinstance(cascade, pd.DataFrame) else get_adoptions(cascades, cascade)
    parsed = parse_prefix(forecaster.history, adoptions)
    if not parsed.times[0] <= moment < np.inf:
        raise InputError(
            ParameterName("at"),
            f" must be finite, and not precede the start of the cascade, {clock.format_time(parsed.times[0])}.",
            code="cutoff_before_cascade",
        )
    if horizon is None:
        horizon = get_default_horizon(forecaster.history, moment)
    duration = clock.parse_duration("horizon", horizon)
    if not 0 < duration < np.inf:
        raise InputError(ParameterName("horizon"), f" must be finite and > 0; got {horizon!r}.", code="out_of_range")
    adoptions = pd.DataFrame({"node": parsed.ids, "time": parsed.times})
    question = ForecastQuestion(adoptions, moment, duration, float(cascades.times.max()), clock)

    network = restrict_network(network, Cutoff(moment, clock))
    if isinstance(history, RepostLog):
        network = restrict_texts(network, history, moment)
    prefix = _build_prefix(question, network)
    forecast = None
    link_share = None
    fit_error = None
    try:
        forecast = forecaster.predict_size(question.prefix, duration, now=moment, progress=progress)
        link_share = estimate_link_share(
            forecaster.history, network, moment, forecast.current_size, duration, create_generator(rng)
        )
        _validate_fit(forecast, link_share)
    except InputError as error:
        fit_error = error.with_traceback(None)
    link_error = _find_link_error(history, prefix, moment)
    return ContinuationFit(question, network, prefix, forecast, link_share, link_error, fit_error)


def _build_prefix(question: ForecastQuestion, network: Network) -> Cascade:
    nodes = network.get_indices(question.prefix["node"].tolist())
    times = question.prefix["time"].to_numpy()[nodes >= 0]
    return Cascade(
        network=network,
        nodes=nodes[nodes >= 0],
        times=times,
        parents=np.full(len(times), UNKNOWN, np.int32),
        opinions=np.ones(len(times), np.int8),
        discrete_time=False,
        clock=question.clock,
        observed=True,
    )


def _find_link_error(history: Cascades | RepostLog, prefix: Cascade, moment: float) -> InputError | None:
    network = prefix.network
    has_repost_links = network.is_derived and not network.is_inferred
    if has_repost_links and isinstance(history, RepostLog) and _credits_only_authors(history, moment):
        return InputError(
            "The reposts so far credit the original author, so the links do not show who passed anything on. Load a "
            "follower network with the log, or a log that names the account that each repost came through.",
            code="reposts_credit_author",
        )
    is_adopter = np.zeros(network.n_nodes, bool)
    is_adopter[prefix.nodes] = True
    if not (is_adopter[network.arcs.tails] & ~is_adopter[network.arcs.heads]).any():
        return InputError(
            f"No link from before this moment leads from an adopter to anybody else. {_FOLLOWER_ADVICE} "
            "Otherwise, choose a later cascade or another moment.",
            code="no_reachable_nodes",
        )
    return None


def _credits_only_authors(log: RepostLog, moment: float) -> bool:
    """Return `log.credits_original` as it was at `moment`, or False if there was no repost yet."""
    posts = log.posts[log.posts["time"] < moment]
    return bool((posts["from_user"] != "").any()) and detect_original_credits(posts)


def _validate_fit(forecast: SizeForecast, link_share: LinkShare) -> None:
    if link_share.interval[0] <= 0:
        raise InputError(
            f"In {link_share.cascade_count:,} earlier cascades, adopters followed these links no more clearly than by "
            f"chance. {_FOLLOWER_ADVICE} If this is one, check its direction, or load more cascades.",
            code="links_explain_nothing",
        )
    if forecast.median - forecast.current_size < _MIN_GROWTH:
        raise InputError(
            "The forecast expects no further adopter, so there is nothing to prevent. Choose an earlier moment, or a "
            "longer horizon.",
            code="no_forecast_growth",
        )
