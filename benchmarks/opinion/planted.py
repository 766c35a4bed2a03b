"""Compare the paper's models on synthetic ratings, simulated from LT-PS with many negative opinions.

python -m benchmarks.opinion.planted
"""

import networkx as nx
import numpy as np
import pandas as pd

import engine
from engine.data.network import Network
from engine.opinion.evaluation.protocols import PROTOCOLS

_QUALITY = 0.6
_ITEM_COUNT = 600
_SOURCE_COUNT = 15
_METHOD_KEYS = ["ic", "lt", "ia", "wp", "lt_ps"]


def simulate_ratings(network: Network) -> pd.DataFrame:
    """Return the ratings of one cascade per item, each with a random start time."""
    model = engine.PolarityThreshold(quality=_QUALITY, w_positive=0.2, w_negative=0.2, threshold=0.2)
    rng = np.random.default_rng(0)
    frames = []
    for item in range(_ITEM_COUNT):
        source_ids = rng.choice(network.ids, _SOURCE_COUNT).tolist()
        sources = {node: 1 if rng.random() < _QUALITY else -1 for node in source_ids}
        run = engine.simulate(network, model, sources, rng=rng)
        times = run.times + rng.integers(30)
        frames.append(pd.DataFrame({"user": run.infected, "item": item, "rating": run.opinions, "time": times}))
    return pd.concat(frames)


def main() -> None:
    network = Network.from_networkx(nx.random_regular_graph(8, 500, seed=0))
    ratings = simulate_ratings(network)
    print(f"{len(ratings):,} ratings, {(ratings['rating'] < 0).mean():.0%} of them negative")
    for protocol in PROTOCOLS:
        table = engine.evaluate_opinions(network, ratings, protocol, methods=_METHOD_KEYS, workers=1)
        print(protocol, table.iloc[:, :4].round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main()
