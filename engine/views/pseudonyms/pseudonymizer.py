"""Random pseudonyms for a network's nodes, and the label formatter that writes them."""

import hmac
import secrets
from collections.abc import Iterable
from functools import cached_property
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.arrays import IntArray
from engine.data.cascades import Cascades
from engine.data.labels import LabelFormatter
from engine.data.links import Links
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.reposts import RepostLog
from engine.errors import InputError
from engine.graph.layout import Layout, lay_out
from engine.views.pseudonyms.redaction import Redactor

# No digits, so that a code cannot contain a numeric id, and no vowels, so that it cannot spell a name.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"
_MIN_CODE_LENGTH = 4
_CODES_PER_NODE = 20  # at least; keeps hash collisions rare


class Pseudonymizer(LabelFormatter):
    """The label formatter of a pseudonymized export. It withholds all free text.

    Parameters
    ----------
    network : Network
        The network whose nodes get pseudonyms.
    key : str, optional
        A secret. The same key and node ids give the same pseudonyms. By default it is random.
    ratings : Ratings, optional
    cascades : Cascades, optional
    log : RepostLog, optional
        Data whose ids are also removed from posts and topic words.
    private_terms : iterable of str, default=()
        Further text to remove, such as file names.

    Attributes
    ----------
    labels : tuple of str
        The pseudonym of each node of `network`.
    """

    def __init__(
        self,
        network: Network,
        key: str | None = None,
        *,
        ratings: Ratings | None = None,
        cascades: Cascades | None = None,
        log: RepostLog | None = None,
        private_terms: Iterable[str] = (),
    ) -> None:
        self.original_network = network
        self.labels = assign_pseudonyms(network, key or secrets.token_hex())
        self.order = np.argsort(self.labels)  # the original node index of each node of `network`
        self.ranks = np.argsort(self.order)  # the inverse permutation
        self._ratings = ratings
        self._cascades = cascades
        self._log = log
        self._private_terms = tuple(private_terms)

    def format_node(self, network: Network, node: int) -> str:
        self.require_same_nodes(network)
        return self.labels[node]

    def format_topic(self, topic: int, name: str) -> str:
        return f"Topic {topic + 1}"

    def format_text(self, text: str, placeholder: str = "") -> str:
        return placeholder

    def filter_words(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if self.redactor.redact_text(word) == word]

    def argsort_nodes(self, network: Network, nodes: IntArray, keys: ArrayLike) -> IntArray:
        self.require_same_nodes(network)
        return np.lexsort((self.ranks[nodes], np.asarray(keys)))

    def build_node_table(self, network: Network, nodes: IntArray) -> pd.DataFrame:
        self.require_same_nodes(network)
        return pd.DataFrame({"Id": pd.array([self.labels[node] for node in nodes.tolist()], dtype="str")})

    def require_same_nodes(self, network: Network) -> None:
        ids = self.original_network.ids
        if network.ids is not ids and network.ids != ids:
            raise InputError(
                "The Pseudonymizer was created for a network with other node ids. Create a new one.",
                code="network_mismatch",
            )

    @cached_property
    def network(self) -> Network:
        """The same links between the pseudonyms, sorted by pseudonym, with no node columns."""
        tails, heads, weights = self.original_network.links
        links = Links(self.ranks[tails], self.ranks[heads], weights)
        return Network.from_links(sorted(self.labels), links, directed=self.original_network.directed)

    @cached_property
    def layout(self) -> Layout:
        """A new layout: the original one arranges components in row order, or copies the node columns x and y."""
        return lay_out(self.network)

    @cached_property
    def redactor(self) -> Redactor:
        network = self.original_network
        identifiers = [*network.ids, *network.labels, *self._private_terms]
        texts = []
        for column, values in network.nodes.items():
            cells = values.dropna().astype(str).tolist()
            texts += cells
            if _is_name_column(str(column)):
                identifiers += cells
        if self._ratings is not None:
            identifiers += self._ratings.user_ids
        if self._cascades is not None:
            identifiers += [*self._cascades.node_ids, *self._cascades.names]
        if self._log is not None:
            for column in ("post", "user", "from_user"):
                identifiers += self._log.posts[column].dropna().unique().tolist()
            texts += self._log.posts["text"].dropna().unique().tolist()
        return Redactor(identifiers, texts)


def assign_pseudonyms(network: Network, key: str) -> tuple[str, ...]:
    """Return a distinct pseudonym for each node, from a keyed hash of its id. None equals an id or a label."""
    code_length = next(n for n in count(_MIN_CODE_LENGTH) if len(_ALPHABET) ** n >= _CODES_PER_NODE * network.n_nodes)
    reserved = {word for name in (*network.ids, *network.labels) for word in name.upper().split()}
    secret = key.encode(errors="surrogatepass")
    codes = {}
    # Sorted, so that the resolution of a collision does not depend on the row order.
    for node_id in sorted(network.ids):
        digest = node_id.encode(errors="surrogatepass")
        while True:
            digest = hmac.digest(secret, digest, "sha256")
            code = _encode_digest(digest, code_length)
            if code not in reserved:
                break
        reserved.add(code)
        codes[node_id] = code
    return tuple(f"Node {codes[node_id]}" for node_id in network.ids)


def _encode_digest(digest: bytes, length: int) -> str:
    number = int.from_bytes(digest[:8])
    base = len(_ALPHABET)
    return "".join(_ALPHABET[number // base**index % base] for index in range(length))


def _is_name_column(column: str) -> bool:
    return any(part in column.lower() for part in ("name", "label", "title", "handle", "user", "author", "alias"))
