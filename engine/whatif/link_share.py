"""The share of a cascade's growth that spreads over known links, estimated from earlier cascades."""

from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.history import AdoptionHistory
from engine.data.network import Network
from engine.errors import InputError
from engine.whatif.cutoff import Cutoff, restrict_network
from engine.whatif.exposure import compute_exposure_delays

REPLICATE_COUNT = 40
_MIN_CASCADES = 10
_MAX_CASCADES = 500
_PERMUTATION_COUNT = 5


class LinkShare(NamedTuple):
    """The fraction of later adoptions that a path of links connects to the earlier ones, in excess of chance."""

    value: float
    replicates: FloatArray  # a Bayesian bootstrap over the cascades
    cascade_count: int

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `value`."""
        low, high = np.quantile(self.replicates, [0.025, 0.975]).tolist()
        return low, high


def estimate_link_share(
    history: AdoptionHistory,
    network: Network,
    moment: float,
    prefix_size: int,
    horizon: float,
    generator: np.random.Generator,
) -> LinkShare:
    """Split the latest cascades before `moment` after `prefix_size` adoptions, and trace the next `horizon` of each.

    A short cascade is split in the middle. Derived links would explain their own cascades by construction, so they are
    restricted to those from before the first traced cascade.
    """
    events = history.events
    event_count = history.count_events_before(moment)
    cascades = np.flatnonzero(np.bincount(events.cascades[:event_count]) > 1)
    cascades = cascades[len(cascades) // 2 if network.is_derived else 0 :][-_MAX_CASCADES:]
    row_sets = []
    later_masks = []
    for cascade in cascades.tolist():
        rows = history.get_cascade_events(cascade)
        rows = rows[rows < event_count]
        times = events.times[rows]
        split_time = times[max(min(prefix_size, int((times < times[-1]).sum()), len(rows) // 2), 1) - 1]
        rows = rows[times <= split_time + horizon]
        if events.times[rows[-1]] > split_time:
            row_sets.append(rows)
            later_masks.append(events.times[rows] > split_time)
    if len(row_sets) < _MIN_CASCADES:
        raise InputError(
            f"Measuring how much spreads over links needs at least {_MIN_CASCADES} recent cascades that grew before "
            f"this moment. There are {len(row_sets)}. Choose a later moment, or load more cascades.",
            code="insufficient_history",
            values={"required": _MIN_CASCADES, "available": len(row_sets)},
        )

    rows = np.concatenate(row_sets)
    is_later = np.concatenate(later_masks)
    indptr = np.cumsum([0, *map(len, row_sets)])
    times = events.times[rows]
    nodes = network.get_indices(history.node_ids[events.nodes[rows]])
    network = restrict_network(network, Cutoff(float(times.min()), history.clock))

    def count_by_cascade(mask: BoolArray) -> IntArray:
        return np.add.reduceat(mask, indptr[:-1], dtype=np.int64)

    traced_counts = count_by_cascade(_trace_adoptions(network, indptr, nodes, times, is_later))
    chance_counts = np.zeros(len(row_sets))
    for _ in range(_PERMUTATION_COUNT):
        nodes[is_later] = generator.permutation(nodes[is_later])
        chance_counts += count_by_cascade(_trace_adoptions(network, indptr, nodes, times, is_later))
    chance_counts /= _PERMUTATION_COUNT

    # Row 0 is the estimate. The pseudo-count of untraced adoptions keeps a finite sample from giving a share of 1.
    weights = generator.exponential(size=(REPLICATE_COUNT + 1, len(row_sets) + 1))
    weights[0] = 1
    excess_counts = weights @ np.append(traced_counts - chance_counts, 0)
    shares = np.maximum(excess_counts / (weights @ np.append(count_by_cascade(is_later) - chance_counts, 1)), 0)
    return LinkShare(float(shares[0]), shares[1:], len(row_sets))


def _trace_adoptions(
    network: Network, indptr: IntArray, nodes: IntArray, times: FloatArray, is_later: BoolArray
) -> BoolArray:
    """Return the mask of the `is_later` rows that a time-respecting path connects to one of the other rows."""
    is_traced = is_later.copy()
    while True:
        delays = compute_exposure_delays(network, indptr, np.where(is_traced | ~is_later, nodes, -1), times)
        is_unexposed = is_traced & np.isinf(delays)
        if not is_unexposed.any():
            return is_traced
        is_traced &= ~is_unexposed
