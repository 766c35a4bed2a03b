"""Next-adopter accuracy on five public sets, on the split and with the scoring of Sun et al. (AAAI 2022).

Cascades of 2 to 500 users are sorted by start time and split 80/10/10. Every position of a test cascade after the
first, up to 200, is a case, and so is an end token. Three views of the history are scored on one sample of the cases:

- strict: real users only, and every adoption from before the moment of prediction;
- strict with end token: the same predictions, with the published scoring;
- published: the whole of each training cascade, including adoptions after the moment, and no other cascade.
"""

import argparse
import time

import numpy as np
import pandas as pd

import engine
from engine.forecast.adopters.evaluation import compute_ranking_metrics, rank_true_adopters
from tests.support.paths import SHARED_DIRECTORY

DATA_SETS = ("twitter_mshgat", "douban", "memetracker", "android", "christianity")
MAX_TOKEN_COUNT = 200
SECONDS_PER_DAY = 86_400


def load_adoptions(name: str) -> tuple[pd.DataFrame, engine.Network | None]:
    """Return the adoptions, with cascades numbered by start time, and the network if the set has one."""
    directory = SHARED_DIRECTORY / "data/cascades" / name
    frame = pd.read_csv(next(directory.glob("cascades.csv*")), dtype={"node": str}).drop_duplicates(["cascade", "node"])
    frame = frame[frame.groupby("cascade")["node"].transform("size").between(2, 500)]
    frame = frame.assign(start=frame.groupby("cascade")["time"].transform("min"))
    frame = frame.sort_values(["start", "cascade", "time"], kind="stable")
    frame = frame.assign(cascade=pd.factorize(frame["cascade"])[0])[["cascade", "node", "time"]]
    edges = directory / "edges.csv"
    return frame, engine.read_network(edges, directed=True) if edges.exists() else None


def to_cascades(frame: pd.DataFrame) -> engine.Cascades:
    nodes, node_ids = pd.factorize(frame["node"])
    cascades = frame["cascade"].to_numpy()
    return engine.Cascades.from_rows(
        names=[f"{cascade:06}" for cascade in range(cascades.max() + 1)],
        node_ids=node_ids.tolist(),
        cascade_indices=cascades,
        nodes=nodes,
        times=frame["time"].to_numpy(float),
        parents=np.full(len(frame), -2),
        clock=engine.TimeScale("date"),
    )


def score_with_end_token(ranks: pd.Series, end_fraction: float) -> dict[str, float]:
    """Return the metrics when the end token, which is `end_fraction` of the cases, is always ranked first."""
    metrics = compute_ranking_metrics(ranks.to_numpy() + 1)
    return {name: end_fraction + (1 - end_fraction) * value for name, value in metrics.items()}


def rank_strictly(frame: pd.DataFrame, network: engine.Network | None, cases: pd.DataFrame) -> pd.DataFrame:
    cascades = to_cascades(frame)
    start = time.process_time()
    forecaster = engine.fit_forecaster(cascades, network)
    fit_seconds = time.process_time() - start
    start = time.process_time()
    prefix = frame[frame["cascade"] == frame["cascade"].max()]
    forecaster.rank_adopters(prefix, now=float(frame["time"].max()) + 1)
    print(f"fit {fit_seconds:.1f} s, ranking {time.process_time() - start:.3f} s (CPU time)")
    events = forecaster.history.events
    targets = events.cascade_events[events.cascade_indptr[cases["cascade"]] + cases["position"].to_numpy()]
    return rank_true_adopters(forecaster.adopters, targets)


def rank_as_published(frame: pd.DataFrame, network: engine.Network | None, cases: pd.DataFrame) -> pd.Series:
    """Shift each cascade past the end of the previous one, so that the forecaster may read all of its history."""
    shift = (np.ptp(frame["time"].to_numpy()) // SECONDS_PER_DAY + 1) * SECONDS_PER_DAY
    training_count = int(0.8 * (frame["cascade"].max() + 1))
    shifted = frame.assign(time=frame["time"] + shift * frame["cascade"].clip(upper=training_count))
    forecaster = engine.fit_forecaster(to_cascades(shifted[shifted["cascade"] < training_count]), network)
    by_cascade = shifted.groupby("cascade")
    ranks = []
    for cascade, position, node in zip(cases["cascade"], cases["position"], cases["node"], strict=True):
        ranking = forecaster.rank_adopters(by_cascade.get_group(cascade).head(position))
        ranks.append(1 + np.flatnonzero(ranking.index == node).astype(float).min(initial=np.inf))
    return pd.Series(ranks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=DATA_SETS)
    parser.add_argument("--cases", type=int, default=1_500, help="the size of the sample of test positions")
    arguments = parser.parse_args()
    for name in arguments.names:
        frame, network = load_adoptions(name)
        test = frame.assign(position=frame.groupby("cascade").cumcount())
        test = test[test["cascade"] >= int(0.9 * (frame["cascade"].max() + 1))]
        end_count = int((test.groupby("cascade").size() < MAX_TOKEN_COUNT).sum())
        cases = test[test["position"].between(1, MAX_TOKEN_COUNT - 1)]
        end_fraction = end_count / (end_count + len(cases))
        print(f"\n{name}: {end_count + len(cases):,} positions, {end_count:,} end tokens")
        cases = cases.sample(min(arguments.cases, len(cases)), random_state=0)

        strict = rank_strictly(frame, network, cases)
        rows = {f"strict, {method}": compute_ranking_metrics(strict[method].to_numpy()) for method in strict.columns}
        rows["strict with end token"] = score_with_end_token(strict["learned"], end_fraction)
        rows["published"] = score_with_end_token(rank_as_published(frame, network, cases), end_fraction)
        print((100 * pd.DataFrame(rows).T).round(1), flush=True)


if __name__ == "__main__":
    main()
