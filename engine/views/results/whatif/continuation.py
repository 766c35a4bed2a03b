"""The text and the chart that relate a continued cascade to its size forecast and to the recorded data."""

import pandas as pd
import plotly.graph_objects as go

from engine.errors import InputError
from engine.forecast.question import ForecastQuestion
from engine.formatting import format_count, format_probability
from engine.views.charts import create_figure, escape_label
from engine.views.palette import INFECTED
from engine.views.results.forecast.size import add_recorded_curve, format_moment, get_axis_title, to_axis_values
from engine.views.results.whatif.charts import get_line_style
from engine.views.results.whatif.formatting import format_mean
from engine.views.section import Section
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.continuation_fit import ContinuationFit
from engine.whatif.scenario import Calibration

REPOST_LINKS_CAVEAT = "The links are the reposts from before this moment. A route that nobody had taken is unknown."
INFERRED_LINKS_CAVEAT = "The links are inferred from the adoptions before this moment, and may not be real contacts."


def build_unsupported_section(fit: ContinuationFit, error: InputError) -> Section:
    """Return why the data supports no effect, with the forecast and the recorded growth."""
    return Section(
        "What if",
        f"This data cannot show what an intervention would change. {error}",
        caveats=[f"{describe_forecast(fit)} {describe_recorded_growth(fit.question)}"],
        figures=[build_continuation_chart(fit)],
    )


def describe_forecast(fit: ContinuationFit) -> str:
    """Return the size at the moment, and the forecast growth or the reason that there is none."""
    question = fit.question
    size = len(question.prefix)
    text = f"By {format_moment(question.clock, question.moment)} it had {format_count(size, 'adopter')}."
    if fit.forecast is None:
        reason = "" if fit.link_error is None else f" {fit.fit_error}"
        return f"{text} There is too little history for a size forecast.{reason}"
    return (
        f"{text} The size forecast is {format_mean(fit.forecast.median - size)} more in the next "
        f"{question.clock.format_duration(question.horizon)} (90% interval {fit.forecast.low - size:,.0f} to "
        f"{fit.forecast.high - size:,.0f})."
    )


def describe_recorded_growth(question: ForecastQuestion) -> str:
    """Return the recorded growth within the horizon, or up to the end of the data if that is earlier."""
    growth = question.count_adopters(question.target_time) - len(question.prefix)
    if question.data_end >= question.target_time:
        return f"The data shows {growth:,} more by {format_moment(question.clock, question.target_time)}."
    data_end = format_moment(question.clock, question.data_end)
    return f"The data ends at {data_end}, before the horizon, with {growth:,} more."


def describe_calibration(fit: ContinuationFit, calibration: Calibration) -> str:
    """Return how the scenario without interventions was made to agree with the forecast."""
    assert fit.link_share is not None
    low, high = map(format_probability, fit.link_share.interval)
    return (
        f"The strength and the background are calibrated so that “No action” matches the size forecast. In "
        f"{fit.link_share.cascade_count:,} earlier cascades, links explain {format_probability(fit.link_share.value)} "
        f"({low} to {high}) of such growth beyond chance. Here {format_mean(calibration.background_count)} further "
        "adopters are background: they arrive at a constant rate, and no intervention affects them."
    )


def list_link_caveats(fit: ContinuationFit) -> list[str]:
    """Return a sentence on the origin of the links, if they were derived from cascades."""
    if not fit.network.is_derived:
        return []
    return [INFERRED_LINKS_CAVEAT if fit.network.is_inferred else REPOST_LINKS_CAVEAT]


def build_continuation_chart(fit: ContinuationFit, comparison: ScenarioComparison | None = None) -> go.Figure:
    """Return the recorded adopters by date, with the forecast and the mean of each scenario of `comparison`."""
    question = fit.question
    clock = question.clock
    size = len(question.prefix)
    figure = create_figure("Year" if clock.is_years else get_axis_title(clock), "Adopters")
    start_time = max(float(question.adoptions["time"].iloc[0]), question.moment - question.horizon)
    end_time = max(min(question.data_end, question.target_time), start_time)
    add_recorded_curve(figure, question, start_time, end_time, "Recorded", INFECTED)
    if comparison is not None and comparison.deadline:
        for index, name in enumerate(comparison.names):
            curve = comparison.get_curve(index)
            curve = pd.concat([curve, curve.tail(1).assign(time=comparison.deadline)])
            figure.add_scatter(
                x=to_axis_values(clock, question.moment + question.horizon * curve["time"] / comparison.deadline),
                y=size + curve["mean"],
                name=escape_label(name),
                mode="lines",
                line=get_line_style(index),
            )
    if forecast := fit.forecast:
        figure.add_scatter(
            x=to_axis_values(clock, [question.target_time]),
            y=[forecast.median],
            error_y={"array": [forecast.high - forecast.median], "arrayminus": [forecast.median - forecast.low]},
            name="Forecast, 90% interval",
            mode="markers",
            marker={"color": get_line_style(0)["color"], "size": 9},
        )
    if clock.kind == "time of day":
        figure.update_xaxes(tickformat="%H:%M", hoverformat="%H:%M:%S")
    return figure.update_yaxes(rangemode="tozero").update_layout(showlegend=True)
