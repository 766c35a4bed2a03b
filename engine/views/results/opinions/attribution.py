"""The summary, charts and table of `measure_sway`."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from engine.arrays import IntArray
from engine.data.labels import LabelFormatter
from engine.data.network import Network
from engine.formatting import format_count, format_list, format_probability
from engine.opinion.analysis.attribution import NEGATIVE_COLUMN, POSITIVE_COLUMN, SHUFFLE_COUNT, InfluenceAttribution
from engine.views.charts import create_figure, escape_label
from engine.views.palette import NEGATIVE, POSITIVE
from engine.views.results.network import quote_node

HEADINGS = {
    "praise": "Ratings added (positive)",
    "praise_shuffled": "Shuffled (positive)",
    "praise_seen": "Exposures (positive)",
    "praise_followed": "Followed (positive)",
    "complaints": "Ratings prevented (negative)",
    "complaints_shuffled": "Shuffled (negative)",
    "complaints_seen": "Exposures (negative)",
    "complaints_followed": "Followed (negative)",
}

_CHART_NODE_COUNT = 10
_MAX_LABEL_LENGTH = 30


class _PolarityStyle(NamedTuple):
    label: str
    verb: str
    color: str


_STYLES = {
    POSITIVE_COLUMN: _PolarityStyle("positive ratings", "added", POSITIVE),
    NEGATIVE_COLUMN: _PolarityStyle("negative ratings", "prevented", NEGATIVE),
}


def describe_attribution(network: Network, attribution: InfluenceAttribution, formatter: LabelFormatter) -> str:
    """Return the most influential node of each polarity, and the result of the shuffle test."""
    people = attribution.people
    sentences = [_describe_top_node(network, attribution, column, formatter) for column in _STYLES]
    effective_columns = [column for column in _STYLES if people[column].max() >= 1]
    insignificant = [_STYLES[column].label for column in effective_columns if not attribution.is_significant(column)]
    if insignificant:
        sentences.append(
            f"But the effect of {format_list(insignificant)} is no stronger than with shuffled times, so this may be "
            "shared taste and not influence."
        )
    elif effective_columns:
        fractions = [
            f"{format_probability(attribution.shuffled[column].mean() / people[column].sum())} for "
            f"{_STYLES[column].label}"
            for column in effective_columns
        ]
        sentences.append(
            f"Shuffled times give part of the effect too ({format_list(fractions)}): only the rest suggests influence."
        )
    return " ".join(sentences)


def describe_totals(attribution: InfluenceAttribution) -> list[str]:
    """Return, for each polarity, the total effect and its range with shuffled times."""
    return [
        f"The effects of {style.label} add up to {attribution.people[column].sum():,.0f}, against "
        f"{attribution.shuffled[column].min():,.0f} to {attribution.shuffled[column].max():,.0f} with shuffled times."
        for column, style in _STYLES.items()
    ]


def list_attribution_caveats(attribution: InfluenceAttribution) -> list[str]:
    """Return the definition of an effect, the totals, and the limits of the shuffle test."""
    return [
        "A person's effect is an estimate: how many more, or fewer, ratings LT-PS expects of their friends than "
        f"without that person's ratings. The shuffle test repeats the fit {SHUFFLE_COUNT} times with the times "
        "shuffled within each item, which preserves shared taste (homophily) and removes influence.",
        *describe_totals(attribution),
        "A stronger real effect fits influence, but does not prove it: people with many friends may simply rate early.",
    ]


def build_attribution_chart(
    network: Network, attribution: InfluenceAttribution, column: str, formatter: LabelFormatter
) -> go.Figure:
    """Plot the largest effects in `column`, with real and with shuffled times."""
    style = _STYLES[column]
    nodes = _rank_nodes(network, attribution, column, formatter)[:_CHART_NODE_COUNT]
    rows = attribution.people.iloc[nodes]
    ranks = np.arange(len(nodes))
    figure = create_figure(f"Ratings {style.verb} by their {style.label}", "Person", height=360)
    figure.add_bar(
        name="Real times",
        x=rows[column],
        y=ranks,
        orientation="h",
        marker_color=style.color,
        customdata=rows[f"{column}_seen"],
        hovertemplate="%{x:.1f}, from %{customdata:,} exposures<extra></extra>",
    )
    marker = {"color": "#bbb", "symbol": "diamond", "size": 10, "line": {"color": "#333", "width": 1}}
    figure.add_scatter(name="Shuffled times", x=rows[f"{column}_shuffled"], y=ranks, mode="markers", marker=marker)
    labels = [escape_label(formatter.format_node(network, node)[:_MAX_LABEL_LENGTH]) for node in nodes.tolist()]
    return figure.update_yaxes(tickvals=ranks, ticktext=labels, autorange="reversed", zeroline=False)


def build_attribution_table(
    network: Network, attribution: InfluenceAttribution, formatter: LabelFormatter
) -> pd.DataFrame:
    """Return one row per node with at least one exposure, by descending effect of its positive ratings."""
    people = attribution.people
    exposure_counts = (people[f"{POSITIVE_COLUMN}_seen"] + people[f"{NEGATIVE_COLUMN}_seen"]).to_numpy()
    nodes = _rank_nodes(network, attribution, POSITIVE_COLUMN, formatter)
    nodes = nodes[exposure_counts[nodes] > 0]
    effects = people.iloc[nodes].reset_index(drop=True).round(1).rename(columns=HEADINGS)
    return formatter.build_node_table(network, nodes).join(effects)


def _describe_top_node(
    network: Network, attribution: InfluenceAttribution, column: str, formatter: LabelFormatter
) -> str:
    style = _STYLES[column]
    node = int(_rank_nodes(network, attribution, column, formatter)[0])
    effect = attribution.people[column].iloc[node]
    if effect < 1:
        return f"Nobody's {style.label} {style.verb} as much as one rating."
    exposures = format_count(int(attribution.people[f"{column}_seen"].iloc[node]), "exposure")
    return (
        f"{style.label.capitalize()} from {quote_node(network, node, formatter)} {style.verb} the most ratings: "
        f"about {effect:,.0f}, from {exposures}."
    )


def _rank_nodes(
    network: Network, attribution: InfluenceAttribution, column: str, formatter: LabelFormatter
) -> IntArray:
    """Return every node index, by descending effect in `column`."""
    return formatter.argsort_nodes(network, np.arange(network.n_nodes), -attribution.people[column].to_numpy())
