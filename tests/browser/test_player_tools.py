"""The graph view's tools, tested on exported pages, which have the dashboard's player and need no server."""

import base64
import csv
import io
import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from engine.data.cascade import SOURCE, UNKNOWN, Cascade
from engine.data.time_scale import TimeScale
from engine.topics.topics import Topics
from engine.views.palette import INFECTED, NEGATIVE, POSITIVE, SEQUENTIAL_COLORS
from engine.views.player.page import player_fragment, player_page
from engine.views.results.topics.summary import build_topic_coloring
from engine.views.scene import Coloring, Marker, NodeGroup, Scene
from tests.support.drivers.player import PlayerDriver
from tests.support.factories.player import MARKERS, MARKUP_LABEL, build_grid, build_row_cascade

NETWORK, LAYOUT = build_grid(12)
ROW_SCENE = Scene(cascade=build_row_cascade(NETWORK, 5))

HAS_OVERFLOW = "element => element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight"
COUNT_NONZERO_CHANNELS = "canvas => canvas.getContext('2d').getImageData(0, 0, 500, 500).data.filter(Boolean).length"
CAPTURE_FIRST_AND_LAST_FRAMES = """async base64Video => {
    const bytes = Uint8Array.from(atob(base64Video), character => character.charCodeAt(0));
    const video = Object.assign(document.createElement("video"), { muted: true, playbackRate: 4 });
    video.src = URL.createObjectURL(new Blob([bytes]));
    const captureFrame = () => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 1280, height: 720 });
        canvas.getContext("2d").drawImage(video, 0, 0);
        return canvas.toDataURL().split(",")[1];
    };
    await new Promise(resolve => video.requestVideoFrameCallback(resolve));
    const firstFrame = captureFrame();
    video.play();
    await new Promise((resolve, reject) => Object.assign(video, { onended: resolve, onerror: reject }));
    return [firstFrame, captureFrame()];
}"""


@pytest.fixture
def open_scenes(page, tmp_path):
    def open_exported_page(*scenes):
        path = tmp_path / "views.html"
        fragments = [player_fragment(NETWORK, LAYOUT, scene) for scene in scenes]
        path.write_text(player_page("".join(fragments)), encoding="utf-8")
        page.goto(path.as_uri())
        return PlayerDriver(page)

    return open_exported_page


def build_daily_cascade(nodes, parents, **fields):
    times = 86_400.0 * np.arange(len(nodes))
    return Cascade(NETWORK, np.array(nodes), times, np.array(parents), np.ones(len(nodes), int), **fields)


