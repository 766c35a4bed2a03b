from playwright.sync_api import expect

from tests.support.drivers.browser import BrowserDriver


def test_job_survives_rerun_and_restarts_after_stop(page, serve):
    driver = BrowserDriver(page, serve("tests/browser/job_app.py"))
    progress_bar = page.get_by_test_id("stProgress")
    expect(progress_bar).to_contain_text("Counting")
    driver.get_button("rerun").click()
    expect(page.get_by_text("Starts: 1")).to_be_visible()

    driver.get_button("stop Counting").click()
    expect(driver.get_button("restart Counting")).to_be_visible()
    expect(progress_bar).to_have_count(0)
    driver.get_button("restart Counting").click()
    expect(progress_bar).to_contain_text("Counting")

    driver.get_button("release").click()
    expect(page.get_by_text("Result: 2")).to_be_visible()
    driver.expect_idle()
