"""Projects, reports and share links on the Save page."""

import base64
import io
import json
import re
import zlib

import networkx as nx
import numpy as np
import pytest

import engine
from engine.io.writers.graph_files import serialize_network
from engine.views.report.html import build_html_report
from engine.views.report.node_columns import build_node_columns
from engine.views.scene import Scene
from headwater import PUBLISH_VARIABLE
from sample_data.catalog import DEFAULT_SAMPLE, SAMPLES
from tests.support.drivers.app import AppDriver
from tests.support.exports import decode_contents
from tests.support.factories.networks import build_network
from tests.support.paths import FORMAT_1_DIRECTORY
from ui.features.save.report import list_report_pages
from ui.state.settings_schema import EXPORT_SECTION

REPORT_PAGE_KEYS = list_report_pages()
CASCADE_SETTINGS = {"sources": ["music_07"], "reach": 9, "message": "football"}


def open_link(page_key, settings, sample_title=DEFAULT_SAMPLE.title):
    driver = AppDriver("home")
    payload = base64.urlsafe_b64encode(zlib.compress(json.dumps([sample_title, settings]).encode())).decode()
    driver.app.query_params["share"] = payload
    return driver.open(page_key)


def read_link_settings(driver):
    payload = driver.app.code[-1].value.partition("share=")[2]
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(payload + "==")))[1]


def read_project(driver):
    return engine.open_project(io.BytesIO(driver.save_project()))


def read_summaries(driver):
    return [driver.open(page_key).summary for page_key in REPORT_PAGE_KEYS]


def upload_script_project(settings):
    stream = io.BytesIO()
    engine.save_project(stream, build_network("ab", "bc"), settings=settings)
    return AppDriver("save").upload("project", stream.getvalue())


def assert_link_cascade_is_shown(driver):
    infected = driver.run_snippet()["run"].infected
    assert (infected[0], len(infected), len(driver.table)) == ("music_07", 9, 9)


def test_project_reproduces_summaries_and_invalid_file_changes_nothing():
    original = AppDriver("topics").set_value("TopicSettings.k", 4).set_value("topic.0", "Mine")
    original.open("cascade").set_value("CascadeSettings.message", "compost for the roses").click("run again")
    expected = read_summaries(original)
    project = original.open("save").save_project()

    assert original.upload("project", b"source,target").error_codes == ["not_a_project"]
    reopened = AppDriver("save").upload("project", project)
    assert read_summaries(original) == expected
    assert read_summaries(reopened) == expected
    assert reopened.open("topics").get_widget("topic.0").value == "Mine"
    assert reopened.open("save").get_widget("ExportSettings.report_pages").value == REPORT_PAGE_KEYS


@pytest.mark.parametrize("sample", SAMPLES[::2], ids=lambda sample: sample.title)
def test_project_of_unvisited_sample_reproduces_summaries(sample):
    original = AppDriver("network").set_value("sample.title", sample.title)
    reopened = AppDriver("save").upload("project", original.save_project())
    assert read_summaries(reopened) == read_summaries(original)


def test_project_with_invalid_setting_opens_and_names_it():
    project = (FORMAT_1_DIRECTORY / "invalid_settings.headwater").read_bytes()
    driver = AppDriver("save").upload("project", project)
    assert driver.workspace.reset_names == ["Cascade › T-SI › Contact rate"]
    assert not driver.open("cascade").errors
    assert driver.get_widget("TopicSI.rate").value == 1


def test_settings_of_script_are_kept_on_resave():
    script_settings = {"experiment": {"trial": 3, "rates": [0.1, 0.2]}, "export": "csv", "version": "draft"}
    driver = upload_script_project(script_settings | {"cascade": {"seed": 7}})
    assert driver.error_codes == []
    assert driver.workspace.network.ids == ("a", "b", "c")
    saved_settings = read_project(driver).settings
    assert {key: saved_settings[key] for key in script_settings} == script_settings
    assert saved_settings["cascade"]["seed"] == 7


def test_project_with_unknown_key_in_section_is_rejected():
    driver = upload_script_project({"experiment": 3, "cascade": {"added_later": 1}})
    assert driver.error_codes == ["unknown_setting"]
    assert driver.workspace.dataset.sample == DEFAULT_SAMPLE


def test_community_names_follow_members_when_weights_change():
    driver = AppDriver("network").set_value("sample.title", "Les Misérables").open("topics")
    for index in range(5):
        driver.set_value(f"topic.{index}", f"Group {index}")

    def get_members_by_name():
        topics = read_project(driver.open("topics")).topics
        return {
            name: set(driver.workspace.network.ids_of(np.flatnonzero(topics.main_topics == index)))
            for index, name in enumerate(topics.names)
        }

    weighted = get_members_by_name()
    driver.open("network").set_value("NetworkSettings.weighted", False)
    unweighted = get_members_by_name()
    common_names = weighted.keys() & unweighted.keys()
    assert len(common_names) >= 3
    assert list(unweighted) != list(weighted)
    for name in common_names:
        assert len(weighted[name] & unweighted[name]) / len(weighted[name] | unweighted[name]) > 0.5
    driver.open("network").set_value("NetworkSettings.weighted", True)
    assert get_members_by_name() == weighted


