"""Synthetic cascades in which the order of adoption is predictable."""

import numpy as np
import pandas as pd

START_INTERVAL = 100


def build_ordered_adoptions(cascade_count=120, node_count=60, noise=3.0, seed=0):
    """Return overlapping cascades of 6 to 12 random nodes, which adopt in order of their number plus normal `noise`."""
    rng = np.random.default_rng(seed)
    rows = []
    for cascade in range(cascade_count):
        nodes = rng.choice(node_count, rng.integers(6, 13), replace=False)
        nodes = nodes[np.argsort(nodes + rng.normal(0, noise, len(nodes)))]
        rows += [(f"c{cascade}", f"n{node}", START_INTERVAL * cascade + 17 * rank) for rank, node in enumerate(nodes)]
    return pd.DataFrame(rows, columns=["cascade", "node", "time"])


def list_snapshots(adoptions):
    """Return the ids of each cascade, first adopter first."""
    return adoptions.groupby("cascade", sort=False)["node"].agg(list).tolist()
