"""The chart of a lesson, with a font size that suits a projector."""

from collections.abc import Collection, Mapping

import pandas as pd
import plotly.graph_objects as go

from engine.views.charts import create_figure, to_rgba
from engine.views.palette import OTHER

VIEW_HEIGHT = 470
_FONT = {"size": 18}
_MARKER_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def build_lesson_chart(
    table: pd.DataFrame,
    colors_by_column: Mapping[str, str],
    y_title: str,
    selected_row: int,
    dashed_columns: Collection[str] = (),
) -> go.Figure:
    """Plot each column in `colors_by_column` against the first column of `table`, and shade `selected_row`."""
    figure = create_figure(table.columns[0], y_title, VIEW_HEIGHT)
    for (column, color), symbol in zip(colors_by_column.items(), _MARKER_SYMBOLS, strict=False):
        figure.add_scatter(
            x=table.iloc[:, 0].tolist(),
            y=table[column].tolist(),
            name=column,
            mode="lines+markers",
            line={"color": color, "width": 4, "dash": "dot" if column in dashed_columns else "solid"},
            marker={"symbol": symbol, "size": 12},
        )
    figure.add_shape(type="rect", x0=selected_row - 0.3, x1=selected_row + 0.3, y0=0, y1=1, yref="paper", layer="below")
    figure.update_shapes(fillcolor=to_rgba(OTHER, 0.25), line_width=0)
    axis_style = {"tickfont": _FONT, "title": {"font": _FONT}, "fixedrange": True}
    return figure.update_layout(
        xaxis={**axis_style, "type": "category"}, yaxis={**axis_style, "rangemode": "tozero"}, legend={"font": _FONT}
    )
