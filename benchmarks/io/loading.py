"""Time and memory to load an edge list from CSV, compared with pandas and NetworkX.

The data is synthetic, with string ids, weights and ten links per node. Each load runs three times in a new process.
Time is the minimum CPU time, excluding imports. Memory is the increase in peak resident set size.
"""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from engine.io.readers.networks import read_network

type Loader = Callable[[Path], object]

REPEAT_COUNT = 3


def write_edge_list(path: Path, link_count: int) -> None:
    rng = np.random.default_rng(0)
    ids = pa.array([f"user{index}" for index in range(link_count // 10)])
    endpoints = {column: ids.take(rng.integers(len(ids), size=link_count)) for column in ("source", "target")}
    table = pa.table(endpoints | {"weight": rng.integers(1, 10, link_count)})
    with path.open("wb") as file:
        file.write(b"source,target,weight\n")
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))


def read_with_networkx(path: Path) -> object:
    return nx.from_pandas_edgelist(pd.read_csv(path), edge_attr="weight")


def get_peak_megabytes() -> float:
    """Return the peak resident set size on Linux. `ru_maxrss` is unsuitable, because it inherits the parent's peak."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1_000


def measure_load(loader: Loader, path: Path, warmup_path: Path) -> tuple[float, float]:
    """Return the CPU seconds and the megabytes that `loader(path)` takes."""
    loader(warmup_path)  # triggers deferred imports
    initial_megabytes = get_peak_megabytes()
    start_time = time.process_time()
    _network = loader(path)  # keeps deallocation out of the timing
    return time.process_time() - start_time, get_peak_megabytes() - initial_megabytes


def main() -> None:
    cases: dict[int, list[Loader]] = {
        100_000: [read_network],
        1_000_000: [read_network, read_with_networkx],
        9_999_999: [read_network],
    }
    with tempfile.TemporaryDirectory() as directory:
        warmup_path = Path(directory, "warmup.csv")
        path = Path(directory, "edges.csv")
        write_edge_list(warmup_path, 100)
        for link_count, loaders in cases.items():
            write_edge_list(path, link_count)
            for loader in loaders:
                with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                    results = [
                        pool.submit(measure_load, loader, path, warmup_path).result() for _ in range(REPEAT_COUNT)
                    ]
                seconds, megabytes = np.min(results, axis=0)
                print(f"{link_count:>10,} links  {loader.__name__:<20}{seconds:6.2f} s {megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
