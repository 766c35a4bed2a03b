"""Reconstruction of a likely infection tree from a given source."""

import heapq
from collections.abc import Iterable

import numpy as np

from engine.arrays import FloatArray
from engine.data.cascade import SOURCE, Cascade
from engine.data.network import Network
from engine.data.time_scale import TimeLike
from engine.errors import InputError
from engine.formatting import quote_text
from engine.parallel import map_parallel
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.source.algorithms.mcmc import estimate_cycle_cost, sample_rank_distribution
from engine.source.components import InfectedComponent
from engine.source.evidence import KnownTimes, parse_evidence
from engine.source.locators.posterior import Posterior
from engine.spread.models.base import Model

_CHAIN_COUNT = 4
_COST_PER_CHAIN = 30_000  # in the units of `estimate_cycle_cost`
_MIN_CYCLE_COUNT = 6


def likeliest_tree(
    network: Network,
    infected: Iterable[object],
    suspect: object,
    model: Model | None = None,
    *,
    seen: float = 1.0,
    times: KnownTimes | None = None,
    age: float | None = None,
    before: TimeLike | None = None,
    rng: Rng = 0,
    progress: Progress = None,
) -> Cascade:
    """Reconstruct how the item spread, given that `suspect` was the source.

    Nodes are ordered by their mean posterior infection rank. The parent of each is the earlier neighbor with the
    highest rate to it. The result need not be the maximum-likelihood tree.

    Parameters
    ----------
    network : Network
    infected : iterable of node ids
    suspect : node id
        The assumed source.
    model, seen, times, age, before, rng, progress
        As in `locate`.

    Returns
    -------
    Cascade
        One infection per step, over the infected nodes that `suspect` can reach.

    Examples
    --------
    >>> import networkx as nx
    >>> tree = likeliest_tree(Network.from_networkx(nx.path_graph(5)), ["0", "1", "2"], "2")
    >>> tree.to_frame()["parent"].tolist()[1:]
    ['2', '1']
    """
    generator = create_generator(rng)
    (suspect_index,) = network.require_indices([suspect], "suspect")
    evidence = parse_evidence(
        network, infected, model, Posterior(), generator, seen=seen, times=times, age=age, before=before
    )
    component = next((item for item in evidence.snapshot.components if suspect_index in item.nodes), None)
    if component is None:
        raise InputError(
            f"{quote_text(suspect)} is not infected. Choose a node from the ranking.",
            code="suspect_not_infected",
            parameters=["suspect"],
        )
    source = int(np.argmax(component.nodes == suspect_index))
    log_ranks = _estimate_log_ranks(component, source, generator, progress)
    parents = _prune_latent_leaves(component, source, _grow_tree(component, source, log_ranks))
    order = list(parents)
    return Cascade(
        network,
        nodes=component.nodes[order],
        times=np.arange(len(order), dtype=np.float64),
        parents=np.array([SOURCE, *(component.nodes[parents[node]] for node in order[1:])]),
        opinions=np.ones(len(order), np.int8),
        discrete_time=True,
    )


def _estimate_log_ranks(
    component: InfectedComponent, source: int, rng: np.random.Generator, progress: Progress
) -> FloatArray:
    """Return each node's posterior mean rank bin, which is about log2 of its infection rank, given `source`."""
    is_source = np.arange(component.size) == source
    conditioned = component._replace(prior=np.where(is_source, 1, 1e-60), candidate_mask=is_source)
    cycle_count = max(_MIN_CYCLE_COUNT, round(_COST_PER_CHAIN / estimate_cycle_cost(component)))

    def run_chain(chain_rng: np.random.Generator) -> FloatArray:
        return sample_rank_distribution(conditioned, conditioned.prior, cycle_count, chain_rng)

    bins = np.arange(1 + component.size.bit_length())
    # Each row is normalized, and bin k contains twice as many ranks as bin k - 1.
    weights = sum(map_parallel(run_chain, rng.spawn(_CHAIN_COUNT), 1, progress)) * 2.0 ** bins[:, None]
    # The pseudocount puts a node that was never infected after the last bin.
    return (bins @ weights + 1e-9 * len(bins)) / (weights.sum(axis=0) + 1e-9)


def _grow_tree(component: InfectedComponent, source: int, priorities: FloatArray) -> dict[int, int]:
    """Return each node's parent, in infection order. The next node is the reachable one with the lowest priority."""
    parents: dict[int, int] = {}
    best_rates = {source: np.inf}
    best_parents = {source: SOURCE}
    queue = [(0.0, source)]
    while queue:
        _, node = heapq.heappop(queue)
        parents[node] = best_parents[node]
        entries = slice(component.indptr[node], component.indptr[node + 1])
        neighbors = component.neighbors[entries].tolist()
        for neighbor, rate in zip(neighbors, component.out_rates[entries].tolist(), strict=True):
            if rate > best_rates.get(neighbor, 0.0):
                if neighbor not in best_rates:
                    heapq.heappush(queue, (priorities[neighbor], neighbor))
                best_rates[neighbor] = rate
                best_parents[neighbor] = node
    return parents


def _prune_latent_leaves(component: InfectedComponent, source: int, parents: dict[int, int]) -> dict[int, int]:
    """Return `parents` without the latent nodes that have no observed descendant."""
    required = {source}
    for node in reversed(parents):
        if node in required or component.latent_weights[node] == 0:
            required |= {node, parents[node]}
    return {node: parent for node, parent in parents.items() if node in required}
