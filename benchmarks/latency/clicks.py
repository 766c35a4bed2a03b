"""Latency of each page's actions in Chromium, from the click to the painted result, on one directory of inputs."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.latency.measurement import Measurement, MeasurementCallback, track_peak_memory
from benchmarks.ui.server import run_dashboard
from ui.state.pages import discover_pages

TIMEOUT_SECONDS = 300

# An action ends once the script has finished, every graph is drawn and the browser has painted. `maxGap` is the longest
# time without a progress bar. The final quiet period, which detects a second run, is not counted.
_START_TIMER = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    const isBusy = () => app.dataset.testScriptState !== "notRunning"
        || document.querySelector(".player:not([data-ready=true])") !== null;
    let startTime = null, endTime = null, lastProgressTime = null, hasRun = false, maxGap = 0;
    const recordStart = event => { startTime ??= event.timeStamp; lastProgressTime ??= startTime; };
    for (const type of ["click", "change", "keydown"]) addEventListener(type, recordStart, {capture: true, once: true});
    const observer = new MutationObserver(() => { hasRun = true; endTime = null; });
    observer.observe(app, {attributeFilter: ["data-test-script-state"]});
    window.actionTiming = new Promise(resolve => {
        const poll = () => {
            const now = performance.now();
            if (isBusy() || !hasRun) endTime = null; else endTime ??= now;
            if (document.querySelector("[data-testid=stProgress]")) lastProgressTime = now;
            if (lastProgressTime !== null) maxGap = Math.max(maxGap, (endTime ?? now) - lastProgressTime);
            if (endTime !== null && now - endTime > 500) resolve([(endTime - startTime) / 1000, maxGap / 1000]);
            else requestAnimationFrame(() => setTimeout(poll));
        };
        poll();
    });
}"""

# By page key: the label of a control, and that of the control which undoes it, if any.
ACTIONS: dict[str, list[tuple[str, str | None]]] = {
    "topics": [("Suggest by coherence", "Suggest by coherence")],
    "cascade": [("Simulate a cascade", "Replay an observed one"), ("Run again", None), ("As published", None)],
    "source": [("Accuracy", "Locate"), ("Backtest", "Locate")],
    "opinions": [("Influence", "Predict"), ("Compare", "Predict"), ("Explore", "Predict")],
    "whatif": [("Sweep", "Compare"), ("Two models", "Compare"), ("Model fit", "Compare")],
    "save": [("Make the report", None)],
}


class _Execution(NamedTuple):
    seconds: float
    max_progress_gap: float
    cpu_seconds: float  # of the server


class ActionTimer:
    def __init__(self, page: Page, server_pid: int, callback: MeasurementCallback) -> None:
        self.page = page
        self.process = psutil.Process(server_pid)
        self.callback = callback
        self.main = page.get_by_test_id("stMain")

    def time_action(self, name: str, action: Callable[[], object], undo: Callable[[], object] | None = None) -> None:
        """Measure `action`. With `undo`, measure it again when its results are cached."""
        with track_peak_memory(self.process.pid) as get_peak_megabytes:
            cold = self._execute_action(action)
            warm = None
            if undo is not None:
                self._execute_action(undo)
                warm = self._execute_action(action)
            errors = self.main.locator("[data-testid=stException], [data-testid=stAlertContentError]")
            measurement = Measurement(
                name=name,
                cold_seconds=cold.seconds,
                warm_seconds=warm.seconds if warm else None,
                cpu_seconds=(warm or cold).cpu_seconds,
                peak_megabytes=get_peak_megabytes(),
                max_progress_gap=cold.max_progress_gap,
                error=" ".join(errors.all_inner_texts())[:80],
            )
        self.callback(measurement)

    def _execute_action(self, action: Callable[[], object]) -> _Execution:
        self.page.evaluate(_START_TIMER)
        start_cpu_seconds = sum(self.process.cpu_times()[:2])
        action()
        seconds, max_progress_gap = self.page.evaluate("window.actionTiming")
        return _Execution(seconds, max_progress_gap, sum(self.process.cpu_times()[:2]) - start_cpu_seconds)

    def get_page_link(self, page_key: str) -> Locator:
        return self.page.get_by_test_id("stSidebar").get_by_role("link", name=discover_pages()[page_key].title)

    def get_control(self, label: str) -> Locator:
        """Return the button, tab or option whose text ends with `label`."""
        return self.main.locator("button, [role=tab], label").filter(has_text=re.compile(f"{label}$")).first


def time_clicks(directory: Path, callback: MeasurementCallback, name_pattern: str = "") -> None:
    with run_dashboard() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.goto(f"{server.url}/Network")
        page.wait_for_selector(".player[data-ready=true]")
        timer = ActionTimer(page, server.pid, callback)
        paths = [directory / f"{name}.csv" for name in ("edges", "nodes", "ratings", "cascades")]
        uploader = page.locator("[class*=st-key-upload-] input")
        timer.time_action("upload four files", lambda: uploader.set_input_files(paths))
        for page_key, spec in discover_pages().items():
            if not re.search(name_pattern, spec.title):
                continue
            other_link = timer.get_page_link("learn" if page_key == "home" else "home")
            timer.time_action(f"open {spec.title}", timer.get_page_link(page_key).click, other_link.click)
            for label, undo_label in ACTIONS.get(page_key, ()):
                undo = timer.get_control(undo_label).click if undo_label else None
                timer.time_action(f"{spec.title}: {label}", timer.get_control(label).click, undo)
