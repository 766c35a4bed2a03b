"""Latency of every public function of the engine, with its defaults, on one directory of inputs."""

import inspect
import re
import time
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import engine
from benchmarks.latency.measurement import Measurement, MeasurementCallback, track_peak_memory
from engine.forecast.question import get_adoptions
from engine.graph.centrality import find_max_out_degree_node
from engine.opinion.registry import METHODS
from engine.source.locators.registry import LOCATORS
from engine.spread.models.registry import MODELS

TIMEOUT_SECONDS = 60
_MAX_REPEATED_SECONDS = 3  # in a longer call, loading the kernels is negligible


class _Execution(NamedTuple):
    result: Any
    error: str
    seconds: float
    cpu_seconds: float
    max_progress_gap: float


class CallTimer:
    """Measures the calls whose names match `name_pattern`, and passes each measurement to `callback`."""

    def __init__(self, callback: MeasurementCallback, name_pattern: str) -> None:
        self.callback = callback
        self.name_pattern = name_pattern
        self.function_names: set[str] = set()

    def __call__(self, function: Any, *args: Any, label: str = "", required: bool = False, **kwargs: Any) -> Any:
        """Return the result, or None after an `InputError` or a timeout. A `required` call always runs."""
        self.function_names.add(function.__name__)
        name = f"{function.__name__} {label}".strip()
        call = partial(function, *args, **kwargs)
        if not re.search(self.name_pattern, name):
            return call() if required else None
        with track_peak_memory() as get_peak_megabytes:
            cold = _execute_call(call)
            warm = _execute_call(call) if cold.seconds < _MAX_REPEATED_SECONDS else None
            measurement = Measurement(
                name=name,
                cold_seconds=cold.seconds,
                warm_seconds=warm.seconds if warm else None,
                cpu_seconds=(warm or cold).cpu_seconds,
                peak_megabytes=get_peak_megabytes(),
                max_progress_gap=(warm or cold).max_progress_gap,
                error=cold.error,
            )
        self.callback(measurement)
        return cold.result


def _execute_call(call: partial[Any]) -> _Execution:
    def record_progress(fraction: float) -> bool:
        timestamps.append(time.perf_counter())
        return timestamps[-1] - timestamps[0] < TIMEOUT_SECONDS

    kwargs = {"progress": record_progress} if "progress" in inspect.signature(call).parameters else {}
    result = None
    error_text = ""
    timestamps = [time.perf_counter()]
    start_cpu_seconds = time.process_time()
    try:
        result = call(**kwargs)
    except (engine.InputError, engine.Stopped) as error:
        error_text = str(error)[:60] or "stopped"
    timestamps.append(time.perf_counter())
    return _Execution(
        result=result,
        error=error_text,
        seconds=timestamps[-1] - timestamps[0],
        cpu_seconds=time.process_time() - start_cpu_seconds,
        max_progress_gap=float(np.diff(timestamps).max()),
    )


def time_calls(directory: Path, callback: MeasurementCallback, name_pattern: str = "") -> None:
    timer = CallTimer(callback, name_pattern)
    network = timer(engine.read_network, directory / "edges.csv", directory / "nodes.csv", required=True)
    ratings = timer(engine.read_ratings, directory / "ratings.csv", required=True)
    cascades = timer(engine.read_cascades, directory / "cascades.csv", required=True)
    topics = timer(engine.fit_topics, network, 8, required=True) or engine.community_topics(network, 8)
    topic_model = engine.TopicSI(topics, topics.interests[0], **engine.TopicSI.presets["Strong topics"])
    sources = [find_max_out_degree_node(network)]
    _time_data_calls(timer, directory, network, ratings, topics)
    _time_source_calls(timer, network, topic_model, sources, cascades)
    _time_history_calls(timer, network, cascades)
    _time_opinion_calls(timer, network, ratings)
    _time_spread_calls(timer, network, topic_model, sources, cascades)
    for model in (topic_model, engine.IndependentCascade(), engine.PolarityThreshold()):
        _time_whatif_calls(timer, network, model, sources, cascades)
    public_names = {name for name in dir(engine) if inspect.isfunction(getattr(engine, name))}
    if missing_names := public_names - timer.function_names:
        raise SystemExit(f"These functions are not timed: {', '.join(sorted(missing_names))}.")


