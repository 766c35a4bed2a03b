"""The learned locator on seven public data sets, split 70/30 by start time, beside the trial that preceded it."""

import sys
import time

import numpy as np
import pandas as pd
from scipy.stats import gmean, sem

import engine
from tests.support.paths import SHARED_DIRECTORY

# A conditional logit on degrees, position in the infected subgraph, and three statistics of a node's other cascades.
TRIAL_TOP_1 = {
    "twitter": 0.86,
    "android": 0.53,
    "christianity": 0.63,
    "pheme": 0.82,
    "douban": 0.20,
    "twitter_mshgat": 0.23,
    "memetracker": 0.32,
}
TRAINING_FRACTION = 0.7


def load_data_set(name: str) -> tuple[pd.DataFrame, engine.Network | None]:
    """Return the adoptions, by time, of the cascades with 5 to 600 nodes and one first adopter; and the network."""
    directory = SHARED_DIRECTORY / "data" / "cascades" / name
    rows = pd.read_csv(next(directory.glob("cascades.csv*")), dtype={"cascade": str, "node": str})
    rows = rows[["cascade", "node", "time"]].sort_values("time", kind="stable").drop_duplicates(["cascade", "node"])
    times = rows.groupby("cascade")["time"]
    first_counts = (rows["time"] == times.transform("min")).groupby(rows["cascade"]).transform("sum")
    edge_path = next(directory.glob("edges.csv*"), None)
    network = None if edge_path is None else engine.read_network(edge_path, directed=True)
    return rows[times.transform("size").between(5, 600) & (first_counts == 1)], network


def score_snapshots(locator: engine.LearnedLocator, snapshots: list[list[str]]) -> pd.DataFrame:
    """Return a row for each snapshot. Its first id is its source."""
    rows = []
    for infected in snapshots:
        start = time.process_time()
        estimate = locator.locate(sorted(infected))
        credible_set = estimate.credible_set()
        rows.append(
            {
                "milliseconds": 1_000 * (time.process_time() - start),
                "top_1": estimate.sources == infected[:1],
                "random": 1 / len(infected),
                "coverage": infected[0] in credible_set,
                "set_fraction": len(credible_set) / len(infected),
                "matched": estimate.cascade is not None,
            }
        )
    return pd.DataFrame(rows).astype(float)


def measure_data_set(name: str) -> dict[str, float]:
    rows, network = load_data_set(name)
    members = rows.groupby("cascade", sort=False)["node"].agg(list)
    split = int(TRAINING_FRACTION * len(members))
    history = engine.read_cascades(rows[rows["cascade"].isin(members.index[:split])])
    snapshots = members.iloc[split:].tolist()
    engine.fit_locator(history, network).locate(snapshots[0])  # loads the kernels
    start = time.process_time()
    locator = engine.fit_locator(history, network)
    fit_seconds = time.process_time() - start
    scores = score_snapshots(locator, snapshots)
    # The training cascades may run on after a test cascade starts. Given all cascades, the locator finds each
    # snapshot's own, and cuts the history at its start.
    strict_scores = score_snapshots(engine.fit_locator(engine.read_cascades(rows), network), snapshots)
    return {
        "test cascades": len(scores),
        "top 1": scores["top_1"].mean(),
        "standard error": sem(scores["top_1"]),
        "trial": TRIAL_TOP_1[name],
        "random pick": scores["random"].mean(),
        "coverage": scores["coverage"].mean(),
        "set size / cascade size": scores["set_fraction"].mean(),
        "strict top 1": strict_scores["top_1"].mean(),
        "strict coverage": strict_scores["coverage"].mean(),
        "fit, CPU s": fit_seconds,
        "mean answer, CPU ms": scores["milliseconds"].mean(),
        "slowest unmatched answer, CPU ms": scores["milliseconds"][scores["matched"] == 0].max(),
        "slowest answer, CPU ms": scores["milliseconds"].max(),
        "matched to a training cascade": scores["matched"].mean(),
    }


def main() -> None:
    table = pd.DataFrame({name: measure_data_set(name) for name in sys.argv[1:] or TRIAL_TOP_1})
    print(table.round(3).to_string())
    ratios = np.asarray(table.loc["top 1"] / table.loc["trial"])
    print(f"Geometric mean of top 1 / trial: {gmean(ratios):.3f}")


if __name__ == "__main__":
    main()
