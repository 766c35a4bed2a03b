"""Benchmark of the graph view in Chromium: layout, first draw against stock pyvis, playback and zoom.

It takes about a minute. CPU time is the sum over Python and all Chromium processes.
"""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright
from pyvis.network import Network as PyvisNetwork

import engine
from engine.arrays import FloatArray
from engine.data.links import Links
from engine.data.network import Network
from engine.graph.layout import Layout
from engine.views.player.graph_payload import NODE_SPACING
from engine.views.player.page import player_fragment, player_page
from engine.views.results.topics.summary import build_topic_coloring
from engine.views.scene import Scene

NETWORK_SIZES = ((3_000, 17_000), (20_000, 100_000))  # node count, link count
BLOCK_COUNT = 10
REPEAT_COUNT = 3

_IS_PLAYER_DRAWN = "document.querySelector('.headwater-view').shadowRoot?.querySelector('[data-ready=true]')"
_IS_PYVIS_DRAWN = "window.isDrawn"
# Reading a pixel forces the browser to execute its queued drawing commands.
_FLUSH_CANVASES = "canvases => { for (const canvas of canvases) canvas.getContext('2d').getImageData(0, 0, 1, 1); }"
_RECORD_FRAME_TIMESTAMPS = """async player => {
    player.querySelector(".play").click();
    const timestamps = [];
    while (player.dataset.playing === "true") timestamps.push(await new Promise(requestAnimationFrame));
    return timestamps;
}"""
_ZOOM_AND_WAIT = """async player => {
    player.querySelector(".zoom-in").click();
    do await new Promise(requestAnimationFrame); while (player.dataset.ready !== "true");
}"""


def build_block_network(node_count: int, link_count: int) -> Network:
    """Return a synthetic network with skewed degrees, in which about 90% of the links are inside a block."""
    rng = np.random.default_rng(0)
    block_size = node_count // BLOCK_COUNT
    sample_count = 2 * link_count  # leaves enough after removing loops and duplicates
    tails = rng.integers(node_count, size=sample_count)
    is_internal = rng.random(sample_count) < 0.9
    head_blocks = np.where(is_internal, tails // block_size, rng.integers(BLOCK_COUNT, size=sample_count))
    heads = head_blocks * block_size + (block_size * rng.random(sample_count) ** 2).astype(int)
    pairs = np.unique(np.sort(np.column_stack([tails, heads])[tails != heads]), axis=0)
    tails, heads = rng.permutation(pairs)[:link_count].T.astype(np.int32)
    node_ids = [str(node) for node in range(node_count)]
    return Network.from_links(node_ids, Links(tails, heads, np.ones(link_count)), directed=False)


def build_pyvis_page(network: Network, layout: Layout) -> str:
    """Return pyvis's own page for `layout`, with physics disabled and without its CDN resources."""
    graph = PyvisNetwork(height="640px", cdn_resources="in_line")
    positions = (layout.positions * NODE_SPACING).tolist()
    # The lists are assigned directly, because add_edge takes minutes at this size.
    graph.nodes = [{"id": node, "label": node, "shape": "dot", "x": x, "y": y} for node, (x, y) in enumerate(positions)]
    graph.edges = [{"from": tail, "to": head} for tail, head in np.column_stack(network.links[:2]).tolist()]
    graph.toggle_physics(False)
    html = re.sub(r'<(link|script)\s+(href|src)="https://[^>]*>(</script>)?', "", graph.generate_html())
    return html.replace("drawGraph();", "drawGraph().once('afterDrawing', () => { window.isDrawn = true; });")


def read_clocks(browser: Browser) -> FloatArray:
    """Return the wall-clock time and the CPU time, in seconds."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return np.array([time.perf_counter(), time.process_time() + sum(process["cpuTime"] for process in processes)])


def format_durations(seconds: FloatArray) -> str:
    return f"{seconds[0]:.2f} s (CPU {seconds[1]:.2f} s)"


def measure_first_draw(browser: Browser, page: Page, build_html: Callable[[], str], is_drawn: str) -> FloatArray:
    """Return the durations from the call of `build_html` until the JavaScript expression `is_drawn` is true."""
    page.set_default_timeout(180_000)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "page.html")
        start = read_clocks(browser)
        path.write_text(build_html(), encoding="utf-8")
        page.goto(path.as_uri())
        page.wait_for_function(f"Boolean({is_drawn})")
        page.locator(".vis-network canvas").evaluate_all(_FLUSH_CANVASES)
        return read_clocks(browser) - start


def report_playback(browser: Browser, page: Page, infection_count: int) -> None:
    start = read_clocks(browser)
    frame_milliseconds = np.diff(page.locator(".player").evaluate(_RECORD_FRAME_TIMESTAMPS))
    _, cpu_seconds = read_clocks(browser) - start
    print(
        f"  Playback of {infection_count:,} infections: {1_000 / frame_milliseconds.mean():.0f} frames per second, "
        f"95% within {np.quantile(frame_milliseconds, 0.95):.0f} ms "
        f"(CPU {1_000 * cpu_seconds / len(frame_milliseconds):.0f} ms per frame)"
    )


def report_zoom(browser: Browser, page: Page) -> None:
    start = read_clocks(browser)
    page.locator(".player").evaluate(_ZOOM_AND_WAIT)
    page.locator(".layers canvas").evaluate_all(_FLUSH_CANVASES)
    print(f"  Redraw after a zoom: {format_durations(read_clocks(browser) - start)}")


def run_benchmark(browser: Browser, node_count: int, link_count: int) -> None:
    network = build_block_network(node_count, link_count)
    start = read_clocks(browser)
    layout = engine.lay_out(network)
    print(f"{node_count:,} nodes, {link_count:,} links\n  Layout: {format_durations(read_clocks(browser) - start)}")

    cascade = engine.simulate(network, engine.SI(), sources=["0"])
    block_names = [f"Block {block + 1}" for block in range(BLOCK_COUNT)]
    coloring = build_topic_coloring(block_names, np.arange(node_count) * BLOCK_COUNT // node_count)

    def build_player_page() -> str:
        return player_page(player_fragment(network, layout, Scene(base=coloring, cascade=cascade), height=640))

    with browser.new_context(offline=True) as context:
        pages = [context.new_page() for _ in range(REPEAT_COUNT)]
        samples = [measure_first_draw(browser, page, build_player_page, _IS_PLAYER_DRAWN) for page in pages]
        player_seconds = np.median(samples, axis=0)
        print(f"  First draw, including the page build, median of {REPEAT_COUNT}: {format_durations(player_seconds)}")
        report_playback(browser, pages[-1], len(cascade))
        report_zoom(browser, pages[-1])
    with browser.new_context(offline=True) as context:
        pyvis_html = build_pyvis_page(network, layout)
        pyvis_seconds = measure_first_draw(browser, context.new_page(), lambda: pyvis_html, _IS_PYVIS_DRAWN)
    wall_ratio, cpu_ratio = pyvis_seconds / player_seconds
    print(
        f"  Stock pyvis, excluding the page build: {format_durations(pyvis_seconds)}, "
        f"or {wall_ratio:.1f} times the player's (CPU {cpu_ratio:.1f})"
    )


def main() -> None:
    engine.lay_out(build_block_network(100, 300))  # loads the kernels
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(f"Chromium {browser.version}, load {os.getloadavg()[0]:.1f}")
        for node_count, link_count in NETWORK_SIZES:
            run_benchmark(browser, node_count, link_count)


if __name__ == "__main__":
    main()
