"""The conditional logit (McFadden 1974): a softmax over the candidates of each snapshot."""

import numpy as np

from engine.arrays import FloatArray, IntArray

_PENALTY = 5.0
_MAX_ITERATION_COUNT = 30
_TOLERANCE = 1e-3


def fit_logit(features: FloatArray, indptr: IntArray, source_rows: IntArray) -> FloatArray:
    """Return the ridge-penalized maximum-likelihood weights, in the units of `features`.

    Snapshot i has the rows `indptr[i]:indptr[i + 1]`, and its source is the row `source_rows[i]`. Snapshots are in
    order of time, and later ones weigh more.
    """
    from scipy.optimize import minimize  # deferred: the import is slow

    offsets = indptr[:-1]
    sizes = np.diff(indptr)
    centered = features - np.repeat(np.add.reduceat(features, offsets) / sizes[:, None], sizes, axis=0)
    scales = centered.std(axis=0) + 1e-3
    centered /= scales
    case_weights = np.linspace(0.4, 1.6, len(sizes))
    # Whitening by the Hessian at zero makes L-BFGS converge in few iterations despite the collinear features.
    hessian = centered.T @ (centered * np.repeat(case_weights / sizes, sizes)[:, None])
    basis = np.linalg.inv(np.linalg.cholesky(hessian + _PENALTY * np.eye(len(scales)))).T

    def compute_loss(coordinates: FloatArray) -> tuple[float, FloatArray]:
        weights = basis @ coordinates
        log_probabilities = compute_log_probabilities(centered @ weights, indptr)
        residuals = np.exp(log_probabilities)
        residuals[source_rows] -= 1
        loss = _PENALTY * weights @ weights / 2 - case_weights @ log_probabilities[source_rows]
        gradient = _PENALTY * weights + (residuals * np.repeat(case_weights, sizes)) @ centered
        return float(loss), gradient @ basis

    result = minimize(
        compute_loss,
        np.zeros(len(scales)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _MAX_ITERATION_COUNT, "gtol": _TOLERANCE},
    )
    weights: FloatArray = basis @ result.x / scales
    return weights


def compute_log_probabilities(scores: FloatArray, indptr: IntArray) -> FloatArray:
    """Return the log-softmax of `scores` within each snapshot."""
    sizes = np.diff(indptr)
    shifted = scores - np.repeat(np.maximum.reduceat(scores, indptr[:-1]), sizes)
    log_probabilities: FloatArray = shifted - np.repeat(np.log(np.add.reduceat(np.exp(shifted), indptr[:-1])), sizes)
    return log_probabilities
