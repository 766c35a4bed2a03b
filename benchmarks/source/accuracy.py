"""How often each locator finds the source of a T-SI cascade, over a grid of networks and snapshots.

Each item has one topic, and its topic and its source are drawn uniformly. Each cell is saved as it finishes, and a
saved cell is not run again. The run fails if a target is missed.
"""

import argparse
import math
import zlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.source.networks import NETWORK_FACTORIES, STRONG_TOPICS
from engine.source.evaluation.accuracy import simulate_snapshots
from engine.source.evaluation.metrics import LocatorEvaluation, score_estimate
from engine.source.locate import locate
from engine.source.locators.registry import LOCATORS
from engine.spread.models.topic_si import TopicSI

SETTINGS = {
    "strong": STRONG_TOPICS,
    "hidden": STRONG_TOPICS,
    "decaying": {**STRONG_TOPICS, "half_life": 1.0},
    "published": {},
}
AS_PUBLISHED: dict[str, Any] = {"method": "sample_path", "delays": "sampled", "through": "everyone"}
FIGURE_NETWORKS = ("block model", "vis_coauthors")


class Cell(NamedTuple):
    network: str
    size: int
    setting: str

    def __str__(self) -> str:
        return f"{self.network}, {self.size}, {self.setting}"


MAIN_CELL = Cell("block model", 100, "strong")
CELLS = [
    *(Cell(network, size, "strong") for size in (30, 100) for network in NETWORK_FACTORIES),
    *(Cell(network, 100, "published") for network in FIGURE_NETWORKS),
    *(Cell(network, 100, setting) for setting in ("decaying", "hidden") for network in NETWORK_FACTORIES),
    *(Cell(network, size, "strong") for size in (300, 1_000) for network in NETWORK_FACTORIES),
]


@cache
def _load_network(name: str) -> Any:
    return NETWORK_FACTORIES[name]()


def run_cell(cell: Cell, cascades: int, seed: int) -> pd.DataFrame:
    network, interests = _load_network(cell.network)
    seen = 0.7 if cell.setting == "hidden" else 1.0
    items = np.eye(interests.shape[1])
    methods: dict[str, dict[str, Any]] = {name: {"method": name} for name in LOCATORS}
    if cell.size == 100 and cell.network in FIGURE_NETWORKS:
        methods["sample_path as published"] = AS_PUBLISHED
    samples = simulate_snapshots(
        network,
        lambda rng: TopicSI(interests, rng.choice(items), **SETTINGS[cell.setting]),
        cell.size,
        seen,
        np.random.default_rng([seed, zlib.crc32(str(cell).encode())]),
    )
    rows = []
    for number, (model, source, infected) in zip(range(cascades), samples, strict=False):
        for name, arguments in methods.items():
            estimate = locate(network, infected, model, seen=seen, rng=number, **arguments)
            rows.append({"cascade": number, **score_estimate(network, estimate, source), "method": name})
    return pd.DataFrame(rows)


def compare_methods(rows: pd.DataFrame) -> dict[str, Any]:
    """Compare the posterior with the best other method, which is selected separately for each metric."""
    ranks = rows.pivot(index="cascade", columns="method", values="rank")
    posterior_ranks = ranks.pop("posterior")
    posterior_rows = rows[rows["method"] == "posterior"]
    covered_count = int((posterior_rows["rank"] <= posterior_rows["set_size"]).sum())
    metrics: dict[str, Any] = {
        "coverage": covered_count / len(posterior_rows),
        "mean set": posterior_rows["set_size"].mean(),
    }
    metrics |= {
        "median set": posterior_rows["set_size"].median(),
        "other list": np.sort(ranks, axis=0)[covered_count - 1].min(),
    }
    max_deficit = -math.inf
    for max_rank in (1, 5):
        metrics |= {
            f"top {max_rank}": (posterior_ranks <= max_rank).mean(),
            f"other top {max_rank}": (ranks <= max_rank).mean().max(),
        }
        differences = (ranks <= max_rank).astype(int).sub(posterior_ranks <= max_rank, axis=0)
        max_deficit = max(max_deficit, (differences.mean() / differences.sem()).fillna(0).max())
    return metrics | {"errors behind": max_deficit}


def list_missed_targets(table: pd.DataFrame, main_rows: pd.DataFrame) -> list[str]:
    summary = LocatorEvaluation(main_rows).summary()
    best_classic_accuracy = summary.loc[["rumor_center", "jordan_center", "netsleuth"], "top_1"].max()
    cell_checks = {
        "coverage under 0.85": table["coverage"] < 0.85,
        "a larger set than another method's list": table["mean set"] > table["other list"],
        "behind by over two standard errors": table["errors behind"] > 2,
    }
    main_checks = {
        "median set over 15": table["median set"][str(MAIN_CELL)] > 15,
        "top-1 under 3x the classic centres'": summary["top_1"]["posterior"] < 3 * best_classic_accuracy,
        "top-5 under 0.72": summary["top_5"]["posterior"] < 0.72,
        "TopicCenter's top-5 under 2x the rumor centre's": summary["top_5"]["topic_center"]
        < 2 * summary["top_5"]["rumor_center"],
    }
    messages = [f"{cell}: {description}" for description, cells in cell_checks.items() for cell in table.index[cells]]
    return messages + [f"{MAIN_CELL}: {description}" for description, missed in main_checks.items() if missed]


def _format_markdown(table: pd.DataFrame) -> str:
    rows = [
        f"| {cell} | {row['coverage']:.3f} | {row['mean set']:.1f} | {row['other list']:.0f} "
        f"| {row['top 1']:.3f} / {row['other top 1']:.3f} | {row['top 5']:.3f} / {row['other top 5']:.3f} "
        f"| {row['errors behind']:+.1f} |"
        for cell, row in table.iterrows()
    ]
    header = "| Network, infected, setting | Coverage | Mean set | Other's list | Top 1 | Top 5 | Behind |"
    return "\n".join([header, "|---" * 7 + "|", *rows]).replace("| inf |", "| None |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the directory of the saved cells")
    parser.add_argument("--cascades", type=int, default=200, help="per cell; the main cell has five times as many")
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--only", default="", help="run the cells whose name contains this, such as 'facebook, 300'")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)

    results = {}
    for cell in CELLS:
        path = options.directory / f"{cell}.csv"
        if not path.exists() and options.only in str(cell):
            run_cell(cell, options.cascades * (5 if cell == MAIN_CELL else 1), options.seed).to_csv(path, index=False)
            print(f"Finished {cell}", flush=True)
        if path.exists():
            results[str(cell)] = pd.read_csv(path)
    table = pd.DataFrame.from_dict({cell: compare_methods(rows) for cell, rows in results.items()}, orient="index")
    print(_format_markdown(table))
    if str(MAIN_CELL) in results:
        print(f"\n{MAIN_CELL}\n{LocatorEvaluation(results[str(MAIN_CELL)]).summary().round(3).to_string(na_rep='')}")
        print(f"Median set: {table['median set'][str(MAIN_CELL)]:g}")
        if missed := list_missed_targets(table, results[str(MAIN_CELL)]):
            raise SystemExit("Missed:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
