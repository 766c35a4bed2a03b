"""Normalization of word forms: merging of plurals in a corpus, and stem matching of a message's words."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby, pairwise

import numpy as np

from engine.arrays import BoolArray
from engine.topics.text.collocations import join_words
from engine.topics.text.tokenizer import HAN, TokenStream, tokenize_texts

_PLURAL_SUFFIXES = (("s", ""), ("ies", "y"), ("es", ""))
_NOT_PLURAL = frozenset({"news", "means", "goods", "arms", "mars", "paris", "wales", "windows", "times", "odds"})


def merge_plurals(stream: TokenStream, is_stop_word: BoolArray) -> TokenStream:
    """Replace a word and its plural in -s with the more frequent of the two, if `stream` has both."""
    index_by_word = {word: index for index, word in enumerate(stream.words) if not is_stop_word[index]}
    frequencies = np.bincount(stream.tokens, minlength=len(is_stop_word))
    canonical = np.arange(len(is_stop_word), dtype=np.int32)
    for word, plural in index_by_word.items():
        candidates = [index_by_word[form] for form in _guess_singulars(word) if form in index_by_word]
        if not candidates:
            continue
        # "-ies" is ambiguous ("movies", "cities"), so frequency decides between "-ie" and "-y".
        best = max(candidates[:2], key=frequencies.__getitem__) if word.endswith("ies") else candidates[0]
        singular = canonical[best]
        canonical[[plural, singular]] = plural if frequencies[plural] > frequencies[singular] else singular
    # Two lookups, because a canonical form may itself have been merged later.
    return stream._replace(tokens=canonical[canonical][stream.tokens])


def _guess_singulars(word: str) -> list[str]:
    if not word.endswith("s") or word.endswith("ss") or len(word) <= 3 or word in _NOT_PLURAL:
        return []
    forms = [word.removesuffix(suffix) + ending for suffix, ending in _PLURAL_SUFFIXES if word.endswith(suffix)]
    return [form for form in forms if len(form) > 2]


class Lexicon:
    """Matches a message's words to the entries of a vocabulary, exactly or by stem."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.index_by_entry = {entry: index for index, entry in enumerate(vocabulary)}

    def match_words(self, message: str) -> tuple[list[str], list[str]]:
        """Return the entries that `message` matches, including phrases, and its unmatched words.

        >>> Lexicon(["comet", "café", "rendering", "東京"]).match_words("#Comets rendered at a cafe in 東京都")
        (['comet', 'rendering', 'café', '東京'], ['at', 'in', '都'])
        """
        stream = tokenize_texts([message.encode(errors="replace").decode()])
        words = list(self._segment_han_runs([stream.words[token] for token in stream.tokens.tolist()]))
        entries = [word and self._find_entry(word) for word in words]
        pairs = pairwise(entry or word for entry, word in zip(entries, words, strict=True))
        phrases = [phrase for pair in pairs if all(pair) and (phrase := join_words(*pair)) in self.index_by_entry]
        unknown = [word for word, entry in zip(words, entries, strict=True) if word and not entry]
        return [*filter(None, entries), *phrases], unknown

    def _segment_han_runs(self, tokens: list[str]) -> Iterator[str]:
        """Yield `tokens`, with Han characters joined from left to right into pairs that are in the vocabulary."""
        for is_han, run in groupby(tokens, lambda token: bool(HAN.fullmatch(token))):
            if not is_han:
                yield from run
                continue
            text = "".join(run)
            start = 0
            while start < len(text):
                size = 2 if text[start : start + 2] in self.index_by_entry else 1
                yield text[start : start + size]
                start += size

    def _find_entry(self, word: str) -> str:
        return word if word in self.index_by_entry else self._entry_by_stem.get(stem_word(word), "")

    @cached_property
    def _entry_by_stem(self) -> dict[str, str]:
        # The vocabulary is sorted by descending document frequency, so in reverse the most frequent form wins.
        return {stem_word(word): word for word in reversed(self.index_by_entry) if " " not in word}


def stem_word(word: str) -> str:
    """Return `word` without a hash sign, Latin accents or an English suffix (Porter 1980)."""
    word = word.removeprefix("#")
    unaccented = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    return _load_stemmer()(unaccented) if unaccented.isascii() and word not in _NOT_PLURAL else word


@cache
def _load_stemmer() -> Callable[[str], str]:
    # Imported on first use, because NLTK is slow to import and fitting needs no stems.
    from nltk.stem.porter import PorterStemmer

    # The rules of Porter's reference implementation. Another mode changes which words a saved vocabulary matches.
    return PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem
