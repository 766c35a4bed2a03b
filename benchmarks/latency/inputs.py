"""Synthetic input files of extreme shapes: links, texts, ratings, cascades and a repost log."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from engine.arrays import IntArray
from tests.support.factories.messy_logs import write_messy_log

_TOPIC_COUNT = 8
_WORDS_PER_TOPIC = 1_000
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmprz" for vowel in "aeiou"]
_RATERS_PER_ITEM = 60
_COMPONENT_SIZE = 20
_MAX_TOTAL_WORDS = 30_000_000  # above this, only some nodes have a text


class InputShape(NamedTuple):
    generate_links: Callable[[int, Generator], IntArray]
    words_per_node: int


def _generate_geometric_links(node_count: int, rng: Generator) -> IntArray:
    radius = np.sqrt(10 / np.pi / node_count)
    return np.asarray(KDTree(rng.random((node_count, 2))).query_pairs(radius, output_type="ndarray"))


def _generate_follower_links(node_count: int, rng: Generator) -> IntArray:
    tails = (node_count * rng.random(5 * node_count) ** 3).astype(int)
    return np.column_stack([tails, rng.integers(node_count, size=5 * node_count)])


def _generate_star_links(node_count: int, rng: Generator) -> IntArray:
    return np.column_stack([np.zeros(node_count - 1, int), np.arange(1, node_count)])


def _generate_path_links(node_count: int, rng: Generator) -> IntArray:
    return np.column_stack([np.arange(node_count - 1), np.arange(1, node_count)])


def _generate_component_links(node_count: int, rng: Generator) -> IntArray:
    tails = rng.integers(node_count, size=2 * node_count)
    heads = tails // _COMPONENT_SIZE * _COMPONENT_SIZE + rng.integers(_COMPONENT_SIZE, size=2 * node_count)
    return np.column_stack([tails, np.minimum(heads, node_count - 1)])


SHAPES = {
    "geometric": InputShape(_generate_geometric_links, 30),
    "directed": InputShape(_generate_follower_links, 30),
    "star": InputShape(_generate_star_links, 2),
    "path": InputShape(_generate_path_links, 30),
    "components": InputShape(_generate_component_links, 30),
    "long-texts": InputShape(_generate_geometric_links, 3_000),
}


def write_inputs(directory: Path, shape: str, node_count: int) -> None:
    rng = np.random.default_rng(node_count)
    ids = np.array([f"user{node}" for node in range(node_count)])
    links = SHAPES[shape].generate_links(node_count, rng)
    edges = pd.DataFrame(ids[links], columns=["source", "target"])
    edges.assign(type="directed" if shape == "directed" else "undirected").to_csv(directory / "edges.csv", index=False)
    texts = _generate_texts(node_count, SHAPES[shape].words_per_node, rng)
    pd.DataFrame({"id": ids, "text": texts}).to_csv(directory / "nodes.csv", index=False)
    events = _generate_adoptions(links, node_count, rng)
    events["user"] = ids[events["user"]]
    events.assign(rating=rng.choice([1, 2, 4, 5, 5], len(events))).to_csv(directory / "ratings.csv", index=False)
    events.rename(columns={"item": "cascade", "user": "node"}).to_csv(directory / "cascades.csv", index=False)
    write_messy_log(directory / "log.csv", max(node_count, 1_000))


def _generate_texts(node_count: int, words_per_node: int, rng: Generator) -> pd.Series:
    all_words = np.array(["".join(syllables) for syllables in product(_SYLLABLES, repeat=3)], object)
    vocabulary = rng.permutation(all_words)[: _TOPIC_COUNT * _WORDS_PER_TOPIC].reshape(_TOPIC_COUNT, -1)
    text_count = min(node_count, _MAX_TOTAL_WORDS // words_per_node)
    ranks = (_WORDS_PER_TOPIC * rng.random((text_count, words_per_node)) ** 3).astype(int)
    words = vocabulary[rng.integers(_TOPIC_COUNT, size=(text_count, 1)), ranks]
    return pd.Series([" ".join(row) for row in words]).reindex(range(node_count))


def _generate_adoptions(links: IntArray, node_count: int, rng: Generator) -> pd.DataFrame:
    """Each item follows a random walk with teleportation, at a mean of one day a step."""
    self_loops = np.column_stack([np.arange(node_count)] * 2)
    arcs = np.concatenate([links, links[:, ::-1], self_loops]).T
    adjacency = coo_array((np.ones(arcs.shape[1]), tuple(arcs)), (node_count, node_count)).tocsr()
    degrees = np.diff(adjacency.indptr)
    item_count = max(node_count // 10, 100)
    steps = [rng.integers(node_count, size=item_count)]
    for _ in range(_RATERS_PER_ITEM - 1):
        neighbors = adjacency.indices[adjacency.indptr[steps[-1]] + rng.integers(degrees[steps[-1]])]
        steps.append(np.where(rng.random(item_count) < 0.1, rng.integers(node_count, size=item_count), neighbors))
    days = rng.uniform(0, 300, item_count) + rng.exponential(1, (_RATERS_PER_ITEM, item_count)).cumsum(axis=0)
    adoptions = pd.DataFrame(
        {
            "user": np.ravel(steps),
            "item": np.tile(np.arange(item_count), _RATERS_PER_ITEM),
            "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(days.ravel(), "D").round("s"),
        }
    )
    return adoptions.drop_duplicates(["user", "item"])
