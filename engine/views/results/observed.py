"""The summary text, the scene and the searchable index of observed cascades."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.data.cascade import UNKNOWN, Cascade
from engine.data.cascades import Cascades
from engine.data.labels import LabelFormatter
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.formatting import format_count, format_list, quote_text
from engine.views.results.network import quote_nodes
from engine.views.scene import Scene

_TIME_PREPOSITIONS = {"steps": "at time", "date": "on", "time of day": "at"}  # By `TimeScale.kind`.
_SEARCHED_COLUMNS = ("Cascade", "First node", "Start", "Text")


def describe_observed_cascade(cascade: Cascade, formatter: LabelFormatter) -> str:
    """Return the summary of an observed cascade: its first nodes, its size and its duration."""
    network = cascade.network
    start_time = float(cascade.times[0])
    duration = float(cascade.times[-1]) - start_time
    sources = quote_nodes(network, network.get_indices(cascade.sources), formatter)
    origin = f"with {format_list(sources, max_count=2)}" if sources else "in the network"
    preposition = "in" if cascade.clock.is_years else _TIME_PREPOSITIONS[cascade.clock.kind]
    start = f"{preposition} {cascade.clock.format_time(start_time)}"
    size = f"{len(cascade):,} of {format_count(network.n_nodes, 'node')}"
    period = f" in {cascade.clock.format_duration(duration)}" if duration > 0 else ""
    summary = f"First seen {origin} {start}, it reached {size}{period}."
    if cascade.outside:
        summary += f" It also reached {cascade.outside:,} that the network lacks."
    return summary


def list_observed_caveats(cascade: Cascade, log: RepostLog | None) -> list[str]:
    """Return a sentence for each thing that the data leaves unknown about `cascade`."""
    caveats = ["The data may have missed an earlier start."]
    if log is not None:
        original_posts = log.find_original_posts(cascade)
        first_posts = original_posts[original_posts["time"] == cascade.times[0]]
        if (first_posts["kind"] == "inferred").any():
            caveats.append("The first post is not in the log: its author and its time come from its reposts.")
        if len(original_posts) > 1:
            caveats.append(
                f"{len(original_posts):,} nodes joined with a post of their own, so it may have several sources."
            )
    unknown_parent_count = int((cascade.parents == UNKNOWN).sum())
    if log is not None and log.credits_original:
        caveats.append("The log credits only original authors, so the real route is unknown and none is drawn.")
    elif unknown_parent_count:
        nodes = format_count(unknown_parent_count, "node")
        caveats.append(f"The data does not say who passed it to {nodes}, so no route is drawn to them.")
    if cascade.network.is_inferred:
        caveats.append("The links are inferred from the cascades, this one included, so they do not show its route.")
    return caveats


def build_observed_scene(cascade: Cascade, log: RepostLog | None) -> Scene:
    """Return the scene that replays `cascade`."""
    posts = build_post_lookup(log, cascade.network, cascade)
    return Scene(cascade=cascade, autoplay=True, zoom_to_highlight=True, posts=posts)


def build_post_lookup(
    log: RepostLog | None, network: Network, cascade: Cascade | None = None
) -> Callable[[int], list[str]] | None:
    """Return a function from a node index to its dated posts, or None without a `log`.

    The post with which the node joined `cascade` comes first.
    """
    if log is None:
        return None

    def get_posts(node: int) -> list[str]:
        adoption_times = [] if cascade is None else cascade.times[cascade.nodes == node].tolist()
        posts = sorted(log.get_user_posts(network.ids[node]), key=lambda post: post[0] not in adoption_times)
        return [f"{log.cascades.clock.format_time(time)} · {text}" for time, text in posts]

    return get_posts


def build_cascade_index(cascades: Cascades, network: Network, log: RepostLog | None) -> pd.DataFrame:
    """Return a row for each cascade, in descending order of its size in `network`."""
    first_rows = cascades.indptr[:-1]
    last_rows = cascades.indptr[1:] - 1
    first_ids = np.array(cascades.node_ids, object)[cascades.nodes[first_rows]]
    first_indices = network.get_indices(first_ids)
    first_labels = np.where(first_indices < 0, first_ids, np.array(network.labels, object)[first_indices])
    table = pd.DataFrame(
        {
            "Cascade": pd.array(cascades.names, dtype="str"),
            "Nodes": cascades.sizes,
            "In the network": cascades.sizes_in(network),
            "First node": pd.array(first_labels, dtype="str"),
            "Start": cascades.clock.to_column(cascades.times[first_rows]),
            "End": cascades.clock.to_column(cascades.times[last_rows]),
        }
    )
    if log is not None:
        first_texts = log.posts.drop_duplicates("original").set_index("original")["text"]
        table["Text"] = first_texts.reindex(table["Cascade"]).array
    return table.sort_values("In the network", ascending=False, kind="stable", ignore_index=True)


def search_cascade_index(table: pd.DataFrame, query: str) -> pd.DataFrame:
    """Return the rows of a cascade index in which every word of `query` occurs, ignoring case."""
    columns = [table[name].astype("str") for name in _SEARCHED_COLUMNS if name in table]
    is_match = np.ones(len(table), bool)
    for word in set(query.split()):
        is_match &= np.logical_or.reduce([column.str.contains(word, case=False, regex=False) for column in columns])
    return table[is_match]


def format_cascade_labels(table: pd.DataFrame) -> dict[str, str]:
    """Return a unique one-line label for each row of a cascade index, by cascade name."""
    texts = table["Text"] if "Text" in table else [""] * len(table)
    labels = {}
    for name, size, first_node, text in zip(table["Cascade"], table["Nodes"], table["First node"], texts, strict=True):
        excerpt = [quote_text(" ".join(text.split()))] if text else []
        labels[name] = " · ".join([f"{format_count(size, 'node')} from {first_node}", *excerpt, name])
    return labels
