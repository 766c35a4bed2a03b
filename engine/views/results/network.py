"""Text summaries and tables of a network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.arrays import IntArray
from engine.data.cascades import Cascades
from engine.data.diagnostics import Diagnostic
from engine.data.labels import LabelFormatter
from engine.data.network import Network, format_link_count
from engine.data.ratings import Ratings
from engine.data.reposts import RepostLog
from engine.formatting import format_count, format_list, quote_text
from engine.graph.layout import read_stored_positions

_DIAGNOSTIC_KINDS = ("matched", "skipped", "merged", "assumed")


def describe_network(network: Network) -> str:
    """Return the node count, the link count and the direction of `network`."""
    size = f"{format_count(network.n_nodes, 'node')} and {format_link_count(network)}"
    if network.is_inferred and not network.n_edges:
        return f"{size}. The cascades support no link: that needs the same nodes to adopt in order several times."
    return f"{size}. {network.describe_direction()}."


def describe_attached_data(
    network: Network, ratings: Ratings | None, cascades: Cascades | None, log: RepostLog | None
) -> str:
    """Describe the data that was loaded with `network`. Return "" if there is none."""
    counts = []
    if log is not None:
        counts.append(format_count(int((log.posts["kind"] != "inferred").sum()), "post"))
    if ratings:
        counts.append(format_count(len(ratings), "rating"))
    if cascades:
        counts.append(format_count(len(cascades), "observed cascade"))
    sentences = []
    if counts:
        sentences.append(f"With {format_list(counts)}.")
    if log is not None and log.credits_original:
        sentences.append("Reposts credit the original author, so their real route is unknown.")
    if read_stored_positions(network) is not None:
        sentences.append("Node positions come from the columns x and y.")
    return " ".join(sentences)


def group_diagnostics(diagnostics: Sequence[Diagnostic]) -> dict[str, list[Diagnostic]]:
    """Group `diagnostics` under a heading for each kind. Drop their locations if all are from one file and sheet."""
    if len({diagnostic.location for diagnostic in diagnostics} - {""}) == 1:
        diagnostics = [replace(diagnostic, file="", sheet="") for diagnostic in diagnostics]
    groups = {kind: [diagnostic for diagnostic in diagnostics if diagnostic.kind == kind] for kind in _DIAGNOSTIC_KINDS}
    return {kind.capitalize(): group for kind, group in groups.items() if group}


def quote_node(network: Network, node: int, formatter: LabelFormatter) -> str:
    """Return the label of the node at index `node`, in quotation marks."""
    return quote_text(formatter.format_node(network, node))


def quote_nodes(network: Network, nodes: IntArray, formatter: LabelFormatter) -> list[str]:
    """Return the quoted labels of an unordered set of nodes."""
    order = formatter.argsort_nodes(network, nodes, np.zeros(len(nodes)))
    return [quote_node(network, node, formatter) for node in nodes[order].tolist()]


def build_node_table(network: Network) -> pd.DataFrame:
    """Return the id, degree and attributes of each node, in descending order of degree."""
    endpoints = np.concatenate([network.links.tails, network.links.heads])
    table = pd.DataFrame(
        {"Id": pd.array(network.ids, dtype="str"), "Degree": np.bincount(endpoints, minlength=network.n_nodes)}
    )
    new_names = {name: f"{name} (yours)" for name in table.columns}
    attributes = network.nodes.reset_index(drop=True).rename(columns=new_names)
    return table.join(attributes).sort_values("Degree", ascending=False, kind="stable")
