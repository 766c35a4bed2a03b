"""Time from uploading a messy synthetic repost log until its largest cascade plays in Chromium.

Usage: `python -m benchmarks.io.reposts [ROW_COUNT]`. The server is new, but uses any cached kernels.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import engine
from benchmarks.ui.server import run_dashboard
from tests.support.factories.messy_logs import write_messy_log

TIMEOUT_MILLISECONDS = 180_000


def measure_upload(path: Path, node_count: int) -> tuple[float, float]:
    """Return the seconds from the upload of `path` until the network is loaded, and until a cascade plays."""
    with run_dashboard() as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(TIMEOUT_MILLISECONDS)
        page.goto(f"{server.url}/Network")
        page.wait_for_selector(".player[data-ready=true]")
        start_time = time.perf_counter()
        page.locator("[class*=st-key-upload-] input").set_input_files(path)
        page.wait_for_selector(f".lead:has-text('{node_count:,} nodes')")
        load_seconds = time.perf_counter() - start_time
        page.get_by_test_id("stSidebar").get_by_role("link", name="Cascade").click()
        page.wait_for_selector(".st-key-cascade .player[data-playing=true]")
        return load_seconds, time.perf_counter() - start_time


def main(row_count: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "log.csv")
        write_messy_log(path, row_count)
        start_time = time.process_time()
        log = engine.read_reposts(path)
        print(f"{log} on {log.network}: read in {time.process_time() - start_time:.1f} s of CPU time.")
        load_seconds, play_seconds = measure_upload(path, log.network.n_nodes)
        print(f"Loaded after {load_seconds:.1f} s; playing after {play_seconds:.1f} s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
