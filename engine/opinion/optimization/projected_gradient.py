"""Projected gradient descent on many small independent problems, one for each node."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.jit import kernel

# Maps the parameters and the mask of unconverged nodes to the loss per node, the gradient, and a positive estimate of
# the diagonal curvature.
type LossFunction = Callable[[FloatArray, BoolArray], tuple[FloatArray, FloatArray, FloatArray]]

_MAX_STEP_SIZE = 30.0
_BACKTRACKING_FACTOR = 0.25


class _Iterate(NamedTuple):
    parameters: FloatArray
    losses: FloatArray
    gradient: FloatArray
    curvature: FloatArray


def minimize_projected_gradient(
    loss_function: LossFunction,
    offsets: IntArray,
    *,
    initial: FloatArray,
    lower_bounds: FloatArray,
    center: FloatArray,
    penalty: float,
    upper_bound: float = 1.0,
    tolerance: float = 0.05,
    max_iterations: int = 40,
) -> FloatArray:
    """Minimize `loss + penalty * |parameters - center|**2` subject to the bounds, and return the parameters.

    Node k owns the parameters `offsets[k]:offsets[k + 1]`. It converges when the predicted decrease of its next step
    is at most `tolerance`, so its solution does not depend on other nodes.
    """
    n_nodes = len(offsets) - 1
    best = _Iterate(
        parameters=initial.copy(),
        losses=np.full(n_nodes, np.inf),
        gradient=np.zeros(len(initial)),
        curvature=np.ones(len(initial)),
    )
    trial_parameters = initial.copy()
    step_sizes = np.ones(n_nodes)
    unconverged = np.ones(n_nodes, np.bool_)
    for _ in range(max_iterations):
        trial = _Iterate(trial_parameters, *loss_function(trial_parameters, unconverged))
        _update_iterates(
            trial, best, step_sizes, unconverged, offsets, lower_bounds, upper_bound, center, float(penalty), tolerance
        )
        if not unconverged.any():
            break
    return best.parameters


@kernel
def _update_iterates(
    trial: _Iterate,
    best: _Iterate,
    step_sizes: FloatArray,
    unconverged: BoolArray,
    offsets: IntArray,
    lower_bounds: FloatArray,
    upper_bound: float,
    center: FloatArray,
    penalty: float,
    tolerance: float,
) -> None:
    """For each unconverged node, accept `trial` into `best` or backtrack, and write the next `trial.parameters`.

    `trial` excludes the penalty, and `best` includes it.
    """
    for node in np.flatnonzero(unconverged):
        objective = trial.losses[node]
        for index in range(offsets[node], offsets[node + 1]):
            objective += penalty * (trial.parameters[index] - center[index]) ** 2

        if objective < best.losses[node]:
            squared_step_norm = 0.0
            secant_product = 0.0
            for index in range(offsets[node], offsets[node + 1]):
                gradient = trial.gradient[index] + 2 * penalty * (trial.parameters[index] - center[index])
                step = trial.parameters[index] - best.parameters[index]
                secant_product += step * (gradient - best.gradient[index])
                best.parameters[index] = trial.parameters[index]
                best.gradient[index] = gradient
                best.curvature[index] = trial.curvature[index] + 2 * penalty
                squared_step_norm += step * step * best.curvature[index]
            best.losses[node] = objective
            # The step size of Barzilai and Borwein (1988), preconditioned by the curvature.
            step_sizes[node] = min(squared_step_norm / secant_product, _MAX_STEP_SIZE) if secant_product > 0 else 1.0
        else:
            step_sizes[node] *= _BACKTRACKING_FACTOR

        predicted_decrease = 0.0
        for index in range(offsets[node], offsets[node + 1]):
            unprojected = best.parameters[index] - step_sizes[node] * best.gradient[index] / best.curvature[index]
            trial.parameters[index] = min(max(unprojected, lower_bounds[index]), upper_bound)
            predicted_decrease += best.gradient[index] * (best.parameters[index] - trial.parameters[index])
        unconverged[node] = predicted_decrease > tolerance
