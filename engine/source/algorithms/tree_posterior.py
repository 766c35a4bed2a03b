"""The posterior on a tree, by belief propagation over ages. A node's age is the time since its infection.

The message from v to its neighbor u is the likelihood of v's side of the tree, given that u has age a:

    m(a) = ∫₀ᵃ r(u→v) · exp(−r(u→v) · (a − x)) · exp(−b(v) · x) · Π m_w(x) dx

where b is the boundary rate and w ranges over v's other neighbors. A latent v contributes the probability of being
unobserved as a factor. If every node on its side is latent, v may also be uninfected, which adds exp(−r(u→v) · a).
"""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import softmax

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.jit import kernel
from engine.source.components import InfectedComponent, add_reverse_rates

# Spacings of the age grid, in log space.
_FINE_GRID_STEP = 0.04
_COARSE_GRID_STEP = 0.2
# In a spanning tree, each latent endpoint multiplies a link's length by this factor.
_LATENT_LENGTH_FACTOR = 20.0


def compute_tree_posterior(component: InfectedComponent) -> FloatArray:
    """Return the single-source posterior of an acyclic `component`."""
    tree = _build_matrix(component, np.ones(len(component.neighbors)))
    return _compute_posterior(component, tree, component.out_rates, component.in_rates, _FINE_GRID_STEP)


def compute_spanning_tree_posterior(component: InfectedComponent, rng: np.random.Generator) -> FloatArray:
    """Return the single-source posterior on one random spanning tree of `component`, which favors high rates."""
    # The spanning tree ignores direction, so without reverse arcs it might permit no source.
    out_rates = add_reverse_rates(component.out_rates, component.in_rates)
    in_rates = add_reverse_rates(component.in_rates, component.out_rates)
    lengths = rng.exponential(size=len(out_rates)) / np.sqrt(out_rates * in_rates)
    is_latent = (component.latent_weights > 0).astype(np.float64)
    lengths *= _LATENT_LENGTH_FACTOR ** (is_latent[component.entry_nodes] + is_latent[component.neighbors])
    tree = minimum_spanning_tree(_build_matrix(component, lengths))
    return _compute_posterior(component, tree, out_rates, in_rates, _COARSE_GRID_STEP)


def _build_matrix(component: InfectedComponent, values: FloatArray) -> csr_array:
    return csr_array((values, (component.entry_nodes, component.neighbors)), shape=(component.size, component.size))


def _build_age_grid(rates: FloatArray, grid_step: float) -> FloatArray:
    """Return a geometric grid from well below the shortest mean delay to well above the sum of all mean delays."""
    rates = rates[rates > 0]
    min_age = 0.01 / rates.sum()
    max_age = 2 * (1 / rates).sum() + 20 / rates.min()
    return np.exp(np.arange(math.log(min_age), math.log(max_age), grid_step))


def _compute_posterior(
    component: InfectedComponent, tree: csr_array, out_rates: FloatArray, in_rates: FloatArray, grid_step: float
) -> FloatArray:
    is_latent = component.latent_weights > 0
    root = int((component.candidate_mask & ~is_latent).argmax())
    order, parents = breadth_first_order(tree, root, directed=False)
    entry_nodes = component.entry_nodes
    is_parent_entry = component.neighbors == parents[entry_nodes]
    rates_to_parent, rates_from_parent = np.zeros((2, component.size))
    rates_to_parent[entry_nodes[is_parent_entry]] = out_rates[is_parent_entry]
    rates_from_parent[entry_nodes[is_parent_entry]] = in_rates[is_parent_entry]
    all_rates = np.concatenate([rates_to_parent, rates_from_parent, [component.boundary_rates.sum()]])
    ages = _build_age_grid(all_rates, grid_step)

    # A non-tree arc to a latent node is treated as a boundary arc.
    is_non_tree_entry = ~is_parent_entry & (parents[component.neighbors] != entry_nodes)
    detection_probabilities = 1 - 1 / np.maximum(component.latent_weights, 1)  # 0 for an observed node
    extra_rates = component.out_rates * is_non_tree_entry * detection_probabilities[component.neighbors]
    boundary_rates = component.boundary_rates + np.bincount(entry_nodes, extra_rates, component.size)
    log_beliefs = np.log1p(-detection_probabilities)[:, None] - np.outer(boundary_rates, ages)

    log_likelihoods = np.full(component.size, -np.inf)
    buffers = np.empty((2, len(ages)))
    _propagate_beliefs(
        order, parents, rates_to_parent, rates_from_parent, is_latent, ages, log_beliefs, buffers, log_likelihoods
    )
    return softmax(np.where(component.prior > 0, log_likelihoods, -np.inf))


