"""LDA (Blei, Ng and Jordan 2003), initialized from a matrix factorization.

From a random start, LDA needs many passes and often merges two topics. From an NMF of the TF-IDF matrix, one is enough.
The pass runs on gensim if it is installed, and otherwise on scikit-learn.
"""

import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from engine.arrays import FloatArray
from engine.progress import Progress, report_progress

if TYPE_CHECKING or find_spec("gensim"):
    from engine.topics.lda_gensim import GensimEStep as EStep
else:
    from engine.topics.lda_sklearn import SklearnEStep as EStep

_BATCH_SIZE = 250


def fit_lda(counts: csr_array, k: int, seed: int, progress: Progress) -> tuple[FloatArray, FloatArray]:
    """Return each document's topic mix and each topic's word distribution, from `counts` (documents × words)."""
    report_progress(progress, 0)
    initial_counts = _initialize_topics(counts, k, seed) * counts.sum() / k
    e_step = EStep(initial_counts, seed, tolerance=0.01, max_iterations=50)
    mixes = []
    word_counts = np.zeros(initial_counts.shape)
    for start in range(0, counts.shape[0], _BATCH_SIZE):
        report_progress(progress, 0.3 + 0.7 * start / counts.shape[0])
        topic_counts, batch_word_counts = e_step.infer_batch(counts[start : start + _BATCH_SIZE])
        mixes.append(_normalize_rows(topic_counts))
        word_counts += batch_word_counts
    # The M-step: the posterior mean under the symmetric prior 1 / k.
    return np.concatenate(mixes), _normalize_rows(word_counts + 1 / k)


def _initialize_topics(counts: csr_array, k: int, seed: int) -> FloatArray:
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    with warnings.catch_warnings():
        # An initial value need not converge.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # Unlike `NMF.fit`, this skips the reconstruction error, whose square root warns when the fit is exact.
        _, components, _ = non_negative_factorization(
            weighted, n_components=k, init="nndsvda", max_iter=40, tol=1e-3, random_state=seed
        )
    return _normalize_rows(components + 1e-12)


def _normalize_rows(matrix: FloatArray) -> FloatArray:
    return np.asarray(matrix / matrix.sum(axis=1, keepdims=True))
