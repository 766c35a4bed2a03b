"""A multilevel Markov chain over the infection orders of a component.

One cycle draws ages that fit the order, redraws each age given the others, and sorts the nodes by age. The earliest
nodes form a valid snapshot themselves, so the cycle then recurses twice on about half of the nodes. In the base case,
the order and the sources of the few earliest nodes are drawn exactly.
"""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.randomness import derive_seed, draw_uniform
from engine.source.algorithms.age_updates import draw_ages, sweep_ages
from engine.source.algorithms.chain_pooling import normalize_rows
from engine.source.algorithms.chain_state import ChainState
from engine.source.algorithms.subset_likelihood import SubsetTables, fill_subset_tables
from engine.source.components import InfectedComponent

# The range of the random fraction of a level's nodes that form the next level.
_MIN_LEVEL_FRACTION = 0.35
_MAX_LEVEL_FRACTION = 0.6
_BURN_IN_FRACTION = 0.3


def estimate_cycle_cost(component: InfectedComponent) -> float:
    """Return the cost of one cycle, in units of roughly a microsecond."""
    base_size = _get_base_size(component.source_count)
    node_costs = 0.16 + 0.04 * np.diff(component.indptr)
    sweep_counts = np.where(component.latent_weights > 0, 1, math.log2(2 + component.observed_count / 4))
    return float(node_costs @ sweep_counts) + 0.003 * 2**base_size * max(component.observed_count, base_size) / 2


def _get_base_size(source_count: int) -> int:
    """Return the number of nodes whose order is drawn exactly."""
    return max(8, source_count + 4)


def sample_rank_distribution(
    component: InfectedComponent, start_distribution: FloatArray, cycle_count: int, rng: np.random.Generator
) -> FloatArray:
    """Run one chain, whose initial sources are drawn from `start_distribution`.

    Returns one distribution over the nodes per rank bin, after burn-in. Row 0 is the distribution of the sources, and
    row k that of the nodes with infection ranks from 2^(k-1) to 2^k - 1.
    """
    base_size = _get_base_size(component.source_count)
    tables = SubsetTables.allocate(base_size)
    depth = 3 + max(0, math.ceil(math.log(base_size / component.size, _MAX_LEVEL_FRACTION)))
    order, infected_count = _draw_initial_order(component, start_distribution, rng)
    state = ChainState.from_component(component, order, infected_count, depth)
    histogram = np.zeros((1 + component.size.bit_length(), component.size))
    burn_in_count = int(cycle_count * _BURN_IN_FRACTION)
    _run_cycles(state, tables, burn_in_count, derive_seed(rng), histogram.copy())
    _run_cycles(state, tables, cycle_count - burn_in_count, derive_seed(rng), histogram)
    return normalize_rows(histogram)


def _draw_initial_order(
    component: InfectedComponent, start_distribution: FloatArray, rng: np.random.Generator
) -> tuple[IntArray, int]:
    """Return the order of one cascade that is confined to `component`, and the number of infected nodes."""
    size = component.size
    is_live = component.out_rates > 0
    heads = component.neighbors[is_live]
    # The offset keeps rounding from giving a node the same time as its parent.
    delays = (0.01 + rng.exponential(size=len(heads))) / component.out_rates[is_live]
    delays *= np.where(component.latent_weights > 0, 3, 1)[heads]  # a path through latent nodes is less likely
    graph = csr_array((delays, (component.entry_nodes[is_live], heads)), shape=(size, size))

    sources: list[int] = []
    times = np.full(size, np.inf)
    for _ in range(component.source_count):
        is_unreached = np.isinf(times) & component.candidate_mask
        weights = (start_distribution + 1e-12) * (is_unreached if is_unreached.any() else times > 0)
        sources.append(int(rng.choice(size, p=weights / weights.sum())))
        times, parents, _ = dijkstra(graph, indices=sources, min_only=True, return_predecessors=True)

    # The infected nodes are the observed nodes, the sources and all their ancestors.
    is_infected = (component.latent_weights == 0) | (times == 0)
    while True:
        ancestors = parents[is_infected & (parents >= 0)]
        if is_infected[ancestors].all():
            break
        is_infected[ancestors] = True
    order = np.lexsort((times, ~is_infected))
    has_time = component.time_ranks[order] >= 0
    timed_nodes = order[has_time]
    order[has_time] = timed_nodes[np.argsort(component.time_ranks[timed_nodes], kind="stable")]
    return order, int(is_infected.sum())


