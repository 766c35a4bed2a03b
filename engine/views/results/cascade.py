"""The summary text and the table of a cascade."""

import numpy as np
import pandas as pd

from engine.arrays import IntArray
from engine.data.cascade import SOURCE, Cascade
from engine.data.labels import LabelFormatter
from engine.formatting import format_count, format_list
from engine.topics.topics import Topics
from engine.views.results.network import quote_nodes
from engine.views.results.topics.summary import quote_topic

_MAX_NAMED_SOURCES = 2


def describe_cascade(cascade: Cascade, topics: Topics | None, formatter: LabelFormatter) -> str:
    """Return the summary of a simulated cascade: its size, its opinions and, given `topics`, its dominant topic."""
    sources = cascade.nodes[cascade.parents == SOURCE]
    sentences = [_describe_size(cascade, sources, formatter)]
    if cascade.signed:
        sentences.append(_describe_opinions(cascade))
    if topics is not None and len(cascade) > len(sources):
        sentences.append(_describe_dominant_topic(cascade, topics, formatter))
    return " ".join(sentences)


def _describe_size(cascade: Cascade, sources: IntArray, formatter: LabelFormatter) -> str:
    if len(sources) <= _MAX_NAMED_SOURCES:
        origin = format_list(quote_nodes(cascade.network, sources, formatter))
    else:
        origin = f"{len(sources):,} sources"
    if len(cascade) == len(sources):
        return f"In this run it reached nobody beyond {origin}."
    end_time = float(cascade.times[-1])
    if cascade.discrete_time:
        duration = f"in {cascade.clock.format_duration(end_time)}"
    else:
        duration = f"by time {cascade.clock.format_time(end_time)}"
    network_size = format_count(cascade.network.n_nodes, "node")
    return f"In this run it spread from {origin} to {len(cascade):,} of {network_size} {duration}."


def _describe_opinions(cascade: Cascade) -> str:
    positive_count = int((cascade.opinions > 0).sum())
    inhibited_count = len(cascade.inhibited)
    inhibition = f"; negative opinions inhibited {inhibited_count:,} more" if inhibited_count else ""
    return f"{positive_count:,} liked it and {len(cascade) - positive_count:,} did not{inhibition}."


def _describe_dominant_topic(cascade: Cascade, topics: Topics, formatter: LabelFormatter) -> str:
    topic = int(np.bincount(topics.main_topics[cascade.nodes]).argmax())
    has_topic = topics.main_topics == topic
    return (
        f"{has_topic[cascade.nodes].mean():.0%} of them have {quote_topic(topics, topic, formatter)} as their main "
        f"topic, against {has_topic.mean():.0%} of the network."
    )


def describe_size_distribution(sizes: IntArray) -> str:
    """Return a sentence with the median and the central 90% of the cascade `sizes` of many runs."""
    low, median, high = np.quantile(sizes, [0.05, 0.5, 0.95], method="nearest").tolist()
    return f"Over {len(sizes):,} such runs, the median size was {median:,}, and 90% reached {low:,} to {high:,} nodes."


def build_cascade_table(cascade: Cascade, formatter: LabelFormatter) -> pd.DataFrame:
    """Return a row for each infected node, then one for each inhibited node with the start time of its inhibition."""
    network = cascade.network
    inhibition_times = cascade.inhibition_times
    inhibited_nodes = inhibition_times.index.to_numpy()
    table = formatter.build_node_table(network, np.concatenate([cascade.nodes, inhibited_nodes]))
    times = np.concatenate([cascade.times, inhibition_times])
    table[cascade.time_label] = cascade.clock.to_column(times)
    # A Series of the infected nodes' values aligns with the first rows, and leaves the inhibited rows missing.
    if (cascade.parents >= 0).any():
        parents = [formatter.format_node(network, node) if node >= 0 else None for node in cascade.parents.tolist()]
        table["Reached by"] = pd.Series(parents, dtype="str")
    if cascade.signed:
        table["Opinion"] = pd.Series(np.where(cascade.opinions > 0, "positive", "negative"), dtype="str")
        table["State"] = np.where(table.index < len(cascade), "active", "inhibited")
    infected_rows = formatter.argsort_nodes(network, cascade.nodes, cascade.times)
    inhibited_rows = len(cascade) + formatter.argsort_nodes(network, inhibited_nodes, inhibition_times.to_numpy())
    return table.iloc[np.concatenate([infected_rows, inhibited_rows])].reset_index(drop=True)
