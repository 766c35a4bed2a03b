"""The single-source step of NETSLEUTH (Prakash, Vreeken and Faloutsos)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh_tridiagonal

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.progress import Progress, report_progress
from engine.source.components import InfectedComponent, Snapshot
from engine.source.locators.base import Locator, rank_by_component
from engine.source.ranking import Ranking

_MAX_LANCZOS_STEPS = 60
_MAX_RESTARTS = 300
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Netsleuth(Locator):
    """Maximize the lowest eigenvector of the network's Laplacian, restricted to the infected rows and columns."""

    key = "netsleuth"
    title = "NETSLEUTH"
    summary = "The node that lies deepest among the infected, and farthest from the uninfected. It ignores topics."
    display_order = 70
    uses_model = False

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        return rank_by_component(snapshot, _score_nodes, progress)


def _score_nodes(component: InfectedComponent, progress: Progress) -> FloatArray:
    return np.where(component.candidate_mask, compute_lowest_eigenvector(component, progress), -np.inf)


def compute_lowest_eigenvector(component: InfectedComponent, progress: Progress) -> FloatArray:
    """Return the lowest eigenvector of the restricted Laplacian, with internal links read as undirected.

    Uses restarted Lanczos iteration. `scipy.sparse.linalg.eigsh` gives the same vector several times slower, because
    it returns to Python for each matrix product.
    """
    degrees = np.diff(component.indptr) + component.boundary_rates
    eigenvector = np.full(component.size, component.size**-0.5)
    basis = np.empty((_MAX_LANCZOS_STEPS + 1, component.size))
    diagonal, off_diagonal = np.empty((2, _MAX_LANCZOS_STEPS))
    for restart in range(_MAX_RESTARTS):
        report_progress(progress, restart / _MAX_RESTARTS)
        basis[0] = eigenvector
        step_count = _run_lanczos(component.indptr, component.neighbors, degrees, basis, diagonal, off_diagonal)
        _, ritz_vectors = eigh_tridiagonal(
            diagonal[:step_count], off_diagonal[: step_count - 1], select="i", select_range=(0, 0)
        )
        coefficients = ritz_vectors[:, 0]
        eigenvector = np.abs(coefficients @ basis[:step_count])
        eigenvector /= np.linalg.norm(eigenvector)  # the basis loses orthogonality to rounding error
        if abs(coefficients[-1]) * off_diagonal[step_count - 1] < _TOLERANCE:
            break
    return eigenvector


@kernel
def _run_lanczos(
    indptr: IntArray,
    neighbors: IntArray,
    degrees: FloatArray,
    basis: FloatArray,
    diagonal: FloatArray,
    off_diagonal: FloatArray,
) -> int:
    """Extend `basis[0]` to a Krylov basis, fill the bands of the tridiagonal matrix, and return the step count."""
    for step in range(len(diagonal)):
        vector = basis[step]
        product = basis[step + 1]
        projection = 0.0
        for node in range(len(degrees)):
            value = degrees[node] * vector[node] - (off_diagonal[step - 1] * basis[step - 1, node] if step else 0.0)
            for entry in range(indptr[node], indptr[node + 1]):
                value -= vector[neighbors[entry]]
            product[node] = value
            projection += value * vector[node]
        squared_norm = 0.0
        for node in range(len(degrees)):
            product[node] -= projection * vector[node]
            squared_norm += product[node] ** 2
        diagonal[step] = projection
        off_diagonal[step] = math.sqrt(squared_norm)
        if off_diagonal[step] < _TOLERANCE:
            return step + 1
        for node in range(len(degrees)):
            product[node] /= off_diagonal[step]
    return len(diagonal)
