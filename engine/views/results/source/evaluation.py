"""Locator evaluations as text, charts and tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.formatting import format_count
from engine.source.estimate import DEFAULT_LEVEL
from engine.source.evaluation.backtest import MIN_CASCADE_COUNT, MIN_CASCADE_SIZE, SourceBacktest
from engine.source.evaluation.metrics import LocatorEvaluation, compute_wilson_interval
from engine.source.learned.locator import LEARNED_KEY
from engine.source.learned.model import MIN_CASE_COUNT
from engine.views.charts import create_figure
from engine.views.palette import get_topic_color
from engine.views.results.source.estimate import METHOD_TITLES
from engine.views.section import Section

_MARKER_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "star", "triangle-down", "hexagon")
_REFERENCE_COLOR = "#8a8a8a"
_ACCURACY_COLUMNS = {1: "Top-1 accuracy", 5: "Top-5 accuracy"}
_COVERAGE_COLUMN = "Coverage"
_CHANCE_COLUMN = "Top 1 by chance"
_PERCENT_COLUMNS = (*_ACCURACY_COLUMNS.values(), _COVERAGE_COLUMN)


def build_accuracy_section(evaluation: LocatorEvaluation, size: int, code_lines: Sequence[str] = ()) -> Section:
    """Return the section for an evaluation on cascades of `size` nodes, in which some method gives probabilities."""
    return Section(
        "How often the source is found in simulated cascades",
        _describe_accuracy(evaluation, size),
        caveats=[evaluation.assumption, "Real cascades follow no model so closely, so expect lower accuracy on them."],
        figures=[_build_distance_chart(evaluation), _build_calibration_chart(evaluation)],
        table=_build_metrics_table(evaluation),
        percent_columns=_PERCENT_COLUMNS,
        code_lines=code_lines,
    )


def build_backtest_section(result: SourceBacktest, has_link_times: bool, code_lines: Sequence[str] = ()) -> Section:
    """Return the section for a backtest. `has_link_times` means that the network was derived from the cascades."""
    caveats = [describe_coverage(result), f"Tests cascades with {MIN_CASCADE_SIZE} or more nodes in the network."]
    if result.no_first_poster:
        skipped = format_count(result.no_first_poster, "cascade")
        caveats.append(f"Left out {skipped} with no single first poster in the network.")
    if _get_leading_method(result) == LEARNED_KEY:
        caveats.append(
            "The learned method saw only what precedes each cascade, so it skips the earliest ones, and it ranks the "
            "adopters outside the network too. Its accuracy here averages over the whole period; the Locate tab gives "
            "that of the model for one moment."
        )
    else:
        caveats.append(
            f"Testing the learned method takes {MIN_CASCADE_COUNT} cascades that each follow {MIN_CASE_COUNT} others."
        )
    caveats.append(f"The model-based methods: {result.trials.assumption}")
    if has_link_times:
        caveats.append("Each cascade was located on links from before it began.")
    caveats.append("The first poster need not be the true origin.")
    table = _build_metrics_table(result.trials)
    counts = result.trials.rows.groupby("method", sort=False).size()
    table.insert(1, "Cascades", counts.to_numpy())
    table.insert(2, _CHANCE_COLUMN, [result.chance(1, method) for method in counts.index])
    return Section(
        "How often the first poster is found in observed cascades",
        describe_backtest(result),
        caveats=caveats,
        figures=[_build_distance_chart(result.trials), _build_calibration_chart(result.trials)],
        table=table,
        percent_columns=(*_PERCENT_COLUMNS, _CHANCE_COLUMN),
        code_lines=code_lines,
    )


def _describe_accuracy(evaluation: LocatorEvaluation, size: int) -> str:
    method = evaluation.probabilistic_methods[0]
    metrics = evaluation.summary().loc[method]
    return (
        f"In {format_count(evaluation.cascade_count, 'simulated cascade')} of {size:,} nodes, the "
        f"{METHOD_TITLES[method]} method ranked the source first {metrics['top_1']:.0%} of the time. Its "
        f"{DEFAULT_LEVEL:.0%} credible set held the source {metrics['coverage']:.0%} of the time, with "
        f"{metrics['set_size']:,.0f} nodes on average."
    )


def _get_leading_method(result: SourceBacktest) -> str:
    """Return the method that answers for a real snapshot, if enough history precedes it."""
    return LEARNED_KEY if (result.trials.rows["method"] == LEARNED_KEY).any() else result.method


def describe_backtest(result: SourceBacktest, method: str | None = None) -> str:
    """Compare `method` with a random choice, and name any method that was significantly better than both."""
    method = method or _get_leading_method(result)
    summary = result.trials.summary()
    accuracies = summary["top_1"]
    count = int((result.trials.rows["method"] == method).sum())
    chance = result.chance(1, method)
    sentences = [
        f"With the times hidden, the {method.replace('_', ' ')} method named the first poster in "
        f"{accuracies[method]:.0%} of {format_count(count, 'observed cascade')}, where a random choice would in "
        f"{chance:.0%}.",
        "That is better than chance."
        if result.beats_chance(method)
        else "That shows no skill: do not rely on it here.",
    ]
    best_method = str(accuracies.idxmax())
    if summary["top_1_low"][best_method] > max(summary["top_1_high"][method], chance):
        sentences.append(f"{METHOD_TITLES[best_method]} did better, with {accuracies[best_method]:.0%}.")
    return " ".join(sentences)


def describe_coverage(result: SourceBacktest) -> str:
    """State the coverage and the size of each method's credible sets."""
    summary = result.trials.summary()
    items = [
        f"{METHOD_TITLES[method]}, {summary['coverage'][method]:.0%} of the time with "
        f"{summary['set_size'][method]:,.1f} nodes on average"
        for method in reversed(result.trials.probabilistic_methods)
    ]
    return f"How often the {DEFAULT_LEVEL:.0%} sets held the first poster: {'; '.join(items)}."


