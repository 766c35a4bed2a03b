"""LDA's E-step on scikit-learn, for the Python versions that gensim has no wheel for."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation

from engine.arrays import FloatArray


class SklearnEStep:
    """The same computation as `GensimEStep`, with the same random draws.

    The public methods accept no initial topics and do not return the E-step's two results, so this calls private
    ones. `pyproject.toml` caps scikit-learn's version for that reason.
    """

    def __init__(self, word_counts: FloatArray, seed: int, *, tolerance: float, max_iterations: int) -> None:
        topic_count, word_count = word_counts.shape
        self._model = LatentDirichletAllocation(
            topic_count, mean_change_tol=tolerance, max_doc_update_iter=max_iterations, n_jobs=1, random_state=seed
        )
        self._model._init_latent_vars(word_count)
        posterior = self._model.components_ = word_counts + self._model.topic_word_prior_
        expected_log_weights = digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True))
        self._model.exp_dirichlet_component_ = np.exp(expected_log_weights)

    def infer_batch(self, counts: csr_array) -> tuple[FloatArray, FloatArray]:
        """Return the Dirichlet parameters (documents × topics) and the expected word counts (topics × words)."""
        return self._model._e_step(counts.astype(np.float64), cal_sstats=True, random_init=True)
