"""Factories and Hypothesis strategies for small networks."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from engine.data.links import Links
from engine.data.network import Network


def build_network(*links, directed=False):
    """Return a network from links such as "ab" or ("a", "b", 2.5). The default weight is 1."""
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from((*link, 1)[:3] for link in links)
    return Network.from_networkx(graph)


def build_text_network(graph, texts, column="text"):
    """Return `graph` as a network, with `texts` in the node attribute `column`, in node order."""
    nx.set_node_attributes(graph, dict(zip(graph, texts, strict=False)), column)
    return Network.from_networkx(graph)


@st.composite
def networks(draw, max_node_count=12):
    """Generate networks from links that include duplicates, self-loops and zero weights."""
    node_count = draw(st.integers(2, max_node_count))
    nodes = st.integers(0, node_count - 1)
    weights = st.sampled_from([1.0, 1.0, 0.5, 3.0, 0.0])
    rows = draw(st.lists(st.tuples(nodes, nodes, weights), min_size=1, max_size=3 * node_count))
    links = Links(*map(np.array, zip(*rows, strict=True)))
    return Network.from_links([str(node) for node in range(node_count)], links, directed=draw(st.booleans()))
