"""The format-independent result of parsing a graph file."""

from collections.abc import Mapping

from engine.data.diagnostics import Diagnostic
from engine.io.formats.limits import MAX_LINKS, MAX_NODES, check_graph_size, check_table_shape
from engine.io.formats.records import RecordBuffer

LINK_FIELDS = ("source", "target", "weight")


class ParsedGraph:
    """Nodes and links with their attributes as text, and the line on which each is defined.

    Attributes
    ----------
    directed : bool
        The default for links that declare no direction.
    nodes : dict
        The attributes of each node, by id.
    node_columns : dict
        The names of the node attributes, as an ordered set.
    links : RecordBuffer
        The attributes of each link, starting with "source" and "target".
    link_directions : list of bool or None
        Whether each link is directed, or None for the default.
    skipped_lines : dict
        The line numbers of unsupported elements, by a description of the element.
    duplicate_node_lines : list of int
        The lines that define a node again.
    diagnostics : list of Diagnostic
        The diagnostics from loading the file, before it was parsed.
    """

    def __init__(self) -> None:
        self.directed = False
        self.nodes: dict[str, dict[str, str]] = {}
        self.node_columns: dict[str, None] = {}
        self.links = RecordBuffer(["source", "target"])
        self.link_directions: list[bool | None] = []
        self.skipped_lines: dict[str, list[int]] = {}
        self.duplicate_node_lines: list[int] = []
        self.diagnostics: list[Diagnostic] = []
        self.file_name = ""
        self.sheet = ""

    def add_node(self, line_number: int, node_id: str, attributes: Mapping[str, str]) -> None:
        """Add a node. If `node_id` exists, its earlier attribute values take precedence."""
        if not node_id:
            self.skip_element(line_number, "node with no id")
            return
        if node_id in self.nodes:
            self.duplicate_node_lines.append(line_number)
        self.nodes[node_id] = {**attributes, **self.nodes.get(node_id, {})}
        self.node_columns.update(dict.fromkeys(attributes))
        check_table_shape(len(self.nodes), len(self.node_columns))
        check_graph_size(len(self.nodes), MAX_NODES, "node")

    def add_link(self, line_number: int, attributes: Mapping[str, str], directed: bool | None = None) -> None:
        """Add a link. `attributes` includes its "source" and "target"."""
        self.links.append(attributes, line_number)
        self.link_directions.append(directed)
        check_graph_size(len(self.link_directions), MAX_LINKS, "link")

    def skip_element(self, line_number: int, description: str) -> None:
        self.skipped_lines.setdefault(description, []).append(line_number)
