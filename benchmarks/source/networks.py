"""The networks of the source-locating benchmarks, each with its nodes' interests."""

from collections.abc import Callable

import networkx as nx
import numpy as np

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.io.readers.networks import read_network
from engine.spread.models.topic_si import TopicSI
from engine.topics.fit import fit_topics
from sample_data.generators.block_model import generate_block_model
from tests.support.paths import SHARED_DIRECTORY

DATA_DIRECTORY = SHARED_DIRECTORY / "data"
STRONG_TOPICS = TopicSI.presets["Strong topics"]


def add_random_interests(network: Network) -> tuple[Network, FloatArray]:
    """Return `network` with synthetic interests, as concentrated as the block model's but independent of the links."""
    return network, np.random.default_rng(0).dirichlet(np.full(10, 0.1), network.n_nodes)


def _build_synthetic(graph: "nx.Graph[int]") -> tuple[Network, FloatArray]:
    return add_random_interests(Network.from_networkx(graph))


def _load_coauthors() -> tuple[Network, FloatArray]:
    directory = DATA_DIRECTORY / "text" / "vis_coauthors"
    network = read_network(directory / "edges.csv", nodes=directory / "nodes.csv.gz")
    return network, fit_topics(network, k=10).interests


NETWORK_FACTORIES: dict[str, Callable[[], tuple[Network, FloatArray]]] = {
    "block model": lambda: generate_block_model(0),
    "scale-free": lambda: _build_synthetic(nx.barabasi_albert_graph(3_000, 3, seed=0)),
    "small world": lambda: _build_synthetic(nx.connected_watts_strogatz_graph(3_000, 6, 0.1, seed=0)),
    "tree": lambda: _build_synthetic(nx.random_labeled_tree(3_000, seed=0)),
    "vis_coauthors": _load_coauthors,
    "facebook": lambda: add_random_interests(read_network(DATA_DIRECTORY / "networks" / "facebook.csv")),
    "power_grid": lambda: add_random_interests(read_network(DATA_DIRECTORY / "networks" / "power_grid.csv")),
}
