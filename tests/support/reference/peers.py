"""Adapters for CyNetDiff and EoN. Both are optional, so each is imported by the function that needs it."""

import heapq
import math
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np

from engine.spread.models.base import Model
from engine.spread.models.independent_cascade import IndependentCascade

type SizeSampler = Callable[[int], Any]  # From a number of runs to their cascade sizes.


def build_cynetdiff_model(graph: "nx.Graph[int]", model: Model) -> tuple[Any, dict[int, int]]:
    """Return the CyNetDiff equivalent of an IC or default LT `model`, and its index for each node of `graph`."""
    from cynetdiff import utils

    directed_graph = graph.to_directed()
    if not isinstance(model, IndependentCascade):
        return utils.networkx_to_lt_model(directed_graph, rng=0)
    if model.p == "weighted":
        utils.set_activation_weighted_cascade(directed_graph)
        return utils.networkx_to_ic_model(directed_graph, rng=0)
    return utils.networkx_to_ic_model(directed_graph, activation_prob=model.p, rng=0)


def build_cynetdiff_samplers(
    graph: "nx.Graph[int]", model: Model, sources: list[int]
) -> tuple[SizeSampler, SizeSampler]:
    """Return a sampler that loops in Python, and one that loops in compiled code and returns only the mean size."""
    peer_model, node_indices = build_cynetdiff_model(graph, model)
    seeds = [node_indices[source] for source in sources]

    def sample_sizes(run_count: int) -> list[int]:
        peer_model.set_seeds(seeds)
        sizes = []
        for _ in range(run_count):
            peer_model.reset_model()
            peer_model.advance_until_completion()
            sizes.append(peer_model.get_num_activated_nodes())
        return sizes

    return sample_sizes, lambda run_count: peer_model.compute_marginal_gains(seeds, [], run_count)


def select_seeds_celf(peer_model: Any, n_nodes: int, k: int, run_count: int) -> list[int]:
    """Return `k` seeds by lazy greedy selection (CELF) over all nodes of a CyNetDiff model."""
    seeds: list[int] = []

    def build_entry(node: int) -> tuple[float, int, int]:
        return -peer_model.compute_marginal_gains(seeds, [node], run_count)[1], node, len(seeds)

    queue = [build_entry(node) for node in range(n_nodes)]
    heapq.heapify(queue)
    while len(seeds) < k:
        _, node, evaluated_round = heapq.heappop(queue)
        if evaluated_round == len(seeds):
            seeds.append(node)
        else:
            heapq.heappush(queue, build_entry(node))
    return seeds


def build_eon_sampler(
    graph: "nx.Graph[int]", rate: float, sources: list[int], max_time: float = math.inf, weight: str | None = None
) -> SizeSampler:
    """Return a sampler of SI by EoN's `fast_SIR` without recovery. `weight` names the edge attribute of the rates."""
    import EoN

    rng = np.random.default_rng(0)

    def sample_size() -> int:
        _, _, infected_counts, _ = EoN.fast_SIR(
            graph, rate, 0, initial_infecteds=sources, tmax=max_time, transmission_weight=weight, rng=rng
        )
        return int(infected_counts[-1])

    return lambda run_count: [sample_size() for _ in range(run_count)]
