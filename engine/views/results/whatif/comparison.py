"""The section, the charts and the table of a `ScenarioComparison`."""

import pandas as pd
import plotly.graph_objects as go

from engine.views.charts import create_figure, escape_label
from engine.views.results.whatif.assumptions import list_assumptions, list_continuation_assumptions
from engine.views.results.whatif.charts import add_band, build_size_histogram, get_line_style
from engine.views.results.whatif.comparison_summary import describe_comparison
from engine.views.results.whatif.continuation import build_continuation_chart, describe_recorded_growth
from engine.views.results.whatif.formatting import MEAN_COLUMN_LABELS, format_outcome_label, format_time_unit
from engine.views.results.whatif.strength_fit import list_background_caveats
from engine.views.section import Section
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.continuation_fit import ContinuationFit
from engine.whatif.strength_fit import StrengthFit

_CHANGE_COLUMN_LABELS = {"change": "Change", "change_low": "Change, CI low", "change_high": "Change, CI high"}
_COUNT_COLUMN_LABELS = MEAN_COLUMN_LABELS | {"p5": "5th percentile", "median": "Median", "p95": "95th percentile"}


def build_comparison_section(comparison: ScenarioComparison, fit: StrengthFit | None) -> Section:
    """Return the summary, assumptions, charts and table of `comparison`, whose model comes from `fit` if given."""
    caveats = list_assumptions(comparison.scenarios, comparison.deadline, fit)
    if fit is not None and comparison.scenarios[0].background is not None:
        caveats += list_background_caveats(fit)
    return Section(
        "What if",
        describe_comparison(comparison, fit),
        caveats=caveats,
        figures=[build_outcome_chart(comparison), build_curve_chart(comparison, fit)],
        table=build_comparison_table(comparison),
        percent_columns=tuple(_CHANGE_COLUMN_LABELS.values()),
    )


def build_continuation_section(comparison: ScenarioComparison, fit: ContinuationFit) -> Section:
    """Return the section of a `comparison` that continues an observed cascade, beside its recorded growth."""
    # The distribution of the runs is omitted: it is conditional on one fit, and far narrower than the forecast's.
    quantile_labels = [label for name, label in _COUNT_COLUMN_LABELS.items() if name not in MEAN_COLUMN_LABELS]
    return Section(
        "What if",
        f"{describe_comparison(comparison, None)} {describe_recorded_growth(fit.question)}",
        caveats=list_continuation_assumptions(comparison.scenarios[0], fit),
        figures=[build_continuation_chart(fit, comparison)],
        table=build_comparison_table(comparison).drop(columns=quantile_labels),
        percent_columns=tuple(_CHANGE_COLUMN_LABELS.values()),
    )


def build_outcome_chart(comparison: ScenarioComparison) -> go.Figure:
    """Return a histogram of the outcomes of each scenario."""
    outcomes_by_name = dict(zip(comparison.names, comparison.outcomes, strict=True))
    x_title = format_outcome_label(comparison.scenarios[0], comparison.goal)
    return build_size_histogram(outcomes_by_name, x_title, "Share of runs")


def build_curve_chart(comparison: ScenarioComparison, fit: StrengthFit | None) -> go.Figure:
    """Return the mean outcome of each scenario over time, with a band that contains 90% of the runs."""
    time_labels = {"step" if scenario.model.discrete_time else "time" for scenario in comparison.scenarios}
    x_title = " or ".join(sorted(time_labels)).capitalize() + format_time_unit(fit)
    figure = create_figure(x_title, format_outcome_label(comparison.scenarios[0], comparison.goal))
    curves = [comparison.get_curve(index) for index in range(len(comparison.scenarios))]
    end_time = max(curve["time"].iloc[-1] for curve in curves)
    for index, (name, curve) in enumerate(zip(comparison.names, curves, strict=True)):
        # Repeat the last row, so that every curve extends to `end_time`.
        padded_curve = curve.iloc[[*range(len(curve)), -1]]
        times = [*curve["time"], end_time]
        line_style = get_line_style(index)
        add_band(figure, times, padded_curve["low"], padded_curve["high"], line_style["color"])
        figure.add_scatter(x=times, y=padded_curve["mean"], name=escape_label(name), mode="lines", line=line_style)
    return figure.update_layout(legend_title_text="Mean and 90% of runs")


def build_comparison_table(comparison: ScenarioComparison) -> pd.DataFrame:
    """Return `comparison.to_frame()` with display labels and rounded counts."""
    labels = {"scenario": "Scenario"} | _CHANGE_COLUMN_LABELS | _COUNT_COLUMN_LABELS
    table = comparison.to_frame().reset_index().round(dict.fromkeys(_COUNT_COLUMN_LABELS, 1))
    return table[list(labels)].rename(columns=labels)
