"""The delay between a node's last exposure through the network and its observed adoption."""

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.jit import kernel


def compute_exposure_delays(network: Network, indptr: IntArray, nodes: IntArray, times: FloatArray) -> FloatArray:
    """Return, for each adoption, the time since the latest earlier adoption by an in-neighbor, or infinity if none.

    Cascade `i` has the rows `indptr[i]:indptr[i + 1]`, in order of time. A node outside the network has the index -1.
    """
    arcs = network.arcs
    delays = np.full(len(nodes), np.inf)
    # The extra last entry is the one that the node index -1 addresses.
    adoption_times = np.full(network.n_nodes + 1, np.inf)
    _fill_exposure_delays(
        arcs.in_indptr,
        arcs.tails[arcs.in_arcs],
        indptr.astype(np.int64),
        nodes.astype(np.int32),
        np.array(times, np.float64),
        adoption_times,
        delays,
    )
    return delays


@kernel
def _fill_exposure_delays(
    in_indptr: IntArray,
    in_neighbors: IntArray,
    cascade_indptr: IntArray,
    nodes: IntArray,
    times: FloatArray,
    adoption_times: FloatArray,
    delays: FloatArray,
) -> None:
    for cascade in range(len(cascade_indptr) - 1):
        for row in range(cascade_indptr[cascade], cascade_indptr[cascade + 1]):
            node = nodes[row]
            if node < 0:
                continue
            adoption_times[node] = times[row]
            for arc in range(in_indptr[node], in_indptr[node + 1]):
                exposure_time = adoption_times[in_neighbors[arc]]
                if exposure_time < times[row]:
                    delays[row] = min(delays[row], times[row] - exposure_time)
        for row in range(cascade_indptr[cascade], cascade_indptr[cascade + 1]):
            adoption_times[nodes[row]] = np.inf
