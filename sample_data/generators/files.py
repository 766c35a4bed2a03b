"""Writing of the sample files."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from engine.data.network import Network
from sample_data.catalog import EXAMPLE_FILE
from sample_data.generators.block_model import generate_block_model
from sample_data.generators.example import record_example
from sample_data.generators.posts import generate_posts
from sample_data.generators.town import generate_town_cascades, generate_town_network, generate_town_ratings


def write_samples(output_directory: Path) -> None:
    """Generate every sample file under `output_directory`. The output is deterministic."""
    rng = np.random.default_rng(0)
    town = generate_town_network(rng)
    ratings = generate_town_ratings(town, rng)
    block_model, interests = generate_block_model(0)
    texts = [generate_posts(node_interests, 12, rng) for node_interests in interests]
    tables = {
        "town/edges.csv": _build_edge_table(town),
        "town/nodes.csv": town.nodes.reset_index(names="id"),
        "town/ratings.csv": ratings,
        "town/cascades.csv": generate_town_cascades(town, np.random.default_rng(1)),
        "block_model/edges.csv": _build_edge_table(block_model),
        "block_model/nodes.csv.gz": pd.DataFrame({"id": block_model.ids, "text": texts}),
        "les_miserables/edges.csv": _build_edge_table(Network.from_networkx(nx.les_miserables_graph())),
    }
    for relative_path, table in tables.items():
        _write_table(table, output_directory / relative_path)
    example = json.dumps(record_example(output_directory), separators=(",", ":"))
    (output_directory / EXAMPLE_FILE).write_text(f"{example}\n", "utf-8")


def _build_edge_table(network: Network) -> pd.DataFrame:
    tails, heads, weights = network.links
    table = pd.DataFrame({"source": network.ids_of(tails), "target": network.ids_of(heads)})
    return table.assign(weight=weights.astype(int)) if network.weighted else table


def _write_table(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    # A fixed `mtime` makes the gzip output reproducible.
    table.to_csv(path, index=False, lineterminator="\n", compression={"method": "infer", "mtime": 0})
