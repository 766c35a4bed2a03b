"""Default sweep ranges, derived from a model's epidemic threshold."""

import math
from numbers import Real
from statistics import geometric_mean

import numpy as np

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.spread.models.base import Model

_POWER_ITERATIONS = 40
_MIN_SPECTRAL_RADIUS = 1e-5


def suggest_range(network: Network, model: Model, name: str) -> tuple[float, float] | None:
    """Return 0.1 to 3 times the epidemic threshold of the parameter `name`, or None if there is no estimate.

    The estimate is the value at which the matrix of arc strengths has a spectral radius of 1. It exists for "strength"
    and for the first strength parameter of a discrete-time model.
    """
    if not model.discrete_time:
        return None
    if name == "strength":
        value = 1.0
        maximum = math.inf
    elif name in model.strength_parameters[:1] and isinstance(getattr(model, name), Real):
        value = float(getattr(model, name))
        maximum = model.get_parameters()[name].high
    else:
        return None
    spectral_radius = _estimate_spectral_radius(network, model.compute_arc_strengths(network))
    if spectral_radius < _MIN_SPECTRAL_RADIUS:
        return None
    high = min(3 * value / spectral_radius, maximum)
    return float(f"{high / 30:.2g}"), float(f"{high:.2g}")


def _estimate_spectral_radius(network: Network, arc_values: FloatArray) -> float:
    """Use power iteration. The geometric mean of the growth factors also converges on a periodic graph."""
    matrix = network.to_adjacency(arc_values)
    vector = np.ones(network.n_nodes)
    growth_factors = []
    for _ in range(_POWER_ITERATIONS):
        vector = matrix @ vector
        growth_factor = float(vector.max())
        if growth_factor == 0:
            return 0.0
        growth_factors.append(growth_factor)
        vector /= growth_factor
    return geometric_mean(growth_factors[_POWER_ITERATIONS // 2 :])
