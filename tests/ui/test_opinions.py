import re

import pytest

from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.report.html import build_html_report
from engine.views.results.opinions import attribution, comparison, patterns
from engine.views.results.opinions.neighbor_effects import RAISED_HEADING
from engine.views.results.opinions.prediction import OUTCOME_HEADING, PROBABILITY_HEADING, SCORE_HEADING
from tests.support.drivers.app import AppDriver
from tests.support.factories.ratings import make_rated_town, make_ratings, small_tree_ensemble  # noqa: F401
from ui.features.cascade.settings import LEARNED_MODEL_KEY, CascadeSettings
from ui.features.opinions import view
from ui.features.opinions.report import build_opinion_sections
from ui.features.opinions.settings import OpinionSettings
from ui.state.observed import ObservedCascadeSettings

NETWORK, ROWS = make_rated_town()
LINKS_CSV = "source,target\n" + "".join(f"{tail},{head}\n" for tail, head in NETWORK.to_networkx().edges)


def open_opinions(rows, links_csv=LINKS_CSV, **settings):
    """Upload the links and the rating `rows`, apply `settings`, and open the page."""
    driver = AppDriver("network").upload("links", links_csv)
    driver.upload("ratings", make_ratings(rows).to_frame().to_csv(index=False))
    vars(driver.workspace.get_settings(OpinionSettings)).update(settings)
    return driver.open("opinions")


