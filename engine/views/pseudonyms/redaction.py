"""Removal of identifiers from the users' own posts and from topic words."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import regex

from engine.topics.text.normalization import stem_word
from engine.topics.text.tokenizer import UNSPACED

REDACTED = "[…]"
_HANDLE = r"[@＠][\w.\-]*\w"
# A URL, a domain or a file name, or an email address: each can contain an account's name or a post's id.
_ADDRESS = r"(?<!\S)\S*?(?:://|\w[@＠]\w|\w\.\p{L}{2})\S*"
_TRUNCATED = r"\w+…"  # a platform may have cut a repost in the middle of a name
_CANDIDATE = regex.compile(rf"(?P<private>{_ADDRESS}|{_HANDLE}|{_TRUNCATED})|[\w\p{{Cf}}]+")
_MENTION = regex.compile(_HANDLE)
_WORD = regex.compile(r"[\w\p{Cf}]+")
_SUBWORD = regex.compile(r"\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{Lu}+(?!\p{Ll})|\d{5,}")  # splits camelCase, snake_case
_IGNORED = regex.compile(r"[\p{M}\p{Cf}]")
_MIN_SUBSTRING_LENGTH = 5  # a shorter name occurs inside too many unrelated words
_MAX_SUBSTRING_LENGTH = 30


class Redactor:
    """Finds `identifiers`, and the handles that `texts` mention, in any letter case, accentuation or inflection.

    It prefers false positives: each part of a name is removed wherever it occurs, even as an ordinary word.

    >>> Redactor(["Ana López"], ["cc @bo_k"]).redact_text("#TeamLopez: ANA's roses beat bo_k's, https://x.org/1")
    "#[…]: […]'s roses beat […]'s, […]"
    """

    def __init__(self, identifiers: Iterable[str], texts: Iterable[str] = ()) -> None:
        handles = (handle for text in texts for handle in _MENTION.findall(text))
        self._word_forms: set[str] = set()
        self._substrings: set[str] = set()
        for identifier in {*identifiers, *handles}:
            self._add_identifier(unicodedata.normalize("NFKC", identifier))
        self._is_private_by_word: dict[str, bool] = {}

    def redact_text(self, text: str) -> str:
        """Return `text` with `REDACTED` in place of each handle, address and word that matches an identifier."""
        return _CANDIDATE.sub(lambda match: REDACTED if self._is_private(match) else match[0], text)

    def _add_identifier(self, identifier: str) -> None:
        if identifier.isdecimal():  # a fast path for logs with millions of numeric post ids
            self._word_forms.add(identifier)
            return
        words = _WORD.findall(identifier)
        subwords = [subword for subword in _SUBWORD.findall(identifier) if len(subword) > 1]
        whole = {_normalize_word("".join(words)), _normalize_word("".join(subwords))} - {""}
        # An initial identifies nobody, and would remove words such as "a" and "I".
        parts = {word for word in words if len(word) > 1} | set(subwords)
        self._word_forms.update(*map(_get_word_forms, whole | parts))
        self._substrings.update(name[:_MAX_SUBSTRING_LENGTH] for name in whole if len(name) >= _MIN_SUBSTRING_LENGTH)
        # Chinese and Japanese have no word boundaries, and their topic words are pairs of characters.
        characters = UNSPACED.findall(_normalize_word(identifier))
        self._substrings.update(map("".join, pairwise(characters)) if len(characters) > 1 else characters)

    def _is_private(self, match: regex.Match[str]) -> bool:
        if match["private"]:
            return True
        word = match[0]
        if word not in self._is_private_by_word:
            self._is_private_by_word[word] = self._matches_identifier(unicodedata.normalize("NFKC", word))
        return self._is_private_by_word[word]

    def _matches_identifier(self, word: str) -> bool:
        if any(_get_word_forms(part) & self._word_forms for part in (word, *_SUBWORD.findall(word))):
            return True
        normalized = _normalize_word(word)
        return any(
            normalized[start:end] in self._substrings
            for start in range(len(normalized))
            for end in range(start + 1, min(start + _MAX_SUBSTRING_LENGTH, len(normalized)) + 1)
        )


def _get_word_forms(word: str) -> set[str]:
    """Return the normalized word and its stem. Stemming is not idempotent, and a corpus may be stemmed already."""
    normalized = _normalize_word(word)
    return {normalized, stem_word(normalized) if normalized.isalpha() else normalized} - {""}


def _normalize_word(word: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", word.casefold())).replace("_", "")
