"""A size forecast as text and as a fan chart, beside what the data records."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from engine.data.time_scale import TimeScale
from engine.forecast.question import ForecastQuestion
from engine.forecast.size.predictor import SizeForecast
from engine.formatting import format_count, format_probability
from engine.views.charts import create_figure, to_rgba
from engine.views.palette import ACCENT, INFECTED, OTHER

_FAN_POINT_COUNT = 16
_MAX_CURVE_POINT_COUNT = 1_000
_AXIS_TITLES = {"steps": "Time (steps)", "date": "Date (UTC)", "time of day": "Time of day"}  # by `TimeScale.kind`


def format_moment(clock: TimeScale, time: float) -> str:
    """Return `time` as a noun phrase. A step keeps all its digits, so that a user can type it.

    >>> format_moment(TimeScale(), 1995.0), format_moment(TimeScale("date"), 86_400)
    ('time 1995', '1970-01-02')
    """
    return f"time {time:.12g}" if clock.kind == "steps" and not clock.is_years else clock.format_time(time)


def describe_size_forecast(question: ForecastQuestion, size: SizeForecast) -> str:
    """Return the sentence with the forecast size, its interval and the probability of doubling."""
    return (
        f"From {format_count(size.current_size, 'adopter')} at {format_moment(question.clock, question.moment)}, "
        f"expect about {size.median:,.0f} by {format_moment(question.clock, question.target_time)} "
        f"(90% interval {size.low:,.0f} to {size.high:,.0f}); "
        f"the probability of doubling is {format_probability(size.doubling_probability)}."
    )


def describe_size_outcome(question: ForecastQuestion, size: SizeForecast) -> str:
    """Return what the data records at the target time. A count at the end of the data is only a lower bound."""
    data_end = format_moment(question.clock, question.data_end)
    count = question.count_adopters(question.target_time)
    if question.data_end <= question.moment:
        return f"The data ends at {data_end}, so what happened next is unknown."
    if question.data_end < question.target_time:
        comparison = ", already above the interval" if count > size.high else ""
        return (
            f"The data ends at {data_end}, before the horizon, with {format_count(count, 'adopter')}{comparison}. "
            "The cascade may have grown further."
        )
    position = "below" if count < size.low else "above" if count > size.high else "inside"
    return f"What happened: the data records {format_count(count, 'adopter')} by then, {position} the interval."


def list_fan_horizons(horizon: float) -> list[float]:
    """Return ascending horizons that end at `horizon`, and are densest at the start, where growth is fastest."""
    return [horizon * (index / _FAN_POINT_COUNT) ** 2 for index in range(1, _FAN_POINT_COUNT + 1)]


def build_fan_chart(question: ForecastQuestion, forecasts: Sequence[SizeForecast]) -> go.Figure:
    """Return the curve so far, the fan of `forecasts`, and the recorded curve as far as the data goes."""
    clock = question.clock
    figure = create_figure(get_axis_title(clock), "Adopters", height=320)
    add_recorded_curve(figure, question, float(question.adoptions["time"].iloc[0]), question.moment, "So far", INFECTED)

    x = to_axis_values(clock, [question.moment, *(question.moment + size.horizon for size in forecasts)])
    values = np.array([[forecasts[0].current_size] * 3, *([size.low, size.median, size.high] for size in forecasts)])
    # Each horizon is forecast separately, and a size cannot fall. This direction keeps the values at the last horizon.
    low, median, high = np.minimum.accumulate(values[::-1])[::-1].round(1).T
    band = {"x": x, "mode": "lines", "line": {"width": 0, "color": ACCENT}, "legendgroup": "interval"}
    figure.add_scatter(y=low, name="Lower bound", showlegend=False, **band)
    figure.add_scatter(y=high, name="90% interval", fill="tonexty", fillcolor=to_rgba(ACCENT), **band)
    figure.add_scatter(x=x, y=median, name="Forecast", mode="lines", line={"color": ACCENT, "dash": "dash"})

    if question.data_end > question.moment:
        end = min(question.data_end, question.target_time)
        name = "What happened" if end == question.target_time else "What happened, until the data ends"
        add_recorded_curve(figure, question, question.moment, end, name, OTHER)
    if clock.kind == "time of day":
        figure.update_xaxes(tickformat="%H:%M", hoverformat="%H:%M:%S")
    return figure.update_yaxes(rangemode="tozero").update_layout(legend_traceorder="normal")


def add_recorded_curve(
    figure: go.Figure, question: ForecastQuestion, start: float, end: float, name: str, color: str
) -> None:
    """Add the recorded number of adopters from `start` to `end`, as steps."""
    times = question.adoptions["time"].to_numpy()
    inner_times = np.unique(times[(times > start) & (times < end)])
    curve_times = np.array([start, *inner_times[:: len(inner_times) // _MAX_CURVE_POINT_COUNT + 1], end])
    figure.add_scatter(
        x=to_axis_values(question.clock, curve_times),
        y=np.searchsorted(times, curve_times, side="right"),
        name=name,
        mode="lines" if start < end else "markers",
        line={"color": color, "shape": "hv", "width": 2.5},
    )


def get_axis_title(clock: TimeScale) -> str:
    return "Year" if clock.is_years else _AXIS_TITLES[clock.kind]


def to_axis_values(clock: TimeScale, times: ArrayLike) -> np.ndarray:
    values = np.asarray(times, np.float64)
    if clock.kind == "steps":
        return values
    return np.round(values * 1_000 / clock.ticks_per_second).astype(np.int64).astype("datetime64[ms]")
