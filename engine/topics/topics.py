"""A fitted topic model, with each node's interests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, freeze_arrays
from engine.errors import InputError
from engine.formatting import format_list, quote_text

if TYPE_CHECKING:
    from engine.topics.text.normalization import Lexicon

# A message has few words, so a larger Dirichlet prior would dominate its mix.
_MESSAGE_PRIOR = 0.01
_INFERENCE_ITERATIONS = 100
_MIN_PHRASE_RATIO = 0.6  # of a phrase's weight to that of a word that it replaces
_SHRINKAGE_WORD_COUNT = 50
_LIFT_WEIGHT = 0.4  # 1 - λ in Sievert and Shirley (2014)


class InferredTopicMix(np.ndarray[Any, np.dtype[np.float64]]):
    """The topic mix of a message: an array of length `k` that sums to 1. Returned by `Topics.infer`.

    Attributes
    ----------
    known : tuple of str
        The vocabulary entries that the message matched.
    unknown : tuple of str
        The words of the message that matched no entry.
    """

    known: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # `known` and `unknown` do not apply to a derived array, so ufuncs return a plain one.
        return np.asarray(array)[()]


@dataclass(frozen=True, eq=False, repr=False)
class Topics:
    """The topics of one network and each node's interest in them. Returned by `fit_topics` and `community_topics`.

    Attributes
    ----------
    fingerprint : str
        The fingerprint of the network.
    interests : ndarray of shape (n_nodes, k)
        Each node's topic mix. Rows sum to 1.
    names : tuple of str
        The name of each topic.
    origin : {"text", "communities"}
        What the topics were derived from.
    vocabulary : tuple of str
        The words and phrases that `word_weights` indexes.
    word_weights : ndarray of shape (k, len(vocabulary))
        Each topic's word distribution.
    word_counts : ndarray of int
        The number of vocabulary tokens in each node's text.
    neighbor_imputed_count : int
        The number of nodes without text whose interests come from their neighbors.
    mean_imputed_count : int
        The number of nodes with no path to any text, whose interests are the mean.
    column : str or None
        The text column.
    """

    fingerprint: str
    interests: FloatArray
    names: tuple[str, ...]
    origin: Literal["text", "communities"]
    vocabulary: tuple[str, ...]
    word_weights: FloatArray
    word_counts: IntArray
    neighbor_imputed_count: int = 0
    mean_imputed_count: int = 0
    column: str | None = None

    def __post_init__(self) -> None:
        freeze_arrays(self.interests, self.word_weights, self.word_counts)

    def __repr__(self) -> str:
        return f"<Topics from {self.origin}: {'; '.join(self.names)}>"

    @property
    def k(self) -> int:
        """The number of topics."""
        return len(self.names)

    @property
    def has_text(self) -> BoolArray:
        """Whether each node has text with a word of the vocabulary."""
        return self.word_counts > 0

    @property
    def main_topics(self) -> IntArray:
        """The index of each node's largest interest."""
        return self.interests.argmax(axis=1)

    def top_words(self, topic: int, count: int = 10, *, terse: bool = False) -> list[str]:
        """Return the `count` most relevant words and phrases of the topic at index `topic`.

        A phrase replaces its words if it has over 60% of the weight of each, or 30% if it joins two top words, and is
        otherwise omitted. With `terse`, the limit is always 60%, and no word occurs twice in the result.
        """
        weight_by_entry: dict[str, float] = {}
        for index in np.argsort(-compute_relevance(self.word_weights, topic), kind="stable")[: 3 * max(count, 10)]:
            entry = self.vocabulary[index]
            weight = self.word_weights[topic, index]
            constituents = [word for word in weight_by_entry if _is_in_phrase(word, entry)]
            other_entries = [other for other in weight_by_entry if other not in constituents]
            words = entry.split() if terse else [entry]
            if any(_is_in_phrase(word, other) for word in words for other in other_entries):
                continue
            effective_weight = weight if terse else weight * len(constituents)
            if all(effective_weight > _MIN_PHRASE_RATIO * weight_by_entry[word] for word in constituents):
                # The phrase takes the rank of its first constituent.
                weight_by_entry = {
                    entry if key in constituents else key: value for key, value in weight_by_entry.items()
                }
                weight_by_entry[entry] = weight
        return list(weight_by_entry)[:count]

    def typical_nodes(self, topic: int, count: int = 5) -> IntArray:
        """Return the indices of the `count` nodes with the highest interest in `topic`, discounting short texts."""
        reliability = self.word_counts / (self.word_counts + _SHRINKAGE_WORD_COUNT) if self.origin == "text" else 1
        sort_keys = -self.interests[:, topic] * reliability
        candidates = np.flatnonzero(sort_keys <= np.sort(sort_keys)[:count].max(initial=-np.inf))
        return candidates[np.argsort(sort_keys[candidates], kind="stable")[:count]]

    def with_names(self, names: Sequence[str]) -> Topics:
        """Return a copy with the given `names`, which must be `k` unique, non-empty strings."""
        normalized_names = tuple(" ".join(str(name).split()) for name in names)
        if len(normalized_names) != self.k or not all(normalized_names) or len(set(normalized_names)) < self.k:
            raise InputError(
                f"Each of the {self.k} topics needs a unique, non-empty name.",
                code="invalid_topic_names",
                parameters=["names"],
            )
        return replace(self, names=normalized_names)

    def infer(self, message: str) -> InferredTopicMix:
        """Return the topic mix of `message`, by variational inference with the topics held fixed."""
        # Imported on first use, to keep the import of this module fast.
        from scipy.special import digamma

        if self.origin != "text":
            raise InputError(
                "These topics come from communities and have no vocabulary. Set the topic mix manually.",
                code="topics_without_text",
            )
        known, unknown = self._lexicon.match_words(str(message))
        if not known:
            examples = format_list([quote_text(self.top_words(topic, 1)[0]) for topic in range(min(self.k, 3))])
            raise InputError(
                f"No word of {quote_text(message)} is in the topics' vocabulary. Try words such as {examples}.",
                code="unknown_words",
                parameters=["message"],
            )
        word_weights = self.word_weights[:, [self._lexicon.index_by_entry[entry] for entry in known]]
        topic_counts = np.ones(self.k)
        for _ in range(_INFERENCE_ITERATIONS):
            joint = word_weights * np.exp(digamma(topic_counts))[:, None]
            topic_counts = _MESSAGE_PRIOR + (joint / joint.sum(axis=0)).sum(axis=1)
        mix = (topic_counts / topic_counts.sum()).view(InferredTopicMix)
        mix.known = tuple(dict.fromkeys(known))
        mix.unknown = tuple(dict.fromkeys(unknown))
        return mix

    @cached_property
    def _lexicon(self) -> Lexicon:
        # Imported on first use: only `infer` needs the tokenizer and its dependencies.
        from engine.topics.text.normalization import Lexicon

        return Lexicon(self.vocabulary)


def compute_relevance(word_weights: FloatArray, topic: int) -> FloatArray:
    """Return each word's relevance to `topic`, discounting words common to all topics (Sievert and Shirley 2014)."""
    return np.asarray(np.log(word_weights[topic]) - _LIFT_WEIGHT * np.log(word_weights.mean(axis=0)))


def _is_in_phrase(word: str, phrase: str) -> bool:
    # Scripts from U+3000 on do not separate the words of a phrase with spaces.
    return word in (phrase.split() if word < "\u3000" else phrase)
