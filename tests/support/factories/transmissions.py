"""Synthetic cascades on a known directed graph, from a simulator that is independent of the engine."""

import heapq

import numpy as np
import pandas as pd

DELAYS = {
    "exponential": lambda rng: rng.exponential(),
    "power law": lambda rng: 1 + rng.pareto(1),
    "one step": lambda rng: 1,
}


def simulate_adoptions(graph, delay="exponential", probability=0.3, max_size=None, per_link=5, seed=0):
    """Return the adoptions of independent cascades, until there are `per_link` transmissions per link on average."""
    rng = np.random.default_rng(seed)
    nodes = list(graph)
    rows = []
    cascade_count = 0
    while len(rows) - cascade_count < per_link * graph.number_of_edges():
        times = {}
        queue = [(0, nodes[rng.integers(len(nodes))])]
        while queue and len(times) != max_size:
            time, node = heapq.heappop(queue)
            if node not in times:
                times[node] = time
                for successor in graph.successors(node):
                    if rng.random() < probability:
                        heapq.heappush(queue, (time + DELAYS[delay](rng), successor))
        rows += [(f"c{cascade_count}", str(node), 10 * cascade_count + time) for node, time in times.items()]
        cascade_count += 1
    return pd.DataFrame(rows, columns=["cascade", "node", "time"])


def compute_precision_recall(network, graph):
    inferred = set(network.to_networkx().edges)
    correct_count = len(inferred & {(str(tail), str(head)) for tail, head in graph.edges})
    return correct_count / max(len(inferred), 1), correct_count / graph.number_of_edges()
