"""Synthetic projects that the dashboard saved in each released format. Never write them again."""

import zipfile
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import engine
from tests.released.cases import DEFAULT_TOLERANCE, OPINION_METHODS, predict_ratings, summarize_log
from tests.released.serialization import assert_matches, read_json, read_manifest, serialize
from tests.support.drivers.app import AppDriver
from tests.support.paths import FORMAT_1_DIRECTORY, REPOSITORY_ROOT
from ui.state.settings_schema import PAGE


def open_in_dashboard(name):
    return AppDriver("save").upload("project", (FORMAT_1_DIRECTORY / f"{name}.headwater").read_bytes())


def read_stored_settings(project_bytes):
    return read_manifest(project_bytes)["parts"]["project"]["values"]["settings"]


def read_stored_arrays(project_bytes):
    with zipfile.ZipFile(BytesIO(project_bytes)) as archive:
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return {name: np.load(BytesIO(archive.read(name))).tolist() for name in names}


def test_town_project_keeps_data_topics_layout_and_fits():
    project = engine.open_project(FORMAT_1_DIRECTORY / "town.headwater")
    assert (project.network.n_edges, len(project.ratings), len(project.cascades)) == (878, 8_200, 96)
    assert (project.topics.names[0], project.topics.interests[0, 2]) == ("Sport & <b>play</b>", pytest.approx(0.299091))
    assert project.layout.positions[0] == pytest.approx([33.3, 22.54])
    lamp = project.ratings.of_item("Jade lamp")
    expected = [fitted.predict(lamp)["p_active"].sum() for fitted in project.fitted.values()]
    assert expected == pytest.approx([4.2466, 12.1275], rel=1e-3)


def test_town_project_keeps_settings_and_scenarios():
    driver = open_in_dashboard("town")
    assert driver.open("topics").get_widget("topic.0").value == "Sport & <b>play</b>"
    driver.open("cascade")
    assert driver.get_widget("CascadeSettings.message").value == "compost for the roses"
    assert driver.get_widget("CascadeSettings.random_seed").value == 1
    assert driver.open("whatif").get_widget("a.blocked_nodes").value == ["garden_03", "music_07"]


def test_log_project_keeps_posts_and_cascades():
    assert len(engine.open_project(FORMAT_1_DIRECTORY / "log.headwater").log.posts) == 999
    summary = open_in_dashboard("log").open("cascade").summary
    expected_values = ["user130", "2024-05-17 23:18:11", "51 of 255"]
    assert [value for value in expected_values if value not in summary] == []


@pytest.mark.parametrize("name", ["all_settings", "log_diagnostics", "inferred_threshold"])
def test_saving_again_preserves_every_stored_value_and_array(name):
    original = (FORMAT_1_DIRECTORY / f"{name}.headwater").read_bytes()
    saved = open_in_dashboard(name).save_project()
    expected_parts = {key: {"values": part["values"]} for key, part in read_manifest(original)["parts"].items()}
    expected_settings = expected_parts["project"]["values"]["settings"]
    if expected_settings["topics"]["k"] == 0:  # k = 0 means unset, and saving may resolve the data's defaults.
        del expected_settings["topics"]["k"], expected_settings["topics"]["column"]
    assert_matches(read_manifest(saved)["parts"], expected_parts)
    assert_matches(read_stored_arrays(saved), read_stored_arrays(original))


def test_project_settings_survive_rendering_of_each_page():
    """All 74 fields are non-default, so a field that loads its default is detected."""
    expected = read_json(FORMAT_1_DIRECTORY / "all_settings.settings.json")
    driver = open_in_dashboard("all_settings")
    for page in expected["visits"]["pages"]:
        assert not driver.open(PAGE.keys[page]).errors, page
    saved = driver.save_project()
    assert_matches(read_stored_settings(saved), expected)
    # A page that failed to find a stored fit by its name would have added another.
    assert set(engine.open_project(BytesIO(saved)).fitted) == set(
        read_json(FORMAT_1_DIRECTORY / "all_settings.predictions.json")
    )


def test_link_opens_with_every_setting():
    url = urlsplit((FORMAT_1_DIRECTORY / "all_settings_link.txt").read_text("utf-8").strip())
    assert (REPOSITORY_ROOT / f"pages{url.path}.py").is_file()
    driver = AppDriver("save")
    driver.app.query_params.update(parse_qsl(url.query))
    assert not driver.run().click("confirm load").errors
    assert_matches(
        read_stored_settings(driver.save_project()), read_json(FORMAT_1_DIRECTORY / "all_settings_link.settings.json")
    )


@pytest.mark.parametrize("method", OPINION_METHODS)
def test_stored_fit_predicts_frozen_values(method):
    project = engine.open_project(FORMAT_1_DIRECTORY / "all_settings.headwater")
    expected = read_json(FORMAT_1_DIRECTORY / "all_settings.predictions.json")
    (name,) = [name for name in expected if name.split()[0] == method]
    assert_matches(serialize(predict_ratings(project.fitted[name], project.ratings)), expected[name], DEFAULT_TOLERANCE)


def test_millisecond_clock_is_restored():
    project = engine.open_project(FORMAT_1_DIRECTORY / "all_settings.headwater")
    expected_clock = engine.read_ratings(BytesIO(b"user,item,rating,time\nana,lamp,5,1700000000123\n")).clock
    assert project.ratings.clock == expected_clock
    assert project.cascades.clock == expected_clock


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ["inferred_threshold", "explicit_threshold"])
def test_only_inferred_negative_threshold_is_inferred_again_before_cutoff(name, saved_again):
    """Both files store the threshold 5. Only a diagnostic's text records that it was inferred from later ratings."""
    expected = read_json(FORMAT_1_DIRECTORY / "threshold.predictions.json")
    file = BytesIO(open_in_dashboard(name).save_project()) if saved_again else FORMAT_1_DIRECTORY / f"{name}.headwater"
    project = engine.open_project(file)
    ratings = project.ratings.until(expected["cutoff_time"])
    fitted = engine.fit_influence(project.network, ratings, "bl2")
    assert_matches(serialize(predict_ratings(fitted, ratings)), expected[name], tolerance=1e-3)


def test_log_keeps_its_data_and_diagnostics():
    path = FORMAT_1_DIRECTORY / "log_diagnostics.headwater"
    log = engine.open_project(path).log
    assert_matches(
        summarize_log(log), read_json(FORMAT_1_DIRECTORY / "log_diagnostics.expected.json"), DEFAULT_TOLERANCE
    )
    diagnostics = read_manifest(path.read_bytes())["parts"]["cascades"]["values"]["notes"]
    assert len(diagnostics) > 5
    assert [diagnostic for diagnostic in diagnostics if diagnostic["text"] not in str(log.report)] == []
