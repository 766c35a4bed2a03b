"""Settings change only when the user changes them, and a saved project holds them all."""

import io
import random
import re

import pytest
from playwright.sync_api import expect

import engine
from tests.support.drivers.browser import BrowserDriver
from ui.state.pages import discover_pages
from ui.state.settings_codec import encode_value
from ui.state.stored_settings import discover_sections

PAGE_KEYS = [key for key in discover_pages() if key != "home"]
RESULT_PAGE_KEYS = [key for key, page in discover_pages().items() if page.is_link_target]
REPORT_PAGE_KEYS = [key for key, page in discover_pages().items() if page.build_sections]
PANEL_SELECTOR = "[data-testid=stPopoverButton], [data-testid=stExpander] summary"
CONTROL_SELECTOR = (
    "[data-testid=stButton] button:enabled, [data-testid=stButtonGroup] button, [data-testid=stCheckbox] label,"
    "[data-testid=stRadio] [role=radiogroup] label, [data-testid=stNumberInputStepUp]:enabled,"
    f"[data-testid=stSlider], [data-testid=stSelectbox], [role=tab], {PANEL_SELECTOR}"
)
WALK_STEPS_PER_PAGE = 7
# These replace the data, leave the page or start a computation of many seconds.
EXCLUDED_CONTROLS = re.compile(
    "synthetic|Misérables|Suggest by coherence|Play a cascade|Measure the|Run the|Effort|Runs"
)


def open_tab(page, url):
    """Open `url` with autoplay off, because software rendering of the animation slows every other step."""
    page.emulate_media(reduced_motion="reduce")
    return BrowserDriver(page, url)


def read_settings(save_tab):
    defaults = {
        key: encode_value(section.load_class()(), section.schema.record) for key, section in discover_sections().items()
    }
    settings = defaults | dict(engine.open_project(io.BytesIO(save_tab.download("project"))).settings)
    del settings["visits"]
    return settings


def toggle_every_panel(driver):
    main = driver.page.get_by_test_id("stMain")
    for panel in main.locator(PANEL_SELECTOR).filter(visible=True).all():
        for _ in range(2):
            driver.click(panel)
            driver.rerun()


@pytest.fixture
def driver(page, serve):
    driver = open_tab(page, f"{serve('app.py')}/Cascade")
    driver.expect_summary("In this run")
    return driver


@pytest.fixture
def save_tab(driver, page, serve):
    """A second tab on the same workspace, which stays on the Save page."""
    save_tab = open_tab(page.context.new_page(), f"{serve('app.py')}/Save")
    save_tab.expect_summary("Your work")
    return save_tab


def test_toggling_panels_changes_no_setting(driver, save_tab):
    driver.click(driver.get_button("run again"))
    for page_key in PAGE_KEYS:  # the first visit creates a page's settings
        driver.open(page_key)
        driver.wait_until_idle()
    expected = read_settings(save_tab)
    for page_key in PAGE_KEYS:
        driver.open(page_key)
        driver.rerun()
        toggle_every_panel(driver)
        view_tabs = driver.page.get_by_role("tab").all()
        for view_tab in view_tabs[1:] + view_tabs[:1]:
            driver.click(view_tab)
            driver.rerun()
        assert read_settings(save_tab) == expected, page_key


def test_run_again_advances_seed_after_popover_was_open(driver, save_tab):
    expected = read_settings(save_tab)["cascade"]
    for seed in (1, 2, 3):
        driver.click(driver.get_button("run again"))
        driver.click(driver.get_button("more settings"))
        expect(driver.get_widget("CascadeSettings.random_seed").locator("input")).to_have_value(str(seed))
        driver.click(driver.get_button("more settings"))
        assert read_settings(save_tab)["cascade"] == expected | {"seed": seed}


