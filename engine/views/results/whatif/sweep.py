"""The summary, the chart and the table of a `SweepResult`."""

from numbers import Real

import pandas as pd
import plotly.graph_objects as go

from engine.views.charts import create_figure
from engine.views.palette import ACCENT, INFECTED, SEQUENTIAL_COLORS
from engine.views.results.whatif.charts import add_band
from engine.views.results.whatif.formatting import (
    MEAN_COLUMN_LABELS,
    format_mean,
    format_outcome_label,
    mark_if_unfitted,
)
from engine.whatif.strength_fit import StrengthFit
from engine.whatif.sweep import SweepResult

_CHART_HEIGHT = 350
_COUNT_COLUMN_LABELS = MEAN_COLUMN_LABELS | {"p10": "10th percentile", "median": "Median", "p90": "90th percentile"}


def describe_sweep(result: SweepResult, fit: StrengthFit | None) -> str:
    """Return the tipping point, if there is one, and the range of the mean outcome."""
    model = result.scenario.model
    means = result.table["mean"]
    outcome_label = format_outcome_label(result.scenario, result.goal).lower()
    mean_range = f"The mean runs from {format_mean(means.min())} to {format_mean(means.max())} {outcome_label}."
    if not model.terminates:
        summary = f"{mean_range} {model.title} never dies out, so it has no tipping point."
    elif not result.tipping_points:
        summary = f"{mean_range} These runs show no sharp tipping point."
    else:
        summary = f"{_describe_tipping_points(result)} {mean_range}"
    return mark_if_unfitted(summary, result.scenario, fit)


def describe_sweep_method(result: SweepResult, run_count: int) -> str:
    """Return how the points and the tipping point were estimated."""
    text = f"Each point has {run_count} runs. At a tipping point, runs differ most."
    has_background = result.scenario.background is not None or result.scenario.background_rate > 0
    if has_background and result.scenario.model.terminates:
        text += " It is located on runs without the background adopters, which the curve includes."
    return text


def build_sweep_chart(result: SweepResult) -> go.Figure:
    """Return a curve for a sweep of one parameter, or a heat map for two."""
    return _build_curve(result) if len(result.parameters) == 1 else _build_heat_map(result)


def build_sweep_table(result: SweepResult) -> pd.DataFrame:
    """Return `result.table` with display labels and rounded counts."""
    labels = {name: parameter.label for name, parameter in result.parameters.items()} | _COUNT_COLUMN_LABELS
    table = result.table.round(dict.fromkeys(_COUNT_COLUMN_LABELS, 1))
    return table[list(labels)].rename(columns=labels)


def _describe_tipping_points(result: SweepResult) -> str:
    labels = [parameter.label.lower() for parameter in result.parameters.values()]
    low = min(result.tipping_points.values())
    high = max(result.tipping_points.values())
    location = f"{low:.2g}" if low == high else f"{low:.2g} to {high:.2g}, depending on {labels[1]}"
    location += _describe_scaled_parameter(result)
    return f"Cascades tip between dying and taking off where {labels[0]} is about {location}."


def _describe_scaled_parameter(result: SweepResult) -> str:
    """Convert the tipping point of a sweep over "strength" to the model's own parameter, if that is one number."""
    model = result.scenario.model
    name = model.strength_parameters[0]
    value = getattr(model, name)
    if list(result.parameters) != ["strength"] or result.tipping_point is None or not isinstance(value, Real):
        return ""
    parameter = model.get_parameters()[name]
    return f" (“{parameter.label}” is then {min(float(value) * result.tipping_point, parameter.high):.2g})"


def _build_curve(result: SweepResult) -> go.Figure:
    [(name, parameter)] = result.parameters.items()
    table = result.table
    figure = create_figure(parameter.label, format_outcome_label(result.scenario, result.goal), _CHART_HEIGHT)
    add_band(figure, table[name], table["p10"], table["p90"], ACCENT)
    figure.add_scatter(x=table[name], y=table["mean"], name="Mean and 80% of runs", line_color=ACCENT)
    if result.tipping_point is not None:
        figure.add_scatter(
            x=[result.tipping_point, result.tipping_point],
            y=[0, table["p90"].max()],
            mode="lines",
            line={"color": INFECTED, "dash": "dash"},
            name="Tipping point",
        )
    return figure.update_layout(showlegend=True)


def _build_heat_map(result: SweepResult) -> go.Figure:
    x_name, y_name = result.parameters
    figure = create_figure(result.parameters[x_name].label, result.parameters[y_name].label, _CHART_HEIGHT)
    grid = result.table.pivot(index=y_name, columns=x_name, values="mean")
    colorbar = {"title": {"text": format_outcome_label(result.scenario, result.goal), "side": "right"}}
    figure.add_heatmap(x=grid.columns, y=grid.index, z=grid, colorscale=SEQUENTIAL_COLORS, colorbar=colorbar)
    tipping_points = result.tipping_points
    figure.add_scatter(
        x=list(tipping_points.values()),
        y=list(tipping_points),
        mode="markers",
        marker={"color": "white", "size": 10, "symbol": "diamond", "line": {"color": "black", "width": 1}},
        name="Tipping point",
    )
    return figure.update_layout(showlegend=bool(tipping_points))
