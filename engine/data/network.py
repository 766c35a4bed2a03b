"""The network container: node ids, links and a table of node attributes."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray, freeze_arrays
from engine.data.diagnostics import Diagnostic, DiagnosticReport
from engine.data.link_history import LinkHistory
from engine.data.links import Arcs, Links, build_arcs, clean_links
from engine.errors import InputError, ParameterName
from engine.formatting import format_count, format_list, quote_text

# NetworkX and SciPy are slow to import, so the methods that need them import them on first use.
if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

_NAME_COLUMNS = ("name", "label", "screen_name", "username", "title")


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An immutable network in which a link u → v means that u can influence v.

    Create one with `read_network` or `Network.from_networkx`.

    Attributes
    ----------
    ids : tuple of str
        The node ids. Arrays refer to a node by its index in `ids`.
    links : Links
        The arrays `tails`, `heads` and `weights`, with one entry per link.
    directed : bool
        Whether influence runs only from tail to head.
    diagnostics : tuple of Diagnostic
        What was skipped, merged or assumed while the network was read.
    link_history : LinkHistory or None
        The cascades behind the links, if those are the reposts of a log or are inferred.

    Examples
    --------
    >>> import networkx as nx
    >>> Network.from_networkx(nx.path_graph(3))
    <Network: 3 nodes, 2 undirected links>
    """

    ids: tuple[str, ...]
    links: Links
    directed: bool
    _nodes: pd.DataFrame
    diagnostics: tuple[Diagnostic, ...] = ()
    link_history: LinkHistory | None = None

    @classmethod
    def from_links(
        cls,
        ids: Sequence[str],
        links: Links,
        *,
        directed: bool,
        nodes: pd.DataFrame | None = None,
        diagnostics: Iterable[Diagnostic] = (),
        lines: IntArray | None = None,
        file: str = "",
        sheet: str = "",
    ) -> Network:
        """Build from `links` that may hold duplicates and self-loops. `ids` must be unique, and align with `nodes`."""
        if not len(ids):
            raise InputError("The network has no nodes. Provide at least one link or node.", code="empty_network")
        links, link_diagnostics = clean_links(links, directed, lines, file, sheet)
        if not np.isfinite(links.weights).all():
            raise InputError(
                "Some link weights are missing or infinite. Give each link a finite weight, or omit the weights.",
                code="invalid_weights",
            )
        return cls(
            ids=tuple(ids),
            links=links,
            directed=directed,
            _nodes=pd.DataFrame(index=range(len(ids))) if nodes is None else nodes.reset_index(drop=True),
            diagnostics=(*diagnostics, *link_diagnostics),
        )

    @classmethod
    def from_networkx(cls, graph: nx.Graph[Any], weight: str | None = "weight") -> Network:
        """Convert a NetworkX graph. Ids are `str` of each node, attributes become columns, and parallel links merge."""
        ids = [str(node) for node in graph]
        if duplicates := [quote_text(node_id) for node_id, count in Counter(ids).items() if count > 1]:
            raise InputError(
                f"Different nodes have the same id as text: {format_list(duplicates)}. Relabel them first.",
                code="duplicate_node_ids",
            )
        index_by_node = {node: index for index, node in enumerate(graph)}
        rows = [
            (index_by_node[tail], index_by_node[head], attributes.get(weight, 1) if weight else 1)
            for tail, head, attributes in graph.edges(data=True)
        ]
        tails, heads, weights = zip(*rows, strict=True) if rows else ((), (), ())
        try:
            links = Links(np.array(tails, np.int32), np.array(heads, np.int32), np.array(weights, np.float64))
        except (TypeError, ValueError):
            raise InputError(
                f"The link attribute {quote_text(weight)} has non-numeric values. To ignore it, set ",
                ParameterName("weight"),
                " to None.",
                code="non_numeric_weights",
            ) from None
        # With an inferred dtype, a missing value would turn a column of long integers into rounded floats.
        nodes = pd.DataFrame([attributes for _, attributes in graph.nodes(data=True)], dtype=object)
        return cls.from_links(ids, links, directed=graph.is_directed(), nodes=nodes)

    def to_networkx(self) -> nx.Graph[str]:
        """Return a `Graph` or `DiGraph` with the link weights and the node attributes."""
        import networkx as nx

        graph: nx.Graph[str] = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.ids)
        for column, values in self.nodes.items():
            for node, value in values.dropna().items():
                graph.nodes[str(node)][str(column)] = value
        tails, heads, weights = self.links
        graph.add_weighted_edges_from(zip(self.ids_of(tails), self.ids_of(heads), weights.tolist(), strict=True))
        return graph

    def __repr__(self) -> str:
        noun = "directed link" if self.directed else "undirected link"
        return f"<Network: {format_count(self.n_nodes, 'node')}, {format_count(self.n_edges, noun)}>"

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.ids)

    @property
    def is_derived(self) -> bool:
        """Whether the links were derived from observed cascades, so that they are no evidence about those cascades."""
        return self.link_history is not None

    @property
    def is_inferred(self) -> bool:
        """Whether the links come from `infer_network`. Such a network is also derived."""
        return self.link_history is not None and self.link_history.is_inferred

    @property
    def n_edges(self) -> int:
        """The number of links."""
        return len(self.links.tails)

    @property
    def nodes(self) -> pd.DataFrame:
        """A copy of the node table, indexed by id."""
        return self._nodes.set_axis(self.index)

    @cached_property
    def weighted(self) -> bool:
        """Whether the positive link weights differ."""
        return bool((self.arcs.weights != 1).any())

    @cached_property
    def index(self) -> pd.Index[str]:
        """The ids as a pandas index."""
        return pd.Index(self.ids, dtype=object, name="node")

    @cached_property
    def arcs(self) -> Arcs:
        """The directed arcs in CSR order. An undirected link has two, and a link with weight <= 0 has none."""
        return build_arcs(self.links, self.n_nodes, self.directed)

    @cached_property
    def out_degrees(self) -> IntArray:
        """The number of arcs out of each node."""
        return _compute_degrees(self.arcs.indptr)

    @cached_property
    def in_degrees(self) -> IntArray:
        """The number of arcs into each node."""
        return _compute_degrees(self.arcs.in_indptr)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the ids, the links, their direction and their weights."""
        digest = hashlib.sha256(json.dumps([self.directed, self.ids]).encode())
        for array in self.links:
            digest.update(array.tobytes())
        return digest.hexdigest()

    @property
    def report(self) -> DiagnosticReport:
        """The direction of the links, followed by `diagnostics`."""
        direction = Diagnostic("assumed", self.describe_direction(), code="link_direction")
        return DiagnosticReport((direction, *self.diagnostics))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Each node's name, or its id if it has none. An ambiguous name is followed by the id."""
        column = next(filter(None, map(self.find_column, _NAME_COLUMNS)), None)
        if column is None:
            return self.ids
        cells = self._nodes[column].fillna("").astype(str).str.strip()
        pairs = [(cell or node_id, node_id) for cell, node_id in zip(cells, self.ids, strict=True)]
        counts = Counter(name for name, _ in pairs) + Counter(node_id for name, node_id in pairs if name != node_id)
        return tuple(name if name == node_id or counts[name] == 1 else f"{name} ({node_id})" for name, node_id in pairs)

    def find_column(self, name: str) -> str | None:
        """Return the node column that equals `name` ignoring case, or None."""
        return next((column for column in self._nodes.columns if str(column).lower() == name.lower()), None)

    def describe_direction(self) -> str:
        """Return a sentence that shows the direction of influence with one link as an example."""
        if not self.n_edges:
            return "The network has no links"
        link = self.arcs.link_indices[0] if len(self.arcs.link_indices) else 0
        tail = quote_text(self.labels[self.links.tails[link]])
        head = quote_text(self.labels[self.links.heads[link]])
        if self.directed:
            return f"Links are directed: {tail} can influence {head}"
        return f"Links are undirected: {tail} and {head} can influence each other"

    def flipped(self) -> Network:
        """Return the network with every link reversed."""
        tails, heads, weights = self.links
        links, _ = clean_links(Links(heads, tails, weights), self.directed)
        return replace(self, links=links, link_history=self.link_history and self.link_history.reverse_links())

    def without_weights(self) -> Network:
        """Return the network with every positive weight set to 1."""
        links = self.links._replace(weights=(self.links.weights > 0).astype(np.float64))
        return replace(self, links=links, link_history=self.link_history and replace(self.link_history, weighted=False))

    def restrict_links(self, before: object) -> Network:
        """Return the same nodes with only the links made before the time `before`. Links without times all stay.

        An inferred network is inferred again from earlier adoptions, so it may also gain links.
        """
        if self.link_history is None:
            return self
        cutoff_time = self.link_history.clock.parse_time("before", before)
        if cutoff_time >= self.link_history.cutoff_time:
            return self
        history = replace(self.link_history, cutoff_time=cutoff_time)
        return replace(self, links=history.build_links(), diagnostics=(), link_history=history)

    def to_adjacency(self, values: FloatArray | None = None) -> csr_array:
        """Return a sparse matrix with a row per tail and a column per head. `values` defaults to the arc weights."""
        from scipy.sparse import csr_array

        data = self.arcs.weights if values is None else values
        return csr_array((data, self.arcs.heads, self.arcs.indptr), shape=(self.n_nodes, self.n_nodes), copy=True)

    def to_symmetric_adjacency(self) -> csr_array:
        """Return the adjacency matrix without direction. The weights of reciprocal links are summed."""
        # A copy, because sparse matrices are mutable and a network is shared between threads.
        return self._symmetrized_adjacency.copy() if self.directed else self.to_adjacency()

    @cached_property
    def _symmetrized_adjacency(self) -> csr_array:
        adjacency = self.to_adjacency()
        return (adjacency + adjacency.T).tocsr()

    def get_indices(self, nodes: Iterable[object]) -> IntArray:
        """Return the index of each id in `nodes`, or -1 if it is unknown. `nodes` may be a single id."""
        ids = [str(node) for node in to_id_list(nodes)]
        return self.index.get_indexer(pd.Index(ids, dtype=object)).astype(np.int32)

    def require_indices(self, nodes: Iterable[object], role: str = "node") -> IntArray:
        """Return the index of each id in `nodes`. An unknown id raises an `InputError` that calls it a `role`."""
        ids = to_id_list(nodes)
        indices = self.get_indices(ids)
        if unknown_ids := [str(ids[row]) for row in np.flatnonzero(indices < 0)]:
            examples = format_list([quote_text(node_id) for node_id in self.ids[:2]])
            raise InputError(
                f"Unknown {role}: the network has no id {format_list([quote_text(node) for node in unknown_ids])}. "
                f"Ids must match exactly; valid ids include {examples}.",
                code="unknown_node",
                values={"ids": tuple(unknown_ids), "role": role},
            )
        return indices

    def ids_of(self, positions: IntArray) -> list[str]:
        """Return the ids of the nodes at the indices `positions`."""
        return [self.ids[index] for index in positions.tolist()]

    def validate_fingerprint(self, fingerprint: str, subject: str) -> None:
        """Raise an `InputError` about `subject` if `fingerprint` is that of another network."""
        if fingerprint != self.fingerprint:
            raise InputError(
                f"{subject} came from another network. Compute again on this one.", code="network_mismatch"
            )


def format_link_count(network: Network) -> str:
    """Return the number of links as text, which says so if they are inferred."""
    return format_count(network.n_edges, "inferred link" if network.is_inferred else "link")


def to_id_list(nodes: object) -> list[object]:
    """Return `nodes` as a list, wrapping a single id."""
    return [nodes] if isinstance(nodes, str) or not isinstance(nodes, Iterable) else list(nodes)


def _compute_degrees(indptr: IntArray) -> IntArray:
    degrees = np.diff(indptr)
    freeze_arrays(degrees)
    return degrees