def test_manual_topic_mix_survives_reopening_its_popover(driver, save_tab):
    popover_button = driver.get_button("topic mix")
    driver.click(popover_button)
    driver.click(driver.get_widget("CascadeSettings.use_manual_mix").locator("label").first)
    driver.page.get_by_test_id("stPopoverBody").get_by_role("slider").last.press("ArrowRight")
    driver.wait_until_idle()
    expected = read_settings(save_tab)["cascade"]["mix"]
    assert sorted(expected.values())[-2:] == [0.05, 1]
    for _ in range(3):
        driver.click(popover_button)
        driver.rerun()
    assert read_settings(save_tab)["cascade"]["mix"] == expected


def test_project_holds_changes_of_two_tabs(driver, save_tab, page, serve):
    tabs = [driver, open_tab(page.context.new_page(), f"{serve('app.py')}/Topics")]
    driver.open("topics")
    for tab in tabs:
        tab.expect_summary("LDA found")
    for index, tab in enumerate(tabs):
        tab.fill(f"topic.{index}", f"Tab {index}")
        expect(tab.get_player("topics")).to_contain_text(f"Tab {index}")
    save_tab.expect_summary("has changes that are not saved")
    project = engine.open_project(io.BytesIO(save_tab.download("project")))
    assert project.topics.names[:2] == ("Tab 0", "Tab 1")
    save_tab.expect_summary("is saved")


def change_random_control(driver, rng):
    page = driver.page
    popover = page.get_by_test_id("stPopoverBody")
    scope = popover if popover.is_visible() else page.get_by_test_id("stMain")
    controls = scope.locator(CONTROL_SELECTOR).filter(visible=True).filter(has_not_text=EXCLUDED_CONTROLS).all()
    if not controls or (scope is popover and rng.random() < 0.3):
        page.keyboard.press("Escape")
    else:
        change_control(driver, rng.choice(controls), rng)
    driver.wait_until_idle()


def change_control(driver, control, rng):
    match control.get_attribute("data-testid"):
        case "stSlider":
            control.get_by_role("slider").press(rng.choice(["ArrowLeft", "ArrowRight"]))
        case "stSelectbox":
            control.scroll_into_view_if_needed()  # a later scroll would close the list
            driver.wait_until_idle()
            control.get_by_role("combobox").press("ArrowDown")
            options = driver.page.get_by_role("listbox").get_by_role("option")
            expect(options.first).to_be_visible()
            options.nth(rng.randrange(min(options.count(), 5))).click()
        case _:
            control.click()


def read_results(driver):
    """Return the text of each page's summary, messages and tables."""
    results = {}
    for page_key in RESULT_PAGE_KEYS:
        driver.open(page_key)
        driver.rerun()
        elements = driver.page.locator(".lead, [data-testid=stAlert], [data-testid=stDataFrame] table")
        results[page_key] = elements.all_text_contents()
    return results


@pytest.mark.parametrize("seed", [0, 1])
def test_project_saved_after_random_walk_reproduces_results(seed, page, browser, serve, tmp_path):
    rng = random.Random(seed)
    driver = open_tab(page, f"{serve('app.py')}/Save")
    for page_key in rng.sample(REPORT_PAGE_KEYS, len(REPORT_PAGE_KEYS)):
        driver.open(page_key)
        driver.wait_until_idle()
        for _ in range(WALK_STEPS_PER_PAGE):
            change_random_control(driver, rng)
        page.keyboard.press("Escape")
    driver.open("save")
    driver.expect_summary("has changes that are not saved")
    project_path = tmp_path / "walk.headwater"
    project_path.write_bytes(driver.download("project"))
    expected = read_results(driver)

    with browser.new_context(viewport=page.viewport_size) as context:
        reopened = open_tab(context.new_page(), f"{serve('app.py')}/Save")
        reopened.upload_project(project_path)
        expect(reopened.page.get_by_test_id("stSidebar")).to_contain_text("Your data")
        assert read_results(reopened) == expected
    assert all(expected.values())
