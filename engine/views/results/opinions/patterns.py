"""The summary, charts and table of `explore_opinions`."""

import math

import pandas as pd
import plotly.graph_objects as go

from engine.formatting import format_count
from engine.opinion.analysis.patterns import OpinionPatterns
from engine.opinion.history import MIN_ITEM_RATINGS
from engine.views.charts import create_figure
from engine.views.palette import ACCENT, NEGATIVE, POSITIVE
from engine.views.results.opinions.formatting import build_error_bars, format_small_probability

HEADINGS = {
    "friends": "Friends who had rated",
    "mostly_negative": "Mostly negative",
    "cases": "Exposures",
    "chance": "Rating probability",
    "low": "95% low",
    "high": "95% high",
}
PERCENT_COLUMNS = (HEADINGS["chance"], HEADINGS["low"], HEADINGS["high"])


def describe_patterns(patterns: OpinionPatterns) -> str:
    """Return whether negative ratings by friends are associated with fewer further ratings."""
    if math.isnan(patterns.drop.value):
        return "Hardly anyone had mostly negative friends, so this data cannot tell the effect of negative ratings."
    rates = (
        f"When most of the friends who rated an item were negative, {format_small_probability(patterns.when_negative)} "
        f"of people went on to rate it. Otherwise, with as many friends, "
        f"{format_small_probability(patterns.otherwise)} did."
    )
    if patterns.drop.low > 0:
        return f"Negative ratings are associated with fewer further ratings. {rates}"
    if patterns.drop.high < 0:
        return f"Negative ratings are associated with more further ratings here. {rates}"
    return f"This data shows no clear effect of negative ratings. {rates}"


def list_pattern_caveats(patterns: OpinionPatterns) -> list[str]:
    """Return the scope and the limits of `patterns`."""
    items = format_count(int(patterns.by_negative_share["items"].sum()), "item")
    return [
        f"From the {items} with {MIN_ITEM_RATINGS} or more ratings. Error bars are 95% confidence intervals over "
        "items; a bar without one rests on too few. These are associations: a poor item may draw both negative "
        "ratings and few ratings."
    ]


def build_popularity_chart(patterns: OpinionPatterns) -> go.Figure:
    """Plot the mean rating count against the fraction of negative ratings (Garg, King and Lyu 2012, Figure 1)."""
    table = patterns.by_negative_share
    figure = create_figure("Share of an item's ratings that are negative", "Mean number of ratings")
    figure.add_bar(
        x=table["share"],
        y=table["ratings"],
        width=0.09,
        error_y=build_error_bars(table["ratings"], table["low"], table["high"]),
        marker_color=ACCENT,
        customdata=table["items"],
        hovertemplate="%{y:.1f} ratings, over %{customdata:,} items<extra></extra>",
    )
    return figure.update_xaxes(tickformat=".0%", range=[0, 1]).update_yaxes(rangemode="nonnegative")


def build_rate_chart(patterns: OpinionPatterns) -> go.Figure:
    """Plot the probability of a rating against the number of friends who rated, by their majority opinion."""
    figure = create_figure("Friends who had rated the item", HEADINGS["chance"])
    series = ((False, "Half or more positive", POSITIVE, ""), (True, "Mostly negative", NEGATIVE, "/"))
    for mostly_negative, name, color, hatch in series:
        rows = patterns.by_friends[patterns.by_friends["mostly_negative"] == mostly_negative]
        figure.add_bar(
            name=name,
            x=rows["friends"],
            y=rows["chance"],
            error_y=build_error_bars(rows["chance"], rows["low"], rows["high"]),
            marker={"color": color, "pattern": {"shape": hatch, "fillmode": "overlay"}},
            customdata=rows["cases"],
            hovertemplate="%{y:.2%} of %{customdata:,} exposures<extra></extra>",
        )
    return figure.update_xaxes(type="category").update_yaxes(tickformat="~%")


def build_pattern_table(patterns: OpinionPatterns) -> pd.DataFrame:
    """Return `patterns.by_friends` with display headings."""
    return patterns.by_friends.rename(columns=HEADINGS)