def count_pixels(image, color):
    """Return the number of pixels close to `color` in the graph area of a slide, and in its sidebar."""
    pixels = np.asarray(image.convert("RGB"), int)
    is_close = np.abs(pixels - list(bytes.fromhex(color[1:]))).max(axis=2) < 30
    return [int(area.sum()) for area in np.split(is_close, [image.width * 980 // 1280], axis=1)]


def test_keyboard_controls_playback_search_and_full_screen(open_scenes, page):
    driver = open_scenes(ROW_SCENE, ROW_SCENE)
    driver.player.locator(".surface").focus()
    for key, state in [("Home", {"time": 0}), (".", {"time": 1}), ("End", {"time": 4}), ("+", {"zoom": "1.70"})]:
        page.keyboard.press(key)
        driver.expect_state(**state)
    PlayerDriver(page, index=1).expect_state(zoom="1.00")

    page.keyboard.type("/003\n")
    card = driver.player.locator(".card")
    expect(card.locator(".path-list button")).to_have_text(["000", "001", "002", "003"])
    driver.expect_state()
    assert driver.get_pixel_color("path", "001", "002") is not None
    assert int(driver.player.get_attribute("data-label-count")) > 10
    page.keyboard.type("/ána")
    expect(driver.player.locator(".search-results button")).to_have_text([MARKUP_LABEL])
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()
    page.keyboard.type(" f")
    expect(page.locator(".player:fullscreen")).to_have_count(1)
    driver.expect_state(playing="true")


@pytest.mark.parametrize(("reduced_motion", "expected_playing"), [("no-preference", "true"), ("reduce", "false")])
def test_autoplay_respects_reduced_motion(open_scenes, page, reduced_motion, expected_playing):
    page.emulate_media(reduced_motion=reduced_motion)
    driver = open_scenes(Scene(cascade=build_row_cascade(NETWORK, 60), autoplay=True))
    assert driver.player.get_attribute("data-playing") == expected_playing


def test_callouts_of_adjacent_nodes_do_not_overlap(open_scenes):
    driver = open_scenes(Scene(markers=MARKERS, focus=52))
    callouts = json.loads(driver.player.get_attribute("data-markers"))
    assert [callout["lines"] for callout in callouts] == [["True source", "TopicCenter"], ["SamplePath"], ["Posterior"]]
    for a, b in combinations(callouts, 2):
        assert any(
            a[start] + a[length] <= b[start] or b[start] + b[length] <= a[start]
            for start, length in (("left", "width"), ("top", "height"))
        )


def test_focus_centers_node_and_shows_labels(open_scenes):
    driver = open_scenes(Scene(markers=MARKERS, focus=52))
    assert driver.get_node_position("052") == pytest.approx(driver.get_viewport_center(), abs=1)
    assert int(driver.player.get_attribute("data-label-count")) > 10


def test_callout_avoids_highlighted_nodes(open_scenes):
    upper_right_nodes = np.array([row * 12 + column for row in range(7) for column in range(5, 12)])
    highlight = Coloring.from_nodes(NodeGroup("Seen", INFECTED), upper_right_nodes, NETWORK.n_nodes)
    driver = open_scenes(Scene(highlight=highlight, markers=[Marker(77, "True source")]))
    (callout,) = json.loads(driver.player.get_attribute("data-markers"))
    viewport = driver.player.locator(".viewport").bounding_box()
    corner = driver.get_node_position("077")
    is_left_of_corner = viewport["x"] + callout["left"] + callout["width"] < corner["x"]
    is_below_corner = viewport["y"] + callout["top"] > corner["y"]
    assert is_left_of_corner or is_below_corner


def test_tree_has_one_column_per_depth_and_no_link_to_unknown_parent(open_scenes, page):
    cascade = build_daily_cascade([50, 7, 90, 3, 100], [SOURCE, 50, 50, 7, UNKNOWN], clock=TimeScale("date"))
    driver = open_scenes(Scene(cascade=cascade))
    assert driver.get_legend_counts() == {"Infected": "5", "Source": "1"}
    expect(driver.player.locator(".time")).to_have_text("1970-01-05")
    driver.click_buttons("Tree view")
    driver.expect_state()
    x = {node: driver.get_node_position(node)["x"] for node in ("050", "007", "090", "003", "100")}
    assert x["050"] < x["007"] == x["090"] == x["100"] < x["003"]
    assert driver.get_pixel_color("transmission", "007", "003") is not None
    assert driver.get_pixel_color("transmission", "050", "100") is None
    page.mouse.move(**driver.get_node_position("100"))
    expect(page.get_by_role("tooltip")).to_contain_text("Infected on 1970-01-05, from an unknown node")


def test_more_than_five_sources_are_hollow(open_scenes):
    driver = open_scenes(Scene(cascade=build_daily_cascade([0, 1, 2, 12, 13, 14, 24], [SOURCE] * 6 + [12])))
    assert [driver.get_pixel_color("state", node) for node in ("012", "024")] == [None, INFECTED]


def test_zoom_to_highlight_centers_cascade(open_scenes):
    driver = open_scenes(Scene(cascade=build_daily_cascade([0, 1, 2, 12, 13, 14, 24], [SOURCE] * 6 + [12])))
    driver.click_buttons("Zoom to the highlighted nodes")
    driver.expect_state()
    assert driver.get_node_position("013") == pytest.approx(driver.get_viewport_center(), abs=1)


def test_topics_and_measures_appear_in_narrow_legend_tooltip_and_encodings(open_scenes, page):
    names = tuple(f"<i>Topic {topic}</i> with a rather long name" for topic in range(10))
    topics = Topics(
        fingerprint=NETWORK.fingerprint,
        interests=np.tile([0.7, 0.3, *[0] * 8], (144, 1)),
        names=names,
        origin="text",
        vocabulary=(),
        word_weights=np.empty((10, 0)),
        word_counts=np.ones(144, int),
    )
    base = build_topic_coloring(names, topics.main_topics)
    page.set_viewport_size({"width": 466, "height": 900})
    driver = open_scenes(replace(ROW_SCENE, base=base, topics=topics, measures={"Score": np.arange(144) / 200}))
    for selector in (".static-legend", ".toolbar", ".controls"):
        assert not driver.player.locator(selector).evaluate(HAS_OVERFLOW)
    assert set(names) < set(driver.get_legend_counts())

    driver.select_encoding("color", "Score")
    driver.expect_state()
    assert driver.get_pixel_color("static", "143") != driver.get_pixel_color("static", "012")
    assert driver.get_pixel_color("state", "001") == SEQUENTIAL_COLORS[0]
    page.mouse.move(**driver.get_node_position("100"))
    expect(page.get_by_role("tooltip")).to_contain_text(f"70% {names[0]} 30% {names[1]}Score: 0.5")

    state_layer = driver.player.locator(".state-layer")
    default_area = state_layer.evaluate(COUNT_NONZERO_CHANNELS)
    driver.select_encoding("size", "Score")
    driver.expect_state()
    assert state_layer.evaluate(COUNT_NONZERO_CHANNELS) < 0.8 * default_area


def test_table_and_csv_match_scene(open_scenes):
    highlight = Coloring.from_nodes(NodeGroup("Chosen", "gold"), np.array([20]), 144)
    driver = open_scenes(replace(ROW_SCENE, highlight=highlight, markers=[Marker(40, "Here")]))
    driver.click_buttons("Table view", "Show more (100 of 144 rows)")
    header, *table_rows = (row.split("\t") for row in driver.player.locator("tr").all_inner_texts())
    assert header == ["Name", "State", "Step", "From", "Inhibited", "Marks", "Shown as", "Links", "Linked to"]
    assert len(table_rows) == 144
    assert [row[0] for row in table_rows[:3]] == [MARKUP_LABEL, "000", "001"]

    with driver.download("Table (CSV)").path().open(encoding="utf-8-sig", newline="") as stream:
        csv_rows = {row["Name"]: row for row in csv.DictReader(stream)}
    assert [csv_rows["002"][column] for column in ("State", "Step", "From")] == ["Negative", "2", "001"]
    assert csv_rows["030"]["Inhibited"] == "from 1 to 3"
    assert csv_rows["'=1+1"]["Shown as"] == "Chosen"
    assert csv_rows[MARKUP_LABEL]["Marks"] == "Here"
    assert set(csv_rows["013"]["Linked to"].split("; ")) == set(NETWORK.to_networkx()["013"])


def test_image_shows_current_frame_and_legend(open_scenes):
    driver = open_scenes(ROW_SCENE)
    driver.click_buttons("Step back", "Step back", "Step back")
    image = Image.open(driver.download("Picture (PNG)").path())
    assert image.size == (2560, 1440)
    assert min(count_pixels(image, POSITIVE)) > 100
    graph_count, sidebar_count = count_pixels(image, NEGATIVE)
    assert graph_count == 0 < sidebar_count


def test_video_spans_first_to_last_frame(open_scenes, page):
    driver = open_scenes(ROW_SCENE)
    page.get_by_label("Speed").select_option("4")
    video = driver.download("Video for slides").path().read_bytes()
    frames = page.evaluate(CAPTURE_FIRST_AND_LAST_FRAMES, base64.b64encode(video).decode())
    first_frame, last_frame = (Image.open(io.BytesIO(base64.b64decode(frame))) for frame in frames)
    assert min(count_pixels(first_frame, POSITIVE)) > 20
    assert count_pixels(first_frame, NEGATIVE)[0] == 0 < count_pixels(last_frame, NEGATIVE)[0]
