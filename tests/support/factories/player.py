"""A synthetic grid network and a cascade, for tests of the graph view."""

import networkx as nx
import numpy as np

from engine.data.cascade import Cascade, InhibitionIntervals
from engine.data.network import Network
from engine.graph.layout import Layout
from engine.views.scene import Marker

MARKUP_LABEL = "<b>Ana</b> & co"
MARKUP_POST = "</script><img src=x onerror=boom()> said it"
COLUMN_VALUE = "planted-marker"
MARKERS = [Marker(40, "True source"), Marker(40, "TopicCenter"), Marker(41, "SamplePath"), Marker(52, "Posterior")]


def build_grid(side_length):
    """Return a square grid with the ids "000", "001", ... in row-major order, and its layout."""
    grid = nx.grid_2d_graph(side_length, side_length)
    graph = nx.relabel_nodes(grid, lambda cell: f"{cell[0] * side_length + cell[1]:03}")
    graph.nodes["040"]["name"] = MARKUP_LABEL
    graph.nodes["003"].update(text=MARKUP_POST, team=COLUMN_VALUE)
    graph.nodes["020"]["name"] = "=1+1"
    network = Network.from_networkx(graph)
    rows, columns = np.divmod(np.arange(side_length**2), side_length)
    return network, Layout(network.fingerprint, np.column_stack([columns, rows]).astype(float))


def build_row_cascade(network, size):
    """Infect node i at step i. Nodes from 2 onward are negative, and node 30 is inhibited from step 1 to step 3."""
    nodes = np.arange(size)
    return Cascade(
        network,
        nodes=nodes,
        times=nodes.astype(float),
        parents=nodes - 1,
        opinions=np.where(nodes < 2, 1, -1),
        inhibition_intervals=InhibitionIntervals(np.array([30]), np.array([1.0]), np.array([3.0])),
        discrete_time=True,
        signed=True,
    )