def test_community_names_stored_by_index_are_migrated():
    automatic_names = [f"Community {number}" for number in range(1, 6)]
    expected = [automatic_names[0], "Mine", *automatic_names[2:]]
    settings = {"links": {"weighted": False}, "topics": {"k": 5, "names": {"\n".join(automatic_names): expected}}}
    driver = open_link("topics", settings, "Les Misérables").click("confirm load")
    assert [driver.get_widget(f"topic.{index}").value for index in range(5)] == expected


def test_pseudonymized_report_holds_no_node_id(monkeypatch):
    reports = []
    monkeypatch.setattr(
        "ui.features.save.report_view.build_html_report",
        lambda *args, **kwargs: reports.append(build_html_report(*args, **kwargs)),
    )
    driver = AppDriver("save").set_value("ExportSettings.report_pages", REPORT_PAGE_KEYS).click("build report")
    driver.set_value("ExportSettings.use_pseudonyms", True).click("build report")
    node_ids = set(driver.workspace.network.ids)
    exposed_ids = [node_ids.intersection(re.findall(r"\w+", report + decode_contents(report))) for report in reports]
    assert exposed_ids == [node_ids, set()]
    section_count = len(REPORT_PAGE_KEYS) + 2  # Forecast has three sections, and every other page one
    assert [report.count("<section>") for report in reports] == [section_count, section_count]


def test_graph_file_holds_topics_times_and_measures():
    network = build_network("ab", "bc", "cd")
    topics = engine.community_topics(network, 2)
    cascade = engine.simulate(network, engine.SI(), ["b"], max_infected=2)
    scenes = [Scene(topics=topics, cascade=cascade), Scene(measures={"probability": [0.25, 0.75, 0, 0]})]
    nodes = nx.parse_graphml(serialize_network(network, "graphml", columns=build_node_columns(scenes))).nodes
    assert nodes["b"]["probability"] == 0.75
    assert nodes["b"]["topic"] == topics.names[topics.main_topics[1]]
    assert nodes[cascade.infected[1]]["infection time"] == cascade.times[1]
    assert nodes[cascade.infected[1]]["infected by"] == "b"
    assert "infection time" not in nodes["d"]


def test_published_project_is_a_sample(tmp_path, monkeypatch):
    engine.save_project(tmp_path / "Our class.headwater", build_network("ab", "bc"))
    monkeypatch.setenv(PUBLISH_VARIABLE, str(tmp_path))
    selected = AppDriver("network").set_value("sample.title", "Our class")
    linked = open_link("network", {}, "Our class").click("confirm load")
    for driver in (selected, linked):
        assert (driver.workspace.dataset.title, driver.workspace.network.n_nodes) == ("Our class", 3)
    assert open_link("network", {}, f"../{tmp_path.name}/Our class").error_codes == ["unknown_sample"]


def test_link_starts_nothing_until_confirmed():
    driver = open_link("cascade", {"cascade": CASCADE_SETTINGS})
    assert not driver.summary
    assert_link_cascade_is_shown(driver.click("confirm load"))


@pytest.mark.parametrize(
    ("invalid_settings", "expected_name"),
    [
        ({"model": "none"}, "Cascade › Model"),
        ({"seed": -1}, "Cascade › Random seed"),
        ({"critics": 3}, "Cascade › Negative sources"),
        ({"values": {"SI": {"rate": [1]}}}, "Cascade › SI › Contact rate"),
    ],
)
def test_link_resets_only_invalid_setting(invalid_settings, expected_name):
    driver = open_link("cascade", {"cascade": CASCADE_SETTINGS | invalid_settings}).click("confirm load")
    assert driver.workspace.reset_names == [expected_name]
    assert_link_cascade_is_shown(driver)
    assert not driver.click("dismiss reset notice").app.warning


def test_link_resets_only_invalid_values_of_scenarios():
    plans = [{"actions": ["Block"], "blocked": ["music_07"], "block_at": -1}, {"correct_strength": 0}]
    driver = open_link("network", {"whatif": {"plans": plans, "runs": 200}}).click("confirm load")
    saved = read_project(driver).settings["whatif"]
    assert (saved["plans"][0]["blocked"], saved["plans"][0]["block_at"], saved["runs"]) == (["music_07"], 0, 200)
    assert len(driver.workspace.reset_names) == 2


def test_link_omits_pseudonym_key():
    driver = AppDriver("save")
    pseudonym_key = read_project(driver).settings[EXPORT_SECTION]["pseudonym_key"]
    assert pseudonym_key not in json.dumps(read_link_settings(driver))
    assert EXPORT_SECTION not in read_link_settings(driver)


def test_link_stores_its_version_and_opens():
    settings = read_link_settings(AppDriver("save"))
    assert settings["version"] == 1
    assert not open_link("network", settings).click("confirm load").errors


@pytest.mark.parametrize(
    ("settings", "expected_code"),
    [
        ({"version": 2}, "unsupported_version"),
        ({"added_later": {}}, "unknown_setting"),
        ({"cascade": {"added_later": 1}}, "unknown_setting"),
    ],
)
def test_link_from_newer_version_is_rejected(settings, expected_code):
    driver = open_link("network", settings)
    assert driver.error_codes == [expected_code]
    assert driver.workspace.pending_load is None
