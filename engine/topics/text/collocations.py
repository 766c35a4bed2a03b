"""Collocation detection, which joins Han characters into words and words into phrases.

Both use normalized pointwise mutual information (NPMI): 0 for independent tokens, and 1 for inseparable ones.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.topics.text.tokenizer import HAN, UNSPACED, TokenStream

_MIN_WORD_NPMI = 0.1
_MIN_PHRASE_NPMI = 0.5
_MIN_PHRASE_DOCUMENTS = 10
_PAIRING_PASSES = 3


class _Bigrams(NamedTuple):
    offsets: IntArray  # of each occurrence's first token in the stream
    codes: IntArray  # each occurrence's row in `word_pairs` and `npmi`
    word_pairs: IntArray
    npmi: FloatArray


def compute_npmi(joint: FloatArray, first_marginal: FloatArray, second_marginal: FloatArray) -> FloatArray:
    """Return the NPMI of two events from their probabilities. It is -1 if they never co-occur."""
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(joint / (first_marginal * second_marginal)) / -np.log(joint)
    return np.select([joint == 0, joint == 1], [-1, 1], npmi)


def join_words(first: str, second: str) -> str:
    """Return the phrase of two words, with a space unless both sides are in a script without spaces."""
    return first + second if UNSPACED.match(first[-1]) and UNSPACED.match(second) else f"{first} {second}"


def is_phrase(entry: str) -> bool:
    return " " in entry or (len(entry) > 2 and bool(HAN.search(entry)) and not entry.startswith("#"))


def join_characters(stream: TokenStream) -> TokenStream:
    """Merge adjacent Han characters into pairs, by descending NPMI. Longer words are found later, as phrases."""
    is_han = np.array([bool(HAN.fullmatch(word)) and word != "的" for word in stream.words])
    if not is_han.any():
        return stream
    bigrams = _find_bigrams(stream, is_han)
    scores = np.zeros(len(stream.tokens) + 1)
    scores[bigrams.offsets] = np.where(bigrams.npmi > _MIN_WORD_NPMI, bigrams.npmi, 0)[bigrams.codes]
    starts_pair = np.zeros(len(scores), bool)
    for _ in range(_PAIRING_PASSES):
        maxima = np.flatnonzero((scores > np.roll(scores, 1)) & (scores >= np.roll(scores, -1)))
        starts_pair[maxima] = True
        scores[maxima - 1] = scores[maxima] = scores[maxima + 1] = 0
    selected_codes, new_tokens = np.unique(bigrams.codes[starts_pair[bigrams.offsets]], return_inverse=True)
    tokens = stream.tokens.copy()
    tokens[starts_pair[:-1]] = len(stream.words) + new_tokens
    keep_mask = ~np.roll(starts_pair, 1)[:-1]
    return TokenStream(
        tokens=tokens[keep_mask],
        documents=stream.documents[keep_mask],
        words=stream.words + _join_word_pairs(stream, bigrams.word_pairs[selected_codes]),
    )


def add_phrases(stream: TokenStream, word_mask: BoolArray) -> TokenStream:
    """Append a token for each occurrence of a frequent phrase of two words in `word_mask`. The words are kept."""
    bigrams = _find_bigrams(stream, word_mask)
    is_collocation = bigrams.npmi[bigrams.codes] > _MIN_PHRASE_NPMI
    codes = bigrams.codes[is_collocation]
    documents = stream.documents[bigrams.offsets[is_collocation]]
    code_count = max(len(bigrams.word_pairs), 1)
    document_code_keys = pd.unique(documents.astype(np.int64) * code_count + codes)
    document_frequencies = np.bincount(document_code_keys % code_count, minlength=code_count)
    is_frequent = document_frequencies[codes] >= _MIN_PHRASE_DOCUMENTS
    selected_codes, new_tokens = np.unique(codes[is_frequent], return_inverse=True)
    return TokenStream(
        tokens=np.concatenate([stream.tokens, len(stream.words) + new_tokens]),
        documents=np.concatenate([stream.documents, documents[is_frequent]]),
        words=stream.words + _join_word_pairs(stream, bigrams.word_pairs[selected_codes]),
    )


def _find_bigrams(stream: TokenStream, word_mask: BoolArray) -> _Bigrams:
    """Return the pairs of adjacent tokens whose words are both in `word_mask`."""
    tokens = stream.tokens
    word_count = len(stream.words)
    offsets = np.flatnonzero(word_mask[tokens[:-1]] & word_mask[tokens[1:]])
    codes, keys = pd.factorize(tokens[offsets].astype(np.int64) * word_count + tokens[offsets + 1])
    word_pairs = np.column_stack(np.divmod(keys, word_count))
    marginals = np.bincount(tokens, minlength=word_count) / len(tokens)
    npmi = compute_npmi(np.bincount(codes) / len(tokens), marginals[word_pairs[:, 0]], marginals[word_pairs[:, 1]])
    return _Bigrams(offsets, codes, word_pairs, npmi)


def _join_word_pairs(stream: TokenStream, word_pairs: IntArray) -> list[str]:
    return [join_words(stream.words[first], stream.words[second]) for first, second in word_pairs.tolist()]
