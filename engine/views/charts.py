"""Helpers shared by all Plotly charts. The page or report that displays a chart supplies its theme."""

import html

import plotly.graph_objects as go


def create_figure(x_title: str, y_title: str, height: int = 340) -> go.Figure:
    """Return an empty figure with axis titles and a horizontal legend above the plot."""
    return go.Figure(
        layout={
            "template": {},
            "height": height,
            "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
            "font": {"size": 14},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "xaxis": {"title": {"text": escape_label(x_title)}, "automargin": True},
            "yaxis": {"title": {"text": escape_label(y_title)}, "automargin": True},
        }
    )


def escape_label(text: str) -> str:
    """Escape `text` so that Plotly does not interpret HTML tags, `%{…}` templates or LaTeX in it.

    >>> escape_label("<b>100%{x}")
    '&lt;b&gt;100&#37;{x}'
    """
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def to_rgba(color: str, opacity: float = 0.2) -> str:
    """Convert a `#rrggbb` color to a CSS `rgba()` color.

    >>> to_rgba("#ff0000")
    'rgba(255,0,0,0.2)'
    """
    red, green, blue = bytes.fromhex(color.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"
