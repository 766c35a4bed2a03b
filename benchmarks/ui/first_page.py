"""Time from the first request until Home's example plays, on a server with an empty kernel cache.

The argument is the `headwater` command of a fresh install. The default is the one on the PATH.
"""

import shutil
import sys
import time

from playwright.sync_api import sync_playwright

from benchmarks.ui.server import run_dashboard


def main(command: str = "headwater") -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        launch_time = time.perf_counter()
        with run_dashboard(command, cold=True) as server:
            request_time = time.perf_counter()
            page.goto(server.url)
            page.wait_for_selector(".player[data-playing=true]")
            load_seconds = time.perf_counter() - request_time
    print(f"Server up after {request_time - launch_time:.1f} s; example playing {load_seconds:.1f} s later.")


if __name__ == "__main__":
    main(*sys.argv[1:])
