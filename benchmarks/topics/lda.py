"""Compare `fit_topics` with plain gensim: CPU time, coherence, NMI with known categories and planted topic recovery.

Each directory holds an `edges.*` and a `nodes.*` with a `text` column, and optionally a `category` column. Headwater's
time includes tokenization, and plain gensim's excludes it. Run on Python 3.13, with OMP_NUM_THREADS=1.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel, LdaModel
from gensim.parsing.preprocessing import STOPWORDS
from gensim.utils import simple_preprocess
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

import engine
from engine.arrays import FloatArray
from engine.data.network import Network
from engine.topics.lda_gensim import GensimEStep
from engine.topics.lda_sklearn import SklearnEStep
from sample_data.generators.block_model import generate_block_model
from sample_data.generators.posts import generate_posts

_TOPIC_COUNT = 10
_SEEDS = range(3)
_MIN_CORRELATION = 0.8  # the correlation with a planted interest at which a topic counts as recovered


class FitResult(NamedTuple):
    seconds: float
    interests: FloatArray
    words: list[list[str]]  # each topic's ten most probable words in plain gensim's dictionary


def _tokenize(network: Network) -> tuple[list[list[str]], Dictionary]:
    texts = [[word for word in simple_preprocess(text) if word not in STOPWORDS] for text in network.nodes["text"]]
    dictionary = Dictionary(texts)
    dictionary.filter_extremes()
    return texts, dictionary


def _fit_headwater(
    backend: type, network: Network, texts: list[list[str]], dictionary: Dictionary, seed: int
) -> FitResult:
    start_time = time.process_time()
    with patch("engine.topics.lda.EStep", backend):
        topics = engine.fit_topics(network, _TOPIC_COUNT, rng=seed)
    seconds = time.process_time() - start_time
    ranked = ([topics.vocabulary[word] for word in np.argsort(-weights)] for weights in topics.word_weights)
    top_words = [[word for word in words if word in dictionary.token2id][:10] for words in ranked]
    return FitResult(seconds, topics.interests, top_words)


def _fit_plain_gensim(network: Network, texts: list[list[str]], dictionary: Dictionary, seed: int) -> FitResult:
    corpus = [dictionary.doc2bow(text) for text in texts]
    start_time = time.process_time()
    lda = LdaModel(corpus, _TOPIC_COUNT, dictionary, passes=10, random_state=seed)
    seconds = time.process_time() - start_time
    mixes = lda.inference(corpus)[0]
    top_words = [[word for word, _ in lda.show_topic(topic, 10)] for topic in range(_TOPIC_COUNT)]
    return FitResult(seconds, mixes / mixes.sum(axis=1, keepdims=True), top_words)


_FITTERS: dict[str, Callable[[Network, list[list[str]], Dictionary, int], FitResult]] = {
    "headwater-gensim": partial(_fit_headwater, GensimEStep),
    "headwater-sklearn": partial(_fit_headwater, SklearnEStep),
    "plain-gensim": _fit_plain_gensim,
}


def measure_real_text(directory: Path, fit_names: list[str]) -> None:
    network = engine.read_network(next(directory.glob("edges.*")), next(directory.glob("nodes.*")))
    texts, dictionary = _tokenize(network)
    fits = [(name, _FITTERS[name](network, texts, dictionary, seed)) for seed in _SEEDS for name in fit_names]
    table = pd.DataFrame({"fit": name, "seconds": fit.seconds} for name, fit in fits)
    words = [topic for _, fit in fits for topic in fit.words]
    # Co-occurrence within whole texts, and within gensim's default sliding window.
    for column, window in (("NPMI by text", max(map(len, texts))), ("NPMI by window", None)):
        scorer = CoherenceModel(
            topics=words, texts=texts, dictionary=dictionary, coherence="c_npmi", window_size=window, processes=1
        )
        table[column] = np.reshape(scorer.get_coherence_per_topic(), (len(fits), _TOPIC_COUNT)).mean(axis=1)
    if "category" in network.nodes:
        categories = network.nodes["category"].fillna("")
        table["NMI"] = [normalized_mutual_info_score(categories, fit.interests.argmax(axis=1)) for _, fit in fits]
    print(directory.name, table.groupby("fit").agg(["mean", "min", "max"]).round(3).T, sep="\n", flush=True)


def measure_planted_topics(fit_names: list[str]) -> None:
    for seed in _SEEDS:
        network, interests = generate_block_model(seed + 1)
        rng = np.random.default_rng(seed)
        nodes = pd.DataFrame({"text": [generate_posts(mix, 12, rng) for mix in interests]})
        network = replace(network, _nodes=nodes)
        texts, dictionary = _tokenize(network)
        for name in fit_names:
            fit = _FITTERS[name](network, texts, dictionary, seed)
            correlations = np.corrcoef(interests.T, fit.interests.T)[:_TOPIC_COUNT, _TOPIC_COUNT:]
            recovered_count = (correlations[linear_sum_assignment(-correlations)] > _MIN_CORRELATION).sum()
            print(f"Planted, seed {seed}: {name} recovered {recovered_count} of {_TOPIC_COUNT}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*", type=Path)
    parser.add_argument("--fits", nargs="+", choices=_FITTERS, default=list(_FITTERS))
    arguments = parser.parse_args()
    for directory in arguments.directories:
        measure_real_text(directory, arguments.fits)
    measure_planted_topics(arguments.fits)
