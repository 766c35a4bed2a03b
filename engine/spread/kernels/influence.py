"""The hidden influence of a node's active in-neighbors (Garg, King and Lyu 2012).

Simulation, learning and prediction share these formulas.
"""

import math

from engine.jit import kernel

# Weights that cancel in exact arithmetic, such as 0.1 + 0.2 - 0.3, leave a floating-point residual below this.
_ZERO_TOLERANCE = 1e-12


@kernel
def compute_threshold_influence(net_weight: float, threshold: float, slope: float) -> float:
    """Return the LT-PS probability of positive influence.

    `net_weight` is the total positive weight minus the total negative weight. Negate it for negative influence.

    >>> round(compute_threshold_influence(0.3 + 0.2 - 0.4, 0.15, 20.0), 3)
    0.269
    """
    return 1.0 / (1.0 + math.exp(slope * (threshold - net_weight))) if net_weight > _ZERO_TOLERANCE else 0.0


@kernel
def compute_independent_influence(own_failure: float, opposing_failure: float) -> float:
    """Return the IA probability of influence with one polarity (Eq. 2).

    `own_failure` is Π(1 − p) over the in-neighbors with that polarity, and `opposing_failure` over the others.

    >>> round(compute_independent_influence(0.7 * 0.8, 0.6), 3)
    0.352
    >>> round(compute_independent_influence(0.6, 0.7 * 0.8), 3)
    0.312
    """
    return (1.0 - own_failure) * (1.0 + opposing_failure) / 2.0


@kernel
def compute_proportional_influence(own_sum: float, opposing_sum: float, total_failure: float) -> float:
    """Return the WP probability of influence with one polarity (Eq. 3).

    `own_sum` is Σp over the in-neighbors with that polarity, and `opposing_sum` over the others. `total_failure` is
    Π(1 − p) over both.

    >>> round(compute_proportional_influence(0.5, 0.4, 0.336), 3)
    0.369
    >>> round(compute_proportional_influence(0.4, 0.5, 0.336), 3)
    0.295
    """
    return own_sum / (own_sum + opposing_sum) * (1.0 - total_failure) if own_sum > 0.0 else 0.0
