"""Combination of MCMC chains that may disagree.

Each short chain misses sources that the others visit. `stack_chains` therefore mixes distributions of increasing
breadth (the sampled sources, the nodes that were infected early, and so on up to the prior), with the weights that best
predict each chain's sources from the other chains. The more the chains disagree, the broader the mixture.
"""

import numpy as np

from engine.arrays import FloatArray

_EM_ITERATIONS = 60
# The extra weight of the prior per unit of weight on the broader distributions: all chains may have missed the source.
_PRIOR_WEIGHT_FACTOR = 0.06
_MIN_PROBABILITY = 1e-6


def average_chains(rank_distributions: FloatArray, prior: FloatArray) -> tuple[FloatArray, float]:
    """Return the mean source distribution of the chains, and its expected error in total variation distance.

    `rank_distributions` stacks the results of `sample_rank_distribution`, with the shape (chains, rank bins, nodes).
    """
    source_weights = rank_distributions[:, 0] * prior
    total_weight = source_weights.sum()
    if total_weight == 0:
        return source_weights[0], 1.0
    mean = source_weights.sum(axis=0) / total_weight
    residuals = source_weights - np.outer(source_weights.sum(axis=1), mean)
    return mean, float(np.linalg.norm(residuals, axis=0).sum() / total_weight / np.sqrt(2 * np.pi))


def stack_chains(rank_distributions: FloatArray, extra_distributions: FloatArray, prior: FloatArray) -> FloatArray:
    """Return the source distribution, as a mixture whose weights are fitted by leave-one-chain-out stacking.

    `rank_distributions` is as in `average_chains`. Each row of `extra_distributions` is a further mixture component.
    """
    rank_distributions = rank_distributions * prior
    extra_distributions = normalize_rows(extra_distributions * prior)
    pooled = rank_distributions.sum(axis=0)
    chain_targets = []
    chain_predictions = []
    for chain in rank_distributions:
        nodes = np.flatnonzero(chain[0] > _MIN_PROBABILITY)
        other_chains = normalize_rows(np.maximum(pooled - chain, 0))
        chain_targets.append(chain[0, nodes])
        chain_predictions.append(np.concatenate([other_chains, extra_distributions])[:, nodes])
    targets = np.concatenate(chain_targets)
    predictions = np.concatenate(chain_predictions, axis=1)

    distributions = np.concatenate([normalize_rows(pooled), extra_distributions])
    weights = distributions.sum(axis=1) / distributions.sum()
    for _ in range(_EM_ITERATIONS if len(targets) else 0):
        weights *= predictions @ (targets / (weights @ predictions))
        weights /= weights.sum()
    prior_weight = _PRIOR_WEIGHT_FACTOR * float(1 - weights[0])
    return weights @ distributions * (1 - prior_weight) + prior_weight * prior / prior.sum()


def normalize_rows(matrix: FloatArray) -> FloatArray:
    """Scale each row of `matrix` to sum to 1. A row of zeros is unchanged."""
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
