"""Wall-clock time for the What-if page to compare scenarios of 1,000 runs each on the 3,000-node sample.

Each repetition sets a new random seed, so that every scenario runs again. To run one part, name it on the command line:
time_server or time_browser.
"""

import itertools
import shutil
import statistics
import time

from playwright.sync_api import expect, sync_playwright

import engine
from benchmarks.ui.server import run_dashboard
from benchmarks.whatif.networks import print_header, print_row, run_parts
from tests.support.drivers.app import AppDriver
from tests.support.drivers.browser import BrowserDriver

_REPETITIONS = 5
_TIMEOUT_MILLISECONDS = 300_000
_SAMPLE_TITLE = "Block model (synthetic)"
_MODEL_CLASSES = engine.TopicSI, engine.IndependentCascade, engine.PolarityThreshold
_MODEL_KEY = "CascadeSettings.model_key"
_SEED_KEY = "WhatIfSettings.random_seed"
_SECOND_PLAN_KEY = "b.actions"
# The snippet holds the seed, and is the last element that is rendered before the sensitivity check.
_IS_SEED_SHOWN = "seed => document.querySelector('[data-testid=stCode]')?.textContent.includes(`rng=${seed})`)"


def time_server() -> None:
    """Time the page's whole script, including the sensitivity check that follows the result."""
    driver = AppDriver("network").set_value("sample.title", _SAMPLE_TITLE).open("whatif")
    print_header("Model", "Scenarios", "Median", "Slowest")
    for scenario_count in (3, 2):
        for model_class in _MODEL_CLASSES:
            driver.set_value(_MODEL_KEY, model_class.key)
            durations = []
            for repetition in range(_REPETITIONS):
                start_time = time.perf_counter()
                driver.set_value(_SEED_KEY, 10 * scenario_count + repetition)
                durations.append(time.perf_counter() - start_time)
            _print_durations(model_class.title, scenario_count, durations)
        driver.set_value(_SECOND_PLAN_KEY, [])


def time_browser() -> None:
    """Time from the key press until the result is displayed in Chromium."""
    expect.set_options(timeout=_TIMEOUT_MILLISECONDS)
    with run_dashboard() as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(_TIMEOUT_MILLISECONDS)
        driver = BrowserDriver(page, f"{server.url}/Network")
        driver.get_widget("sample.title").get_by_text(_SAMPLE_TITLE).click()
        driver.expect_summary("3,000 nodes")
        driver.open("whatif")
        driver.wait_until_idle()  # the Network page has a snippet too
        page.get_by_text("The same in Python").click()
        print_header("Model", "Scenarios", "Median", "Slowest")
        seeds = itertools.count(1)
        for scenario_count in (3, 2):
            for model_class in _MODEL_CLASSES:
                driver.get_widget(_MODEL_KEY).get_by_role("combobox").click()
                driver.click(page.get_by_role("option", name=model_class.title, exact=True))
                driver.get_button("whatif more settings").click()
                _time_comparison(driver, next(seeds))  # warm-up
                durations = [_time_comparison(driver, next(seeds)) for _ in range(_REPETITIONS)]
                page.keyboard.press("Escape")
                _print_durations(model_class.title, scenario_count, durations)
            driver.get_widget(_SECOND_PLAN_KEY).locator("button", has_text="Correct").click()


def _time_comparison(driver: BrowserDriver, seed: int) -> float:
    seed_input = driver.get_widget(_SEED_KEY).locator("input")
    seed_input.fill(str(seed))
    start_time = time.perf_counter()
    seed_input.press("Enter")
    driver.page.wait_for_function(_IS_SEED_SHOWN, arg=seed, polling=20)
    duration = time.perf_counter() - start_time
    driver.wait_until_idle()
    return duration


def _print_durations(model_title: str, scenario_count: int, durations: list[float]) -> None:
    print_row(model_title, scenario_count, f"{statistics.median(durations):.2f} s", f"{max(durations):.2f} s")


if __name__ == "__main__":
    run_parts(time_server, time_browser)
