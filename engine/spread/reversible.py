"""Reversible approximations of spreading models, for reverse-reachable sampling."""

import numpy as np

from engine.data.network import Network
from engine.spread.models.base import Model
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.parameter_arrays import LearnedValues


def approximate_reversible(network: Network, model: Model) -> Model:
    """Return a model that spreads approximately as `model` does on `network`, and that has a reverse process.

    That is the model's own reversible variant if it has one, and otherwise IC on its arc strengths, clipped to 1.
    """
    if (variant := model.to_reversible_variant()) is not None:
        return variant
    probabilities = np.minimum(model.compute_arc_strengths(network), 1)
    return IndependentCascade(LearnedValues(network.fingerprint, probabilities))
