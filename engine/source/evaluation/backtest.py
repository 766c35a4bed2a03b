"""Evaluation of locators on observed cascades, with their times withheld."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray
from engine.data.cascade import Cascade
from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.errors import Argument, InputError, ParameterName
from engine.parameters import validate_choice, validate_integer
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import Rng, create_generator, derive_seed
from engine.source.assumption import describe_assumption
from engine.source.earlier_links import get_cutoff_time
from engine.source.estimate import DEFAULT_LEVEL, compute_set_size
from engine.source.evaluation.accuracy import DEFAULT_METHODS, validate_methods
from engine.source.evaluation.metrics import LocatorEvaluation, score_estimate
from engine.source.learned.locator import LEARNED_KEY, LearnedLocator, create_locator
from engine.source.learned.model import MIN_CASE_COUNT
from engine.source.locate import locate
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS
from engine.source.probabilities import mix_with_uniform
from engine.spread.models.base import Model
from engine.spread.models.topic_si import TopicSI

MIN_CASCADE_SIZE = 5
MIN_CASCADE_COUNT = 10
BACKTEST_METHODS = (*DEFAULT_METHODS, LEARNED_KEY)
_DOUBT_GRID = np.arange(21) / 20
_TOPIC_FIT_COUNT = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class SourceBacktest:
    """The results of locators on observed cascades, as returned by `backtest`.

    Attributes
    ----------
    trials : LocatorEvaluation
        Its rows also have the `size` of the snapshot that the method ranked.
    method : str
        The primary model-based method, to which `skilful`, `doubt` and `held_out` refer.
    doubt : float
        The smallest `doubt` for `locate` at which the 90% credible sets reach their level on half of the cascades.
    held_out : DataFrame
        The `coverage` and mean `set_size` on the other half, in the rows "as given" and "widened".
    no_first_poster : int
        The number of cascades that were skipped because their first poster is tied or not in the network.
    """

    trials: LocatorEvaluation
    method: str
    doubt: float
    held_out: pd.DataFrame
    no_first_poster: int

    @property
    def sizes(self) -> pd.Series:
        """The number of each cascade's nodes that are in the network, by name."""
        return self.trials.rows.groupby("cascade", sort=False)["size"].first()

    def chance(self, places: int, method: str | None = None) -> float:
        """Return the probability that `places` random nodes include the first poster, in the snapshots of `method`.

        The default `method` is the primary one.
        """
        rows = self.trials.rows
        return float(np.minimum(places / rows["size"][rows["method"] == self._get_method(method)], 1).mean())

    def beats_chance(self, method: str | None = None) -> bool:
        """Return whether the 95% interval of the top-1 accuracy of `method` lies above that of a random choice."""
        return bool(self.trials.summary()["top_1_low"][self._get_method(method)] > self.chance(1, method))

    @property
    def skilful(self) -> bool:
        """Whether the primary method beats a random choice."""
        return self.beats_chance()

    def _get_method(self, method: str | None) -> str:
        if method is None:
            return self.method
        validate_choice("method", method, dict.fromkeys(self.trials.rows["method"]))
        return method


class _Prediction(NamedTuple):
    probabilities: FloatArray  # in descending order
    source_index: int


