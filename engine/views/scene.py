"""The content that the graph view draws on a network. Nodes are indices into `network.ids`."""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.parameters import validate_choice
from engine.topics.topics import Topics

Shape = Literal["dot", "square", "triangle", "diamond", "cross", "ring"]
NO_GROUP = -1


@dataclass(frozen=True)
class NodeGroup:
    """A legend entry, and the style of its nodes.

    Parameters
    ----------
    label : str
        The text in the legend.
    color : str
        A CSS color.
    shape : {"dot", "square", "triangle", "diamond", "cross", "ring"}, default="dot"
        The shape of the nodes.
    """

    label: str
    color: str
    shape: Shape = "dot"

    def __post_init__(self) -> None:
        validate_choice("shape", self.shape, dict.fromkeys(get_args(Shape)))


@dataclass(frozen=True, eq=False)
class Coloring:
    """An assignment of nodes to groups.

    Parameters
    ----------
    groups : sequence of NodeGroup
        The groups, in legend order.
    group_indices : ndarray of shape (n_nodes,)
        Each node's index into `groups`, or -1 for no group.
    intensities : ndarray of shape (n_nodes,), optional
        Values in [0, 1] that scale each node's size and opacity. They are never printed: put the underlying values
        in `Scene.measures`.
    intensity_label : str, default=""
        The legend text for `intensities`.
    """

    groups: Sequence[NodeGroup]
    group_indices: IntArray
    intensities: FloatArray | None = None
    intensity_label: str = ""

    def __post_init__(self) -> None:
        max_index = len(self.groups) - 1
        if ((self.group_indices < NO_GROUP) | (self.group_indices > max_index)).any():
            raise InputError(
                ParameterName("group_indices"),
                f" must be between {NO_GROUP} (no group) and {max_index}.",
                code="out_of_range",
                values={"low": NO_GROUP, "high": max_index},
            )
        if self.intensities is not None and len(self.intensities) != len(self.group_indices):
            raise InputError(
                ParameterName("intensities"),
                f" must have one value for each of the {len(self.group_indices)} nodes; got {len(self.intensities)}.",
                code="length_mismatch",
            )

    @classmethod
    def from_nodes(cls, group: NodeGroup, nodes: IntArray, n_nodes: int) -> Self:
        """Assign `nodes` to `group`, and the other nodes to no group.

        >>> Coloring.from_nodes(NodeGroup("Infected", "red"), np.array([2]), 3).group_indices.tolist()
        [-1, -1, 0]
        """
        group_indices = np.full(n_nodes, NO_GROUP, np.int32)
        group_indices[nodes] = 0
        return cls((group,), group_indices)


@dataclass(frozen=True)
class Marker:
    """A callout that points at a node.

    Parameters
    ----------
    node : int
        The node's index.
    label : str
        The text of the callout.
    """

    node: int
    label: str


@dataclass(frozen=True, eq=False)
class Scene:
    """The layers that the graph view draws on a network: from the bottom, base, highlight, cascade and markers.

    Parameters
    ----------
    base : Coloring, optional
        The background coloring. It is muted if there is a `highlight` or a `cascade`.
    highlight : Coloring, optional
        The emphasized nodes.
    cascade : Cascade, optional
        A cascade to play. It opens at its last frame.
    autoplay : bool, default=False
        Whether to play `cascade` from its first frame on opening.
    markers : sequence of Marker, default=()
        Callouts that point at nodes.
    tooltips : mapping of int to str, optional
        Additional tooltip text by node index.
    focus : int, optional
        A node that the view zooms to whenever this value changes.
    zoom_to_highlight : bool, default=False
        Whether to open on the highlighted and infected nodes instead of the whole network.
    topics : Topics, optional
        Adds each node's main topics to its tooltip.
    measures : mapping of str to ndarray of shape (n_nodes,), optional
        Named values, NaN where missing. The table lists them, and the user can color and size nodes by them.
    posts : callable, optional
        Maps a node index to the texts that its card shows.

    Examples
    --------
    >>> suspects = Coloring.from_nodes(NodeGroup("Suspects", "red"), np.array([0, 2]), n_nodes=3)
    >>> Scene(highlight=suspects, markers=[Marker(2, "Source")]).priority_nodes.tolist()
    [0, 2]
    """

    base: Coloring | None = None
    highlight: Coloring | None = None
    cascade: Cascade | None = None
    autoplay: bool = False
    markers: Sequence[Marker] = ()
    tooltips: Mapping[int, str] = field(default_factory=dict)
    focus: int | None = None
    zoom_to_highlight: bool = False
    topics: Topics | None = None
    measures: Mapping[str, FloatArray] = field(default_factory=dict)
    posts: Callable[[int], Sequence[str]] | None = None

    @property
    def priority_nodes(self) -> IntArray:
        """The infected nodes in order of infection, followed by the highlighted nodes."""
        infected_nodes = np.empty(0, np.int64) if self.cascade is None else self.cascade.nodes
        if self.highlight is None:
            return infected_nodes
        return np.append(infected_nodes, np.flatnonzero(self.highlight.group_indices != NO_GROUP))

    def validate_network(self, network: Network) -> None:
        """Raise `InputError` if the scene was built for a network other than `network`."""
        if self.cascade is not None:
            network.validate_fingerprint(self.cascade.network.fingerprint, "The cascade")
        colorings = [coloring for coloring in (self.base, self.highlight) if coloring is not None]
        node_arrays: list[Sized] = [*(coloring.group_indices for coloring in colorings), *self.measures.values()]
        if self.topics is not None:
            node_arrays.append(self.topics.interests)
        referenced_nodes = [*(marker.node for marker in self.markers), *self.tooltips]
        if self.focus is not None:
            referenced_nodes.append(self.focus)

        has_valid_lengths = all(len(array) == network.n_nodes for array in node_arrays)
        has_valid_nodes = all(0 <= node < network.n_nodes for node in referenced_nodes)
        if not (has_valid_lengths and has_valid_nodes):
            raise InputError(
                "The scene was built for another network. Build it again for this one.", code="network_mismatch"
            )
