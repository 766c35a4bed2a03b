"""Workflows that span several pages."""

from unittest import mock

import pytest

from sample_data.catalog import DEFAULT_SAMPLE, SAMPLES
from tests.support.drivers.app import AppDriver
from ui.components.error_text import format_error
from ui.features.network import upload_card
from ui.features.topics.compute import get_learned_topics
from ui.state.pages import discover_pages

PATH_CSV = "source,target\n1,2\n2,3\n3,4\n4,5\n"


@pytest.fixture
def get_upload_error():
    """Return a function that gives the error that an upload card rendered last."""
    with mock.patch.object(upload_card, "format_error", wraps=format_error) as spy:
        yield lambda: spy.call_args.args[0]


def find_widget_key(driver, *, prefix="", suffix=""):
    """Return the first widget key with this `prefix` and `suffix`. The keys of an upload contain its identifier."""
    return next(key for key in driver.widget_keys if key.startswith(prefix) and key.endswith(suffix))


def assert_opinions_page_has_no_ratings(driver):
    driver.open("opinions")
    assert driver.workspace.dataset.ratings is None
    assert driver.app.info
    assert not driver.has_widget("OpinionSettings.item")


@pytest.mark.parametrize("page_key", discover_pages())
def test_page_opened_first_shows_result_for_default_sample(page_key):
    driver = AppDriver(page_key)
    assert driver.summary
    assert not driver.errors
    assert DEFAULT_SAMPLE.title in driver.captions


@pytest.mark.parametrize("sample", SAMPLES[1:], ids=lambda sample: sample.edges_file)
def test_other_samples_give_source_estimate(sample):
    driver = AppDriver("network").set_value("sample.title", sample.title)
    for page_key in ("topics", "cascade", "source"):
        assert driver.open(page_key).summary
        assert not driver.errors
    assert_opinions_page_has_no_ratings(driver)


def test_topics_snippet_reproduces_table():
    driver = AppDriver("topics").set_value("TopicSettings.k", 4)
    interests = driver.run_snippet()["topics"].interests
    assert interests.round(3).tolist() == driver.table.iloc[:, -4:].to_numpy().tolist()


def test_upload_is_never_joined_to_sample():
    driver = AppDriver("network").upload("ratings", "user,item,rating,time\ntown_crier,x,5,1\n")
    assert driver.workspace.dataset.sample == DEFAULT_SAMPLE
    assert "never joined to a sample" in driver.captions
    driver.click(find_widget_key(driver, prefix="remove ")).upload("links", "source,target\ntown_crier,garden_02\n")
    assert (driver.workspace.network.n_nodes, driver.workspace.network.n_edges) == (2, 1)
    assert "communities" in driver.open("topics").summary
    assert get_learned_topics(driver.workspace).origin == "communities"
    assert_opinions_page_has_no_ratings(driver)


def test_new_network_does_not_inherit_node_table():
    driver = AppDriver("network").upload("links", PATH_CSV).upload("nodes", "id,name\n1,Ana\n2,Ben\n")
    assert "“Ana” and “Ben”" in driver.summary
    driver.click(find_widget_key(driver, prefix="remove ")).upload("links", PATH_CSV + "5,6\n")
    assert "“1” and “2”" in driver.summary


def test_topics_summary_reports_imputed_node_count():
    driver = AppDriver("network").upload("links", PATH_CSV)
    driver.upload("nodes", "id,text\n1,apples pears\n5,engines wheels\n").open("topics")
    assert get_learned_topics(driver.workspace).neighbor_imputed_count == 3
    assert "3 nodes" in driver.summary


def test_direction_and_weight_toggles_apply_to_other_pages():
    driver = AppDriver("network").upload("links", "follower,followee,weight\nben,ana,2\ncai,ana,5\n")
    assert "“ana” can influence “ben”" in driver.summary
    driver.set_value("NetworkSettings.flipped", True).set_value("NetworkSettings.weighted", False)
    assert "“ben” can influence “ana”" in driver.summary
    assert not driver.workspace.network.weighted
    assert len(driver.open("cascade").table) > 1


@pytest.mark.parametrize(
    ("content", "expected_code"),
    [
        (b"", "empty_file"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary_file"),
        (b"just\none\ncolumn\n", "single_column"),
    ],
    ids=["empty", "binary", "one_column"],
)
def test_invalid_file_shows_error_and_keeps_dataset(content, expected_code, get_upload_error):
    driver = AppDriver("network").upload("links", content)
    assert driver.errors
    assert get_upload_error().code == expected_code
    assert DEFAULT_SAMPLE.title in driver.summary


def test_ambiguous_dates_require_date_order(get_upload_error):
    ratings = "user,item,rating,time\n1,x,5,01/02/2024\n2,x,4,03/02/2024\n"
    driver = AppDriver("network").upload("links", PATH_CSV).upload("ratings", ratings)
    date_order_key = find_widget_key(driver, suffix=".dayfirst")
    assert get_upload_error().code == "ambiguous_day_month"
    assert f"“{driver.get_widget(date_order_key).label}”" in driver.errors
    assert not driver.set_value(date_order_key, True).errors
    assert driver.open("opinions").get_widget("OpinionSettings.cutoff_time").options == ["2024-02-01", "2024-02-03"]
    assert driver.set_value("OpinionSettings.cutoff_time", 1706918400.0).error_codes == ["too_few_activations"]


def test_source_page_locates_pasted_node_list():
    driver = AppDriver("network").upload("links", PATH_CSV).open("source")
    driver.set_value("SnapshotSettings.input_mode", "node_list")
    assert driver.set_value("SnapshotSettings.node_list_text", "3, 4\n5").table["Id"].tolist() == ["5", "4", "3"]
    assert driver.set_value("SnapshotSettings.node_list_text", "9").error_codes == ["unknown_node"]
    assert "“9”" in driver.errors
    assert "does not say" in driver.set_value("SnapshotSettings.node_list_text", "1 2 3 4 5").summary
