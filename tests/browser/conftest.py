"""Fixtures for a Chromium browser and Streamlit servers."""

import os
import shutil
import sys
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.drivers.server import run_server
from tests.support.paths import REPOSITORY_ROOT

LOOPBACK_HOSTS = {"127.0.0.1", "localhost", "::1"}
TIMEOUT_SECONDS = 240  # a first run compiles kernels, while other workers do the same


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        candidates = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        executable_path = next(filter(None, map(shutil.which, candidates)), None)
        if executable_path is None:
            abort = pytest.fail if os.environ.get("CI") else pytest.skip
            abort("needs Chromium: run `playwright install chromium`, or install your system's chromium package")
        expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
        with playwright.chromium.launch(executable_path=executable_path) as chromium:
            yield chromium


@pytest.fixture(scope="session")
def serve(browser, tmp_path_factory):
    """Return a function from a script's path to the URL of its server, which runs until the session ends.

    It depends on `browser` so that no server starts if the browser tests are skipped.
    """
    with ExitStack() as stack:

        @cache
        def get_server_url(script):
            environment = dict(os.environ)
            if script != "app.py":  # Streamlit puts only the script's own directory on the import path
                environment["PYTHONPATH"] = str(REPOSITORY_ROOT)
            server = run_server(build_command(script), tmp_path_factory.mktemp("server"), environment)
            return stack.enter_context(server).url

        yield get_server_url


def build_command(script):
    """The dashboard uses its own config file. Set HEADWATER_COMMAND to test an installed dashboard."""
    command = [sys.executable, "-m", "streamlit", "run", str(REPOSITORY_ROOT / script)]
    if script == "app.py":
        installed_command = os.environ.get("HEADWATER_COMMAND")
        return [installed_command] if installed_command else command
    return [*command, "--server.address=127.0.0.1", "--server.fileWatcherType=none", "--browser.gatherUsageStats=false"]


def is_external_url(url):
    parts = urlsplit(url)
    return parts.scheme in {"http", "https", "ws", "wss"} and parts.hostname not in LOOPBACK_HOSTS


@pytest.fixture
def page(browser):
    """A tab in a new browser context. The test fails on a request to another host, or on a JavaScript error."""
    failures = []

    def block_request(route):
        failures.append(f"Request to another host: {route.request.url}")
        route.abort()

    def check_websocket(websocket):
        if is_external_url(websocket.url):
            failures.append(f"WebSocket to another host: {websocket.url}")

    def check_console_message(message):
        # Streamlit catches a component's exception, and only logs it.
        if "BidiComponent Error" in message.text:
            failures.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        context.route(is_external_url, block_request)
        tab = context.new_page()
        tab.on("websocket", check_websocket)
        tab.on("console", check_console_message)
        tab.on("pageerror", lambda error: failures.append(f"Uncaught error: {error.stack or error}"))
        yield tab
    assert not failures, "\n".join(failures)
