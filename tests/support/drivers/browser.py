"""A driver that operates the dashboard in a browser, and finds widgets by key."""

import re
from pathlib import Path

from playwright.sync_api import Locator, Page, expect

from ui.state.pages import discover_pages

_OBSERVE_NEXT_RUN = """() => {
  document.activeElement.blur();
  window.scriptHasRun = false;
  new MutationObserver((_, observer) => {
    window.scriptHasRun = true;
    observer.disconnect();
  }).observe(document.querySelector("[data-testid=stApp]"), { attributeFilter: ["data-test-script-state"] });
}"""
# The quiet period starts at the last input event or script run, not at the call, so consecutive waits overlap.
_WAIT_UNTIL_IDLE = """async (quietMilliseconds) => {
  const app = document.querySelector("[data-testid=stApp]");
  if (app.lastActivity === undefined) {
    const recordActivity = () => { app.lastActivity = performance.now(); };
    new MutationObserver(recordActivity).observe(app, { attributeFilter: ["data-test-script-state"] });
    for (const type of ["click", "keydown", "keyup", "input", "change", "focusout", "scroll"])
      addEventListener(type, recordActivity, { capture: true });
    recordActivity();
  }
  do await new Promise((resolve) => setTimeout(resolve, 25));
  while (app.dataset.testScriptState !== "notRunning" || performance.now() - app.lastActivity < quietMilliseconds);
}"""
_QUIET_MILLISECONDS = 400  # longer than Streamlit's debounce of a slider


def format_key_selector(key: str) -> str:
    """Return the CSS selector of the element that Streamlit renders for the widget or container `key`."""
    return f".st-key-{re.sub(r'[^a-zA-Z0-9_-]', '-', key)}"


def parse_count(text: str) -> int:
    return int(text.replace(",", ""))


class BrowserDriver:
    """One browser tab, opened at `url`."""

    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        page.goto(url)

    def open(self, page_key: str) -> None:
        """Follow the sidebar link to a page."""
        title = discover_pages()[page_key].title
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        expect(self.page).to_have_title(re.compile(title))

    def get_widget(self, key: str) -> Locator:
        return self.page.locator(format_key_selector(key))

    def get_button(self, key: str) -> Locator:
        # A button with a tooltip has a hidden twin for narrow screens.
        return self.get_widget(key).locator("button").filter(visible=True).first

    def get_player(self, key: str) -> Locator:
        """Wait until the graph view `key` is drawn, and return its player."""
        player = self.get_widget(key).locator(".player")
        expect(player).to_have_attribute("data-ready", "true")
        return player

    def expect_summary(self, pattern: str) -> re.Match[str]:
        """Wait until the page's summary matches `pattern`, and return the match."""
        summary = self.page.locator(".lead")
        expect(summary).to_contain_text([re.compile(pattern)])  # a list, since the previous summary may still be shown
        self.expect_idle()
        match = re.search(pattern, summary.inner_text())
        assert match is not None
        return match

    def expect_idle(self) -> None:
        """Wait until the script is not running, and assert that it did not raise."""
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    def wait_until_idle(self) -> None:
        """Wait until there has been no input event and no script run for `_QUIET_MILLISECONDS`."""
        self.page.evaluate(_WAIT_UNTIL_IDLE, _QUIET_MILLISECONDS)
        self.expect_idle()

    def click(self, locator: Locator) -> None:
        locator.click()
        self.wait_until_idle()

    def fill(self, key: str, text: str) -> None:
        text_box = self.get_widget(key).locator("input")
        text_box.fill(text)
        text_box.press("Enter")

    def rerun(self) -> None:
        """Rerun the page with Streamlit's keyboard shortcut, which reports every widget's value and changes none."""
        self.wait_until_idle()
        self.page.evaluate(_OBSERVE_NEXT_RUN)
        self.page.keyboard.press("r")
        self.page.wait_for_function("window.scriptHasRun")
        self.wait_until_idle()

    def upload(self, role: str, path: Path) -> None:
        """Upload a file on the Network page, and wait for its card with the content type `role`."""
        self.page.locator("[class*=st-key-upload-] input").set_input_files(path)
        expect(self.page.locator(f"[class*=st-key-remove-{role}-]")).to_be_visible()
        self.expect_idle()

    def upload_project(self, path: Path) -> None:
        self.page.locator("[class*=st-key-project-] input").set_input_files(path)

    def download(self, name: str) -> bytes:
        """Click the button with the key "download <name>", and return the file's content."""
        with self.page.expect_download() as download:
            self.get_button(f"download {name}").click()
        return download.value.path().read_bytes()
