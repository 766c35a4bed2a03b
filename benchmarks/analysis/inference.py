"""Accuracy of `infer_network` on synthetic cascades with five transmissions per link.

The break-even is the precision, and so the recall, at the true link count.

Run: python -m benchmarks.analysis.inference
"""

import time

import networkx as nx
import pandas as pd

import engine
from tests.support.factories.transmissions import compute_precision_recall, simulate_adoptions

# The delay distribution, the transmission probability and the maximum cascade size.
PROCESSES = {
    "Exponential delays": ("exponential", 0.3, None),
    "Power-law delays": ("power law", 0.3, None),
    "Discrete steps": ("one step", 0.3, None),
    "SI, 40 adopters": ("exponential", 1.0, 40),
}


def main(seed: int = 0) -> None:
    graphs = {
        "Random": nx.gnm_random_graph(300, 1_200, seed=seed, directed=True),
        "Scale-free": nx.barabasi_albert_graph(300, 2, seed=seed).to_directed(),
        "Small-world": nx.watts_strogatz_graph(300, 4, 0.1, seed=seed).to_directed(),
    }
    rows = []
    for graph_name, graph in graphs.items():
        for process_name, process in PROCESSES.items():
            cascades = engine.read_cascades(simulate_adoptions(graph, *process, seed=seed))
            _, break_even = compute_precision_recall(engine.infer_network(cascades, graph.number_of_edges()), graph)
            start_time = time.process_time()
            network = engine.infer_network(cascades)
            seconds = time.process_time() - start_time
            rows.append((graph_name, process_name, break_even, *compute_precision_recall(network, graph), seconds))
    columns = ["Graph", "Process", "Break-even", "Default precision", "Default recall", "CPU seconds"]
    print(pd.DataFrame(rows, columns=columns).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
