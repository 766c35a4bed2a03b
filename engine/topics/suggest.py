"""Selection of the number of topics by coherence."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import Rng, create_generator
from engine.topics.text.collocations import compute_npmi, is_phrase
from engine.topics.text.corpus import build_corpus, select_text_column
from engine.topics.topics import compute_relevance

_CANDIDATE_TOPIC_COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20)
_MIN_SAMPLE_SIZE = 300
_MAX_SAMPLE_SIZE = 2_000
_TARGET_NONZERO_COUNT = 400_000  # in the sample's document-term matrix
_TOP_WORD_COUNT = 10


@dataclass(frozen=True)
class TopicCountSuggestion:
    """The coherence of each candidate number of topics. Returned by `suggest_topics`.

    Attributes
    ----------
    coherence : dict of int to float
        The score of each number of topics. Higher is better.
    sampled_text_count : int
        The number of texts that the models were fitted to.
    text_count : int
        The number of distinct texts, on all of which coherence was measured.
    """

    coherence: dict[int, float]
    sampled_text_count: int
    text_count: int

    @property
    def k(self) -> int:
        """The number of topics with the highest coherence."""
        return max(self.coherence, key=self.coherence.__getitem__)


def suggest_topics(
    network: Network, *, column: str | None = None, rng: Rng = 0, progress: Progress = None
) -> TopicCountSuggestion:
    """Fit 2 to 20 topics to a sample of the texts, and score the coherence of each fit on all texts.

    Parameters
    ----------
    network : Network
        The network whose node table holds the text.
    column : str, optional
        The text column, with the same default as in `fit_topics`.
    rng : int or Generator, default 0
        The random seed or generator.
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.

    Returns
    -------
    TopicCountSuggestion
        The scores, and the best number of topics as `k`.
    """
    # Imported on first use, because scikit-learn is slow to import.
    from engine.topics.lda import fit_lda

    column = select_text_column(network, column)
    if column is None:
        raise InputError(
            "No text column was found. Load a node table, or set ", ParameterName("column"), ".", code="no_text"
        )
    corpus = build_corpus(network, column, scale_progress(progress, 0, 0.1))
    corpus.validate_topic_count(_CANDIDATE_TOPIC_COUNTS[0])
    generator = create_generator(rng)
    seed = int(generator.integers(2**32))
    text_count = corpus.counts.shape[0]
    sample_size = np.clip(_TARGET_NONZERO_COUNT * text_count // corpus.counts.nnz, _MIN_SAMPLE_SIZE, _MAX_SAMPLE_SIZE)
    sample = corpus.counts[np.sort(generator.permutation(text_count)[:sample_size])]

    # A phrase always co-occurs with its own words, which would inflate the coherence.
    unigrams = np.flatnonzero([not is_phrase(word) for word in corpus.vocabulary])
    occurrences = corpus.counts[:, unigrams].sign().tocsc()
    topic_counts = [k for k in _CANDIDATE_TOPIC_COUNTS if k <= min(sample.shape)]
    fractions = np.linspace(0.1, 1, len(topic_counts) + 1).tolist()
    coherence = {}
    for index, k in enumerate(topic_counts):
        _, word_weights = fit_lda(sample, k, seed, scale_progress(progress, fractions[index], fractions[index + 1]))
        coherence[k] = compute_coherence(occurrences, word_weights[:, unigrams])
    report_progress(progress, 1)
    return TopicCountSuggestion(coherence, sampled_text_count=sample.shape[0], text_count=text_count)


def compute_coherence(occurrences: csc_array, word_weights: FloatArray) -> float:
    """Return the mean pairwise NPMI of each topic's top words, from the binary `occurrences` (documents × words).

    The mean is multiplied by the fraction of the top words that are distinct, which penalizes duplicate topics.
    """
    relevance = np.array([compute_relevance(word_weights, topic) for topic in range(len(word_weights))])
    top_words = np.argsort(-relevance)[:, :_TOP_WORD_COUNT]
    scores = []
    for words in top_words:
        joint = (occurrences[:, words].T @ occurrences[:, words]).toarray() / occurrences.shape[0]
        marginal = joint.diagonal()
        scores.append(compute_npmi(joint, marginal[:, None], marginal)[np.triu_indices(len(words), 1)].mean())
    return float(np.mean(scores)) * len(np.unique(top_words)) / top_words.size
