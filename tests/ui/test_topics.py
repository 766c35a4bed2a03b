import json

import pytest

from tests.support.drivers.app import AppDriver
from ui.features.topics.compute import get_learned_topics
from ui.features.topics.settings import TopicSettings


def test_suggestion_button_sets_topic_count():
    driver = AppDriver("topics").set_value("TopicSettings.k", 3).set_value("TopicSettings.suggest_k", True)
    driver.click("use suggested k")
    assert driver.get_widget("TopicSettings.k").value == 6
    assert get_learned_topics(driver.workspace).k == 6


def test_topic_map_escapes_topic_names():
    driver = AppDriver("topics").set_value("topic.1", "<b>x</b>")
    traces = json.loads(driver.app.get("plotly_chart")[-1].proto.spec)["data"]
    assert len(traces) == 6
    assert traces[1]["name"] == "2. &lt;b&gt;x&lt;/b&gt;"


@pytest.mark.parametrize("settings", [TopicSettings(k=10**9, column="text"), TopicSettings(k=3, column="absent")])
def test_invalid_settings_adapt_to_data_defaults(settings):
    workspace = AppDriver("topics").workspace
    settings.adapt_to_data(workspace)
    assert settings == workspace.get_settings(TopicSettings)


def test_invalid_custom_names_are_ignored():
    driver = AppDriver("topics")
    expected_summary = driver.summary
    automatic_names = get_learned_topics(driver.workspace).names
    driver.workspace.get_settings(TopicSettings).custom_names["\n".join(automatic_names)] = ["too few"]
    assert driver.run().summary == expected_summary
    assert not driver.errors


def test_snippet_reproduces_interests():
    driver = AppDriver("topics")
    assert driver.run_snippet()["topics"].interests == pytest.approx(get_learned_topics(driver.workspace).interests)
