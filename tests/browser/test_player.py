"""The graph view as a Streamlit component."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from engine.views.palette import INHIBITED, NEGATIVE, POSITIVE, get_topic_color
from tests.support.drivers.player import PlayerDriver
from tests.support.exports import decode_contents
from tests.support.factories.player import COLUMN_VALUE, MARKUP_LABEL, MARKUP_POST


@pytest.fixture
def open_app(page, serve):
    def open_with_query(query=""):
        page.goto(f"{serve('tests/browser/player_app.py')}/?{query}")
        return PlayerDriver(page)

    return open_with_query


def toggle_checkbox(page, key, expected_run_count):
    page.locator(f".st-key-{key} label").click()
    expect(page.get_by_text(f"Runs: {expected_run_count}.")).to_be_visible()


def test_playback_controls_update_layers_and_legend_without_rerun(open_app, page):
    driver = open_app()
    driver.expect_state(infected=5, playing="false")
    seek_bar = driver.player.locator(".seek-bar")
    seek_bar.fill("0")
    driver.expect_state(infected=1, time=0)
    assert [driver.get_pixel_color("state", node) for node in ("000", "002", "030")] == [POSITIVE, None, None]

    driver.click_buttons("Step forward", "Step forward")
    driver.expect_state(infected=3, time=2)
    expected_counts = {"Positive": "2", "Negative": "1", "Inhibited": "1", "Source": "1", "<i>Cats</i>": "144"}
    assert driver.get_legend_counts() == expected_counts
    assert [driver.get_pixel_color("state", node) for node in ("001", "002", "030")] == [POSITIVE, NEGATIVE, INHIBITED]
    assert driver.get_pixel_color("transmission", "001", "002") == NEGATIVE
    assert driver.get_pixel_color("transmission", "002", "003") is None

    seek_bar.press("ArrowRight")
    driver.expect_state(time=3)
    assert driver.get_pixel_color("state", "030") is None
    driver.click_buttons("Step back", "Step back")
    assert driver.get_pixel_color("transmission", "001", "002") is None

    page.get_by_label("Speed").select_option("0.25")
    driver.click_buttons("Play", "Pause")
    driver.expect_state(playing="false", time=1)
    page.get_by_label("Speed").select_option("4")
    driver.click_buttons("Play")
    driver.expect_state(infected=5, playing="false")
    page.mouse.click(**driver.get_node_position("000"))
    toggle_checkbox(page, "markers", expected_run_count=2)


def test_zoom_and_playhead_persist_until_network_or_cascade_changes(open_app, page):
    driver = open_app()
    driver.click_buttons("Step back", "Zoom in")
    driver.expect_state(zoom="1.70", time=3)
    light_color = driver.get_pixel_color("static", "065")
    page.emulate_media(color_scheme="dark")
    expect(driver.player).to_have_attribute("data-background", re.compile(r"rgb\(\d\d?, "))
    driver.expect_state(zoom="1.70", time=3)
    assert driver.get_pixel_color("static", "065") < "#40" < light_color

    toggle_checkbox(page, "markers", expected_run_count=2)
    expect(driver.player).to_have_attribute("data-markers", re.compile("TopicCenter"))
    driver.expect_state(zoom="1.70", time=3)
    toggle_checkbox(page, "other_container", expected_run_count=3)
    driver.expect_state(zoom="1.70", time=3)
    toggle_checkbox(page, "longer_cascade", expected_run_count=4)
    driver.expect_state(infected=8, zoom="1.70")
    toggle_checkbox(page, "smaller_network", expected_run_count=5)
    driver.expect_state(nodes=64, zoom="1.00", infected=8)


def test_tooltip_shows_markup_as_text(open_app, page):
    driver = open_app()
    page.mouse.move(**driver.get_node_position(MARKUP_LABEL))
    expect(page.get_by_role("tooltip").locator("div")).to_have_text([MARKUP_LABEL, "<i>Cats</i>", "<u>Likes</u> cats"])
    page.mouse.move(**driver.get_node_position("002"))
    expect(page.get_by_role("tooltip")).to_contain_text("Negative at step 2, from 001")


def test_each_click_passes_node_id_to_callback(open_app, page):
    driver = open_app("clickable")
    for expected_clicks in (["040"], ["040", "040"]):
        page.mouse.click(**driver.get_node_position(MARKUP_LABEL))
        expect(page.get_by_text(f"Runs: {len(expected_clicks) + 1}. Clicks: {expected_clicks}")).to_be_visible()


def test_ctrl_wheel_zooms_drag_pans_and_wheel_scrolls_page(open_app, page):
    driver = open_app("clickable")
    start = driver.get_node_position(MARKUP_LABEL)
    page.mouse.move(**start)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    driver.expect_state(zoom="1.35")
    assert driver.get_node_position(MARKUP_LABEL) == pytest.approx(start, abs=1)

    end = {"x": start["x"] + 60, "y": start["y"] + 40}
    page.mouse.down()
    page.mouse.move(**end)
    page.mouse.up()
    driver.expect_state()
    assert driver.get_node_position(MARKUP_LABEL) == pytest.approx(end, abs=1)
    assert driver.get_pixel_color("static", MARKUP_LABEL) is not None
    expect(page.get_by_text("Runs: 1. Clicks: []")).to_be_visible()

    driver.click_buttons("Fit to view")
    driver.expect_state(zoom="1.00")
    page.mouse.move(**start)
    page.mouse.wheel(0, 150)
    expect(page.get_by_text("Runs: 1.")).not_to_be_in_viewport()
    driver.expect_state(zoom="1.00")


def test_posts_and_columns_load_on_demand_without_rerun(open_app, page):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    driver = open_app("clickable&label=Start here")
    assert any(b"Likes" in frame for frame in frames)
    assert not any(COLUMN_VALUE.encode() in frame or b"said it" in frame for frame in frames)

    page.mouse.click(**driver.get_node_position("003"))
    card = driver.player.locator(".card")
    expect(card.locator("blockquote")).to_have_text(MARKUP_POST)
    expect(card).to_contain_text(f"team: {COLUMN_VALUE}")
    driver.select_encoding("color", "Column: team")
    expect(driver.player.locator(".static-legend")).to_contain_text(COLUMN_VALUE)
    driver.expect_state()
    assert driver.get_pixel_color("state", "003") == get_topic_color(0)
    expect(page.get_by_text("Runs: 1. Clicks: []")).to_be_visible()
    driver.click_buttons("Start here")
    expect(page.get_by_text("Runs: 2. Clicks: ['003']")).to_be_visible()


def test_exported_pages_play_offline_and_embed_only_requested_data(open_app, page, tmp_path):
    def download_page(menu_item):
        return driver.download(menu_item).path().read_text(encoding="utf-8")

    def find_private_text(html):
        contents = decode_contents(html)
        return [text for text in ("Ana", COLUMN_VALUE, "said it") if text in contents]

    def open_from_disk(file_name, html):
        (tmp_path / file_name).write_text(html, encoding="utf-8")
        page.goto((tmp_path / file_name).as_uri())
        return PlayerDriver(page)

    driver = open_app()
    driver.select_encoding("size", "Influence (PageRank)")
    plain_html = download_page("Web page that plays offline")
    pseudonymized_html = download_page("Web page with pseudonyms")
    full_html = download_page("Web page with ids, text and columns")
    assert find_private_text(plain_html) == ["Ana"]
    assert find_private_text(pseudonymized_html) == []
    assert find_private_text(full_html) == ["Ana", COLUMN_VALUE, "said it"]

    page.context.set_offline(True)
    driver = open_from_disk("full.html", full_html)
    expect(driver.player.locator(".static-legend")).to_contain_text("Influence")
    driver.click_buttons("Step back")
    driver.expect_state(infected=4)
    page.mouse.click(**driver.get_node_position("003"))
    expect(page.locator("blockquote")).to_have_text(MARKUP_POST)
    expect(page.locator("img")).to_have_count(0)

    driver = open_from_disk("pseudonymized.html", pseudonymized_html)
    table = driver.download("Table (CSV)").path().read_text(encoding="utf-8-sig")
    labels = [row[0] for row in csv.reader(io.StringIO(table))][1:]
    assert labels
    assert all(re.fullmatch(r"Node [A-Z]{4}", label) for label in labels)
    assert [text for text in ("Ana", COLUMN_VALUE, "003") if text in table] == []
