"""Formatting of the user's data in generated text: node labels, topic names and free text."""

from collections.abc import Callable, Iterable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.arrays import IntArray
from engine.data.network import Network


class LabelFormatter:
    """The identity formatter. `Pseudonymizer` overrides every method to withhold the user's data."""

    def format_node(self, network: Network, node: int) -> str:
        """Return the label of the node at index `node`."""
        return network.labels[node]

    def format_topic(self, topic: int, name: str) -> str:
        """Return the label of the topic at index `topic`."""
        return name

    def format_text(self, text: str, placeholder: str = "") -> str:
        """Return free text, such as a message or an item id. A formatter that withholds it returns `placeholder`."""
        return text

    def filter_words(self, words: Iterable[str]) -> list[str]:
        """Return the topic words that may be shown."""
        return list(words)

    def argsort_nodes(self, network: Network, nodes: IntArray, keys: ArrayLike) -> IntArray:
        """Return the indices that sort `nodes` by ascending `keys`. The formatter decides the order of ties."""
        return np.argsort(keys, kind="stable")

    def build_node_table(self, network: Network, nodes: IntArray) -> pd.DataFrame:
        """Return the leading columns of a table of nodes: Id, and Name if the nodes have names."""
        table = pd.DataFrame({"Id": pd.array(network.ids_of(nodes), dtype="str")})
        if network.labels is not network.ids:
            table["Name"] = pd.array([network.labels[node] for node in nodes.tolist()], dtype="str")
        return table


REAL_LABELS = LabelFormatter()


class DeferredText(str):
    """Text that is built before the export's formatter is known, such as a scene's legend or an estimate's note.

    Its string value is `render(REAL_LABELS)`. An export calls `render` again with its own formatter.

    >>> DeferredText(lambda formatter: f"About {formatter.format_topic(0, 'roses')}")
    'About roses'
    """

    render: Callable[[LabelFormatter], str]

    def __new__(cls, render: Callable[[LabelFormatter], str]) -> Self:
        text = super().__new__(cls, render(REAL_LABELS))
        text.render = render
        return text

    def __reduce__(self) -> tuple[type[Self], tuple[Callable[[LabelFormatter], str]]]:
        return type(self), (self.render,)


def render_text(text: str, formatter: LabelFormatter) -> str:
    """Return `text` for `formatter`. A plain `str` must hold none of the user's data, and is returned unchanged."""
    return text.render(formatter) if isinstance(text, DeferredText) else text
