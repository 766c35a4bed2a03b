"""A workspace survives reloads, is isolated from other visitors, and is reproduced by projects, reports and links."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.drivers.browser import BrowserDriver
from tests.support.exports import decode_contents

NODE_NAME = "<img src=x onerror=alert(1)> **Ana** [a](b)"
POST = "<script>alert(2)</script> apples pears"
TOPIC_NAME = "<b>Fruit</b>"
PRIVATE_VALUE = "PLANTED-MARKER"


@pytest.fixture
def driver(page, serve, tmp_path):
    """A session with uploaded data, and markup in a node name, a post, a file name and a topic name."""
    links_path = tmp_path / "<i>mine *x*.csv"
    links_path.write_text("source,target\nu1,u2\nu1,u3\nu3,u4\nu4,u5\nu5,u6\n", "utf-8")
    node_rows = [
        "id,name,text,phone",
        f"u1,{NODE_NAME},{POST},{PRIVATE_VALUE}",
        f"u2,Benedikta,apples plums,{PRIVATE_VALUE}",
        f"u6,Cai,engines wheels,{PRIVATE_VALUE}",
    ]
    nodes_path = tmp_path / "nodes.csv"
    nodes_path.write_text("\n".join(node_rows), "utf-8")
    page.on("dialog", lambda dialog: pytest.fail(f"Markup was executed: {dialog.message}"))

    driver = BrowserDriver(page, f"{serve('app.py')}/Network")
    driver.upload("links", links_path)
    driver.upload("nodes", nodes_path)
    driver.expect_summary(f"{re.escape(links_path.name)}: 6 nodes and 5 links.*“{re.escape(NODE_NAME)}”")
    driver.open("topics")
    driver.expect_summary("LDA found")
    driver.fill("topic.0", TOPIC_NAME)
    expect(driver.get_player("topics")).to_contain_text(TOPIC_NAME)
    return driver


def find_in_report(report, texts):
    """Return those of `texts` that occur in the HTML or in its compressed payloads."""
    content = report + decode_contents(report)
    return [text for text in texts if text in content]


def test_workspace_survives_reload_and_reconnection_until_replacement_is_confirmed(driver, page):
    websockets = []
    page.route_web_socket("**/stream", lambda route: websockets.append(route.connect_to_server()))
    page.reload()
    expect(driver.get_player("topics")).to_contain_text(TOPIC_NAME)
    with page.expect_request("**/health"):
        websockets[0].close()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    driver.expect_idle()

    driver.open("network")
    sample_option = driver.get_widget("sample.title").get_by_text("Les Misérables")
    sample_option.click()
    driver.get_button("cancel load").click()
    driver.expect_summary("6 nodes")
    assert len(websockets) == 2
    sample_option.click()
    driver.get_button("confirm load").click()
    driver.expect_summary("77 nodes")


def test_other_visitor_sees_data_only_through_project(driver, page, browser, serve, tmp_path):
    driver.open("cascade")
    expected_summary = driver.expect_summary("In this run.*")[0]
    driver.open("save")
    driver.expect_summary("mine")
    expect(driver.get_widget("link page")).to_have_count(0)
    expect(page.locator("code", has_text="?share=")).to_have_count(0)
    project_path = tmp_path / "mine.headwater"
    project_path.write_bytes(driver.download("project"))

    with browser.new_context() as context:
        other = BrowserDriver(context.new_page(), f"{serve('app.py')}/Network")
        other.expect_summary("Small town")
        expect(other.page.locator("body")).not_to_contain_text("mine")
        other.open("save")
        other.upload_project(project_path)
        other.expect_summary("mine")
        other.open("cascade")
        other.expect_summary(re.escape(expected_summary))
        expect(other.get_player("cascade")).to_contain_text(TOPIC_NAME)


def test_report_opens_offline_and_omits_hidden_data(driver, page, tmp_path):
    driver.open("cascade")
    driver.expect_summary("In this run")
    driver.open("save")
    driver.get_button("build report").click()
    report = driver.download("report").decode()
    driver.get_widget("ExportSettings.use_pseudonyms").locator("label").first.click()
    expect(driver.get_widget("download report")).to_have_count(0)
    driver.get_button("build report").click()
    pseudonymized_report = driver.download("report").decode()
    assert find_in_report(report, [PRIVATE_VALUE, "alert(2)"]) == []
    assert find_in_report(pseudonymized_report, [PRIVATE_VALUE, "alert(1)", "**Ana", "u1&", '"u1"', "Benedikta"]) == []

    report_path = tmp_path / "report.html"
    report_path.write_text(report, "utf-8")
    page.context.set_offline(True)
    page.goto(report_path.as_uri())
    expect(page.locator(".summary", has_text=f"spread from “{NODE_NAME}”")).to_be_visible()
    expect(page.locator(".player[data-ready=true]").last).to_contain_text(TOPIC_NAME)
    expect(page.locator("img, b")).to_have_count(0)


def test_link_reproduces_cascade_unless_truncated(page, browser, serve):
    sender = BrowserDriver(page, f"{serve('app.py')}/Cascade")
    sender.expect_summary("football")
    sender.fill("CascadeSettings.message", "compost for the roses")
    first_summary = sender.expect_summary("In this run.*garden.*")[0]
    sender.get_button("run again").click()
    expected_summary = sender.expect_summary(f"^(?!{re.escape(first_summary)})In this run.*")[0]
    sender.open("save")
    expect(page.locator("code", has_text="--server.address")).to_be_visible()
    link = page.locator("code", has_text="?share=").inner_text().strip()

    with browser.new_context() as context:
        recipient = BrowserDriver(context.new_page(), link[:-9])
        expect(recipient.page.get_by_test_id("stAlertContentError")).to_contain_text("truncated")
        recipient.page.goto(link)
        recipient.get_button("confirm load").click()
        recipient.expect_summary(re.escape(expected_summary))
