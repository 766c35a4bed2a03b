"""The variables that a user can map to node color and size. Each is computed only when it is selected."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.graph.centrality import compute_pagerank
from engine.topics.topics import Topics
from engine.views.palette import OTHER, SEQUENTIAL_COLORS, get_topic_color
from engine.views.player.graph_payload import compute_degrees
from engine.views.scene import NO_GROUP, Coloring, NodeGroup, Scene

DEGREE_ENCODING = "Links"
MAX_CATEGORIES = 12
_MAX_CATEGORY_LABEL_LENGTH = 80
_TYPE_INFERENCE_ROWS = 200


class EncodingData(NamedTuple):
    """The coloring of an encoding, and the value of each node if the encoding is numeric."""

    coloring: Coloring
    values: FloatArray | None = None


@dataclass(frozen=True)
class VisualEncoding:
    """A lazily computed encoding. Only a numeric one can determine node size."""

    compute: Callable[[], EncodingData]
    is_numeric: bool


_cache: WeakKeyDictionary[Network, dict[str, EncodingData]] = WeakKeyDictionary()


def build_scene_encodings(scene: Scene) -> dict[str, VisualEncoding]:
    """Return the encodings of the scene's measures, topics and cascade, by display name."""
    encodings = {
        name: VisualEncoding(partial(encode_numeric, values), is_numeric=True)
        for name, values in scene.measures.items()
    }
    if scene.topics is not None:
        encodings["Topic"] = VisualEncoding(partial(_encode_topics, scene.topics), is_numeric=False)
    if scene.cascade is not None:
        compute = partial(_encode_descendants, scene.cascade)
        encodings["Nodes reached through it"] = VisualEncoding(compute, is_numeric=True)
    return encodings


def build_network_encodings(network: Network) -> dict[str, VisualEncoding]:
    """Return the encodings of the network's structure, by display name."""
    encodings = {
        DEGREE_ENCODING: VisualEncoding(partial(_encode_degrees, network), is_numeric=True),
        "Influence (PageRank)": VisualEncoding(partial(_encode_pagerank, network), is_numeric=True),
        "Community": VisualEncoding(partial(_encode_communities, network), is_numeric=False),
    }
    return {name: _add_caching(network, name, encoding) for name, encoding in encodings.items()}


def build_column_encodings(network: Network) -> dict[str, VisualEncoding]:
    """Return an encoding for each node column, by display name."""
    encodings = {}
    for column_name, column in network.nodes.items():
        name = f"Column: {column_name}"
        is_numeric = _parse_numbers(column.iloc[:_TYPE_INFERENCE_ROWS]) is not None
        encodings[name] = _add_caching(network, name, VisualEncoding(partial(encode_column, column), is_numeric))
    return encodings


def count_descendants(cascade: Cascade) -> FloatArray:
    """Return each node's number of descendants in the infection tree, or NaN for a node that is not infected."""
    from engine.graph.trees import accumulate_subtree_sizes  # deferred: numba is slow to import

    parents = np.full(cascade.network.n_nodes, -1)
    parents[cascade.nodes] = cascade.parents
    subtree_sizes = np.full(cascade.network.n_nodes, np.nan)
    subtree_sizes[cascade.nodes] = 1
    accumulate_subtree_sizes(cascade.nodes, parents, subtree_sizes)
    return subtree_sizes - 1


def encode_numeric(values: FloatArray) -> EncodingData:
    """Bin `values` by quantiles of their distinct values, which is robust to long tails and to many ties.

    >>> [group.label for group in encode_numeric(np.array([0, 0, 0, 1, 2, 3, 4, 900.0])).coloring.groups]
    ['0 to 1', '2', '3', '4', '900']
    """
    is_finite = np.isfinite(values)
    bins = [part for part in np.array_split(np.unique(values[is_finite]), len(SEQUENTIAL_COLORS)) if len(part)]
    # Spaced from the top, so that a single bin gets the darkest color.
    color_indices = np.linspace(len(SEQUENTIAL_COLORS) - 1, 0, len(bins)).round().astype(int)[::-1]
    groups = [
        NodeGroup(_format_range(bin_values[0], bin_values[-1]), SEQUENTIAL_COLORS[color_index])
        for bin_values, color_index in zip(bins, color_indices, strict=True)
    ]
    upper_bounds = [bin_values[-1] for bin_values in bins]
    group_indices = np.where(is_finite, np.searchsorted(upper_bounds, values), NO_GROUP)
    return EncodingData(Coloring(groups, group_indices), values)


def encode_column(column: pd.Series) -> EncodingData:
    """Encode a node column. Text, and integers with at most `MAX_CATEGORIES` distinct values, are categorical."""
    numbers = _parse_numbers(column)
    if numbers is not None and (column.nunique() > MAX_CATEGORIES or (numbers % 1 > 0).any()):
        return encode_numeric(numbers)
    codes, categories = pd.factorize(_convert_to_text(column))
    coloring = _color_categories(codes, lambda code: str(categories[code])[:_MAX_CATEGORY_LABEL_LENGTH])
    return EncodingData(coloring, numbers)


def _add_caching(network: Network, name: str, encoding: VisualEncoding) -> VisualEncoding:
    def compute_cached() -> EncodingData:
        data_by_name = _cache.setdefault(network, {})
        if name not in data_by_name:
            data_by_name[name] = encoding.compute()
        return data_by_name[name]

    return VisualEncoding(compute_cached, encoding.is_numeric)


def _encode_topics(topics: Topics) -> EncodingData:
    groups = [NodeGroup(name, get_topic_color(topic)) for topic, name in enumerate(topics.names)]
    return EncodingData(Coloring(groups, topics.main_topics))


def _encode_descendants(cascade: Cascade) -> EncodingData:
    return encode_numeric(count_descendants(cascade))


def _encode_degrees(network: Network) -> EncodingData:
    return encode_numeric(compute_degrees(network).astype(float))


def _encode_pagerank(network: Network) -> EncodingData:
    """Encode PageRank, scaled to a mean of 1."""
    return encode_numeric(compute_pagerank(network) * network.n_nodes)


def _encode_communities(network: Network) -> EncodingData:
    from engine.graph.communities import detect_communities  # deferred: numba is slow to import

    return EncodingData(_color_categories(detect_communities(network), lambda code: f"Community {code + 1}"))


def _color_categories(codes: IntArray, get_label: Callable[[int], str]) -> Coloring:
    """Give each of the most frequent categories a group, and merge the others. The code -1 is a missing value."""
    codes_by_frequency = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    category_count = len(codes_by_frequency)
    labeled_count = category_count if category_count <= MAX_CATEGORIES else MAX_CATEGORIES - 1
    groups = [
        NodeGroup(get_label(code), get_topic_color(rank))
        for rank, code in enumerate(codes_by_frequency[:labeled_count].tolist())
    ]
    if category_count > labeled_count:
        groups.append(NodeGroup(f"{category_count - labeled_count:,} others", OTHER))
    # The appended element is the one that the code -1 selects.
    group_by_code = np.append(np.minimum(np.argsort(codes_by_frequency), labeled_count), NO_GROUP)
    return Coloring(groups, group_by_code[codes])


def _format_range(low: float, high: float) -> str:
    low_text, high_text = (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in (low, high))
    return low_text if low_text == high_text else f"{low_text} to {high_text}"


def _convert_to_text(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    return text.mask(text == "")


def _parse_numbers(column: pd.Series) -> FloatArray | None:
    """Return `column` as floats, or None unless it has values and all of them are finite numbers."""
    text = _convert_to_text(column)
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    return numbers if 0 < np.isfinite(numbers).sum() == text.count() else None
