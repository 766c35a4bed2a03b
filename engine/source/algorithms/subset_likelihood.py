"""The exact likelihood of a small snapshot, by dynamic programming over subsets of nodes encoded as bitmasks."""

from typing import NamedTuple, Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import kernel
from engine.source.components import MIN_RATE, InfectedComponent


class SubsetTables(NamedTuple):
    """The inputs of `fill_subset_tables`, indexed by node, and its outputs, indexed by subset."""

    rates: FloatArray  # from the row's node to the column's node
    boundary_rates: FloatArray
    prior: FloatArray
    time_ranks: IntArray
    incoming_rates: FloatArray  # from the row's subset to the column's node
    completion_probabilities: FloatArray  # the probability that the subset grows into the full set
    source_weights: FloatArray  # the unnormalized posterior of the subset as the set of sources

    @classmethod
    def allocate(cls, size: int) -> Self:
        """Return zeroed tables for up to `size` nodes."""
        subset_count = 1 << size
        return cls(
            rates=np.zeros((size, size)),
            boundary_rates=np.zeros(size),
            prior=np.zeros(size),
            time_ranks=np.zeros(size, np.int64),
            incoming_rates=np.zeros((subset_count, size)),
            completion_probabilities=np.zeros(subset_count),
            source_weights=np.zeros(subset_count),
        )


def compute_subset_posterior(component: InfectedComponent) -> FloatArray:
    """Return the posterior, normalized to sum to 1. Time and memory are exponential in the size of `component`."""
    tables = SubsetTables.allocate(component.size)
    tables.rates[component.entry_nodes, component.neighbors] = component.out_rates
    tables.boundary_rates[:] = component.boundary_rates
    tables.prior[:] = component.prior
    tables.time_ranks[:] = component.time_ranks
    posterior = np.zeros(component.size)
    fill_subset_tables(tables, component.size, component.source_count, component.external_rate, posterior)
    return posterior


@kernel
def fill_subset_tables(
    tables: SubsetTables, size: int, source_count: int, external_rate: float, posterior: FloatArray
) -> float:
    """Fill `tables` and `posterior` for the first `size` nodes, and return the sum of the source weights."""
    rates, boundary_rates, prior, time_ranks, incoming_rates, completion_probabilities, source_weights = tables
    full_set = (1 << size) - 1
    has_times = False
    for node in range(size):
        incoming_rates[0, node] = external_rate
        posterior[node] = 0.0
        has_times |= time_ranks[node] >= 0
        for subset in range(1 << node):
            for head in range(size):
                incoming_rates[subset | 1 << node, head] = incoming_rates[subset, head] + rates[node, head]

    total_weight = 0.0
    for subset in range(full_set, 0, -1):
        total_rate = 0.0
        completion_rate = 0.0
        prior_weight = 1.0
        member_count = 0
        for node in range(size):
            if subset >> node & 1:
                total_rate += boundary_rates[node]
                prior_weight *= prior[node]
                member_count += 1
            else:
                total_rate += incoming_rates[subset, node]
                completion_rate += incoming_rates[subset, node] * completion_probabilities[subset | 1 << node]
        completion_probabilities[subset] = 1.0 if subset == full_set else completion_rate / max(total_rate, MIN_RATE)
        if has_times:
            # A subset is impossible if it contains a node but not one with an earlier known time.
            for node in range(size):
                for other in range(size):
                    if subset >> node & 1 and not subset >> other & 1 and 0 <= time_ranks[other] < time_ranks[node]:
                        completion_probabilities[subset] = 0.0
        source_weights[subset] = 0.0
        if member_count == source_count:
            source_weights[subset] = prior_weight * completion_probabilities[subset]
            total_weight += source_weights[subset]
            for node in range(size):
                posterior[node] += source_weights[subset] * (subset >> node & 1)
    for node in range(size):
        posterior[node] /= max(total_weight * source_count, 1e-300)
    return total_weight
