"""The main workflow across pages: topics, a cascade, its source, and opinions."""

import re
import socket
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from engine.views.results.opinions.prediction import POLARITY_HEADING
from tests.support.drivers.browser import BrowserDriver, parse_count


def expect_cascade_to_play(driver, final_size):
    player = driver.get_player("cascade")
    expect(player).to_have_attribute("data-playing", "true")
    assert int(player.get_attribute("data-infected")) < final_size
    speed = player.get_by_role("combobox", name="Speed")
    speed.select_option(index=speed.locator("option").count() - 1)
    expect(player).to_have_attribute("data-infected", str(final_size))


def simulate_and_locate(driver, message):
    driver.open("topics")
    driver.expect_summary(r"LDA found \d+ topics")
    driver.get_player("topics")

    driver.open("cascade")
    driver.expect_summary("In this run")
    driver.fill("CascadeSettings.message", message)
    expect(driver.page.get_by_text(f"from “{message.split()[0]}”")).to_be_visible()
    expect_cascade_to_play(driver, parse_count(driver.expect_summary(r"to ([\d,]+) of")[1]))

    driver.open("source")
    driver.expect_summary(r"most likely “.+”, \d+%")
    driver.get_player("source")
    for method_title in ("TopicCenter", "SamplePath"):
        expect(driver.page.locator("tr", has_text=method_title)).to_contain_text(re.compile(r"\d+ hops?"))


def predict_and_simulate_opinions(driver):
    driver.open("opinions")
    driver.expect_summary(r"The likeliest to rate it next is “.+”: .*\d%")
    expect(driver.get_player("opinions")).to_contain_text("Predicted next")
    expect(driver.page.locator("th", has_text=POLARITY_HEADING)).to_be_attached()
    driver.get_button("play learned cascade").click()
    expect_cascade_to_play(
        driver, parse_count(driver.expect_summary(r"from \d+ sources to ([\d,]+) of .* liked it")[1])
    )
    expect(driver.get_widget("CascadeSettings.model_key").get_by_role("combobox")).to_have_value(re.compile("learned"))


def test_workflow_on_default_sample(page, serve):
    driver = BrowserDriver(page, serve("app.py"))
    expect(driver.get_player("home")).to_have_attribute("data-playing", "true")
    simulate_and_locate(driver, "telescope stars")
    predict_and_simulate_opinions(driver)


def test_workflow_on_real_data(page, serve, shared):
    driver = BrowserDriver(page, f"{serve('app.py')}/Network")
    driver.upload("links", shared / "data/text/vis_coauthors/edges.csv")
    driver.upload("nodes", shared / "data/text/vis_coauthors/nodes.csv.gz")
    driver.expect_summary("4,964 nodes and 13,997 links")
    simulate_and_locate(driver, "volume rendering")

    driver.open("network")
    page.locator("[class*=st-key-remove-nodes-] button").click()
    driver.get_button("confirm load").click()
    driver.expect_summary("nodes and 13,997 links")
    expect(driver.get_widget("NetworkSettings.weighted").locator("input")).to_be_checked()
    page.locator("[class*=st-key-remove-links-] button").click()
    expect(page.locator("[class*=st-key-remove-links-]")).to_have_count(0)
    driver.expect_idle()
    driver.upload("links", shared / "data/ratings/ciao/trust.csv.gz")
    driver.upload("ratings", shared / "data/ratings/ciao/ratings.csv.gz")
    driver.expect_summary("Links are directed")
    predict_and_simulate_opinions(driver)


def test_clicked_node_becomes_source(page, serve):
    driver = BrowserDriver(page, f"{serve('app.py')}/Cascade")
    driver.expect_summary("from “town_crier” to")
    point = driver.get_player("cascade").evaluate("player => player.getNodePosition('music_07')")
    page.mouse.click(point["x"], point["y"])
    page.get_by_role("button", name="Add or remove as a source").click()
    driver.expect_summary("from “town_crier” and “music_07” to")


def test_markup_in_message_is_shown_literally(page, serve):
    driver = BrowserDriver(page, f"{serve('app.py')}/Cascade")
    driver.expect_summary("In this run")
    markup = "![x](http://x.invalid/y) **q** :smile: $z$ -> <b>q</b>"
    driver.fill("CascadeSettings.message", markup)
    expect(page.get_by_role("alert")).to_contain_text(markup)
    expect(page.get_by_role("alert").locator("a, img, b, strong")).to_have_count(0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux configures a second loopback address by default")
def test_server_listens_on_loopback_only(serve):
    port = urlsplit(serve("app.py")).port
    # The port is free on another local address only if the server did not bind all addresses.
    with socket.socket() as other_socket:
        other_socket.bind(("127.0.0.2", port))
        assert other_socket.getsockname()[1] == port
