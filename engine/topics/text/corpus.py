"""Construction of a document-term matrix from a column of the node table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from engine.arrays import BoolArray, IntArray
from engine.data.network import Network
from engine.errors import InputError
from engine.formatting import format_count, format_list, quote_text
from engine.progress import Progress, report_progress, scale_progress
from engine.topics.text.collocations import add_phrases, join_characters
from engine.topics.text.normalization import merge_plurals
from engine.topics.text.stop_words import detect_stop_words
from engine.topics.text.tokenizer import BREAK_TOKEN, UNSPACED, TokenStream, tokenize_texts

MAX_VOCABULARY_SIZE = 20_000
_MIN_MEAN_WORD_COUNT = 4  # a column with fewer words per cell holds names or categories
_MIN_DOCUMENT_FREQUENCY = 2
_MAX_DOCUMENT_FRACTION = 0.6
_MIN_DOCUMENTS_FOR_PRUNING = 20  # in a smaller corpus, document frequencies are mostly noise


class Corpus(NamedTuple):
    """The distinct texts of a column. Duplicates, such as reposts, count once so that they cannot form a topic."""

    column: str
    counts: csr_array  # documents × words
    vocabulary: tuple[str, ...]
    node_documents: IntArray  # each node's row of `counts`, or -1 if its text has no word of the vocabulary

    def validate_topic_count(self, k: int) -> None:
        """Raise an `InputError` if the corpus has fewer than `k` documents or words."""
        document_count, word_count = self.counts.shape
        if min(document_count, word_count) < k:
            raise InputError(
                f"The column {quote_text(self.column)} has too little text for {k} topics: "
                f"{format_count(word_count, 'usable word')} in {format_count(document_count, 'distinct text')}. "
                "Choose fewer topics, or a column with more text.",
                code="insufficient_text",
                parameters=["k", "column"],
            )


def build_corpus(network: Network, column: str, progress: Progress = None) -> Corpus:
    text_indices, texts = pd.factorize(network.nodes[column].fillna("").astype(str))
    counts, vocabulary = _vectorize_texts(texts.tolist(), progress)
    has_words = np.diff(counts.indptr) > 0
    node_documents = np.where(has_words, has_words.cumsum() - 1, -1)[text_indices]
    return Corpus(column, counts[np.flatnonzero(has_words)], vocabulary, node_documents)


def select_text_column(network: Network, column: str | None = None) -> str | None:
    """Return `column` if given, else the column "text", else the prose column with the most words per cell, or None."""
    table = network.nodes
    if column is not None:
        return _resolve_column(network, column)
    mean_word_counts = {name: _estimate_mean_word_count(table[name]) for name in table.columns}
    default_column = network.find_column("text")
    if default_column is not None and mean_word_counts[default_column]:
        return default_column
    prose_columns = [name for name, count in mean_word_counts.items() if count >= _MIN_MEAN_WORD_COUNT]
    return max(prose_columns, key=mean_word_counts.__getitem__, default=None)


def _resolve_column(network: Network, column: str) -> str:
    names = network.nodes.columns
    match = column if column in names else network.find_column(column)
    if match is None:
        advice = f"Choose from {format_list(list(map(quote_text, names)))}" if len(names) else "Load a node table"
        raise InputError(
            f"The node table has no column {quote_text(column)}. {advice}.",
            code="unknown_column",
            parameters=["column"],
        )
    return match


def _estimate_mean_word_count(cells: pd.Series) -> float:
    texts = cells.dropna().astype(str)
    sample = texts[texts != ""][:200].str[:1_000]
    # In a script without spaces, a word has about two characters.
    word_counts = [len(text.split()) + len(UNSPACED.findall(text)) // 2 for text in sample]
    return float(np.mean(word_counts)) if word_counts else 0.0


def _vectorize_texts(texts: Sequence[str], progress: Progress) -> tuple[csr_array, tuple[str, ...]]:
    """Return the document-term matrix of `texts`, and its vocabulary."""
    stream = join_characters(tokenize_texts(texts, scale_progress(progress, 0, 0.4)))
    report_progress(progress, 0.4)
    is_stop_word = detect_stop_words(_count_tokens(stream, len(texts)), stream.words)
    is_stop_word[BREAK_TOKEN] = True
    stream = merge_plurals(stream, is_stop_word)
    report_progress(progress, 0.55)
    stream = add_phrases(stream, ~is_stop_word)
    report_progress(progress, 0.85)
    counts = _count_tokens(stream, len(texts))
    report_progress(progress, 1)
    columns = _select_vocabulary(counts, stream.words, is_stop_word)
    return counts[:, columns], tuple(stream.words[column] for column in columns.tolist())


def _select_vocabulary(counts: csr_array, words: list[str], is_stop_word: BoolArray) -> IntArray:
    """Return the columns of `counts` to keep, by descending document frequency. `is_stop_word` omits the phrases."""
    document_frequencies = np.bincount(counts.indices, minlength=len(words))
    document_count = np.count_nonzero(np.diff(counts.indptr))
    vocabulary_mask = (document_frequencies > 0) & np.array([len(word) > 1 for word in words])
    if document_count >= _MIN_DOCUMENTS_FOR_PRUNING:
        vocabulary_mask &= document_frequencies >= _MIN_DOCUMENT_FREQUENCY
        vocabulary_mask &= document_frequencies <= _MAX_DOCUMENT_FRACTION * document_count
    vocabulary_mask[: len(is_stop_word)] &= ~is_stop_word
    columns = np.flatnonzero(vocabulary_mask)
    return columns[np.argsort(-document_frequencies[columns], kind="stable")][:MAX_VOCABULARY_SIZE]


def _count_tokens(stream: TokenStream, document_count: int) -> csr_array:
    is_word = stream.tokens != BREAK_TOKEN
    rows = stream.documents[is_word]
    columns = stream.tokens[is_word].astype(np.int32)
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(document_count, len(stream.words)))
