"""Observed cascades on the Cascade page."""

import pandas as pd

import engine
from engine.views.results.observed import build_post_lookup, list_observed_caveats
from sample_data.catalog import DEFAULT_SAMPLE, SAMPLE_DIRECTORY
from tests.support.drivers.app import AppDriver
from tests.support.factories.repost_logs import REPOST_LOG_CSV
from tests.support.factories.uploads import make_upload

SEARCH_KEY = "ObservedCascadeSettings.search_query"
SAMPLE_ROWS = pd.read_csv(SAMPLE_DIRECTORY / DEFAULT_SAMPLE.cascades_file)


def open_sample_replay():
    return AppDriver("cascade").set_value("ObservedCascadeSettings.show_observed", True)


def test_replay_defaults_to_largest_cascade():
    expected = SAMPLE_ROWS[SAMPLE_ROWS["cascade"] == SAMPLE_ROWS["cascade"].mode()[0]]
    driver = open_sample_replay()
    assert driver.table["Time"].tolist() == expected["time"].tolist()
    for value in (f"“{expected['node'].iloc[0]}”", expected["time"].iloc[0][:16], f" {len(expected)} "):
        assert value in driver.summary


def test_search_matches_all_words_ignoring_case():
    expected = SAMPLE_ROWS["node"][SAMPLE_ROWS["cascade"] == "stars: Saturn again"].tolist()
    driver = open_sample_replay().set_value(SEARCH_KEY, "SATURN again")
    assert driver.table["Id"].tolist() == expected
    assert driver.run_snippet()["run"].infected == expected


def test_search_treats_regex_syntax_as_text():
    assert open_sample_replay().set_value(SEARCH_KEY, "(*").error_codes == ["no_matching_cascade"]


def test_uploaded_log_opens_on_replay():
    driver = AppDriver("network").upload("log", REPOST_LOG_CSV).open("cascade")
    assert driver.table["Id"].tolist() == ["ana", "ben", "cai"]
    for value in ("“ana”", "2024-05-01 09:00", "3 of 5 nodes", "30 minutes"):
        assert value in driver.summary


def test_hashtag_search_builds_cascade_from_matching_posts(tmp_path, monkeypatch):
    driver = AppDriver("network").upload("log", REPOST_LOG_CSV).open("cascade").set_value(SEARCH_KEY, "#ferry")
    expected = ["ana", "ben", "cai", "dev"]
    assert driver.table["Id"].tolist() == expected
    assert "to 1 node," in driver.captions  # The parent of "dev" is unknown.
    assert "2 nodes joined" in driver.captions  # "ana" and "dev" wrote original posts.
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(REPOST_LOG_CSV, "utf-8")
    assert driver.run_snippet()["run"].infected == expected


def test_inferred_first_post_adds_one_caveat():
    log = engine.read_reposts(make_upload(REPOST_LOG_CSV + "21,fay,2024-05-03,RT @gus: Snow,20\n"))
    recorded_caveats = list_observed_caveats(log.cascades.cascade("10", log.network), log)
    inferred_caveats = list_observed_caveats(log.cascades.cascade("20", log.network), log)
    (added_caveat,) = set(inferred_caveats) - set(recorded_caveats)
    assert "first post" in added_caveat


def test_post_lookup_lists_adoption_post_first():
    log = engine.read_reposts(make_upload(REPOST_LOG_CSV + "9,ben,2024-04-01,Earlier,\n"))
    get_posts = build_post_lookup(log, log.network, log.cascades.cascade("10", log.network))
    posts = get_posts(log.network.ids.index("ben"))
    assert posts == ["2024-05-01 09:05 · RT @ana: The bridge is…", "2024-04-01 · Earlier"]