def _time_data_calls(
    timer: CallTimer, directory: Path, network: engine.Network, ratings: engine.Ratings, topics: engine.Topics
) -> None:
    log = timer(engine.read_reposts, directory / "log.csv", required=True)
    timer(engine.skipped_rows, directory / "log.csv", log.network.report)
    timer(engine.join_to, network, ratings)
    timer(engine.Network.from_networkx, timer(network.to_networkx, required=True))
    layout = timer(engine.lay_out, network, required=True)
    timer(engine.community_topics, network)
    timer(engine.suggest_topics, network)
    timer(topics.infer, " ".join(topics.top_words(0)))
    timer(engine.write_network, network, directory / "out.gexf", layout=layout)
    if layout is not None:
        timer(engine.player_page, timer(engine.player_fragment, network, layout, engine.Scene(), required=True))
    timer(engine.player_head)
    project_path = directory / "out.headwater"
    timer(engine.save_project, project_path, network, ratings=ratings, topics=topics, layout=layout, required=True)
    timer(engine.open_project, project_path)


def _time_source_calls(
    timer: CallTimer, network: engine.Network, model: Any, sources: list[str], cascades: engine.Cascades
) -> None:
    infected = engine.simulate(network, model, sources, max_infected=min(network.n_nodes // 4, 1_000)).infected
    for method in LOCATORS:
        timer(engine.locate, network, infected, model, method, label=method)
    timer(engine.likeliest_tree, network, infected, sources[0], model)
    timer(engine.evaluate_locators, network, model, 100)
    timer(engine.backtest, network, cascades)


def _time_history_calls(timer: CallTimer, network: engine.Network, cascades: engine.Cascades) -> None:
    name = cascades.names[-1]
    prefix = get_adoptions(cascades, name)
    end_time = float(cascades.times.max())
    if locator := timer(engine.fit_locator, cascades, network):
        timer(locator.locate, prefix["node"].tolist(), label="learned")
    if forecaster := timer(engine.fit_forecaster, cascades, network):
        timer(forecaster.rank_adopters, prefix, now=end_time)
        timer(forecaster.predict_size, prefix, np.ptp(cascades.times) / 10, now=end_time)
    timer(engine.evaluate_forecasts, cascades, network)
    timer(engine.fit_continuation, cascades, network, name, end_time, forecaster=forecaster)
    timer(engine.infer_network, cascades)


def _time_opinion_calls(timer: CallTimer, network: engine.Network, ratings: engine.Ratings) -> None:
    for method in METHODS:
        if fitted := timer(engine.fit_influence, network, ratings, method, label=method):
            timer(fitted.predict, ratings.of_item(ratings.item_ids[0]), label=method)
    timer(engine.explore_opinions, network, ratings)
    timer(engine.measure_sway, network, ratings)
    timer(engine.evaluate_opinions, network, ratings)
    timer(engine.compare_opinions, network, ratings, "paper")


def _time_spread_calls(
    timer: CallTimer, network: engine.Network, topic_model: Any, sources: list[str], cascades: engine.Cascades
) -> None:
    for model_class in MODELS.values():
        model = topic_model if model_class.required_inputs else model_class()
        max_infected = None if model_class.discrete_time else 1_000
        timer(engine.simulate, network, model, sources, max_infected=max_infected, label=model_class.__name__)
        timer(engine.simulate_many, network, model, sources, max_infected=max_infected, label=model_class.__name__)
    cascade = cascades.cascade(cascades.names[0], network)
    timer(engine.continue_from, cascade, topic_model, float(cascade.times[-1]))


def _time_whatif_calls(
    timer: CallTimer, network: engine.Network, model: Any, sources: list[str], cascades: engine.Cascades
) -> None:
    time_call = partial(timer, label=type(model).__name__)
    baseline = engine.Scenario(model, sources)
    max_time = None if model.discrete_time else 1
    time_call(engine.fit_strength, network, model, cascades)
    seeds = time_call(engine.choose_seeds, network, model, max_time=max_time) or sources
    time_call(engine.score_seeds, network, model, seeds, max_time=max_time)
    fallback_blocked = [node for node in network.ids[:3] if node not in sources]
    blocked = time_call(engine.choose_blocked, network, model, sources) or fallback_blocked
    time_call(engine.choose_against, network, baseline, engine.Correct)
    time_call(engine.score_against, network, baseline, blocked)
    time_call(engine.compare, network, [baseline, engine.Scenario(model, sources, [engine.Block(blocked)])])
    time_call(engine.sweep, network, baseline, {"strength": np.linspace(0.1, 3, 12)})
