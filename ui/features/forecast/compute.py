"""The question that the Forecast page asks, and the engine calls that answer it."""

from dataclasses import dataclass

import pandas as pd

import engine
from engine.data.cascades import Cascades
from engine.data.reposts import RepostLog
from engine.data.time_scale import TimeScale
from engine.errors import InputError, ParameterName
from engine.forecast.defaults import DEFAULT_PREFIX_LENGTH, find_cascade_with_history, get_default_horizon
from engine.forecast.forecaster import Forecaster, create_forecaster
from engine.forecast.question import ForecastQuestion, get_adoptions
from engine.forecast.size.predictor import SizeForecast
from engine.io.readers.adoption_lists import read_adoption_list, read_duration, read_time
from engine.views.results.forecast.size import format_moment, list_fan_horizons
from ui.features.forecast.settings import ForecastSettings
from ui.state.dataset import FORECASTER_RESULT_NAME
from ui.state.engine_call import EngineCall, Expression, SnippetValue, build_snippet
from ui.state.observed import get_observed_selection
from ui.state.workspace import Workspace

NO_CASCADES_MESSAGE = (
    "A forecast learns from observed cascades, and this data has none. Add a file of them (cascade, node, time) or a "
    "repost log, or open the small town sample."
)


@dataclass(frozen=True, eq=False)
class SelectedCascade:
    """The cascade to forecast. `name` is None for a pasted one."""

    name: str | None
    call: EngineCall[pd.DataFrame]
    adoptions: pd.DataFrame
    default_moment: float
    data_end: float


@dataclass(frozen=True, eq=False)
class ForecastCalls:
    """The calls that answer `question`. None of them has run yet, and each may raise `insufficient_history`."""

    question: ForecastQuestion
    size: EngineCall[SizeForecast]
    fan: EngineCall[list[SizeForecast]]
    ranking: EngineCall[pd.Series]
    record: EngineCall[pd.DataFrame]


def get_cascades(workspace: Workspace) -> Cascades:
    if workspace.dataset.cascades is None:
        raise InputError(NO_CASCADES_MESSAGE, code="no_cascades")
    return workspace.dataset.cascades


def get_selected_cascade(workspace: Workspace) -> SelectedCascade:
    """Return the pasted or the picked cascade. A pasted one is known only up to its last line."""
    settings = workspace.get_settings(ForecastSettings)
    cascades = get_cascades(workspace)
    if settings.use_pasted:
        arguments = (settings.pasted_text, workspace.cascades_input, workspace.network_input)
        call = EngineCall(read_adoption_list, arguments, variable="adoptions", label="Reading the pasted cascade")
        adoptions = workspace.run(call)
        last_time = float(adoptions["time"].iloc[-1])
        return SelectedCascade(None, call, adoptions, default_moment=last_time, data_end=last_time)
    cascades_input, name = get_observed_selection(workspace)
    call = EngineCall(get_adoptions, (cascades_input, name), variable="adoptions")
    adoptions = workspace.run(call)
    default_moment = float(adoptions["time"].iloc[:DEFAULT_PREFIX_LENGTH].max())
    return SelectedCascade(name, call, adoptions, default_moment=default_moment, data_end=float(cascades.times.max()))


def get_moment(workspace: Workspace, cascade: SelectedCascade) -> float:
    """Return the typed moment, or else the default one."""
    clock = get_cascades(workspace).clock
    text = workspace.get_settings(ForecastSettings).get_moment_text(cascade.name).strip()
    moment = read_time(clock, "now", text) if text else cascade.default_moment
    start_time = float(cascade.adoptions["time"].iloc[0])
    if moment < start_time:
        raise InputError(
            ParameterName("now"),
            f" must not be before the cascade's first adoption, at {format_moment(clock, start_time)}.",
            code="out_of_range",
        )
    return moment


def get_forecaster(workspace: Workspace) -> Forecaster:
    """Return the one forecaster that serves every moment. Its models are fitted by the questions that need them."""
    call = EngineCall(
        create_forecaster,
        (get_history_input(workspace), workspace.network_input, 0),
        label="Indexing the cascades",
        saved_as=FORECASTER_RESULT_NAME,
        shared=_is_sample(workspace),
    )
    return workspace.run(call)


def build_forecaster_input(workspace: Workspace, moment: float) -> Expression[Forecaster]:
    """Return the forecaster as the variable `forecaster`. Its snippet fits the models for `moment`."""
    arguments = (get_history_input(workspace), workspace.network_input)
    at = _build_moment_input(get_cascades(workspace).clock, moment)
    fit_call = EngineCall(engine.fit_forecaster, arguments, {"at": at}, variable="forecaster")
    return SnippetValue(get_forecaster(workspace), "forecaster", build_snippet(fit_call))


def build_forecast_calls(workspace: Workspace) -> ForecastCalls:
    """Return the calls for the page's settings."""
    clock = get_cascades(workspace).clock
    cascade = get_selected_cascade(workspace)
    moment = get_moment(workspace, cascade)
    question = ForecastQuestion(cascade.adoptions, moment, get_horizon(workspace, moment), cascade.data_end, clock)
    try:
        format_moment(clock, question.target_time)
    except OverflowError:
        raise InputError(
            ParameterName("now"), " plus ", ParameterName("horizon"), " is after the year 9999.", code="out_of_range"
        ) from None

    forecaster = build_forecaster_input(workspace, moment)
    now = _build_moment_input(clock, moment)
    horizon_line = f"horizon = {question.horizon!r}  # {clock.format_duration(question.horizon)}"
    horizon = SnippetValue(question.horizon, "horizon", [horizon_line])
    size = forecaster.call_method("predict_size", cascade.call, horizon, now=now)
    fan = forecaster.call_method("predict_sizes", cascade.call, list_fan_horizons(question.horizon), now=now)
    ranking = forecaster.call_method("rank_adopters", cascade.call, now=now)
    return ForecastCalls(
        question=question,
        size=size.assign_to("size").as_job("Forecasting the size"),
        fan=fan.as_job("Forecasting the curve"),
        ranking=ranking.assign_to("ranking").as_job("Ranking the next adopters"),
        record=EngineCall(
            engine.evaluate_forecasts,
            (get_history_input(workspace), workspace.network_input),
            {"until": now},
            variable="record",
            label="Testing the forecasts on earlier cascades",
            shared=_is_sample(workspace),
        ),
    )


def find_example_cascade(workspace: Workspace, moment: float) -> str | None:
    """Return the name of a cascade that has the history that `moment` lacks, or None if no cascade has it."""
    arguments = (build_forecaster_input(workspace, moment), moment)
    return workspace.run(EngineCall(find_cascade_with_history, arguments, label="Finding a cascade with a history"))


def get_horizon(workspace: Workspace, moment: float) -> float:
    if text := workspace.get_settings(ForecastSettings).horizon_text.strip():
        return read_duration(get_cascades(workspace).clock, "horizon", text)
    return get_default_horizon(get_forecaster(workspace).history, moment)


def _build_moment_input(clock: TimeScale, moment: float) -> SnippetValue[float]:
    return SnippetValue(moment, "moment", [f"moment = {moment!r}  # {format_moment(clock, moment)}"])


def get_history_input(workspace: Workspace) -> Expression[Cascades] | Expression[RepostLog]:
    """Prefer the log, which has the cascades' texts."""
    return workspace.cascades_input if workspace.dataset.log is None else workspace.log_input


def _is_sample(workspace: Workspace) -> bool:
    return workspace.dataset.sample is not None
