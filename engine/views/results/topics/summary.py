"""Summaries, node colorings and tables of topics."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.labels import REAL_LABELS, DeferredText, LabelFormatter
from engine.data.network import Network
from engine.formatting import format_count, format_list, quote_text
from engine.topics.topics import InferredTopicMix, Topics
from engine.views.palette import get_topic_color
from engine.views.scene import Coloring, NodeGroup

COMMUNITY_TOPICS_CAVEAT = "These interests are derived from the network's communities, not from any text."


class TopicProfile(NamedTuple):
    """The display text that characterizes one topic."""

    top_words: str
    typical_nodes: str
    exemplar: str


def build_topic_coloring(names: Sequence[str], main_topics: IntArray) -> Coloring:
    labels = [DeferredText(partial(_format_topic, topic, name)) for topic, name in enumerate(names)]
    return Coloring([NodeGroup(label, get_topic_color(topic)) for topic, label in enumerate(labels)], main_topics)


def _format_topic(topic: int, name: str, formatter: LabelFormatter) -> str:
    return formatter.format_topic(topic, name)


def quote_topic(topics: Topics, topic: int, formatter: LabelFormatter) -> str:
    """Return the name of the topic at index `topic`, in quotation marks."""
    return quote_text(formatter.format_topic(topic, topics.names[topic]))


def format_top_words(topics: Topics, topic: int, count: int, formatter: LabelFormatter) -> str:
    """Return those of the topic's `count` top words that `formatter` permits, separated by commas."""
    return ", ".join(formatter.filter_words(topics.top_words(topic, count))) if topics.origin == "text" else ""


def describe_topics(topics: Topics, formatter: LabelFormatter) -> str:
    if topics.origin != "text":
        return f"{format_count(topics.k, 'topic')}, one for each large community. {COMMUNITY_TOPICS_CAVEAT}"
    shares = topics.interests.mean(axis=0)
    largest_topic = quote_topic(topics, int(shares.argmax()), formatter)
    sentences = [
        f"LDA found {topics.k} topics, as asked, in the text of {format_count(int(topics.has_text.sum()), 'node')}.",
        f"The largest is {largest_topic}, with {shares.max():.0%} of their interest.",
    ]
    if topics.neighbor_imputed_count:
        node_count = format_count(topics.neighbor_imputed_count, "node")
        sentences.append(f"Interests for {node_count} without usable text are imputed from neighbors.")
    if topics.mean_imputed_count:
        node_count = format_count(topics.mean_imputed_count, "node")
        sentences.append(f"The mean is imputed for {node_count} with no path to any text.")
    return " ".join(sentences)


def describe_exemplar(network: Network, topics: Topics, topic: int) -> str:
    """Return the most typical node's sentence with the most top words, or name the hub of a community."""
    if topics.column is None:
        weighted_degrees = network.to_symmetric_adjacency().sum(axis=1)
        hub = int(np.where(topics.main_topics == topic, weighted_degrees, -1).argmax())
        return f"Highest weighted degree: {quote_text(network.labels[hub])}"
    text = network.nodes[topics.column].iloc[topics.typical_nodes(topic, 1)].fillna("").item()
    words = topics.top_words(topic)
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", str(text)[:20_000])
    exemplar = max(sentences, key=lambda sentence: sum(word in sentence[:200].lower() for word in words)).strip()
    return quote_text(exemplar, 200) if exemplar else ""


def build_topic_profiles(network: Network, topics: Topics) -> list[TopicProfile]:
    return [
        TopicProfile(
            top_words=format_top_words(topics, topic, 10, REAL_LABELS),
            typical_nodes=format_list([network.labels[node] for node in topics.typical_nodes(topic, 4)]),
            exemplar=describe_exemplar(network, topics, topic),
        )
        for topic in range(topics.k)
    ]


def describe_message_mix(topics: Topics, item: InferredTopicMix, formatter: LabelFormatter) -> str:
    """Return the main topics of a message's mix, with the words that were matched and ignored."""
    unknown = f" Ignored: {format_list([quote_text(word) for word in item.unknown], 8)}." if item.unknown else ""
    words = formatter.format_text(f", from {format_list([quote_text(word) for word in item.known], 8)}.{unknown}", ".")
    return f"Read as {_format_main_shares(topics, item, formatter)}{words}"


def _format_main_shares(topics: Topics, mix: FloatArray, formatter: LabelFormatter) -> str:
    main_topics = [topic for rank, topic in enumerate(np.argsort(-mix)[:3]) if rank == 0 or mix[topic] >= 0.1]
    return format_list([f"{mix[topic]:.0%} {quote_topic(topics, topic, formatter)}" for topic in main_topics])


def build_topic_table(topics: Topics, formatter: LabelFormatter) -> pd.DataFrame:
    names = [formatter.format_topic(topic, name) for topic, name in enumerate(topics.names)]
    table = pd.DataFrame({"Topic": names, "Share": topics.interests.mean(axis=0)})
    if topics.origin == "text":
        table["Top words"] = [format_top_words(topics, topic, 10, formatter) for topic in range(topics.k)]
    return table


def build_interest_table(network: Network, topics: Topics) -> pd.DataFrame:
    table = REAL_LABELS.build_node_table(network, np.arange(network.n_nodes))
    table["Main topic"] = pd.array(topics.names, dtype="str").take(topics.main_topics)
    return table.join(pd.DataFrame(topics.interests, columns=get_interest_columns(topics)))


def get_interest_columns(topics: Topics) -> tuple[str, ...]:
    """Return the column name of each topic. The number prevents a collision with a column such as "Id"."""
    return tuple(f"{topic + 1}. {name}" for topic, name in enumerate(topics.names))