def _get_trace_style(method: str) -> dict[str, object]:
    """Return the color and marker of `method`, which are the same in every chart."""
    index = list(METHOD_TITLES).index(method)
    return {
        "mode": "lines+markers",
        "line": {"color": get_topic_color(index)},
        "marker": {"symbol": _MARKER_SYMBOLS[index % len(_MARKER_SYMBOLS)], "size": 8},
    }


def _build_distance_chart(evaluation: LocatorEvaluation) -> go.Figure:
    """Plot the cumulative distribution of the distance error, as in Figure 1 of Zang et al."""
    figure = create_figure("Hops from the top-ranked node to the source", "Cascades within that distance", height=380)
    fractions = evaluation.within_hops()
    for method in fractions.columns:
        title = METHOD_TITLES[method]
        figure.add_scatter(x=fractions.index, y=fractions[method], name=title, **_get_trace_style(method))
    return figure.update_layout(yaxis={"tickformat": ".0%", "range": [0, 1.03]}, xaxis={"tickformat": "d"})


def _build_calibration_chart(evaluation: LocatorEvaluation) -> go.Figure:
    figure = create_figure("Level of the credible set", "Cascades in which it held the source", height=380)
    reference_line = {"color": _REFERENCE_COLOR, "dash": "dash"}
    figure.add_scatter(x=[0, 1], y=[0, 1], name="Perfect calibration", mode="lines", line=reference_line)
    for method in evaluation.probabilistic_methods:
        count = int((evaluation.rows["method"] == method).sum())
        coverage = evaluation.calibration(method)
        low, high = np.transpose([compute_wilson_interval(round(fraction * count), count) for fraction in coverage])
        figure.add_scatter(
            x=coverage.index,
            y=coverage,
            name=f"{METHOD_TITLES[method]}, 95% interval",
            error_y={"array": high - coverage, "arrayminus": coverage - low, "thickness": 1},
            **_get_trace_style(method),
        )
    return figure.update_layout(xaxis={"tickformat": ".0%"}, yaxis={"tickformat": ".0%", "range": [0, 1.03]})


def _build_metrics_table(evaluation: LocatorEvaluation) -> pd.DataFrame:
    summary = evaluation.summary()
    columns = {"Method": [METHOD_TITLES[method] for method in summary.index]}
    for rank, title in _ACCURACY_COLUMNS.items():
        bounds = zip(summary[f"top_{rank}_low"], summary[f"top_{rank}_high"], strict=True)
        columns[title] = summary[f"top_{rank}"].tolist()
        columns[f"95% interval, top {rank}"] = [f"{low:.0%} to {high:.0%}" for low, high in bounds]
    columns["Mean hops"] = summary["hops"].round(1).tolist()
    columns[_COVERAGE_COLUMN] = summary["coverage"].tolist()
    return pd.DataFrame(columns)