@kernel
def _propagate_beliefs(
    order: IntArray,
    parents: IntArray,
    rates_to_parent: FloatArray,
    rates_from_parent: FloatArray,
    is_latent_subtree: BoolArray,
    ages: FloatArray,
    log_beliefs: FloatArray,
    buffers: FloatArray,
    log_likelihoods: FloatArray,
) -> None:
    """Write the log likelihood of each possible source to `log_likelihoods`.

    On entry, `log_beliefs` and `is_latent_subtree` describe each node alone. Both are updated in place.
    """
    message = buffers[0]
    cavity_belief = buffers[1]
    for rank in range(len(order) - 1, 0, -1):
        node = order[rank]
        is_latent_subtree[parents[node]] &= is_latent_subtree[node]
        _compute_message(log_beliefs[node], rates_from_parent[node], is_latent_subtree[node], ages, message)
        for point in range(len(ages)):
            log_beliefs[parents[node], point] += message[point]
    for rank in range(len(order)):
        node = order[rank]
        if rank:
            if rates_to_parent[node] == 0 or log_likelihoods[parents[node]] == -math.inf:
                continue
            # The upward message is recomputed, because storing it would double the memory.
            _compute_message(log_beliefs[node], rates_from_parent[node], is_latent_subtree[node], ages, message)
            for point in range(len(ages)):
                cavity_belief[point] = log_beliefs[parents[node], point] - message[point]
            _compute_message(cavity_belief, rates_to_parent[node], is_latent_subtree[order[0]], ages, message)
            for point in range(len(ages)):
                log_beliefs[node, point] += message[point]
        maximum = -math.inf
        for point in range(len(ages)):
            maximum = max(maximum, log_beliefs[node, point])
        integral = 0.0
        for point in range(len(ages)):
            integral += math.exp(log_beliefs[node, point] - maximum) * ages[point]
        log_likelihoods[node] = maximum + math.log(integral)


@kernel
def _compute_message(
    log_belief: FloatArray, rate: float, may_be_uninfected: bool, ages: FloatArray, message: FloatArray
) -> None:
    """Write log m at each of `ages` to `message`, given the log of the product of the sender's factors."""
    # Near age zero, a belief is a power of the age.
    power = max((log_belief[1] - log_belief[0]) / math.log(ages[1] / ages[0]), 0.0)
    message[0] = log_belief[0] + math.log(rate * ages[0] / (power + 1))
    slope = (log_belief[1] - log_belief[0]) / (ages[1] - ages[0])
    for point in range(1, len(ages)):
        width = ages[point] - ages[point - 1]
        previous_slope = slope
        slope = (log_belief[point] - log_belief[point - 1]) / width
        # Within a grid cell the integrand is an exponential, with a correction for the curvature of its logarithm.
        exponent = (slope + rate) * width
        magnitude = max(abs(exponent), 1e-12)
        mass = -math.expm1(-magnitude)
        curvature = (previous_slope - slope) * width * width / (ages[point] - ages[max(point - 2, 0)])
        curvature_weight = 1 / 6 if magnitude < 1e-3 else (2 / mass - 1 - 2 / magnitude) / magnitude
        log_cell_peak = log_belief[point] - min(exponent, 0.0) + curvature * curvature_weight
        cell_area = rate * width * mass / magnitude
        log_carry = message[point - 1] - rate * width
        if log_carry > log_cell_peak:
            message[point] = log_carry + math.log(1 + cell_area * math.exp(log_cell_peak - log_carry))
        else:
            message[point] = log_cell_peak + math.log(cell_area + math.exp(log_carry - log_cell_peak))
    if may_be_uninfected:
        for point in range(len(ages)):
            message[point] = np.logaddexp(message[point], -rate * ages[point])
