"""Parsing of known infection times."""

import re

import pandas as pd

from engine.data.network import Network
from engine.data.time_scale import TimeScale
from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.readers.cascades import read_cascades
from engine.io.readers.node_lists import resolve_node_id

_SEPARATOR = re.compile("[,;\t]")


def parse_unscaled_time(name: str, value: object) -> float:
    """Parse the argument `name` without a time scale: a number is unchanged, and a date becomes Unix seconds."""
    return TimeScale("date").parse_time(name, value)


def read_known_times(network: Network, text: str) -> dict[str, float]:
    """Return times by node id, from lines of an id or name, a comma, semicolon or tab, and a number or date.

    >>> import networkx as nx
    >>> read_known_times(Network.from_networkx(nx.path_graph("ab")), "b, 7\\na; 2.5")
    {'a': 2.5, 'b': 7.0}
    """
    rows = [_split_line(network, line.strip()) for line in text.splitlines() if line.strip()]
    if not rows:
        return {}
    cascades = read_cascades(pd.DataFrame(rows, columns=["node", "time"]).assign(cascade="times"))
    ids = [cascades.node_ids[node] for node in cascades.nodes.tolist()]
    times = dict(zip(ids, cascades.times.tolist(), strict=True))
    for node, time_text in rows:
        if node not in times:
            raise InputError(
                f"The time {quote_text(time_text)} cannot be parsed. Use the same format as the other times.",
                code="invalid_node_time",
                parameters=["times"],
                values={"node": node},
            )
    return times


def _split_line(network: Network, line: str) -> tuple[str, str]:
    """Return the node id and the time text of `line`."""
    splits = [(line[: match.start()].strip(), line[match.end() :].strip()) for match in _SEPARATOR.finditer(line)]
    node, time_text = splits[0] if splits else (line, "")
    # Names and dates may both contain a comma, so split at the first separator that follows a known node.
    for name, remainder in splits:
        node_id = resolve_node_id(network, name)
        if node_id is not None:
            node, time_text = node_id, remainder
            break
    if not time_text:
        raise InputError(
            f"The line {quote_text(line)} has no time. Write a node, a comma, and a number or a date.",
            code="missing_node_time",
            parameters=["times"],
            values={"line": line},
        )
    return node, time_text
