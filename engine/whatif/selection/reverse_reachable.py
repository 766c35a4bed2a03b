"""Seed selection by reverse-reachable sets (Borgs, Brautbar, Chayes and Lucier, SODA 2014).

A run of the reverse process from a random root gives the nodes that would have infected that root. The expected reach
of a seed set is proportional to the number of such sets that it intersects. Greedy maximum coverage therefore achieves
1 − 1/e of the optimum, up to sampling error.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from engine.arrays import IntArray
from engine.progress import Progress, report_progress
from engine.randomness import derive_seed
from engine.spread.kernels.accumulator import RunAccumulator
from engine.spread.kernels.process import Process, RunConfig

_INITIAL_BATCH_SIZE = 16
_MIN_BATCH_COUNT = 8


def sample_reverse_reachable_sets(
    reverse_process: Process,
    n_nodes: int,
    blocked_nodes: IntArray,
    deadline: float | None,
    generator: np.random.Generator,
    progress: Progress,
) -> csr_array:
    """Return a Boolean matrix with a row for each sampled set and a column for each node.

    The roots cycle through the unblocked nodes in random order. No set contains or passes through `blocked_nodes`.
    Sampling stops when the total size of the sets reaches a budget that grows with `n_nodes`.
    """
    member_budget = min(1_000 * n_nodes + 20_000, 2_000_000 + 100 * n_nodes, 30_000_000)
    roots = generator.permutation(n_nodes).astype(np.int32)
    roots = roots[~np.isin(roots, blocked_nodes)]
    config = RunConfig(
        seed=derive_seed(generator),
        source_indptr=np.arange(len(roots) + 1),
        sources=roots,
        opinions=np.ones(len(roots), np.int8),
        times=np.zeros(len(roots)),
        blocked=blocked_nodes,
        max_infected=n_nodes,
        max_time=math.inf if deadline is None else float(deadline),
    )

    size_batches: list[IntArray] = []
    member_batches: list[IntArray] = []
    set_count = 0
    member_count = 0
    batch_size = _INITIAL_BATCH_SIZE
    capacity = batch_size * n_nodes
    while member_count < member_budget:
        accumulator = RunAccumulator.allocate(n_nodes, batch_size, capacity=capacity)
        reverse_process.run(config, set_count, accumulator)
        batch_member_count = int(accumulator.sizes.sum())
        if batch_member_count > capacity:
            # The buffer was too small. Repeat the same runs with the exact capacity.
            capacity = batch_member_count
            continue
        size_batches.append(accumulator.sizes)
        member_batches.append(accumulator.members[:batch_member_count])
        set_count += batch_size
        member_count += batch_member_count
        max_batch_size = member_budget // _MIN_BATCH_COUNT * set_count // member_count
        batch_size = max(min(4 * set_count, max_batch_size), 1)
        capacity = 2 * batch_size * member_count // set_count + n_nodes
        report_progress(progress, min(member_count / member_budget, 1))

    indptr = np.concatenate([[0], *size_batches]).cumsum().astype(np.int32)
    return csr_array((np.ones(member_count, bool), np.concatenate(member_batches), indptr), shape=(set_count, n_nodes))


def select_max_coverage(node_sets: csr_array, k: int, excluded_nodes: IntArray) -> list[int]:
    """Greedily select the `k` columns of `node_sets`, outside `excluded_nodes`, that cover the most rows."""
    set_count, n_nodes = node_sets.shape
    sets_by_node = node_sets.tocsc()
    gains = np.diff(sets_by_node.indptr)
    gains[excluded_nodes] = -1
    is_covered = np.zeros(set_count, bool)
    selected_nodes = []
    for _ in range(k):
        node = int(gains.argmax())
        selected_nodes.append(node)
        set_indices = sets_by_node.indices[sets_by_node.indptr[node] : sets_by_node.indptr[node + 1]]
        newly_covered = set_indices[~is_covered[set_indices]]
        is_covered[newly_covered] = True
        gains = gains - np.bincount(node_sets[newly_covered].indices, minlength=n_nodes)
        gains[node] = -1
    return selected_nodes
