"""The graphs, models and output helpers of the simulation and what-if benchmarks."""

import sys
from collections.abc import Callable, Iterator, Sequence

import networkx as nx
import numpy as np
import pandas as pd

import engine
from tests.support.paths import SHARED_DIRECTORY

DATA_DIRECTORY = SHARED_DIRECTORY / "data"
SMALL_SCALE_FREE = "scale-free 3,000"
LARGE_SCALE_FREE = "scale-free 100,000"
GRAPH_NAMES = (SMALL_SCALE_FREE, LARGE_SCALE_FREE, "facebook", "power_grid")
MODELS = {
    "IC 0.01": engine.IndependentCascade(0.01),
    "IC 0.1": engine.IndependentCascade(0.1),
    "IC weighted": engine.IndependentCascade("weighted"),
    "LT": engine.LinearThreshold(),
}
_BARABASI_ALBERT_ARGUMENTS = {SMALL_SCALE_FREE: (3_000, 6), LARGE_SCALE_FREE: (100_000, 5)}


def load_graphs(names: Sequence[str] = GRAPH_NAMES) -> Iterator[tuple[str, "nx.Graph[int]", engine.Network, list[int]]]:
    """Yield the name, the NetworkX graph, the network and ten random sources. Each node's id equals its index."""
    for name in names:
        if name in _BARABASI_ALBERT_ARGUMENTS:
            graph = nx.barabasi_albert_graph(*_BARABASI_ALBERT_ARGUMENTS[name], seed=0)
        else:
            graph = nx.from_pandas_edgelist(pd.read_csv(DATA_DIRECTORY / "networks" / f"{name}.csv"))
            graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
            graph = nx.compose(nx.empty_graph(len(graph)), graph)
        sources = np.random.default_rng(0).choice(len(graph), 10, replace=False).tolist()
        yield name, graph, engine.Network.from_networkx(graph), sources


def build_topic_model(n_nodes: int) -> engine.TopicSI:
    """Return T-SI with constant novelty, on synthetic interests in ten topics."""
    interests = np.random.default_rng(0).dirichlet([0.1] * 10, n_nodes)
    return engine.TopicSI(interests, np.eye(10)[0], **engine.TopicSI.presets["Strong topics"])


def print_header(*columns: str) -> None:
    """Print the header of a Markdown table."""
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def print_row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def run_parts(*parts: Callable[[], None]) -> None:
    """Call the `parts` whose function names are on the command line, or all of them if it names none."""
    parts_by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or parts_by_name:
        parts_by_name[name]()