@kernel
def _run_cycles(
    state: ChainState, tables: SubsetTables, cycle_count: int, key: np.uint64, histogram: FloatArray
) -> None:
    """Advance `state` by `cycle_count` cycles, and accumulate the visited ranks in `histogram`."""
    level_sizes = state.level_sizes
    order = state.order
    base_size = len(tables.prior)
    remaining_visits = np.zeros(len(level_sizes), np.int64)  # an explicit stack, because cached kernels cannot recurse
    remaining_visits[0] = cycle_count
    # A literal 0 would make numba compile each callee twice.
    level = int(np.int64(0))
    counter = int(np.int64(0))
    while level >= 0:
        if remaining_visits[level] == 0:
            level -= 1
            continue
        remaining_visits[level] -= 1
        draw_ages(state, level, key, counter)
        sweep_ages(state, level, key, counter + len(order))
        counter += 4 * len(order) + 2 * base_size

        weight = 0.5**level  # level k is visited 2^k times per cycle
        rank_bin = 0
        for rank in range(1, level_sizes[level]):
            rank_bin += rank >> rank_bin
            histogram[rank_bin, order[rank]] += weight

        fraction = _MIN_LEVEL_FRACTION + (_MAX_LEVEL_FRACTION - _MIN_LEVEL_FRACTION) * draw_uniform(key, counter - 1)
        next_size = int(level_sizes[level] * fraction)
        if next_size <= base_size:
            _redraw_earliest(state, tables, level, key, counter - 2 * base_size, histogram[0])
            continue
        level += 1
        level_sizes[level] = next_size
        remaining_visits[level] = 2
        _build_level(state, level)


@kernel
def _redraw_earliest(
    state: ChainState, tables: SubsetTables, level: int, key: np.uint64, counter: int, source_histogram: FloatArray
) -> None:
    """Draw the order of the earliest nodes exactly, and add their source probabilities to `source_histogram`."""
    order = state.order
    nodes = state.index_buffer
    weights = state.value_buffers[0]
    size = min(len(tables.prior), state.level_sizes[level])
    for row in range(size):
        node = order[row]
        nodes[row] = node
        tables.boundary_rates[row] = state.level_boundary_rates[level, node]
        tables.prior[row] = state.prior[node]
        tables.time_ranks[row] = state.time_ranks[node]
        for column in range(size):
            tables.rates[row, column] = 0.0
        for index in range(state.indptr[node], state.level_entry_stops[level, node]):
            entry = state.entries[index]
            column = state.ranks[state.neighbors[entry]]
            if column < size:
                tables.rates[row, column] = state.out_rates[entry]
            else:
                tables.boundary_rates[row] += state.out_rates[entry]
    total_weight = fill_subset_tables(tables, size, state.source_count, state.external_rate, weights)
    if total_weight == 0:
        return

    subset = _select_index(tables.source_weights, 1 << size, total_weight * draw_uniform(key, counter))
    rank = 0
    for row in range(size):
        source_histogram[nodes[row]] += weights[row] * 0.5**level
        if subset >> row & 1:
            order[rank] = nodes[row]
            rank += 1
    for rank in range(state.source_count, size):
        total_weight = 0.0
        for row in range(size):
            weights[row] = 0.0
            if not subset >> row & 1:
                weights[row] = tables.incoming_rates[subset, row] * tables.completion_probabilities[subset | 1 << row]
            total_weight += weights[row]
        next_row = _select_index(weights, size, total_weight * draw_uniform(key, counter + rank))
        order[rank] = nodes[next_row]
        subset |= 1 << next_row


@kernel
def _select_index(weights: FloatArray, count: int, target: float) -> int:
    """Return the index at which the cumulative sum of `weights[:count]` reaches `target`, skipping zero weights."""
    selected = 0
    for index in range(count):
        if target > 0 and weights[index] > 0:
            selected = index
            target -= weights[index]
    return selected


@kernel
def _build_level(state: ChainState, level: int) -> None:
    """Build `level` from the earliest nodes of the previous level. The later nodes count as uninfected."""
    entries = state.entries
    ranks = state.ranks
    size = state.level_sizes[level]
    node_count = 0
    for position in range(state.level_sizes[level - 1] if level > 1 else len(ranks)):
        node = state.level_nodes[level - 1, position]
        if ranks[node] >= size:
            continue
        stop = state.indptr[node]
        boundary_rate = state.level_boundary_rates[level - 1, node]
        for index in range(state.indptr[node], state.level_entry_stops[level - 1, node]):
            entry = entries[index]
            if ranks[state.neighbors[entry]] < size:
                entries[index] = entries[stop]
                entries[stop] = entry
                stop += 1
            else:
                boundary_rate += state.out_rates[entry]
        state.level_nodes[level, node_count] = node
        state.level_entry_stops[level, node] = stop
        state.level_boundary_rates[level, node] = boundary_rate
        node_count += 1
