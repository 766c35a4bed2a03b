"""Load test: thirty concurrent visitors, each running a cascade, a source search and a lesson.

A lecturer first opens each page and lesson once. Waves of students follow in Chromium, each in its own context. Every
student uses a new random seed, so the server has no cached result for their cascade and search.

Thirty browsers saturate a small machine, whereas a class has a machine each. So latency is measured at the server, from
the request to the end of the script; the latency until display is also reported. Slow browsers send requests less often
than people would, so the recorded requests are then replayed on a fresh server without browsers, at the intended rate.
The last wave runs concurrently with one visitor's long job.
"""

import argparse
import asyncio
import os
import re
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from functools import partial

import numpy as np
import pandas as pd
import psutil
from playwright.async_api import Browser, Error, Locator, Page, async_playwright

from benchmarks.ui.classroom_replay import Recording, replay_recording, run_recording_proxy
from benchmarks.ui.server import run_dashboard
from engine.lessons.catalogue import LESSONS
from tests.support.drivers.browser import format_key_selector
from ui.state.pages import discover_pages

THINK_TIME_RANGE = (2, 8)  # seconds before each step, uniformly distributed
FIRST_SEED = 1_000
TIMEOUT_SECONDS = 300
LECTURER_INDEX = 0


def get_widget(page: Page, key: str) -> Locator:
    return page.locator(format_key_selector(key))


class SimulatedVisitor:
    def __init__(self, page: Page, recording: Recording, index: int) -> None:
        self.page = page
        self.recording = recording
        self.index = index
        self.rng = np.random.default_rng(index)

    @asynccontextmanager
    async def time_step(self, name: str, summary_pattern: str, graph_key: str = "") -> AsyncIterator[None]:
        """Time the block until the script has finished, the summary matches, and any graph view is drawn."""
        if self.index != LECTURER_INDEX:
            await asyncio.sleep(self.rng.uniform(*THINK_TIME_RANGE))
        self.recording.step_name = name
        self.recording.script_finished.clear()
        start_time = time.perf_counter()
        yield
        await asyncio.wait_for(self.recording.script_finished.wait(), TIMEOUT_SECONDS)
        await self.page.locator(".lead", has_text=re.compile(summary_pattern)).wait_for()
        await self.page.locator("[data-test-script-state=notRunning]").wait_for(state="attached")
        if graph_key:
            await get_widget(self.page, graph_key).locator(".player[data-ready=true]").wait_for()
        self.recording.display_latencies.append(time.perf_counter() - start_time)

    async def open_page(self, page_key: str) -> None:
        title = discover_pages()[page_key].title
        await self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()

    async def run_cascade(self) -> None:
        async with self.time_step("Open Cascade", "In this run", "cascade"):
            await self.open_page("cascade")
        async with self.time_step("New cascade", "In this run", "cascade"):
            await get_widget(self.page, "more settings").get_by_role("button").click()
            seed_input = get_widget(self.page, "CascadeSettings.random_seed").locator("input")
            await seed_input.fill(str(FIRST_SEED + self.index))
            await self.page.keyboard.press("Enter")
        await self.page.keyboard.press("Escape")

    async def locate_source(self) -> None:
        async with self.time_step("Source search", "most likely", "source"):
            await self.open_page("source")
        async with self.time_step("Another snapshot", "most likely", "source"):
            await get_widget(self.page, "SnapshotSettings.infected_count").get_by_role("slider").press("ArrowLeft")

    async def take_lessons(self, lesson_indices: Iterable[int]) -> None:
        async with self.time_step("Open Learn", re.escape(LESSONS["tipping"].question), "learn"):
            await self.open_page("learn")
        for lesson_index in lesson_indices:
            lesson_key, lesson = list(LESSONS.items())[lesson_index]
            if lesson_index > 0:
                async with self.time_step("Choose a lesson", re.escape(lesson.question), "learn"):
                    await self.page.get_by_text(f"{lesson_index + 1}. {lesson.short_title}").click()
            async with self.time_step("Guess", "."):
                await get_widget(self.page, "learn-choice-0").get_by_role("button").click()
            summary = await self.page.locator(".lead").inner_text()
            async with self.time_step("Move the control", f"^(?!{re.escape(summary)}$)"):
                arrow_key = "ArrowRight" if lesson_key == "messages" else "ArrowLeft"
                await self.page.get_by_role("slider", name=lesson.control_label).press(arrow_key)


@asynccontextmanager
async def launch_chromium() -> AsyncIterator[Browser]:
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=shutil.which("chromium"))


@asynccontextmanager
async def run_long_job(server_url: str) -> AsyncIterator[None]:
    """Keep every core busy with an accuracy test of the locators, and disconnect its visitor on exit."""
    async with launch_chromium() as browser:
        page = await browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(TIMEOUT_SECONDS * 1_000)
        await page.goto(f"{server_url}/Source")
        await page.get_by_role("tab", name="Accuracy").click()
        for name, value in (("cascade_size", "200"), ("cascade_count", "2000")):
            await get_widget(page, f"SourceEvaluationSettings.{name}").locator("input").fill(value)
            await page.keyboard.press("Enter")
        await get_widget(page, "measure accuracy").get_by_role("button").click()
        progress_bar = page.get_by_test_id("stProgress")
        await progress_bar.wait_for()
        yield
        if not await progress_bar.is_visible():
            raise SystemExit("The long job ended before the wave did.")


