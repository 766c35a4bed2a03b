"""A self-contained HTML report, which embeds only the data that it displays."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from engine.data.labels import REAL_LABELS, LabelFormatter, render_text
from engine.data.network import Network
from engine.errors import InputError
from engine.graph.layout import Layout
from engine.views.charts import to_rgba
from engine.views.player.page import player_fragment, player_page
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.section import Section

MAX_TABLE_ROWS = 25
_PLAYER_HEIGHT = 480
_PSEUDONYM_NOTICE = (
    "Nodes have random pseudonyms, and topics have numbers. File names, typed text and the Python code are left out. "
    "The links, the times and the wording of any posts may still reveal who is who."
)
_GRAY = "#808080"  # legible on light and dark backgrounds
_TRANSPARENT = "rgba(0,0,0,0)"
_AXIS_STYLE = {"gridcolor": to_rgba(_GRAY, 0.2), "zerolinecolor": to_rgba(_GRAY, 0.4)}


def build_html_report(
    title: str,
    network: Network,
    layout: Layout,
    sections: Sequence[Section],
    *,
    formatter: LabelFormatter = REAL_LABELS,
    include_text: bool = False,
) -> str:
    """Build an HTML document that opens offline.

    Parameters
    ----------
    title : str
        The document's title.
    network : Network
        The network of the sections' scenes.
    layout : Layout
        The node positions.
    sections : sequence of Section
        The results to include.
    formatter : LabelFormatter, default=REAL_LABELS
        If it is a `Pseudonymizer`, every section must have been built with it. The report then omits `title` and the
        code, which can contain file names, ids and typed text.
    include_text : bool, default=False
        Whether to embed each node's posts and columns.

    Returns
    -------
    str
        The document. Save it as UTF-8.
    """
    pseudonymizer = formatter if isinstance(formatter, Pseudonymizer) else None
    if pseudonymizer and any(section.formatter is not pseudonymizer for section in sections):
        raise InputError(
            "A section was not built with this Pseudonymizer, so it may contain real names. Build it again.",
            code="formatter_mismatch",
        )
    title = formatter.format_text(title, "Headwater report")
    stylesheet = files("engine.views.report").joinpath("report.css").read_text("utf-8")
    body = [f"<style>{stylesheet}</style>", f"<h1>{escape(title)}</h1>"]
    if pseudonymizer:
        body.append(_render_caption(_PSEUDONYM_NOTICE))
    if any(section.figures for section in sections):
        body.append(f"<script>{get_plotlyjs()}</script>")
    for section in sections:
        player_html = ""
        if section.scene is not None:
            scene = replace(section.scene, autoplay=False)
            player_html = player_fragment(
                network, layout, scene, height=_PLAYER_HEIGHT, pseudonymizer=pseudonymizer, include_text=include_text
            )
        body.append(_render_section(section, player_html, formatter, include_code=pseudonymizer is None))
    return player_page("\n".join(body), title)


def _render_section(section: Section, player_html: str, formatter: LabelFormatter, *, include_code: bool) -> str:
    parts = [
        f"<h2>{escape(section.title)}</h2>",
        f'<p class="summary">{escape(section.summary)}</p>',
        player_html,
        _render_caption(" ".join(render_text(caveat, formatter) for caveat in section.caveats)),
        *map(_render_figure, section.figures),
    ]
    if section.table is not None and len(section.table):
        parts.append(_render_table(section.table, section.percent_columns))
    if include_code and section.code_lines:
        code = escape("\n".join(["import engine", *section.code_lines]))
        parts.append(f"<details><summary>The settings and the seed, in Python</summary><pre>{code}</pre></details>")
    return f"<section>{''.join(parts)}</section>"


def _render_caption(text: str) -> str:
    return f'<p class="caption">{escape(text)}</p>'


def _render_table(table: pd.DataFrame, percent_columns: Sequence[str]) -> str:
    rows = table.head(MAX_TABLE_ROWS).astype(object)
    for column in rows.columns.intersection(list(percent_columns)):
        rows[column] = rows[column].map("{:.1%}".format, na_action="ignore")
    html = rows.to_html(index=False, border=0, na_rep="", float_format="{:,.2f}".format)
    if len(table) > MAX_TABLE_ROWS:
        html += _render_caption(f"The first {MAX_TABLE_ROWS} rows.")
    return html


def _render_figure(figure: go.Figure) -> str:
    themed_figure = go.Figure(figure)
    themed_figure.update_layout(paper_bgcolor=_TRANSPARENT, plot_bgcolor=_TRANSPARENT, font_color=_GRAY)
    themed_figure.update_xaxes(_AXIS_STYLE)
    themed_figure.update_yaxes(_AXIS_STYLE)
    return str(themed_figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))
