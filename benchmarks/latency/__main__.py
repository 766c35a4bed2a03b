"""Print each latency as it is measured, and then the longest ones. Each input is measured in a fresh process."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

from benchmarks.latency.inputs import SHAPES, write_inputs
from benchmarks.latency.table import HEADER, PARTS, measure_part

_SUMMARY_ROW_COUNT = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--nodes", nargs="+", type=int, default=[500, 5_000, 10_000, 100_000])
    parser.add_argument("--only", default="", help="a regular expression that selects calls and pages by name")
    options = parser.parse_args()
    rows = []
    print(HEADER)
    for node_count, shape in product(options.nodes, options.shapes):
        input_name = f"{shape} {node_count:,}"
        with tempfile.TemporaryDirectory() as directory:
            write_inputs(Path(directory), shape, node_count)
            for part in options.parts:
                with ProcessPoolExecutor(1, get_context("spawn")) as executor:
                    rows += executor.submit(measure_part, part, Path(directory), input_name, options.only).result()
    slowest_rows = sorted(rows, reverse=True)[:_SUMMARY_ROW_COUNT]
    print("\nThe longest latencies", HEADER, *(line for _, line in slowest_rows), sep="\n")


if __name__ == "__main__":
    main()
