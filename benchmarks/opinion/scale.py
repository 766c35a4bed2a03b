"""CPU time and peak memory to load and fit synthetic ratings on one thread. Peak memory assumes Linux.

    python -m benchmarks.opinion.scale flixster|epinions [METHOD]

The sizes are those of Garg, King and Lyu (2012), Table 1.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

import engine
from engine.arrays import IntArray
from engine.opinion.registry import METHODS


class DatasetSize(NamedTuple):
    user_count: int
    link_count: int
    item_count: int
    rating_count: int
    directed: bool


SIZES = {
    "flixster": DatasetSize(85_209, 571_505, 16_049, 10_086_362, directed=False),
    "epinions": DatasetSize(132_000, 7_176_671, 560_144, 13_668_319, directed=True),
}
_DAY_COUNT = 2_000


def sample_heavy_tailed(rng: np.random.Generator, value_count: int, sigma: float, sample_count: int) -> IntArray:
    """Return `sample_count` integers below `value_count`, whose frequencies are log-normal with shape `sigma`."""
    weights = rng.lognormal(0, sigma, value_count)
    frequencies = rng.multinomial(sample_count, weights / weights.sum())
    return rng.permutation(np.repeat(np.arange(value_count), frequencies))


def generate_links(size: DatasetSize, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Return the tails and heads of distinct links with heavy-tailed degrees."""
    tails = sample_heavy_tailed(rng, size.user_count, 1, 2 * size.link_count)
    heads = sample_heavy_tailed(rng, size.user_count, 1, 2 * size.link_count)
    if not size.directed:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    pair_keys = np.unique((tails * size.user_count + heads)[tails != heads])
    return np.divmod(rng.permutation(pair_keys)[: size.link_count], size.user_count)


def generate_ratings(size: DatasetSize, tails: IntArray, heads: IntArray, rng: np.random.Generator) -> pa.Table:
    """Return ratings with heavy-tailed activity and popularity. About one in six copies an in-neighbor's item."""
    users = np.sort(sample_heavy_tailed(rng, size.user_count, 1, size.rating_count))
    items = sample_heavy_tailed(rng, size.item_count, 1.5, size.rating_count)
    days = rng.integers(_DAY_COUNT, size=size.item_count)[items] + rng.geometric(1 / 200, size.rating_count)

    links = rng.integers(size.link_count, size=size.rating_count // 5)
    indptr = np.searchsorted(users, np.arange(size.user_count + 1))
    offsets = (rng.random(len(links)) * np.diff(indptr)[tails[links]]).astype(np.int64)
    copied_rows = np.minimum(indptr[tails[links]] + offsets, size.rating_count - 1)
    users = np.append(users, heads[links])
    items = np.append(items, items[copied_rows])
    days = np.append(days, days[copied_rows] + rng.geometric(1 / 30, len(links)))

    _, unique_rows = np.unique(users * size.item_count + items, return_index=True)
    rows = rng.permutation(unique_rows)[: size.rating_count]
    values = rng.choice([1, 2, 3, 4, 5], len(rows), p=[0.1, 0.1, 0.2, 0.3, 0.3])
    return pa.table({"user": users[rows], "item": items[rows], "rating": values, "time": days[rows]})


def write_dataset(size: DatasetSize, directory: Path) -> None:
    """Write `links.csv` and `ratings.csv` to `directory`."""
    rng = np.random.default_rng(0)
    tails, heads = generate_links(size, rng)
    pyarrow.csv.write_csv(pa.table({"source": tails, "target": heads}), directory / "links.csv")
    pyarrow.csv.write_csv(generate_ratings(size, tails, heads, rng), directory / "ratings.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("method", choices=METHODS, nargs="?", default="lt_ps")
    arguments = parser.parse_args()
    size = SIZES[arguments.size]
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        # In a child process, so that generation counts toward neither CPU time nor peak memory.
        with ProcessPoolExecutor(1) as executor:
            executor.submit(write_dataset, size, directory).result()
        load_start = time.process_time()
        network = engine.read_network(directory / "links.csv", directed=size.directed)
        ratings = engine.read_ratings(directory / "ratings.csv")
    fit_start = time.process_time()
    print(network, ratings, f"loaded in {fit_start - load_start:.0f} s of CPU time", flush=True)
    fitted = engine.fit_influence(network, ratings, arguments.method, workers=1)
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(fitted, f"in {time.process_time() - fit_start:.0f} s; peak memory {peak_gigabytes:.1f} GB")


if __name__ == "__main__":
    main()
