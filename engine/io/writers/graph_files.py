"""Export of a network as a graph file, for programs such as Gephi and Cytoscape."""

from collections.abc import Mapping
from itertools import batched
from pathlib import Path
from typing import Any

import pandas as pd

from engine.data.network import Network
from engine.errors import Argument, InputError
from engine.formatting import quote_text
from engine.graph.layout import Layout
from engine.io.formats.files import get_file_name
from engine.io.writers.graph_xml import NodeColumns, generate_gexf, generate_graphml
from engine.io.writers.output import OutputFile, open_output
from engine.progress import Progress, report_progress

_LINE_GENERATORS = {"gexf": generate_gexf, "graphml": generate_graphml}
_LINES_PER_PROGRESS_REPORT = 1_000


def write_network(
    network: Network,
    file: OutputFile,
    *,
    format: str | None = None,
    columns: Mapping[str, Any] | pd.DataFrame | None = None,
    layout: Layout | None = None,
    progress: Progress = None,
) -> None:
    """Write a network's links, weights and node attributes as GEXF or GraphML.

    Parameters
    ----------
    network : Network
        The network.
    file : path or binary file object
        The destination. If the write fails, an existing file at the path is unchanged.
    format : {"gexf", "graphml"}, optional
        By default, the suffix of the file name.
    columns : mapping or DataFrame, optional
        Additional node attributes by name. Each is a Series or mapping by id, or a sequence in the order of
        `network.ids`. An existing attribute of the same name becomes "name (yours)".
    layout : Layout, optional
        Positions to write as the attributes "x" and "y".
    progress : callable, optional
        Called with the completed fraction.

    Raises
    ------
    InputError
        If the format is unknown, a column does not fit the network, or the file cannot be written.

    Examples
    --------
    >>> import io, networkx as nx
    >>> file = io.BytesIO()
    >>> write_network(Network.from_networkx(nx.path_graph(2)), file, format="graphml", columns={"time": {"1": 2.5}})
    >>> nx.parse_graphml(file.getvalue()).nodes["1"]
    {'time': 2.5}
    """
    format = format or Path(get_file_name(file)).suffix.removeprefix(".")
    data = serialize_network(network, format, columns=columns, layout=layout, progress=progress)
    with open_output(file) as stream:
        stream.write(data)


def serialize_network(
    network: Network,
    format: str,
    *,
    columns: Mapping[str, Any] | pd.DataFrame | None = None,
    layout: Layout | None = None,
    progress: Progress = None,
) -> bytes:
    """Return the bytes that `write_network` writes."""
    generate_lines = _LINE_GENERATORS.get(format.lower())
    if generate_lines is None:
        raise InputError(
            "The format must be GEXF or GraphML. End the file name with .gexf or .graphml, or set ",
            Argument("format"),
            ".",
            code="unknown_format",
        )
    node_columns = _collect_node_columns(network, columns, layout)
    expected_line_count = 1 + network.n_nodes + network.n_edges
    lines = ['<?xml version="1.0" encoding="UTF-8"?>']
    for batch in batched(generate_lines(network, node_columns), _LINES_PER_PROGRESS_REPORT, strict=False):
        report_progress(progress, min(1, len(lines) / expected_line_count))
        lines += batch
    return "\n".join([*lines, ""]).encode(errors="replace")


def _collect_node_columns(
    network: Network, columns: Mapping[str, Any] | pd.DataFrame | None, layout: Layout | None
) -> NodeColumns:
    """Return the network's attributes, renamed to avoid collisions, followed by `columns` and the positions."""
    added_values = {} if columns is None else {str(name): values for name, values in columns.items()}
    if layout is not None:
        network.validate_fingerprint(layout.fingerprint, "The layout")
        added_values |= {"x": layout.positions[:, 0], "y": layout.positions[:, 1]}
    added_columns = {name: _format_column(network, name, values) for name, values in added_values.items()}
    existing_columns: NodeColumns = {}
    for name, values in network.nodes.items():
        unique_name = str(name)
        while unique_name in added_columns or unique_name in existing_columns:
            unique_name += " (yours)"
        existing_columns[unique_name] = _format_column(network, unique_name, values)
    return existing_columns | added_columns


def _format_column(network: Network, name: str, values: Any) -> list[str]:
    if isinstance(values, Mapping | pd.Series):
        value_by_id = dict(values.items())
        value_by_index = dict(zip(network.require_indices(value_by_id).tolist(), value_by_id.values(), strict=True))
        values = [value_by_index.get(index) for index in range(network.n_nodes)]
    elif len(values) != network.n_nodes:
        raise InputError(
            f"The column {quote_text(name)} must have a value for each of the {network.n_nodes:,} nodes, or map ids "
            f"to values; got {len(values):,} values.",
            code="column_length_mismatch",
            parameters=["columns"],
        )
    return ["" if pd.isna(value) is True else str(value) for value in values]
