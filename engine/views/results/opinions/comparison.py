"""The summary, charts and table of `compare_opinions`."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from engine.data.labels import LabelFormatter
from engine.formatting import format_list
from engine.opinion.evaluation.comparison import OpinionComparison
from engine.opinion.registry import METHODS
from engine.views.charts import create_figure, escape_label
from engine.views.palette import get_topic_color
from engine.views.results.opinions.formatting import build_error_bars, format_small_probability

PROTOCOL_TITLES = {"forecast": "Forecast, split by time", "paper": "As in the paper, split by item"}
HEADINGS = {
    "break_even": "Break-even",
    "break_even_low": "95% low",
    "break_even_high": "95% high",
    "behind_best": "Significantly below the best",
    "average_precision": "Average precision",
    "polarity_accuracy": "Polarity accuracy",
}
PERCENT_COLUMNS = tuple(heading for column, heading in HEADINGS.items() if column != "behind_best")

_PROTOCOL_DESCRIPTIONS = {
    "forecast": "Each method is trained up to a date and predicts who rates the frequently rated items during the next "
    "fifth of all ratings, averaged over up to three dates.",
    "paper": "Each method is trained on four fifths of the frequently rated items and tested on the rest. Raters are "
    "scored just before they rated and others at the very end, so this is not a forecast, and it is optimistic.",
}
_MAX_CHART_CATEGORIES = 10
_LINE_DASHES = ("dot", "dash", "solid")


def describe_comparison(comparison: OpinionComparison) -> str:
    """Return which method is best, or that the data cannot tell."""
    table = _sort_by_break_even(comparison)
    break_even = table["break_even"]
    if not break_even.iloc[0]:
        return "This data cannot tell which model is best: none of their top predictions came true."
    leaders = _get_titles(table.index[~table["behind_best"]])
    result = f"{format_small_probability(break_even.iloc[0])} of its top predictions came true"
    if len(leaders) > 1:
        among = "" if len(leaders) == len(table) else f" among {format_list(leaders, max_count=len(leaders))}"
        return f"This data cannot tell which model is best{among}. {leaders[0]} scored highest: {result}."
    if len(table) == 1:
        return f"{leaders[0]} was tested alone: {result}."
    runner_up = f"{format_small_probability(break_even.iloc[1])} for {_get_titles(table.index)[1]}"
    return f"{leaders[0]} is the best model here: {result}, against {runner_up}, the next best."


def list_comparison_caveats(comparison: OpinionComparison) -> list[str]:
    """Return the protocol, the sample sizes and the coverage of `comparison`."""
    best = _sort_by_break_even(comparison).iloc[0]
    return [
        _PROTOCOL_DESCRIPTIONS[comparison.protocol],
        f"Break-even is the precision of as many top predictions as there were real ratings ({best['hits']:,.0f} among "
        f"{best['cases']:,.0f} exposures). Error bars are 95% bootstrap intervals over items.",
        f"Of the real raters, {best['share_with_friend']:.0%} had an earlier friend, and no method here covers the "
        f"others. The leading method predicted {best['polarity_accuracy']:.1%} of the opinions correctly, where always "
        f"predicting positive gets {best['always_positive']:.1%}.",
        str(comparison.report),
    ]


def build_break_even_chart(comparison: OpinionComparison) -> go.Figure:
    """Plot each method's break-even with its confidence interval."""
    table = comparison.table
    figure = create_figure("Method", "Break-even precision")
    colors = [_get_method_color(key) for key in table.index]
    figure.add_bar(x=_get_titles(table.index), marker_color=colors, **_build_bar_arguments(table))
    return figure.update_yaxes(tickformat="~%")


def build_category_chart(comparison: OpinionComparison, formatter: LabelFormatter) -> go.Figure:
    """Plot the break-even in the categories with the most hits (Garg, King and Lyu 2012, Figure 2)."""
    figure = create_figure("Category", "Break-even precision", height=380)
    categories = comparison.by_category.index.unique("category")[:_MAX_CHART_CATEGORIES]
    labels = [escape_label(formatter.format_text(name, f"Category {rank}")) for rank, name in enumerate(categories, 1)]
    for key in comparison.table.index:
        rows = pd.DataFrame(comparison.by_category.xs(key, level="method").loc[categories])
        color = _get_method_color(key)
        figure.add_bar(name=METHODS[key].title, x=labels, marker_color=color, **_build_bar_arguments(rows))
    return figure.update_xaxes(type="category").update_yaxes(tickformat="~%").update_traces(error_y_width=0)


def build_precision_recall_chart(comparison: OpinionComparison) -> go.Figure:
    """Plot each method's precision against recall, on a logarithmic recall axis."""
    figure = create_figure("Recall (share of the real raters found)", "Precision")
    curves = comparison.curves
    for key, dash in zip(curves.columns, cycle(_LINE_DASHES)):
        line = {"color": _get_method_color(key), "dash": dash}
        figure.add_scatter(name=METHODS[key].title, x=curves.index, y=curves[key], mode="lines", line=line)
    ticks = [0.01, 0.03, 0.1, 0.3, 1]
    return figure.update_xaxes(type="log", tickformat="~%", tickvals=ticks).update_yaxes(tickformat="~%")


def build_comparison_table(comparison: OpinionComparison) -> pd.DataFrame:
    """Return one row per method, by descending break-even."""
    table = _sort_by_break_even(comparison)
    result = table[list(HEADINGS)].rename(columns=HEADINGS).reset_index(drop=True)
    result.insert(0, "Method", _get_titles(table.index))
    return result.assign(Description=[METHODS[key].summary for key in table.index])


def _sort_by_break_even(comparison: OpinionComparison) -> pd.DataFrame:
    return comparison.table.sort_values("break_even", ascending=False, kind="stable")


def _get_titles(method_keys: pd.Index) -> list[str]:
    return [METHODS[key].title for key in method_keys]


def _get_method_color(method_key: str) -> str:
    """Assign colors in reverse display order, which is the order of the page's method list."""
    return get_topic_color(list(reversed(METHODS)).index(method_key))


def _build_bar_arguments(table: pd.DataFrame) -> dict[str, object]:
    values = table["break_even"]
    return {
        "y": values,
        "error_y": build_error_bars(values, table["break_even_low"], table["break_even_high"]),
        "yhoverformat": ".1%",
    }
