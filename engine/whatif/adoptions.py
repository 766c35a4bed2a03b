"""Observed cascades and ratings as one table of adoptions, indexed by a network's nodes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.errors import InputError, ParameterName
from engine.whatif.exposure import compute_exposure_delays
from engine.whatif.scenario import Background


@dataclass(frozen=True, eq=False)
class Adoptions:
    """Cascade `i` has the rows `indptr[i]:indptr[i + 1]`, in order of time. A node outside `network` is -1."""

    network: Network
    indptr: IntArray
    nodes: IntArray
    times: FloatArray
    opinions: IntArray

    @classmethod
    def from_observations(cls, network: Network, observed: Cascades | Ratings) -> Self:
        """Convert `observed`. The ratings of each item form one cascade."""
        if isinstance(observed, Cascades):
            nodes = network.get_indices(observed.node_ids)[observed.nodes]
            return cls(network, observed.indptr, nodes, observed.times, np.ones(len(nodes), np.int8))
        if not isinstance(observed, Ratings):
            raise InputError(
                ParameterName("observed"),
                f" must be the result of read_cascades or read_ratings; got {type(observed).__name__}.",
                code="invalid_observations",
            )
        order = np.argsort(observed.items, kind="stable")
        _, first_rows = np.unique(observed.items[order], return_index=True)
        nodes = network.get_indices(observed.user_ids)[observed.users]
        opinions = np.where(observed.positive, 1, -1).astype(np.int8)
        return cls(network, np.append(first_rows, len(order)), nodes[order], observed.times[order], opinions[order])

    @property
    def sizes(self) -> IntArray:
        """The number of adoptions in each cascade."""
        return np.diff(self.indptr)

    @property
    def is_initial(self) -> BoolArray:
        """Whether each adoption has the earliest time of its cascade."""
        return self.times <= self.times[self.indptr[:-1]].repeat(self.sizes)

    def compute_median_lifetime(self) -> float:
        """Return the median time from first to last adoption, among the cascades in which it is positive."""
        lifetimes = self.times[self.indptr[1:] - 1] - self.times[self.indptr[:-1]]
        return float(np.median(lifetimes[lifetimes > 0]))

    def find_unexplained(self) -> BoolArray:
        """Return whether each adoption has no earlier adopter among the node's in-neighbors."""
        return np.isinf(compute_exposure_delays(self.network, self.indptr, self.nodes, self.times))

    def select_rows(self, cascade_indices: IntArray, row_mask: BoolArray) -> list[IntArray]:
        """Return, for each of `cascade_indices`, the indices of its rows at which `row_mask` is true."""
        row_ranges = (np.arange(self.indptr[index], self.indptr[index + 1]) for index in cascade_indices)
        return [rows[row_mask[rows]] for rows in row_ranges]

    def build_node_sets(self, row_sets: list[IntArray]) -> Background:
        """Return the adopters of each of `row_sets`, without those outside the network."""
        internal_row_sets = [rows[self.nodes[rows] >= 0] for rows in row_sets]
        indptr = np.cumsum([0, *map(len, internal_row_sets)])
        rows = np.concatenate(internal_row_sets)
        return Background(self.network.fingerprint, indptr, self.nodes[rows], self.opinions[rows])
