"""The prior probability of each link, from the degrees and the reciprocity of the other links."""

import numpy as np

from engine.arrays import FloatArray, IntArray

_MAX_PROBABILITY = 0.5  # of a link whose reverse is absent, so that the prior alone never selects it
_MAX_RECIPROCITY = 0.95


class LinkPrior:
    """An empirical Bayes prior, fitted to the `probabilities` of links that are sorted by head and then tail."""

    def __init__(self, node_count: int, tails: IntArray, heads: IntArray, probabilities: FloatArray) -> None:
        self._node_count = node_count
        # The sentinel makes the result of every search a valid index.
        self._keys = np.append(heads.astype(np.int64) * node_count + tails, node_count**2)
        self._probabilities = np.append(probabilities, 0)
        self._out_degrees = np.bincount(tails, probabilities, node_count)
        self._in_degrees = np.bincount(heads, probabilities, node_count)
        self._mean_degree = (probabilities.sum() + 1) / node_count
        self._out_shape = self._estimate_shape(self._out_degrees)
        self._in_shape = self._estimate_shape(self._in_degrees)
        mutual_count = probabilities @ self._look_up(heads, tails)
        self._reciprocity = min(mutual_count / (probabilities @ probabilities + 1), _MAX_RECIPROCITY)

    def predict_probabilities(self, tails: IntArray, head: int) -> FloatArray:
        """Return the prior of the link from each of `tails` to `head`, leaving out that link's own estimate."""
        own = self._look_up(tails, head)
        mean = self._mean_degree
        out_factors = (self._out_degrees[tails] - own + self._out_shape) / (mean + self._out_shape)
        in_factors = (self._in_degrees[head] - own + self._in_shape) / (mean + self._in_shape)
        base = np.minimum(mean / (self._node_count - 1) * out_factors * in_factors, _MAX_PROBABILITY)
        result: FloatArray = base + self._reciprocity * (self._look_up(head, tails) * (1 - base) - base / 2)
        return result

    def _estimate_shape(self, degrees: FloatArray) -> float:
        """Return the shape of a gamma-Poisson distribution of `degrees`, by the method of moments."""
        mean = self._mean_degree
        return float(mean**2 / max(degrees.var() - mean / 2, mean**2 / 100))

    def _look_up(self, tails: IntArray | int, heads: IntArray | int) -> FloatArray:
        keys = np.asarray(heads, np.int64) * self._node_count + tails
        indices = np.searchsorted(self._keys, keys)
        return np.where(self._keys[indices] == keys, self._probabilities[indices], 0.0)