@pytest.fixture
def snippet_files(tmp_path, monkeypatch):
    """Put the uploaded files in the working directory, where a snippet reads them."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "links.csv").write_text(LINKS_CSV)
    make_ratings(ROWS).to_frame().to_csv(tmp_path / "ratings.csv", index=False)


def test_prediction_ignores_later_ratings():
    earlier_rows = [row for row in ROWS if row[3] <= 45]
    rescaled_rows = [(user, "item1", 100, 50) for user in NETWORK.ids]
    results = []
    for rows in (ROWS, earlier_rows, earlier_rows + rescaled_rows):
        driver = open_opinions(rows, cutoff_time=45.0, item="item1")
        assert len(driver.table)
        assert "up to 2 " in driver.captions
        results.append((driver.summary, driver.table.drop(columns=OUTCOME_HEADING).to_dict()))
    assert results[0] == results[1] == results[2]


@pytest.mark.usefixtures("snippet_files")
def test_prediction_matches_snippet():
    driver = open_opinions(ROWS, method="ia")
    prediction = driver.run_snippet()["prediction"]
    assert prediction["user"][0] in driver.summary
    assert prediction["p_active"].round(3).tolist() == driver.table[PROBABILITY_HEADING].tolist()
    assert driver.table[RAISED_HEADING][0]
    assert f"of these {len(prediction)} " in driver.captions


@pytest.mark.usefixtures("snippet_files")
def test_patterns_match_snippet():
    driver = open_opinions(ROWS, method="bl1").set_value("OpinionSettings.view", "explore")
    result = driver.run_snippet()["patterns"]
    assert driver.summary == patterns.describe_patterns(result)
    assert result.by_friends["cases"].tolist() == driver.table[patterns.HEADINGS["cases"]].tolist()


@pytest.mark.usefixtures("snippet_files")
def test_attribution_matches_snippet():
    driver = open_opinions(ROWS, view="influence")
    people = driver.run_snippet()["attribution"].people
    assert f"“{people['praise'].idxmax()}”" in driver.summary
    assert people["praise_seen"].sum() == driver.table[attribution.HEADINGS["praise_seen"]].sum()


@pytest.mark.usefixtures("snippet_files")
def test_comparison_matches_snippet():
    driver = open_opinions(ROWS, view="compare").set_value("OpinionSettings.protocol", "paper")
    result = driver.run_snippet()["comparison"]
    assert result.protocol == "paper"
    assert driver.summary == comparison.describe_comparison(result)
    assert sorted(result.table["break_even"].round(3)) == sorted(driver.table[comparison.HEADINGS["break_even"]])


def test_pseudonymous_report_contains_no_rater_id():
    rows = [(f"secret{user}", *fields) for user, *fields in [*ROWS, ("outsider", "item1", 5, 0)]]
    workspace = open_opinions(rows, re.sub(r"\d+", r"secret\g<0>", LINKS_CSV), method="ia").workspace
    pseudonymizer = Pseudonymizer(workspace.network)
    sections = []
    for view_key in ("predict", "influence"):
        workspace.get_settings(OpinionSettings).view = view_key
        assert "secret" in build_opinion_sections(workspace)[0].summary
        sections += build_opinion_sections(workspace, pseudonymizer)
    report = build_html_report("Town", workspace.network, workspace.get_layout(), sections, formatter=pseudonymizer)
    assert "1 rater" in report
    assert not re.findall(r"secret(?:\d|outsider)", report)


@pytest.mark.parametrize("cutoff_time", [float("nan"), 1e300])
def test_cutoff_outside_ratings_falls_back_to_default(cutoff_time):
    expected = sorted(row[3] for row in ROWS)[len(ROWS) * 4 // 5]
    driver = open_opinions(ROWS, method="bl1", cutoff_time=cutoff_time)
    assert driver.get_widget("OpinionSettings.cutoff_time").value == expected


@pytest.mark.parametrize(("item", "cause"), [("late", "cutoff time"), ("rare", "in the network")])
def test_empty_prediction_states_cause(item, cause):
    rows = [*ROWS, ("outsider", "rare", 5, 0), ("0", "late", 5, 50)]
    driver = open_opinions(rows, method="bl1", cutoff_time=45.0, item=item)
    assert item in driver.summary
    assert cause in driver.summary
    assert not driver.has_widget("play learned cascade")


def test_unknown_item_shows_error_and_keeps_controls():
    driver = open_opinions(ROWS, method="bl1", cutoff_time=45.0, item="no such item")
    assert list(driver.error_codes) == ["unknown_item"]
    assert not driver.set_value("OpinionSettings.item", "item1").errors
    assert len(driver.table)


def test_play_button_simulates_from_raters_instead_of_replaying():
    driver = open_opinions(ROWS, method="bl1").open("network")
    driver.upload("cascades", "cascade,node,time\nc,0,0\nc,1,1\n").open("cascade")
    workspace = driver.workspace
    assert workspace.get_settings(ObservedCascadeSettings).show_observed

    vars(workspace.get_settings(OpinionSettings)).update(method="bl1", cutoff_time=45.0, item="item1")
    driver.open("opinions").click("play learned cascade").open("cascade")
    raters = {user for user, item, _, time in ROWS if item == "item1" and time <= 45}
    assert workspace.get_settings(CascadeSettings).model_key == LEARNED_MODEL_KEY
    assert set(driver.table.query("Step == 0")["Id"]) == raters


def test_slow_analysis_waits_for_button_and_changes_no_settings(monkeypatch):
    monkeypatch.setattr(view, "_MAX_AUTOSTART_RATINGS", 10)
    driver = open_opinions(ROWS, view="influence")
    had_unsaved_changes = driver.workspace.has_unsaved_changes
    assert not driver.summary

    driver.click("start analysis").run()
    assert driver.summary
    assert attribution.HEADINGS["praise"] in driver.table
    assert driver.workspace.has_unsaved_changes == had_unsaved_changes


def test_sparse_ratings_use_fallback_method_and_report_errors():
    driver = open_opinions([row for row in ROWS if row[3] <= 6])
    assert driver.get_widget("OpinionSettings.method").value == "boosted"
    assert "'lt_ps'" in driver.app.code[-1].value
    assert "LT-PS" in driver.captions
    assert SCORE_HEADING in driver.table
    assert list(driver.set_value("OpinionSettings.view", "explore").error_codes) == ["too_few_frequent_items"]
    assert list(driver.set_value("OpinionSettings.view", "compare").error_codes) == ["too_few_test_hits"]
