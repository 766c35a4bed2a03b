"""Simulated cascades on the Cascade page."""

import copy
import io
from contextlib import redirect_stdout

import pytest

from tests.support.drivers.app import AppDriver
from ui.features.cascade.settings import MODEL_CLASSES, CascadeSettings


@pytest.mark.parametrize("model_key", MODEL_CLASSES)
def test_cascade_and_source_snippets_reproduce_tables(model_key):
    is_signed = MODEL_CLASSES[model_key].signed
    driver = AppDriver("cascade").set_value("CascadeSettings.model_key", model_key)
    driver.set_value("CascadeSettings.sources", ["town_crier", "music_07"]).click("run again")
    with redirect_stdout(io.StringIO()) as output:
        run = driver.run_snippet()["run"]
    assert driver.table["Id"].tolist() == run.infected + run.inhibited
    assert output.getvalue().endswith(f"{run.inhibited}\n") == is_signed
    if is_signed:
        assert driver.table.query("State == 'active'")["Id"].tolist() == run.infected

    estimate = driver.open("source").run_snippet()["estimate"]
    shortlist = driver.table.set_index("Id")["Probability"].to_dict() if "Probability" in driver.table else {}
    credible_set = estimate.credible_set(0.9) if estimate.informative else []
    assert shortlist == estimate.probability[credible_set].round(3).to_dict()


def test_settings_and_results_persist_across_pages():
    driver = AppDriver("cascade").set_value("CascadeSettings.message", "compost for the roses")
    expected_table = driver.set_value("preset.name", "As published").table
    driver.open("topics").open("source").open("cascade")
    assert driver.get_widget("CascadeSettings.message").value == "compost for the roses"
    assert driver.get_widget("preset.name").value == "As published"
    assert driver.table.equals(expected_table)


def test_rendering_does_not_change_settings():
    driver = AppDriver("network").upload("links", "source,target\n1,2\n2,3\n3,4\n4,5\n")
    expected = copy.deepcopy(driver.workspace.get_settings(CascadeSettings))
    assert driver.open("cascade").summary
    assert driver.workspace.get_settings(CascadeSettings) == expected


def test_summary_uses_renamed_topic():
    driver = AppDriver("topics")
    name_input = next(widget for widget in driver.app.text_input if "football" in widget.value)
    assert "“Sport”" in driver.set_value(name_input.key, "Sport").open("cascade").summary


def test_manual_topic_mix_determines_dominant_topic():
    driver = AppDriver("cascade").set_value("CascadeSettings.use_manual_mix", True)
    for key in driver.widget_keys:
        if key.startswith("mix."):
            driver.set_value(key, float("oven" in key))
    assert driver.run_snippet()["model"].item.max() == 1
    assert "oven" in driver.summary


def test_changing_topics_recomputes_cascade():
    driver = AppDriver("cascade")
    previous_table = driver.table
    driver.open("topics").set_value("TopicSettings.k", 3).open("cascade")
    assert not driver.table.equals(previous_table)


def test_message_of_unknown_words_shows_error():
    driver = AppDriver("cascade").set_value("CascadeSettings.message", "zzyzx")
    assert driver.error_codes == ["unknown_words"]
    assert "“zzyzx”" in driver.errors


def test_empty_source_list_shows_error():
    assert AppDriver("cascade").set_value("CascadeSettings.sources", []).error_codes == ["no_sources"]