def backtest(
    network: Network,
    cascades: Cascades,
    model: Model | None = None,
    methods: Sequence[str] = BACKTEST_METHODS,
    *,
    log: RepostLog | None = None,
    k: int | None = None,
    most: int = 200,
    rng: Rng = 0,
    progress: Progress = None,
) -> SourceBacktest:
    """Measure how often locators find the first poster of observed cascades, without using their times.

    On a repost log's own network, each cascade is located with only the links from before its start.

    Parameters
    ----------
    network : Network
    cascades : Cascades
        Those with at least five nodes in `network` and exactly one first poster are eligible. Ten are required.
    model : Model, optional
        The assumed spreading model; by default SI.
    methods : sequence of str, default ("posterior", "topic_center", "sample_path", "learned")
        The keys of the locators. The first that gives probabilities is the primary method. If none does, the
        posterior is added. "learned" is `fit_locator` on what precedes each cascade. It is never the primary method,
        ranks the adopters outside `network` too, and has rows only if ten cascades have enough history before them.
    log : RepostLog, optional
        The log from which `network` was derived.
    k : int, optional
        If given, the model is T-SI with strong topics, on `k` topics that are fitted to the earlier text of `log`.
    most : int, default 200
        The maximum number of cascades, which are drawn at random.
    rng : int or Generator, default 0
    progress : callable, optional
        Receives the completed fraction, and cancels the call by returning False.

    Returns
    -------
    SourceBacktest
    """
    max_count = validate_integer("most", most, low=MIN_CASCADE_COUNT)
    generator = create_generator(rng)
    keys = [methods] if isinstance(methods, str) else list(methods)
    is_learned_only = set(keys) == {LEARNED_KEY}
    methods = [] if is_learned_only else validate_methods([key for key in keys if key != LEARNED_KEY])
    primary_method = next((key for key in methods if LOCATORS[key].gives_probabilities), DEFAULT_LOCATOR)
    methods = list(dict.fromkeys([primary_method, *methods]))
    if k is not None and (log is None or model is not None):
        raise InputError(
            ParameterName("k"),
            " fits a model to the text of a log. Pass ",
            Argument("log"),
            " and no model.",
            code="conflicting_arguments",
        )
    if log is not None:
        network = _attach_log(network, log)
    sample, skipped_count = _sample_cascades(network, cascades, max_count, generator)

    base_seed = int(derive_seed(rng))
    learned_rows = []
    if LEARNED_KEY in keys:
        locator = create_locator(cascades, network, rng)
        learned_rows = _score_learned_locator(locator, network, cascades, sample, scale_progress(progress, 0, 0.5))
        if len(learned_rows) < MIN_CASCADE_COUNT:
            if is_learned_only:
                raise InputError(
                    f"A backtest of the learned locator needs {MIN_CASCADE_COUNT} cascades that each follow "
                    f"{MIN_CASE_COUNT} usable ones. There are {len(learned_rows)}.",
                    code="insufficient_history",
                    values={"count": len(learned_rows), "required": MIN_CASCADE_COUNT},
                )
            learned_rows = []
        progress = scale_progress(progress, 0.5, 1)

    rows = []
    predictions = {}
    for number, (name, assumed_model) in enumerate(_iterate_models(sample, model, log, k)):
        cascade = sample[name]
        (source,) = cascade.sources
        cascade_progress = scale_progress(progress, number / len(sample), number / len(sample))
        # The seed depends on neither the other methods nor the other cascades.
        seed = base_seed ^ zlib.crc32(name.encode(errors="surrogatepass"))
        before = get_cutoff_time(cascade)
        for method in methods:
            estimate = locate(
                network, cascade.infected, assumed_model, method, before=before, rng=seed, progress=cascade_progress
            )
            rows.append({"cascade": name, "size": len(cascade), **score_estimate(network, estimate, source)})
            if method == primary_method:
                predictions[name] = _Prediction(np.asarray(estimate.probability), estimate.ranking.index(source))
                assumption = describe_assumption(estimate.spread)
    report_progress(progress, 1.0)

    doubt, held_out = _calibrate_doubt([predictions[name] for name in sample])
    return SourceBacktest(
        trials=LocatorEvaluation(pd.DataFrame(rows + learned_rows), assumption),
        method=primary_method,
        doubt=doubt,
        held_out=held_out,
        no_first_poster=skipped_count,
    )


def _score_learned_locator(
    locator: LearnedLocator, network: Network, cascades: Cascades, sample: dict[str, Cascade], progress: Progress
) -> list[dict[str, object]]:
    """Return a row for each cascade in `sample` that enough history precedes."""
    rows = []
    for number, name in enumerate(sorted(sample, key=lambda name: sample[name].times[0])):
        cascade_progress = scale_progress(progress, number / len(sample), number / len(sample))
        report_progress(cascade_progress, 0.0)
        start_time = float(sample[name].times[0])
        if locator.count_cases(start_time) < MIN_CASE_COUNT:
            continue
        adopters = cascades.list_adopters(name)
        estimate = locator.locate(adopters, before=start_time, progress=cascade_progress)
        if estimate.record is None:
            continue
        (source,) = sample[name].sources
        # A conformal set is not defined by its total probability, so `level` is found by bisection.
        percent = bisect_left(range(1, 101), True, key=lambda percent: source in estimate.credible_set(percent / 100))
        scores = score_estimate(network, estimate, source) | {"level": percent / 100}
        rows.append({"cascade": name, "size": len(adopters), **scores})
    return rows


