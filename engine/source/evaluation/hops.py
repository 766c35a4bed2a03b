"""The distance between an estimated source and the true one."""

from scipy.sparse.csgraph import breadth_first_order

from engine.data.network import Network


def compute_hop_distance(network: Network, first: object, second: object) -> int | None:
    """Return the undirected hop distance between two node ids, or None if no links of positive weight join them."""
    root, node = network.get_indices([first, second])
    if min(root, node) < 0:  # an id outside the network has no links
        return 0 if first == second else None
    _, predecessors = breadth_first_order(network.to_symmetric_adjacency(), root)
    distance = 0
    while node != root and node >= 0:
        node = predecessors[node]
        distance += 1
    return distance if node == root else None
