"""Influence probabilities and the negative log-likelihood of exposures, with derivatives.

Under `RULE_THRESHOLD`, the parameter of a slot is its weight. Under the other rules it is -log(1 - p), in which the
likelihood of IC is convex (Myers and Leskovec, "On the Convexity of Latent Social Network Inference", NIPS 2010).
"""

import math

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.jit import kernel
from engine.opinion.exposures import Exposures
from engine.spread.kernels.influence import (
    compute_independent_influence,
    compute_proportional_influence,
    compute_threshold_influence,
)

RULE_THRESHOLD = 0
RULE_INDEPENDENT = 1
RULE_PROPORTIONAL = 2
SLOPE = 20.0

# Aggregates of in-neighbor strengths p: the sum of p over the positive and over the negative in-neighbors, followed by
# the product of 1 - p over each.
_Aggregates = tuple[float, float, float, float]
_EMPTY_AGGREGATES = (0.0, 0.0, 1.0, 1.0)


@kernel
def _compute_strengths(rule: int, slot_parameters: FloatArray) -> FloatArray:
    """Return the weight or probability of each slot."""
    return slot_parameters.copy() if rule == RULE_THRESHOLD else -np.expm1(-slot_parameters)


@kernel
def _add_neighbor(aggregates: _Aggregates, slot: int, strength: float) -> _Aggregates:
    positive, negative = (0.0, strength) if slot & 1 else (strength, 0.0)
    positive_sum, negative_sum, positive_product, negative_product = aggregates
    return (
        positive_sum + positive,
        negative_sum + negative,
        positive_product * (1 - positive),
        negative_product * (1 - negative),
    )


@kernel
def _compute_probability(rule: int, aggregates: _Aggregates, threshold: float) -> float:
    positive_sum, negative_sum, positive_product, negative_product = aggregates
    if rule == RULE_THRESHOLD:
        return compute_threshold_influence(positive_sum - negative_sum, threshold, SLOPE)
    if rule == RULE_INDEPENDENT:
        return compute_independent_influence(positive_product, negative_product)
    return compute_proportional_influence(positive_sum, negative_sum, positive_product * negative_product)


@kernel
def _compute_derivatives(rule: int, aggregates: _Aggregates, probability: float) -> tuple[float, float, float, float]:
    """Return (a_positive, a_negative, b_positive, b_negative).

    The derivative of `probability` by the parameter of a slot with strength p is a + b * (1 - p).
    """
    positive_sum, negative_sum, positive_product, negative_product = aggregates
    if rule == RULE_THRESHOLD:
        derivative = SLOPE * probability * (1 - probability)
        return derivative, -derivative, 0.0, 0.0
    if rule == RULE_INDEPENDENT:
        return positive_product * (1 + negative_product) / 2, (positive_product - 1) * negative_product / 2, 0.0, 0.0
    product = positive_product * negative_product
    inverse_sum = 1 / (positive_sum + negative_sum)
    constant = positive_sum * inverse_sum * product
    scale = (1 - product) * inverse_sum * inverse_sum
    return constant, constant, negative_sum * scale, -positive_sum * scale


@kernel
def compute_influence_probabilities(
    rule: int, exposures: Exposures, offsets: IntArray, parameters: FloatArray
) -> FloatArray:
    """Return the probability of positive influence in each exposure."""
    probabilities = np.empty(len(exposures.items))
    slots = exposures.slots
    for node in range(len(offsets) - 1):
        if exposures.node_indptr[node] < exposures.node_indptr[node + 1]:
            threshold_index = offsets[node + 1] - 1
            strengths = _compute_strengths(rule, parameters[offsets[node] : threshold_index])
            for exposure in range(exposures.node_indptr[node], exposures.node_indptr[node + 1]):
                aggregates = _EMPTY_AGGREGATES
                for entry in range(exposures.indptr[exposure], exposures.indptr[exposure + 1]):
                    aggregates = _add_neighbor(aggregates, slots[entry], strengths[slots[entry]])
                probabilities[exposure] = _compute_probability(rule, aggregates, parameters[threshold_index])
    return probabilities


@kernel
def compute_threshold_effects(exposures: Exposures, offsets: IntArray, parameters: FloatArray) -> FloatArray:
    """Return, for each entry, the LT-PS probability of its exposure minus the probability without that entry."""
    effects = np.empty(len(exposures.slots))
    slots = exposures.slots
    for node in range(len(offsets) - 1):
        threshold_index = offsets[node + 1] - 1
        threshold = parameters[threshold_index]
        weights = parameters[offsets[node] : threshold_index].copy()
        weights[1::2] *= -1
        for exposure in range(exposures.node_indptr[node], exposures.node_indptr[node + 1]):
            net_weight = 0.0
            for entry in range(exposures.indptr[exposure], exposures.indptr[exposure + 1]):
                net_weight += weights[slots[entry]]
            probability = compute_threshold_influence(net_weight, threshold, SLOPE)
            for entry in range(exposures.indptr[exposure], exposures.indptr[exposure + 1]):
                ablated = compute_threshold_influence(net_weight - weights[slots[entry]], threshold, SLOPE)
                effects[entry] = probability - ablated
    return effects