def _attach_log(network: Network, log: RepostLog) -> Network:
    """Return `network` with the link times of `log`, or raise an `InputError` if it was not derived from `log`."""
    network = log.attach_link_history(network)
    if network.ids != log.network.ids or (network.link_history is None and not log.uses_follower_network):
        raise InputError(
            "The network did not come from this log. Omit ",
            Argument("log"),
            ", or use the log's own network.",
            code="network_mismatch",
        )
    return network


def _sample_cascades(
    network: Network, cascades: Cascades, max_count: int, rng: np.random.Generator
) -> tuple[dict[str, Cascade], int]:
    """Return up to `max_count` eligible cascades in random order, and the number skipped for lack of one source."""
    sample: dict[str, Cascade] = {}
    skipped_count = 0
    for index in rng.permutation(np.flatnonzero(cascades.sizes_in(network) >= MIN_CASCADE_SIZE)).tolist():
        name = cascades.names[index]
        cascade = cascades.cascade(name, network)
        if len(cascade.sources) == 1:
            sample[name] = cascade
        else:
            skipped_count += 1
        if len(sample) == max_count:
            break
    if len(sample) < MIN_CASCADE_COUNT:
        raise InputError(
            f"A backtest needs {MIN_CASCADE_COUNT} cascades with {MIN_CASCADE_SIZE} or more nodes in the network and "
            f"one first poster among them. There are {len(sample)}. Load more cascades, or the network that they "
            "spread on.",
            code="too_few_cascades",
            values={"count": len(sample)},
        )
    return sample, skipped_count


def _iterate_models(
    cascades: dict[str, Cascade], model: Model | None, log: RepostLog | None, k: int | None
) -> Iterator[tuple[str, Model | None]]:
    """Yield each cascade's name, by start time, with a model that uses no text from after its first post."""
    names = sorted(cascades, key=lambda name: cascades[name].times[0])
    if log is None or k is None:
        yield from ((name, model) for name in names)
        return

    from engine.topics.fit import fit_topics  # deferred: it imports the slow topic libraries

    topics = None
    for number, name in enumerate(names):
        # With too little text to fit topics or to infer the item's mix, the model falls back to SI.
        if topics is None or number % (len(names) // _TOPIC_FIT_COUNT) == 0:
            earlier_network = log.before(float(cascades[name].times[0]))
            with suppress(InputError):
                topics = fit_topics(earlier_network, k)
        item = None
        if topics is not None:
            text = " ".join(log.posts["text"][log.posts["original"] == name].head(1))
            with suppress(InputError):
                item = topics.infer(text)
        if topics is None or item is None:
            yield name, None
        else:
            yield name, TopicSI(topics.interests, item, **TopicSI.presets["Strong topics"])


def _calibrate_doubt(predictions: list[_Prediction]) -> tuple[float, pd.DataFrame]:
    """Fit the doubt on half of `predictions`, which are in random order, and score the sets on the other half."""
    training = predictions[::2]
    holdout = predictions[1::2]
    sufficient = (float(doubt) for doubt in _DOUBT_GRID if _score_sets(training, doubt)["coverage"] >= DEFAULT_LEVEL)
    doubt = next(sufficient, 1.0)
    return doubt, pd.DataFrame([_score_sets(holdout, 0), _score_sets(holdout, doubt)], index=["as given", "widened"])


def _score_sets(predictions: list[_Prediction], doubt: float) -> dict[str, float]:
    """Return the coverage and the mean size of the credible sets at the given `doubt`."""
    set_sizes = np.array(
        [compute_set_size(mix_with_uniform(item.probabilities, doubt), DEFAULT_LEVEL) for item in predictions]
    )
    source_indices = np.array([item.source_index for item in predictions])
    return {"coverage": float(np.mean(source_indices < set_sizes)), "set_size": float(set_sizes.mean())}
