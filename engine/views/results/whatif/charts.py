"""Chart elements that several what-if results share."""

from collections.abc import Iterable, Mapping

import numpy as np
import plotly.graph_objects as go

from engine.arrays import IntArray
from engine.views.charts import create_figure, escape_label, to_rgba
from engine.views.palette import OTHER, get_topic_color

_DASH_STYLES = ("solid", "dash", "dot", "dashdot")
_BIN_COUNT = 24
_MAX_LINEAR_RATIO = 30  # Sizes that span a larger ratio use logarithmic bins.


def build_size_histogram(sizes_by_label: Mapping[str, IntArray], x_title: str, y_title: str) -> go.Figure:
    """Return overlaid, normalized histograms of `sizes_by_label` on common bins."""
    low = min(int(sizes.min()) for sizes in sizes_by_label.values())
    high = max(int(sizes.max()) for sizes in sizes_by_label.values()) + 1
    # With linear bins, the runs that go extinct early would dominate the chart.
    use_log_scale = low > 0 and high > _MAX_LINEAR_RATIO * low
    create_edges = np.geomspace if use_log_scale else np.linspace
    edges = np.unique(create_edges(low, high, _BIN_COUNT + 1).round())

    figure = create_figure(f"{x_title} (log scale)" if use_log_scale else x_title, y_title)
    for index, (label, sizes) in enumerate(sizes_by_label.items()):
        counts, _ = np.histogram(sizes, edges)
        fractions = counts / len(sizes)
        line_style = get_line_style(index)
        figure.add_scatter(
            x=edges,
            y=[*fractions, fractions[-1]],
            name=escape_label(label),
            mode="lines",
            line=line_style | {"shape": "hv"},
            fill="tozeroy",
            fillcolor=to_rgba(line_style["color"], 0.12),
        )
    if use_log_scale:
        figure.update_xaxes(type="log", dtick="D2", minorloglabels="complete")
    return figure.update_yaxes(tickformat=".0%")


def add_band(figure: go.Figure, x: Iterable[float], low: Iterable[float], high: Iterable[float], color: str) -> None:
    """Shade the area between `low` and `high`, with no legend entry."""
    figure.add_scatter(
        x=[*x, *reversed(list(x))],
        y=[*high, *reversed(list(low))],
        fill="toself",
        fillcolor=to_rgba(color, 0.15),
        mode="none",
        showlegend=False,
        hoverinfo="skip",
    )


def get_line_style(index: int) -> dict[str, str]:
    """Return the color and dash style of the series at `index`. Index 0, the baseline, has the neutral color."""
    color = OTHER if index == 0 else get_topic_color(index - 1)
    return {"color": color, "dash": _DASH_STYLES[index % len(_DASH_STYLES)]}
