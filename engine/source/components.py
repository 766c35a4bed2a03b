"""A snapshot of infected nodes, split into connected components with their internal and boundary contact rates."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.network import Network

# The rate of an added reverse arc, as a fraction of the rate of the existing arc.
REVERSE_RATE_FRACTION = 0.01
# The lower bound on a normalized rate. A smaller one would be lost to rounding in incrementally updated sums.
MIN_NORMALIZED_RATE = 1e-9
MIN_RATE = MIN_NORMALIZED_RATE * REVERSE_RATE_FRACTION


class InfectedComponent(NamedTuple):
    """A weakly connected component of the infected subgraph, in CSR form.

    Nodes have local indices in a random order, so that tie-breaking does not depend on the ids. The adjacency entries
    of node v are `indptr[v]:indptr[v + 1]`: one per neighbor in either direction, by descending `out_rates`.
    """

    nodes: IntArray  # the network index of each node
    indptr: IntArray
    neighbors: IntArray  # per entry
    out_rates: FloatArray  # per entry: the rate to the neighbor
    in_rates: FloatArray  # per entry: the rate from the neighbor
    boundary_rates: FloatArray  # per node: the total rate to uninfected nodes
    candidate_mask: BoolArray  # the nodes that can reach the whole component
    has_reverse_arcs: bool  # whether `add_reverse_rates` was applied
    prior: FloatArray  # 0 for a node that cannot be a source
    latent_weights: FloatArray  # for a latent node, P(unobserved | uninfected) / P(unobserved | infected); else 0
    time_ranks: IntArray  # the dense rank of each node's known time, or -1
    source_count: int

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def observed_count(self) -> int:
        return int((self.latent_weights == 0).sum())

    @property
    def entry_nodes(self) -> IntArray:
        """The node to which each adjacency entry belongs."""
        return np.repeat(np.arange(self.size), np.diff(self.indptr))

    @property
    def has_times(self) -> bool:
        return bool((self.time_ranks >= 0).any())

    @property
    def is_saturated(self) -> bool:
        """Whether no node is left to infect, so that every candidate has the same likelihood."""
        return not (self.boundary_rates.any() or self.latent_weights.any())

    @property
    def external_rate(self) -> float:
        """Each node's rate of external infection. It matters only if the known times leave a node no parent."""
        return 1e-6 if self.has_times else 1e-20


class _Contacts(NamedTuple):
    """The arcs with a positive rate between the nodes of a snapshot, indexed like `Snapshot.nodes`."""

    tails: IntArray
    heads: IntArray
    rates: FloatArray
    boundary_rates: FloatArray  # per node


class _Partition(NamedTuple):
    """Arrays over `Snapshot.nodes`, and the number of sources that each component holds."""

    labels: IntArray
    candidate_mask: BoolArray
    needs_reverse_arcs: BoolArray
    source_count: int


