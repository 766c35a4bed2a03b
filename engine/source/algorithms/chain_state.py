"""The state of one MCMC chain over the infection orders of a component."""

from typing import NamedTuple, Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.source.components import InfectedComponent

_BUFFER_PADDING = 16


class ChainState(NamedTuple):
    """The component's arrays, the current sample and scratch buffers, in one record that kernels accept.

    Level 0 is the whole component. Level k is the snapshot that consists of the earliest nodes of level k - 1.
    """

    # As in `InfectedComponent`.
    source_count: int
    external_rate: float
    indptr: IntArray
    neighbors: IntArray
    out_rates: FloatArray
    in_rates: FloatArray
    prior: FloatArray
    latent_weights: FloatArray
    time_ranks: IntArray
    timed_nodes: IntArray  # the nodes with a known time, by time rank
    timed_indptr: IntArray  # time rank r starts at `timed_indptr[r + 1]`; an empty rank pads each end

    order: IntArray  # the infected nodes from first to last, then the uninfected latent nodes
    ranks: IntArray  # the inverse of `order`
    ages: FloatArray  # the time since infection; 0 if uninfected
    incoming_rates: FloatArray  # each node's total rate from older nodes

    entries: IntArray  # each node's adjacency entries, permuted so that those within deeper levels come first
    level_sizes: IntArray  # the number of infected nodes
    level_nodes: IntArray  # by ascending index: a scan in order of age would bias the chain
    level_entry_stops: IntArray  # per level and node: the end of its range in `entries`
    level_boundary_rates: FloatArray

    index_buffer: IntArray
    value_buffers: FloatArray

    @classmethod
    def from_component(cls, component: InfectedComponent, order: IntArray, infected_count: int, depth: int) -> Self:
        """Return a state with `depth` levels, in which the first `infected_count` nodes of `order` are infected."""
        size = component.size
        time_ranks = component.time_ranks
        timed_nodes = np.argsort(time_ranks, kind="stable")[(time_ranks < 0).sum() :]
        return cls(
            source_count=component.source_count,
            external_rate=component.external_rate,
            indptr=component.indptr,
            neighbors=component.neighbors,
            out_rates=component.out_rates,
            in_rates=component.in_rates,
            # The source moves a few links at a time, so it must be able to cross nodes with a prior of 0.
            prior=np.where(component.prior > 0, component.prior, component.prior.mean()),
            latent_weights=component.latent_weights,
            time_ranks=time_ranks,
            timed_nodes=timed_nodes,
            timed_indptr=np.searchsorted(time_ranks[timed_nodes], np.arange(-1, time_ranks.max() + 3)),
            order=order,
            ranks=np.argsort(order),
            ages=np.zeros(size),
            incoming_rates=np.zeros(size),
            entries=np.arange(len(component.neighbors)),
            level_sizes=np.full(depth, infected_count),
            level_nodes=np.tile(np.arange(size), (depth, 1)),
            level_entry_stops=np.tile(component.indptr[1:], (depth, 1)),
            level_boundary_rates=np.tile(component.boundary_rates, (depth, 1)),
            index_buffer=np.zeros(size + _BUFFER_PADDING, np.int64),
            value_buffers=np.zeros((3, size + _BUFFER_PADDING)),
        )
