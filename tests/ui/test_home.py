"""Opening the Home page's example on other pages."""

import pytest

from sample_data.catalog import DEFAULT_SAMPLE, EXAMPLE_MESSAGES
from tests.support.drivers.app import AppDriver
from ui.features.cascade.settings import CascadeSettings
from ui.features.home import view
from ui.features.home.example import load_example


def open_example(driver, message, page_key):
    return driver.open("home").set_value("example message", message).click(f"example {page_key}").open(page_key)


@pytest.mark.parametrize("message", EXAMPLE_MESSAGES)
def test_source_analyzes_cascade_that_home_shows(message):
    driver = open_example(AppDriver("home"), message, "source")
    assert driver.run_snippet()["infected"] == load_example().cascades[message].infected


def test_source_analyzes_recorded_cascade_if_simulation_differs(monkeypatch):
    example = load_example()
    other_cascade = example.cascades[EXAMPLE_MESSAGES[0]]
    mismatched_example = example._replace(cascades=dict.fromkeys(EXAMPLE_MESSAGES, other_cascade))
    monkeypatch.setattr(view, "load_example", lambda: mismatched_example)
    driver = open_example(AppDriver("home"), EXAMPLE_MESSAGES[1], "source")
    assert driver.run_snippet()["infected"] == other_cascade.infected


def test_cascade_opens_with_selected_message():
    driver = open_example(AppDriver("home"), EXAMPLE_MESSAGES[1], "cascade")
    assert driver.get_widget("CascadeSettings.message").value == EXAMPLE_MESSAGES[1]


@pytest.mark.parametrize("page_key", ["source", "cascade"])
def test_uploaded_data_is_not_replaced_without_confirmation(page_key):
    driver = AppDriver("network").upload("links", "source,target\n1,2\n2,3\n")
    workspace = open_example(driver, EXAMPLE_MESSAGES[1], page_key).workspace
    assert workspace.network.n_nodes == 3
    assert workspace.pending_load.dataset.sample == DEFAULT_SAMPLE


def test_unsaved_settings_are_not_replaced_without_confirmation():
    driver = AppDriver("cascade").set_value("CascadeSettings.message", "telescope")
    workspace = open_example(driver, EXAMPLE_MESSAGES[1], "source").workspace
    assert workspace.get_settings(CascadeSettings).message == "telescope"
    assert workspace.pending_load.dataset.sample == DEFAULT_SAMPLE