class _Adjacency(NamedTuple):
    indptr: IntArray
    neighbors: IntArray
    out_rates: FloatArray
    in_rates: FloatArray


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The input of a locator: the infected nodes, the contact rates and any further evidence."""

    network: Network
    rates: FloatArray  # per arc of the network, on any scale
    infected: IntArray  # distinct network indices, in a random order
    source_count: int = 1
    times: FloatArray | None = None  # per node of the network; NaN if unknown
    suspect_mask: BoolArray | None = None  # per node of the network
    observed_fraction: float = 1.0
    latent_nodes: IntArray = field(default_factory=lambda: np.empty(0, np.int32))  # possibly infected, but unobserved

    @cached_property
    def nodes(self) -> IntArray:
        """The infected nodes, followed by the latent nodes."""
        return np.concatenate([self.infected, self.latent_nodes])

    @cached_property
    def allowed_mask(self) -> BoolArray:
        """For each node of the network, whether the suspects and the known times allow it to be a source."""
        mask = np.ones(self.network.n_nodes, np.bool_) if self.suspect_mask is None else self.suspect_mask.copy()
        if self.times is not None:
            latest_source_time = np.sort(self.times[self.infected])[self.source_count - 1]
            mask &= ~(self.times > latest_source_time)
        return mask

    @cached_property
    def allowed_count(self) -> int:
        return int(self.allowed_mask[self.nodes].sum())

    @cached_property
    def components(self) -> list[InfectedComponent]:
        """The components, by descending number of observed nodes."""
        contacts = self._extract_contacts()
        partition = self._partition_nodes(contacts)
        order = np.argsort(partition.labels, kind="stable")
        adjacency = _build_adjacency(contacts, order, partition.needs_reverse_arcs)
        prior = self.allowed_mask[self.nodes] & (partition.candidate_mask | (partition.source_count > 1))
        latent_weights = np.zeros(len(self.nodes))
        if len(self.latent_nodes):
            latent_weights[len(self.infected) :] = 1 / (1 - self.observed_fraction)

        components = []
        for start, stop in pairwise([0, *np.bincount(partition.labels).cumsum().tolist()]):
            members = order[start:stop]
            entries = slice(adjacency.indptr[start], adjacency.indptr[stop])
            out_rates = adjacency.out_rates[entries]
            boundary_rates = contacts.boundary_rates[members]
            if latent_weights[members].any() and len(out_rates):
                # With a zero boundary rate, the likelihood would favor an arbitrarily old, fully infected component.
                boundary_rates += max(out_rates.mean() - boundary_rates.sum(), 0.0) / len(members)
            component = InfectedComponent(
                nodes=self.nodes[members],
                indptr=adjacency.indptr[start : stop + 1] - adjacency.indptr[start],
                neighbors=adjacency.neighbors[entries] - start,
                out_rates=out_rates,
                in_rates=adjacency.in_rates[entries],
                boundary_rates=boundary_rates,
                candidate_mask=partition.candidate_mask[members],
                has_reverse_arcs=bool(partition.needs_reverse_arcs[members[0]]),
                prior=prior[members].astype(np.float64),
                latent_weights=latent_weights[members],
                time_ranks=self._rank_times(self.nodes[members]),
                source_count=partition.source_count,
            )
            components.append(component)
        return sorted(components, key=lambda component: -component.observed_count)

    def _extract_contacts(self) -> _Contacts:
        arcs = self.network.arcs
        local_indices = np.full(self.network.n_nodes, -1)
        local_indices[self.nodes] = np.arange(len(self.nodes))
        has_local_tail = np.repeat(local_indices >= 0, self.network.out_degrees)  # arcs are in CSR order
        live_arcs = np.flatnonzero(has_local_tail & (self.rates > 0))
        tails = local_indices[arcs.tails[live_arcs]]
        heads = local_indices[arcs.heads[live_arcs]]
        rates = normalize_rates(self.rates[live_arcs])
        is_internal = heads >= 0
        boundary_rates = np.bincount(tails[~is_internal], rates[~is_internal], len(self.nodes)).astype(np.float64)
        # An infection across the boundary contradicts the snapshot only if it would have been observed.
        boundary_rates *= self.observed_fraction
        return _Contacts(tails[is_internal], heads[is_internal], rates[is_internal], boundary_rates)

    def _partition_nodes(self, contacts: _Contacts) -> _Partition:
        """Label the components. If there are enough sources for all of them, they are merged and scored jointly."""
        size = len(self.nodes)
        graph = csr_array((contacts.rates, (contacts.tails, contacts.heads)), shape=(size, size))
        component_count, labels = connected_components(graph, connection="weak")
        source_count = self.source_count if component_count <= self.source_count else 1
        if source_count > 1:
            labels[:] = 0
        if not self.network.directed and self.rates.all():
            return _Partition(labels, np.ones(size, np.bool_), np.zeros(size, np.bool_), source_count)

        candidate_mask, root_counts = _find_root_nodes(graph, contacts, labels)
        # Direction alone must not exclude every suspect, and latent nodes need not be reachable.
        allowed_mask = self.allowed_mask[self.nodes]
        has_allowed_node = np.bincount(labels, allowed_mask) > 0
        has_allowed_candidate = np.bincount(labels, allowed_mask & candidate_mask) > 0
        is_infeasible = (root_counts > source_count) | (has_allowed_node & ~has_allowed_candidate)
        needs_reverse_arcs = is_infeasible[labels] | bool(len(self.latent_nodes))
        return _Partition(labels, candidate_mask | needs_reverse_arcs, needs_reverse_arcs, source_count)

    def _rank_times(self, nodes: IntArray) -> IntArray:
        ranks = np.full(len(nodes), -1)
        if self.times is not None:
            has_time = ~np.isnan(self.times[nodes])
            ranks[has_time] = np.unique(self.times[nodes[has_time]], return_inverse=True)[1]
        return ranks


def normalize_rates(rates: FloatArray) -> FloatArray:
    """Divide positive `rates` by their maximum. A snapshot has no time scale, so only ratios of rates matter."""
    return np.maximum(rates / rates.max(initial=0.0), MIN_NORMALIZED_RATE)


def add_reverse_rates(rates: FloatArray, opposite_rates: FloatArray) -> FloatArray:
    """Return `rates` with each zero replaced by `REVERSE_RATE_FRACTION` of the rate in the opposite direction."""
    return np.where(rates > 0, rates, REVERSE_RATE_FRACTION * opposite_rates)


def _find_root_nodes(graph: csr_array, contacts: _Contacts, labels: IntArray) -> tuple[BoolArray, IntArray]:
    """Return the mask of the nodes in root SCCs, and the number of root SCCs for each component label.

    A root SCC is a strongly connected component with no incoming arc, so it must contain a source.
    """
    scc_count, scc_labels = connected_components(graph, connection="strong")
    head_sccs = scc_labels[contacts.heads]
    is_root = np.ones(scc_count, np.bool_)
    is_root[head_sccs[scc_labels[contacts.tails] != head_sccs]] = False
    component_of_scc = np.empty(scc_count, np.int64)
    component_of_scc[scc_labels] = labels
    return is_root[scc_labels], np.bincount(component_of_scc[is_root])


def _build_adjacency(contacts: _Contacts, order: IntArray, needs_reverse_arcs: BoolArray) -> _Adjacency:
    """Return the symmetric CSR adjacency of `contacts`, with node `order[i]` renumbered to i."""
    size = len(order)
    new_indices = np.argsort(order)
    tails = new_indices[contacts.tails]
    heads = new_indices[contacts.heads]
    # Each arc has an entry at both of its ends. The two arcs of a mutual link share their entries.
    keys, entries = np.unique(np.concatenate([tails * size + heads, heads * size + tails]), return_inverse=True)
    entry_nodes, neighbors = np.divmod(keys, size)
    out_rates, in_rates = np.zeros((2, len(keys)))
    out_rates[entries[: len(tails)]] = contacts.rates
    in_rates[entries[len(tails) :]] = contacts.rates

    if needs_reverse_arcs.any():
        mask = needs_reverse_arcs[order][entry_nodes]
        forward_rates, backward_rates = out_rates[mask], in_rates[mask]
        out_rates[mask] = add_reverse_rates(forward_rates, backward_rates)
        in_rates[mask] = add_reverse_rates(backward_rates, forward_rates)

    by_rate = np.lexsort((-out_rates, entry_nodes))
    indptr = np.searchsorted(entry_nodes, np.arange(size + 1))
    return _Adjacency(indptr, neighbors[by_rate], out_rates[by_rate], in_rates[by_rate])