@kernel
def compute_loss(
    rule: int,
    exposures: Exposures,
    offsets: IntArray,
    background_rate: float,
    parameters: FloatArray,
    node_mask: BoolArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the negative log-likelihood of each node, up to a constant, with its gradient and diagonal curvature.

    Only the nodes in `node_mask` are evaluated. Without `neighbor_times`, this is the paper's likelihood. With entries
    sorted by time, it is the simulator's: if M is the running maximum of the influence probability, a node rates at a
    step with probability equal to the increase in M at that step, and never rates with probability 1 - M.
    """
    losses = np.zeros(len(node_mask))
    gradient = np.zeros(len(parameters))
    curvature = np.zeros(len(parameters))
    slots = exposures.slots
    indptr = exposures.indptr
    times = exposures.neighbor_times
    stepwise = len(times) > 0
    for node in np.flatnonzero(node_mask):
        threshold_index = offsets[node + 1] - 1
        threshold = parameters[threshold_index]
        strengths = _compute_strengths(rule, parameters[offsets[node] : threshold_index])
        slot_gradient = gradient[offsets[node] : threshold_index]
        slot_curvature = curvature[offsets[node] : threshold_index]
        threshold_gradient = 0.0
        threshold_curvature = 0.0
        loss = 0.0
        likelihood_product = 1.0  # Accumulated over many exposures, to save calls to `log`.

        for exposure in range(exposures.node_indptr[node], exposures.node_indptr[node + 1]):
            start = indptr[exposure]
            end = indptr[exposure + 1]
            count = exposures.counts[exposure]
            activated = exposures.rating_times[exposure] < np.inf

            # Forward pass. The peak is the maximum probability at an earlier step, reached at the entry `peak_end`.
            aggregates = _EMPTY_AGGREGATES
            peak_aggregates = _EMPTY_AGGREGATES
            peak = 0.0
            peak_end = start
            for entry in range(start, end):
                if stepwise and entry > start and times[entry] > times[entry - 1]:
                    step_probability = _compute_probability(rule, aggregates, threshold)
                    if step_probability > peak:
                        peak_aggregates, peak, peak_end = aggregates, step_probability, entry
                aggregates = _add_neighbor(aggregates, slots[entry], strengths[slots[entry]])
            probability = _compute_probability(rule, aggregates, threshold)

            # The likelihood, and the derivative of its negative logarithm by `probability`.
            if not activated:
                if peak > probability:
                    aggregates, probability, end = peak_aggregates, peak, peak_end
                peak_end = start
                likelihood = max(1 - probability, 1e-12)
                loss_derivative = 1 / likelihood
            elif stepwise and (probability <= peak or exposures.rating_times[exposure] - times[end - 1] != 1):
                likelihood = background_rate
                loss_derivative = 0.0
            else:
                likelihood = background_rate + (1 - background_rate) * (probability - peak)
                loss_derivative = (background_rate - 1) / likelihood

            if count > 1:
                loss -= count * math.log(likelihood)
            else:
                likelihood_product *= likelihood
                if likelihood_product < 1e-200:
                    loss -= math.log(likelihood_product)
                    likelihood_product = 1.0

            # Backward pass: once for `probability`, and again with the opposite sign if `peak` was subtracted from it.
            while True:
                a_positive, a_negative, b_positive, b_negative = _compute_derivatives(rule, aggregates, probability)
                weight = count * loss_derivative
                if rule == RULE_THRESHOLD:
                    entry_curvature = abs(weight * a_positive) * SLOPE * (probability if activated else 1 - probability)
                    threshold_gradient -= weight * a_positive
                    threshold_curvature += entry_curvature
                else:
                    max_derivative = max(a_positive + b_positive, -a_negative - b_negative)
                    entry_curvature = weight * loss_derivative * max_derivative**2
                    entry_curvature *= 1.0 if activated else probability
                # The slots of one exposure are coupled, so the diagonal must also bound the off-diagonal terms.
                entry_curvature *= end - start
                for entry in range(start, end):
                    slot = slots[entry]
                    derivative = a_negative if slot & 1 else a_positive
                    if rule == RULE_PROPORTIONAL:
                        derivative += (b_negative if slot & 1 else b_positive) * (1 - strengths[slot])
                    slot_gradient[slot] += weight * derivative
                    slot_curvature[slot] += entry_curvature
                if peak_end == start:
                    break
                aggregates, probability, end = peak_aggregates, peak, peak_end
                peak_end = start
                loss_derivative = -loss_derivative

        losses[node] = loss - math.log(likelihood_product)
        gradient[threshold_index] = threshold_gradient
        curvature[threshold_index] = threshold_curvature
    return losses, gradient, curvature
