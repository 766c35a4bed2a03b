"""The arrays that next-adopter features are computed from: the history, the network and the cascades' texts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray

from engine.arrays import BoolArray, IntArray
from engine.data.history import AdoptionHistory
from engine.data.network import Network
from engine.forecast.adopters.activity import summarize_activity

_MAX_TEXT_LENGTH = 500
_WORD = regex.compile(r"\p{Han}|[#@]?\w{3,}")


class Adjacency(NamedTuple):
    """Out-neighbors and in-neighbors as CSR arrays, and the nodes that have a link, in the network's order."""

    out_indptr: IntArray
    out_nodes: IntArray
    in_indptr: IntArray
    in_nodes: IntArray
    linked_nodes: IntArray
    is_linked: BoolArray


class TermIndex(NamedTuple):
    """The words of each cascade's text, and the cascades of each word, as ascending CSR arrays."""

    cascade_indptr: IntArray
    cascade_terms: IntArray
    term_indptr: IntArray
    term_cascades: IntArray


class NodeActivity(NamedTuple):
    statistics: NDArray[np.float32]  # from `summarize_activity`
    day_length: float  # in ticks; infinite if the times are steps


class CandidateIndex:
    """Nodes are numbered as in `history`, followed by those that only `network` has.

    `texts` has an entry for each of the history's cascades, or is empty.
    """

    def __init__(self, history: AdoptionHistory, network: Network | None, texts: Sequence[str]) -> None:
        self.history = history
        self.node_ids: pd.Index[str] = history.node_ids
        if network is not None:
            self.node_ids = history.node_ids.append(network.index.difference(history.node_ids, sort=False))
        self.adjacency = _build_adjacency(self.node_ids, network)
        self.vocabulary, self.terms = _build_term_index(texts, len(history.cascade_names))
        self.activity = NodeActivity(summarize_activity(history.events, history.day_length), history.day_length)

    def list_candidates(self, cutoff: int) -> IntArray:
        """Return the nodes that adopted anything before the event `cutoff`, and then the other linked nodes."""
        known_count = int(np.searchsorted(self.history.node_first_events, cutoff))
        linked_nodes = self.adjacency.linked_nodes
        return np.concatenate([np.arange(known_count, dtype=np.int32), linked_nodes[linked_nodes >= known_count]])

    def encode_text(self, text: str) -> IntArray:
        terms = self.vocabulary.get_indexer(pd.Index(_split_words(text), dtype=object))
        return terms[terms >= 0].astype(np.int32)


def _split_words(text: str) -> list[str]:
    """Return the distinct words of `text`, sorted, so that their order does not depend on other texts."""
    return sorted(set(_WORD.findall(text[:_MAX_TEXT_LENGTH].casefold())))


def _build_csr(rows: IntArray, columns: IntArray, row_count: int) -> tuple[IntArray, IntArray]:
    indptr = np.concatenate([[0], np.bincount(rows, minlength=row_count).cumsum()])
    return indptr, columns[np.argsort(rows, kind="stable")].astype(np.int32)


def _build_adjacency(node_ids: pd.Index[str], network: Network | None) -> Adjacency:
    tails = heads = linked_nodes = np.empty(0, np.int32)
    if network is not None:
        indices = node_ids.get_indexer(network.index).astype(np.int32)
        tails = indices[network.arcs.tails]
        heads = indices[network.arcs.heads]
        # A log adds its accounts to a follower network as isolated nodes, which would reveal later adopters.
        linked_nodes = indices[network.in_degrees + network.out_degrees > 0]
    is_linked = np.zeros(len(node_ids), np.bool_)
    is_linked[linked_nodes] = True
    return Adjacency(
        *_build_csr(tails, heads, len(node_ids)), *_build_csr(heads, tails, len(node_ids)), linked_nodes, is_linked
    )


def _build_term_index(texts: Sequence[str], cascade_count: int) -> tuple[pd.Index[str], TermIndex]:
    word_lists = [_split_words(text) for text in texts]
    cascades = np.repeat(np.arange(len(texts)), np.array([len(words) for words in word_lists], np.int64))
    terms, vocabulary = pd.factorize(pd.Index([word for words in word_lists for word in words], dtype=object))
    return vocabulary, TermIndex(
        *_build_csr(cascades, terms, cascade_count), *_build_csr(terms, cascades, len(vocabulary))
    )
