"""LDA's E-step on gensim."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import FloatArray


class GensimEStep:
    """Variational inference with the topics fixed at `word_counts` (topics × words). Both priors are 1 / topics."""

    def __init__(self, word_counts: FloatArray, seed: int, *, tolerance: float, max_iterations: int) -> None:
        # Imported here, so that doctest collection can import this module where gensim is not installed.
        from gensim.models import LdaModel
        from gensim.utils import FakeDict

        topic_count, word_count = word_counts.shape
        self._model = LdaModel(
            id2word=FakeDict(word_count),
            num_topics=topic_count,
            random_state=seed,
            dtype=np.float64,
            gamma_threshold=tolerance,
            iterations=max_iterations,
        )
        self._model.state.sstats[...] = word_counts
        self._model.sync_state()

    def infer_batch(self, counts: csr_array) -> tuple[FloatArray, FloatArray]:
        """Return the Dirichlet parameters (documents × topics) and the expected word counts (topics × words)."""
        entries = list(zip(counts.indices.tolist(), counts.data.tolist(), strict=True))
        documents = [entries[start:end] for start, end in pairwise(counts.indptr)]
        return self._model.inference(documents, collect_sstats=True)
