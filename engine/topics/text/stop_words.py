"""Stop word detection for a corpus that may mix languages."""

from functools import cache

import numpy as np
import stopwordsiso
from scipy.sparse import csr_array

from engine.arrays import BoolArray

_MIN_STOP_WORD_FRACTION = 0.15  # of a document's tokens, for the document to be in that language
_MIN_DOCUMENT_FRACTION = 0.01  # of the corpus, for a secondary language to count
_ENGLISH = 0  # index in `_load_stop_word_lists()`
_EXTRA_ENGLISH_STOP_WORDS = """
    ain aren couldn did didn does doesn doing don dont got hadn hasn haven im isn just kg km like ll lol make new quite
    really regarding say shouldn unless use used using various ve wasn weren wouldn
"""


def detect_stop_words(counts: csr_array, words: list[str]) -> BoolArray:
    """Return a mask of the stop words among `words`, which are the columns of `counts` (documents × words).

    All stop words of English and of the main language count. One of a secondary language counts only if it occurs
    mostly in that language's documents, so that a few German posts do not remove "war" and "hat" from English ones.
    """
    language_masks = _build_language_masks(words)
    word_frequencies = counts.sum(axis=0)
    document_lengths = counts.sum(axis=1)
    language_frequencies = language_masks @ word_frequencies
    is_stop_word = language_masks[_ENGLISH].copy()
    if language_frequencies.max() >= _MIN_STOP_WORD_FRACTION * word_frequencies.sum():
        is_stop_word |= language_masks[language_frequencies.argmax()]
    language_masks &= ~is_stop_word

    while True:
        match_counts = (counts @ csr_array(language_masks.T, dtype=np.float64)).toarray()  # documents × languages
        is_in_language = match_counts >= np.maximum(_MIN_STOP_WORD_FRACTION * document_lengths, 2)[:, None]
        language = int((match_counts * is_in_language).sum(axis=0).argmax())
        if is_in_language[:, language].mean() < _MIN_DOCUMENT_FRACTION:
            return is_stop_word
        is_language_specific = 2 * (is_in_language[:, language] @ counts) >= word_frequencies
        is_stop_word |= language_masks[language] & is_language_specific
        language_masks = language_masks & ~language_masks[language]


def _build_language_masks(words: list[str]) -> BoolArray:
    """Return whether each word is a stop word of each language (languages × words)."""
    index_by_word = {word: index for index, word in enumerate(words)}
    stop_word_lists = _load_stop_word_lists()
    masks = np.zeros((len(stop_word_lists), len(words)), bool)
    for mask, stop_words in zip(masks, stop_word_lists, strict=True):
        mask[[index_by_word[word] for word in stop_words if word in index_by_word]] = True
    return masks


@cache
def _load_stop_word_lists() -> list[frozenset[str]]:
    # Imported on first use, because scikit-learn is slow to import.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    # The ISO list for English is not used, because it includes content words such as "web", "home" and "computer".
    english = ENGLISH_STOP_WORDS - {"system", "fire", "bill"} | set(_EXTRA_ENGLISH_STOP_WORDS.split())
    return [english, *(frozenset(stopwordsiso.stopwords(code)) for code in sorted(stopwordsiso.langs() - {"en"}))]
