"""A synthetic mixed-membership block model (Airoldi et al. 2008) of the size that Zang et al. used."""

import numpy as np

from engine.arrays import FloatArray
from engine.data.links import Links
from engine.data.network import Network
from engine.randomness import Rng, create_generator

_MIXING_PROBABILITY = 0.05  # The probability that a link's head draws its block independently of the tail.


def generate_block_model(
    rng: Rng, n_nodes: int = 3_000, n_edges: int = 17_477, k: int = 10
) -> tuple[Network, FloatArray]:
    """Return an undirected network with `k` blocks, and its nodes' memberships, which serve as their interests.

    Each endpoint of a link draws a block, and then a node in proportion to its membership in that block.
    """
    generator = create_generator(rng)
    interests = generator.dirichlet(np.full(k, 0.1), n_nodes)
    candidate_count = 2 * n_edges  # Self-loops and duplicates are dropped below.
    blocks = np.tile(generator.choice(k, candidate_count, p=interests.mean(axis=0)), (2, 1))
    is_mixed = generator.random(candidate_count) < _MIXING_PROBABILITY
    blocks[1, is_mixed] = generator.integers(k, size=is_mixed.sum())
    endpoints = np.empty_like(blocks)
    for block, membership in enumerate(interests.T):
        is_in_block = blocks == block
        endpoints[is_in_block] = generator.choice(n_nodes, is_in_block.sum(), p=membership / membership.sum())
    endpoints = np.sort(endpoints[:, endpoints[0] != endpoints[1]], axis=0)
    _, first_occurrences = np.unique(endpoints, axis=1, return_index=True)
    tails, heads = endpoints[:, np.sort(first_occurrences)[:n_edges]]
    ids = [str(node) for node in range(n_nodes)]
    return Network.from_links(ids, Links(tails, heads, np.ones(len(tails))), directed=False), interests
