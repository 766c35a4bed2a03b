"""Reading of a network from an edge table, an adjacency matrix or a graph file, with an optional node table."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.links import Links
from engine.data.network import Network
from engine.io.columns.selection import OptionalColumn
from engine.io.formats.files import (
    TableFile,
    TableInput,
    as_table_file,
    attribute_errors_to,
    get_file_name,
    load_content,
)
from engine.io.formats.graphs.parsed_graph import ParsedGraph
from engine.io.formats.graphs.registry import parse_graph
from engine.io.formats.limits import MAX_LINKS
from engine.io.formats.signatures import FileFormat
from engine.io.formats.tables import parse_table, read_table
from engine.io.formats.text_table import TextTable
from engine.io.formats.workbooks import Workbook
from engine.io.readers.edge_lists import EdgeList, convert_edge_table, convert_graph
from engine.io.readers.matrices import parse_adjacency_matrix
from engine.io.readers.nodes import NODE_SHEET_ALIASES, join_node_table
from engine.progress import Progress, report_progress

EDGE_SHEET_ALIASES = ("edges", "links", "ties", "edgelist", "edge list", "connections")


def read_network(
    edges: TableInput,
    nodes: TableInput | None = None,
    *,
    directed: bool | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: OptionalColumn = None,
    header: bool | None = None,
    node_id: str | None = None,
    loose_ids: bool = False,
    progress: Progress = None,
) -> Network:
    """Read a network from an edge table, an adjacency matrix or a graph file.

    Options that are not given are detected. A link from u to v means that u can influence v.

    Parameters
    ----------
    edges : path, binary file object, TableFile or DataFrame
        The links. The format is detected from the content.
    nodes : path, binary file object, TableFile or DataFrame, optional
        A table of node attributes, or of posts.
    directed : bool, optional
        Whether the links are directed. By default, they are if the file indicates a direction.
    source, target : str, optional
        The endpoint columns of `edges`.
    weight : str or False, optional
        The weight column of `edges`. False ignores weights.
    header : bool, optional
        Whether the first row of `edges` holds column names.
    node_id : str, optional
        The id column of `nodes`.
    loose_ids : bool, default False
        Whether to match `nodes` to `edges` regardless of letter case, a leading @ or a trailing .0.
    progress : callable, optional
        Called with the completed fraction.

    Returns
    -------
    Network
        The network. Its `report` lists what was skipped, merged or assumed.

    Raises
    ------
    InputError
        If a file cannot be read, or if no id in `nodes` matches `edges`.

    Examples
    --------
    >>> network = read_network(pd.DataFrame({"follower": ["ben"], "followee": ["ana"]}))
    >>> list(network.to_networkx().edges), network.directed
    ([('ana', 'ben')], True)
    """
    report_progress(progress, 0)
    with attribute_errors_to(edges):
        parsed, node_sheet = _parse_edge_input(edges, header, expected_columns=(source, target, weight))
        report_progress(progress, 0.3)
        if isinstance(parsed, TextTable) and not (source or target):
            parsed = parse_adjacency_matrix(parsed) or parsed
        if isinstance(parsed, ParsedGraph):
            edge_list = convert_graph(parsed, edges, directed, weight)
        else:
            edge_list = convert_edge_table(parsed, source, target, directed, weight)
        del parsed  # releases the text before the network is built
        pa.default_memory_pool().release_unused()
        report_progress(progress, 0.6)
    if node_sheet is not None:
        edge_list = _add_node_table(edge_list, node_sheet, None, loose_ids)
    if nodes is not None:
        edge_list = _add_node_table(edge_list, nodes, node_id, loose_ids)
    report_progress(progress, 0.8)
    with attribute_errors_to(edges):
        network = Network.from_links(
            edge_list.ids.to_pylist(),
            Links(edge_list.endpoints[:, 0], edge_list.endpoints[:, 1], edge_list.weights),
            directed=edge_list.directed,
            nodes=edge_list.node_attributes,
            diagnostics=edge_list.diagnostics,
            lines=edge_list.line_numbers,
            file=edge_list.file_name,
            sheet=edge_list.sheet,
        )
    report_progress(progress, 1)
    return network


def _parse_edge_input(
    edges: TableInput, header: bool | None, expected_columns: Iterable[object]
) -> tuple[TextTable | ParsedGraph, TableFile | None]:
    """Return the table or graph in `edges`, and its sheet of nodes if it is a workbook that has one."""
    if isinstance(edges, pd.DataFrame):
        return read_table(edges, MAX_LINKS), None
    content = load_content(edges, MAX_LINKS)
    if graph := parse_graph(content):
        graph.diagnostics = content.diagnostics
        graph.file_name = get_file_name(edges)
        return graph, None
    table = parse_table(
        content, edges, MAX_LINKS, header=header, expected_columns=expected_columns, sheet_aliases=EDGE_SHEET_ALIASES
    )
    if content.format is not FileFormat.EXCEL:
        return table, None
    workbook = Workbook(content.data)
    table.directed = workbook.is_directed()
    node_sheet = workbook.find_sheet(NODE_SHEET_ALIASES)
    if node_sheet is None or not workbook.has_data_rows(node_sheet):
        return table, None
    return table, TableFile(as_table_file(edges).file, sheet=node_sheet)


def _add_node_table(edge_list: EdgeList, file: TableInput, node_id: str | None, loose_ids: bool) -> EdgeList:
    """Return `edge_list` with the nodes, node order and attributes of the node table in `file`."""
    ids, attributes, diagnostics = join_node_table(file, node_id, edge_list.ids, loose_ids)
    new_indices = pc.index_in(edge_list.ids, ids).to_numpy()
    if edge_list.node_attributes is not None:
        new_names = {name: f"{name} (network file)" for name in attributes.columns}
        existing_attributes = edge_list.node_attributes.rename(columns=new_names)
        attributes = attributes.join(existing_attributes.set_axis(pd.Index(new_indices)))
    return replace(
        edge_list,
        ids=ids,
        endpoints=new_indices[edge_list.endpoints],
        diagnostics=[*diagnostics, *edge_list.diagnostics],
        node_attributes=attributes,
    )
