"""A result in the form that both a page and a report display."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import pandas as pd
import plotly.graph_objects as go

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.views.scene import Scene


@dataclass(frozen=True, eq=False)
class Section:
    """One result, as text, a graph view, charts and a table.

    Parameters
    ----------
    title : str
        The heading in a report.
    summary : str
        The result in a few sentences.
    caveats : sequence of str, default=()
        Assumptions and limitations.
    scene : Scene, optional
        The content of the graph view.
    figures : sequence of plotly.graph_objects.Figure, default=()
        The charts.
    table : DataFrame, optional
        The result's values.
    percent_columns : sequence of str, default=()
        The columns of `table` that hold fractions, which are displayed as percentages.
    code_lines : sequence of str, default=()
        Python code that reproduces the result.
    formatter : LabelFormatter, default=REAL_LABELS
        The formatter that produced the node labels, topic names and free text in the other fields.
    """

    title: str
    summary: str
    _: KW_ONLY
    caveats: Sequence[str] = ()
    scene: Scene | None = None
    figures: Sequence[go.Figure] = ()
    table: pd.DataFrame | None = None
    percent_columns: Sequence[str] = ()
    code_lines: Sequence[str] = ()
    formatter: LabelFormatter = REAL_LABELS