async def record_visit(browser: Browser, server_url: str, visitor_index: int) -> Recording:
    recording = Recording()
    lesson_indices = range(len(LESSONS)) if visitor_index == LECTURER_INDEX else [visitor_index % len(LESSONS)]
    async with (
        run_recording_proxy(server_url, recording) as proxy_url,
        await browser.new_context(reduced_motion="reduce") as context,
    ):
        context.set_default_timeout(TIMEOUT_SECONDS * 1_000)
        page = await context.new_page()
        page.on("pageerror", lambda error: recording.errors.append(f"{recording.step_name}: {error}"))
        visitor = SimulatedVisitor(page, recording, visitor_index)
        try:
            async with visitor.time_step("Open Home", "See how things spread", "home"):
                await page.goto(proxy_url)
            await visitor.run_cascade()
            await visitor.locate_source()
            await visitor.take_lessons(lesson_indices)
        except (Error, TimeoutError) as error:
            recording.errors.append(f"{recording.step_name}: {error!r}")
    return recording


async def run_wave(title: str, process: psutil.Process, visits: Iterable[Awaitable[Recording]]) -> list[Recording]:
    """Run `visits` concurrently, and print their latencies and the resource use of the server `process`."""
    start_time = time.perf_counter()
    start_cpu_seconds = sum(process.cpu_times()[:2])
    peak_bytes = 0
    future = asyncio.gather(*visits)
    while not future.done():
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        await asyncio.wait([future], timeout=0.2)
    recordings = future.result()
    errors = [error for recording in recordings for error in recording.errors]
    cpu_seconds = sum(process.cpu_times()[:2]) - start_cpu_seconds
    print(
        f"{title}: {time.perf_counter() - start_time:.0f} s, server CPU {cpu_seconds:.0f} s, "
        f"peak {peak_bytes / 1e6:.0f} MB, load {os.getloadavg()[0]:.1f}, {len(errors)} errors. "
        f"{format_latencies(list_latencies(recordings))}",
        *errors,
        sep="\n  ",
        flush=True,
    )
    return recordings


def list_latencies(recordings: list[Recording]) -> list[float]:
    return [request.latency for recording in recordings for request in recording.requests]


def format_latencies(latencies: list[float]) -> str:
    median, percentile_95, maximum = np.quantile(latencies, [0.5, 0.95, 1], method="higher")
    return (
        f"{np.mean(np.array(latencies) <= 2):.1%} of {len(latencies):,} actions within 2 s; "
        f"median {median:.2f} s, 95% {percentile_95:.2f} s, slowest {maximum:.2f} s"
    )


def print_summary(recordings: list[Recording]) -> None:
    print(f"At the server: {format_latencies(list_latencies(recordings))}")
    requests = pd.DataFrame([vars(request) for recording in recordings for request in recording.requests])
    for step_name, latencies in requests.groupby("step_name", sort=False)["latency"]:
        print(f"  {step_name}: {format_latencies(latencies.tolist())}")
    display_latencies = [latency for recording in recordings for latency in recording.display_latencies]
    if display_latencies:
        print(f"On screen: {format_latencies(display_latencies)}")


async def run_browser_waves(visitor_count: int, wave_count: int) -> list[Recording]:
    """Return the lecturer's recording, followed by the students'."""
    with run_dashboard() as server:
        async with launch_chromium() as browser:
            print(f"In Chromium {browser.version}")
            process = psutil.Process(server.pid)
            visit = partial(record_visit, browser, server.url)
            recordings = await run_wave("Lecturer", process, [visit(LECTURER_INDEX)])
            for wave_index in range(wave_count):
                visitor_indices = range(len(recordings), len(recordings) + visitor_count)
                recordings += await run_wave(f"Wave {wave_index + 1}", process, map(visit, visitor_indices))
    print_summary(recordings[1:])
    return recordings


async def run_replay_waves(originals: list[Recording], visitor_count: int, wave_count: int) -> None:
    print("The same messages without browsers")
    lecturer, *students = originals
    draw_think_time = partial(np.random.default_rng(0).uniform, *THINK_TIME_RANGE)
    with run_dashboard() as server:
        process = psutil.Process(server.pid)
        await run_wave("Lecturer", process, [replay_recording(server.url, lecturer, lambda: 0, FIRST_SEED)])

        def create_visits(wave_index: int) -> Iterable[Awaitable[Recording]]:
            for index in range(wave_index * visitor_count, (wave_index + 1) * visitor_count):
                original = students[index % len(students)]
                yield replay_recording(server.url, original, draw_think_time, FIRST_SEED + 1 + index)

        recordings = []
        for wave_index in range(wave_count):
            recordings += await run_wave(f"Wave {wave_index + 1}", process, create_visits(wave_index))
        print_summary(recordings)
        async with run_long_job(server.url):
            await run_wave("Beside a long job", process, create_visits(wave_count))
        disconnect_time = time.perf_counter()
        while process.cpu_percent(interval=1) > 5:
            pass
        print(f"The server is idle {time.perf_counter() - disconnect_time:.0f} s after that visitor disconnects")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--waves", type=int, default=2, help="in Chromium")
    parser.add_argument("--replay-waves", type=int, default=5, help="without browsers")
    options = parser.parse_args()
    recordings = asyncio.run(run_browser_waves(options.visitors, options.waves))
    asyncio.run(run_replay_waves(recordings, options.visitors, options.replay_waves))


if __name__ == "__main__":
    main()
