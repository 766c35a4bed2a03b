"""The two LDA backends, and the text processing that must not depend on which is installed."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import digamma

import engine
from engine.topics import lda
from engine.topics.lda_sklearn import SklearnEStep
from engine.topics.text.normalization import Lexicon, _load_stemmer
from engine.topics.text.stop_words import _load_stop_word_lists
from engine.topics.text.tokenizer import tokenize_texts
from headwater import SAMPLES
from tests.support.paths import REPOSITORY_ROOT

MESSAGE = "Telescopes, comets and planetary orbiting"
FIT_WITHOUT_GENSIM = """
import json, sys
sys.modules["gensim"] = None
import engine
input_path, output_path, message = sys.argv[1:]
project = engine.open_project(input_path)
topics = engine.fit_topics(project.network, 6, rng=1)
engine.save_project(output_path, project.network, topics=topics)
print(json.dumps([project.topics.infer(message).tolist(), topics.infer(message).tolist()]))
"""


def read_network(directory):
    return engine.read_network(next(directory.glob("edges.*")), next(directory.glob("nodes.*")))


@pytest.mark.parametrize("backend", [lda.EStep, SklearnEStep], ids=["default", "sklearn"])
def test_e_step_satisfies_the_variational_equations(backend):
    rng = np.random.default_rng(0)
    word_counts = rng.gamma(0.5, 20, (3, 12))
    counts = rng.poisson(2, (7, 12)).astype(float)
    e_step = backend(word_counts, 0, tolerance=1e-12, max_iterations=10_000)
    topic_counts, expected_counts = e_step.infer_batch(csr_array(counts))

    # Hoffman, Blei and Bach 2010, algorithm 1.
    posterior = word_counts + 1 / 3
    log_weights = digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True))
    joint = np.exp(digamma(topic_counts)[:, :, None] + log_weights)
    assignments = counts[:, None, :] * joint / joint.sum(axis=1, keepdims=True)
    assert topic_counts == pytest.approx(1 / 3 + assignments.sum(axis=2), abs=1e-5)
    assert expected_counts == pytest.approx(assignments.sum(axis=0), abs=1e-5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("counts", [[[0, 0, 1], [1, 2, 0]], [[0, 3, 0], [2, 0, 1]]])
def test_exactly_factorizable_counts_fit_without_warning(counts):
    mixes, _ = lda.fit_lda(csr_array(counts, dtype=float), k=2, seed=0, progress=None)
    assert sorted(mixes.argmax(axis=1)) == [0, 1]


def test_gensim_is_the_default_backend_if_installed():
    pytest.importorskip("gensim")
    assert lda.EStep.__name__ == "GensimEStep"


@pytest.mark.parametrize("name", ["vis_coauthors", "wikispeedia"])
def test_backends_fit_the_same_topics_on_real_text(name, shared, monkeypatch):
    pytest.importorskip("gensim")
    network = read_network(shared / "data/text" / name)
    expected = engine.fit_topics(network, 10)
    monkeypatch.setattr(lda, "EStep", SklearnEStep)
    topics = engine.fit_topics(network, 10)
    assert topics.names == expected.names
    np.testing.assert_allclose(topics.interests, expected.interests, atol=1e-6)
    np.testing.assert_allclose(topics.word_weights, expected.word_weights, atol=1e-8)


def test_projects_and_fits_are_the_same_without_gensim(tmp_path):
    network = read_network(SAMPLES / "town")
    expected = engine.fit_topics(network, 6, rng=1)
    input_path = tmp_path / "input.headwater"
    output_path = tmp_path / "output.headwater"
    engine.save_project(input_path, network, topics=expected)

    command = [sys.executable, "-c", FIT_WITHOUT_GENSIM, input_path, output_path, MESSAGE]
    loaded_mix, fitted_mix = json.loads(subprocess.check_output(command, cwd=REPOSITORY_ROOT))

    topics = engine.open_project(output_path).topics
    assert loaded_mix == expected.infer(MESSAGE).tolist()
    assert fitted_mix == topics.infer(MESSAGE).tolist()
    assert (topics.vocabulary, topics.names) == (expected.vocabulary, expected.names)
    np.testing.assert_allclose(topics.interests, expected.interests, atol=1e-6)


def test_english_stop_words_are_gensims_with_known_exceptions():
    gensim_words = pytest.importorskip("gensim.parsing.preprocessing").STOPWORDS
    added = "isn aren wasn weren hasn haven hadn wouldn couldn shouldn ain ll ve im dont like got use new lol"
    assert _load_stop_word_lists()[0] == gensim_words - {"computer", "system", "fire", "bill"} | set(added.split())


def test_lexicon_applies_the_rules_of_porters_reference_implementation():
    # The published algorithm has no rule for "-logi", and strips the "s" of a two-letter word.
    assert Lexicon(["ecological", "o"]).match_words("ecology os") == (["ecological"], ["os"])


def test_stems_match_gensim_on_real_text(shared):
    reference = pytest.importorskip("gensim.parsing.porter").PorterStemmer()
    texts = read_network(shared / "data/text/wikispeedia").nodes["text"].dropna().tolist()
    words = [word for word in tokenize_texts(texts).words if word.isascii()]
    assert list(map(_load_stemmer(), words)) == list(map(reference.stem, words))


@given(st.text("aeybslt_1", max_size=6), st.sampled_from(["", "s", "ies", "eed", "ed", "ing", "y", "bly", "ion", "ll"]))
def test_stems_match_gensim(prefix, suffix):
    reference = pytest.importorskip("gensim.parsing.porter").PorterStemmer()
    assert _load_stemmer()(prefix + suffix) == reference.stem(prefix + suffix)
