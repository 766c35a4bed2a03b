"""Tokenization of texts into one stream of word indices."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from engine.arrays import IntArray
from engine.progress import Progress, report_progress

BREAK = ""  # replaces punctuation and noise, so that no phrase spans them
BREAK_TOKEN = 0  # the index of BREAK in `TokenStream.words`
_BATCH_SIZE = 2_000
_HTML_TAG = r"</?(?:p|a|br|span|div|b|i|em|strong|img|li|ul)(?:\s[^<>]*)?/?>"
_NOISE = regex.compile(
    r"""(?:https?://|www\.|pic\.twitter\.com/)[!-~]*
    | [a-z0-9.+_-]{0,64}@(?:[a-z0-9_][a-z0-9_.@-]*|\w{1,15})  # a mention or an address
    | &\#?\w{1,10}; | \brt\b | ['’]s\b | (?<=\d)(?:st|nd|rd|th)\b""",
    regex.VERBOSE,
)
# Chinese and Japanese have no spaces. A run of katakana is a word, hiragana is mostly grammar, and each Han character
# is a token until `join_characters` pairs them. Any other character except a hyphen is a BREAK.
_TOKEN = regex.compile(
    r"""( \#\p{L}[\w--\p{Han}]+ | \#\p{Han}\w{1,11}(?=\#|$)
    | (?=\p{L})[\w--[\p{Han}\p{Hiragana}\p{Katakana}ー]]{2,}
    | \p{Katakana}[\p{Katakana}ー]+ | \p{Han} ) | [^-]""",
    regex.VERSION1 | regex.VERBOSE,
)
HAN = regex.compile(r"\p{Han}")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")


class TokenStream(NamedTuple):
    """The concatenated tokens of all documents, as indices into `words`. Each document ends with `BREAK_TOKEN`."""

    tokens: IntArray
    documents: IntArray  # the document index of each token
    words: list[str]


def tokenize_chunk(chunk: str) -> list[str]:
    """Return the tokens of `chunk`, which has no whitespace.

    >>> [tokenize_chunk(chunk) for chunk in ("Café,", "@ana", "#Coffee", "https://x.org", "brid…", "東京のカメラ")]
    [['café', ''], [''], ['#coffee'], [''], [''], ['東', '京', '', 'カメラ']]
    """
    word = chunk.rstrip(".,;)")
    if chunk.isascii() and len(word) > 2 and word.isalpha():  # fast path
        return [word.lower()] if word == chunk else [word.lower(), BREAK]
    if chunk.endswith("…") and not UNSPACED.search(chunk):
        return [BREAK]  # usually a word that a platform truncated
    chunk = unicodedata.normalize("NFKC", chunk).replace("İ", "i").lower()
    return _TOKEN.findall(_NOISE.sub(".", chunk))


def tokenize_texts(texts: Sequence[str], progress: Progress = None) -> TokenStream:
    """Return the tokens of `texts`. Arrow splits at whitespace, and Python tokenizes each distinct chunk once."""
    index_by_word = {BREAK: BREAK_TOKEN}
    tokens_by_chunk: dict[str, list[int]] = {}
    token_batches = []
    document_batches = []
    for start in range(0, len(texts), _BATCH_SIZE):
        report_progress(progress, start / len(texts))
        batch = pa.array([f"{text} ." for text in texts[start : start + _BATCH_SIZE]], pa.large_string())
        chunk_lists = pc.utf8_split_whitespace(pc.replace_substring_regex(batch, _HTML_TAG, " . "))
        chunks = chunk_lists.flatten().dictionary_encode()
        unique_chunks = chunks.dictionary.to_pylist()
        for chunk in unique_chunks:
            if chunk not in tokens_by_chunk:
                words = tokenize_chunk(chunk)
                tokens_by_chunk[chunk] = [index_by_word.setdefault(word, len(index_by_word)) for word in words]
        unique_token_lists = pa.array([tokens_by_chunk[chunk] for chunk in unique_chunks], pa.large_list(pa.int32()))
        token_lists = unique_token_lists.take(chunks.indices)
        token_batches.append(token_lists.flatten().to_numpy())
        document_lengths = np.diff(token_lists.offsets.to_numpy()[chunk_lists.offsets.to_numpy()])
        document_batches.append(np.repeat(np.arange(start, start + len(batch), dtype=np.int32), document_lengths))
    return TokenStream(np.concatenate(token_batches), np.concatenate(document_batches), list(index_by_word))
