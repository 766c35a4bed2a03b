"""The What-if page."""

import io
import json
import re
from copy import deepcopy
from dataclasses import replace

import pytest

import engine
from engine.spread.models.registry import MODELS
from engine.views.results.whatif.assumptions import UNFITTED_CAVEAT
from engine.views.results.whatif.comparison_summary import describe_model_comparison, describe_sampling_error
from engine.views.results.whatif.continuation import REPOST_LINKS_CAVEAT, describe_recorded_growth
from engine.views.results.whatif.strength_fit import describe_fit
from engine.views.results.whatif.sweep import describe_sweep
from engine.whatif.selection import blocking, problem
from tests.support.drivers.app import AppDriver
from tests.support.factories.repost_logs import build_chain_posts, build_star_posts, read_posts, select_late_cascade
from ui.features.cascade.settings import LEARNED_MODEL_KEY
from ui.features.whatif.baseline import DERIVED_LINKS_CAVEAT
from ui.features.whatif.report import build_whatif_sections
from ui.features.whatif.settings import WhatIfSettings
from ui.state.project_dataset import build_project_dataset
from ui.state.samples import open_dataset
from ui.state.stored_settings import decode_settings, encode_settings

IC = engine.IndependentCascade.key
PATH_CSV = "source,target\na,b\nb,c\nc,d\nd,e\n"
LOG_COLUMNS = {"post": "id", "parent": "parent_id"}
SCORE_PATTERN = re.compile(r"runs: ([\d.]+) with these nodes")

MODEL = "CascadeSettings.model_key"
SOURCES = "CascadeSettings.sources"
PROBABILITY = "IndependentCascade.p"
VIEW = "WhatIfSettings.view"
FIT_TO_DATA = "WhatIfSettings.fit_to_data"
DEADLINE = "WhatIfSettings.max_time"


def open_deterministic_path():
    """Return a driver on the What-if page, with a deterministic cascade from one end of a path of five nodes."""
    driver = AppDriver("network").upload("links", PATH_CSV).open("cascade").set_value(MODEL, IC)
    return driver.set_value(PROBABILITY, 1.0).set_value(SOURCES, ["a"]).open("whatif")


def reopen(driver, transport):
    """Return a new session on the What-if page, with the saved project or with the settings that a link carries."""
    if transport == "project":
        dataset = build_project_dataset(engine.open_project(io.BytesIO(driver.save_project())), "saved.headwater")
    else:
        dataset = replace(driver.workspace.dataset, settings=json.loads(json.dumps(encode_settings(driver.workspace))))
    reopened = AppDriver("learn")
    open_dataset(reopened.workspace, dataset)
    return reopened.open("whatif")


def open_with_stored_settings(stored_settings):
    driver = AppDriver("network").upload("links", PATH_CSV)
    dataset = driver.workspace.dataset
    sections = {"whatif": stored_settings, "cascade": {"model": "Independent cascade"}}
    driver.workspace.load(dataset, decode_settings(replace(dataset, settings=sections)))
    return driver.open("whatif")


def get_means(driver):
    return driver.table["Mean"].tolist()


def run_comparison_snippet(driver):
    """Return the comparison that the snippet computes, after asserting that it has the means in the table."""
    comparison = driver.run_snippet()["comparison"]
    assert comparison.to_frame()["mean"].round(1).tolist() == get_means(driver)
    return comparison


def run_sweep_snippet(driver):
    """Return the sweep that the snippet computes, after asserting that it has the means in the table."""
    result = driver.run_snippet()["result"]
    assert result.table["mean"].round(1).tolist() == get_means(driver)
    return result


def test_default_view_compares_blocking_with_correction_under_fit():
    driver = AppDriver("whatif")
    comparison = run_comparison_snippet(driver)
    baseline, blocked, corrected = comparison.scenarios
    assert baseline.background is not None
    assert len(blocked.blocked_nodes) == 10
    assert corrected.correction_sources == blocked.blocked_nodes
    assert comparison.effect(1).sign == -1
    (percentage,) = re.findall(r"\(A\)\D+([\d.]+)%", driver.summary)
    assert float(percentage) == pytest.approx(-100 * comparison.effect(1).value, abs=0.5)
    assert describe_sampling_error(comparison) in driver.captions
    assert describe_fit(driver.run_snippet()["fit"]) in driver.captions
    assert "at half and at double the strength" in driver.captions


def test_fit_view_describes_fit_from_snippet():
    driver = AppDriver("whatif").set_value(VIEW, "fit")
    fit = driver.run_snippet()["fit"]
    assert fit.training_count == 77
    assert driver.summary == describe_fit(fit)
    assert driver.set_value(FIT_TO_DATA, False).summary == UNFITTED_CAVEAT


def test_unfitted_result_is_marked_as_illustration_on_page_and_in_report():
    driver = AppDriver("whatif").set_value(FIT_TO_DATA, False)
    (section,) = build_whatif_sections(driver.workspace)
    assert driver.summary.startswith("Illustration")
    assert section.summary == driver.summary
    assert UNFITTED_CAVEAT in section.caveats


@pytest.mark.parametrize("view", ["compare", "sweep", "two_models", "fit"])
def test_rendering_does_not_change_settings(view):
    driver = AppDriver("network").upload("links", PATH_CSV)
    settings = driver.workspace.get_settings(WhatIfSettings)
    settings.view = view
    expected = deepcopy(settings)
    assert driver.open("whatif").summary
    assert settings == expected


def test_block_and_correction_give_exact_means():
    driver = open_deterministic_path().set_value("a.blocked_nodes", ["d"]).set_value("b.correction_sources", ["e"])
    assert get_means(driver) == [5, 3, 2]
    assert "40.0% (40.0 to 40.0)" in driver.summary


def test_suggestion_score_is_shown_until_nodes_are_edited():
    driver = open_deterministic_path().set_value("a.blocked_nodes", ["d"]).click("suggest a block")
    assert driver.get_widget("a.blocked_nodes").value == ["b"]
    assert SCORE_PATTERN.findall(driver.run().captions) == ["1.0"]
    assert SCORE_PATTERN.findall(driver.set_value("a.blocked_nodes", ["c"]).captions) == []


def test_cut_and_seed_give_exact_means_at_each_deadline():
    driver = open_deterministic_path().set_value("a.actions", ["cut"])
    driver.set_value("a.cut_tails", ["d"]).set_value("a.cut_heads", ["e"])
    driver.set_value("b.actions", ["seed"]).set_value(DEADLINE, 2.0).click("suggest b seed")
    assert driver.get_widget("b.seed_nodes").value == ["c"]
    assert get_means(driver.set_value(DEADLINE, 3.0).set_value("WhatIfSettings.play_typical_run", True)) == [4, 4, 5]
    assert get_means(driver.set_value(DEADLINE, None)) == [5, 4, 5]


def test_empty_cut_is_reported_until_action_is_removed():
    driver = open_deterministic_path().set_value("a.actions", ["cut"])
    assert driver.set_value("a.cut_tails", ["d"]).set_value("a.cut_heads", ["a"]).error_codes == ["empty_cut"]
    assert not driver.set_value("a.actions", []).errors


def test_snippet_reproduces_plan_with_several_actions():
    driver = AppDriver("whatif").set_value(MODEL, IC).set_value("a.actions", ["block", "cut", "correct", "seed"])
    network = driver.workspace.network
    tail, head = network.ids[network.arcs.tails[0]], network.ids[network.arcs.heads[0]]
    driver.set_value("a.cut_tails", [tail]).set_value("a.cut_heads", [head]).set_value("a.seed_nodes", [tail])
    driver.set_value("a.correction_sources", [network.ids[-1]]).set_value("a.correction_strength", 2.0)
    scenario = run_comparison_snippet(driver).scenarios[1]
    assert list(scenario.sources) == [tail]
    assert scenario.interventions[1:] == (engine.Cut([(tail, head)]), engine.Correct([network.ids[-1]], strength=2))


@pytest.mark.parametrize("model_key", [IC, "si", "negative_cascade"])
def test_suggestion_score_equals_mean_in_table(model_key, monkeypatch):
    monkeypatch.setattr(problem, "_INFECTION_BUDGET", 20_000)
    monkeypatch.setattr(blocking, "_MAX_SHORTLIST_RUNS", 50)
    driver = AppDriver("whatif").set_value(MODEL, model_key)
    driver.set_value("WhatIfSettings.run_count", 200).set_value("WhatIfSettings.suggestion_count", 3)
    driver.set_value("b.actions", []).set_value("a.actions", ["block", "correct", "seed"])
    for action in ("seed", "correct", "block"):
        (score,) = SCORE_PATTERN.findall(driver.click(f"suggest a {action}").captions)
        assert float(score) == pytest.approx(get_means(driver)[-1], abs=0 if "." in score else 0.5)
        fields = ("seed_nodes", "correction_sources", "blocked_nodes")
        selected_nodes = [node for field in fields for node in driver.get_widget(f"a.{field}").value]
        assert len(set(selected_nodes)) == len(selected_nodes)


@pytest.mark.parametrize("model_key", MODELS)
def test_strength_parameters_show_fitted_values(model_key):
    model_class = MODELS[model_key]
    driver = AppDriver("whatif").set_value(VIEW, "fit").set_value(MODEL, model_key)
    fit = driver.run_snippet()["fit"]
    for name in model_class.strength_parameters:
        widget = driver.get_widget(f"effective.{name}")
        value = getattr(fit.model, name)
        expected = value if isinstance(value, float) else fit.strength
        assert widget.disabled
        assert float(re.search(r"\d[\d.e-]*", widget.value)[0]) == pytest.approx(expected, rel=0.005)
    driver.set_value(FIT_TO_DATA, False)
    for name in model_class.strength_parameters:
        assert not driver.get_widget(f"{model_class.__name__}.{name}").disabled


def test_parameter_is_editable_only_while_its_value_is_used():
    too_few_cascades = "cascade,node,time\nx,a,1\nx,b,2\n"
    driver = open_deterministic_path().open("network").upload("cascades", too_few_cascades).open("whatif")
    assert not driver.has_widget(PROBABILITY)  # One cascade supports no continuation, so no value is used.
    driver.set_value("WhatIfSettings.continue_observed", False)
    assert driver.get_widget(FIT_TO_DATA).value
    assert not driver.get_widget(PROBABILITY).disabled
    driver.set_value(VIEW, "sweep").set_value("x_axis.parameter", "p")
    assert driver.get_widget("effective.p").disabled
    assert not driver.has_widget(PROBABILITY)


@pytest.mark.parametrize("transport", ["project", "link"])
def test_edited_list_is_kept_and_default_list_follows_sources_after_reopening(transport):
    driver = AppDriver("whatif").set_value(MODEL, IC).set_value("a.blocked_nodes", [])
    first_hub, second_hub = driver.get_widget("b.correction_sources").value[:2]
    driver.open("cascade").set_value(SOURCES, [first_hub])
    reopened = reopen(driver, transport)
    assert reopened.table.equals(driver.open("whatif").table)
    assert first_hub not in reopened.get_widget("b.correction_sources").value
    for session in (driver, reopened):
        session.set_value(SOURCES, [second_hub])
        assert session.get_widget("a.blocked_nodes").value == []
        assert first_hub in session.get_widget("b.correction_sources").value
    assert reopened.table.equals(driver.table)


@pytest.mark.parametrize("page_keys", [[], ["cascade"], ["whatif"], ["source", "topics"]])
def test_reopened_project_gives_same_table_whichever_pages_were_opened(page_keys):
    driver = AppDriver("network")
    for page_key in page_keys:
        driver.open(page_key)
    assert reopen(driver, "project").table.equals(driver.open("whatif").table)


@pytest.mark.parametrize(("model_key", "widget_key"), [("topic_si", "a.topic_index"), (LEARNED_MODEL_KEY, "a.quality")])
def test_change_affects_only_its_own_scenario(model_key, widget_key):
    driver = AppDriver("whatif").set_value(FIT_TO_DATA, False).set_value(MODEL, model_key)
    driver.set_value("a.actions", ["change"])
    first_means = get_means(driver.set_value(widget_key, 0))
    second_means = get_means(driver.set_value(widget_key, 1))
    assert [first == second for first, second in zip(first_means, second_means, strict=True)] == [True, False, True]
    run_comparison_snippet(driver)


def test_sweep_range_follows_model_until_it_is_edited():
    driver = AppDriver("whatif").set_value(FIT_TO_DATA, False).set_value(MODEL, IC).set_value(VIEW, "sweep")
    high = driver.get_widget("x_axis.high").value
    assert driver.set_value(PROBABILITY, 0.01).get_widget("x_axis.high").value == pytest.approx(10 * high)
    assert driver.set_value("x_axis.high", 2.0).set_value(PROBABILITY, 0.1).get_widget("x_axis.high").value == 2


def test_sweep_has_tipping_point_only_for_terminating_model():
    driver = AppDriver("whatif").set_value(VIEW, "sweep")
    assert run_sweep_snippet(driver).tipping_point is None
    result = run_sweep_snippet(driver.click("select terminating model"))
    assert f"{result.tipping_point:.2g}" in driver.summary
    assert driver.summary == describe_sweep(result, driver.run_snippet()["fit"])
    assert not driver.has_widget("select terminating model")


def test_sweep_of_two_parameters_has_row_for_each_pair():
    driver = open_deterministic_path().set_value(VIEW, "sweep").set_value("WhatIfSettings.sweep_scenario", "a")
    assert len(driver.set_value("y_axis.parameter", "delay").table) == 12 * 12


def test_invalid_sweep_bound_is_reported_with_parameter_label():
    driver = open_deterministic_path().set_value(VIEW, "sweep").set_value("x_axis.low", -1.0)
    assert driver.error_codes == ["out_of_range"]
    assert driver.errors.startswith("“Strength”")


def test_two_models_use_their_own_time_scales():
    driver = AppDriver("whatif").set_value(VIEW, "two_models").set_value(PROBABILITY, 1.0)
    comparison = run_comparison_snippet(driver)
    assert comparison.names == [engine.TopicSI.title, engine.IndependentCascade.title]
    assert comparison.mean(0).value < 100
    assert comparison.mean(1).value == 300
    assert driver.summary == describe_model_comparison(comparison)

    driver.set_value(MODEL, IC).set_value("WhatIfSettings.second_model_key", "si")
    driver.set_value("WhatIfSettings.play_typical_run", True)
    assert driver.table["Scenario"].tolist() == [engine.IndependentCascade.title, engine.SI.title]


def open_continued_log(posts, cascade_name):
    driver = AppDriver("network").upload("log", posts.rename(columns=LOG_COLUMNS).to_csv(index=False)).open("cascade")
    return driver.set_value("ObservedCascadeSettings.cascade_name", cascade_name).open("whatif")


def test_replayed_cascade_is_continued_from_earlier_data_and_matches_forecast(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    posts = build_chain_posts()
    posts.rename(columns=LOG_COLUMNS).to_csv("log.csv", index=False)
    driver = open_continued_log(posts, select_late_cascade(read_posts(posts)))
    variables = driver.run_snippet()
    comparison = variables["comparison"]
    fit = variables["continuation"]
    baseline = comparison.scenarios[0]
    assert comparison.to_frame()["mean"].round(1).tolist() == get_means(driver)
    assert get_means(driver)[0] == pytest.approx(fit.forecast.median - fit.forecast.current_size, abs=0.1)
    assert baseline.model.topics.fingerprint == fit.network.fingerprint != driver.workspace.network.fingerprint
    assert comparison.effect(1).sign == -1
    assert set(driver.get_widget("a.blocked_nodes").value) <= set(baseline.sources)
    assert describe_recorded_growth(fit.question) in driver.summary
    assert REPOST_LINKS_CAVEAT in driver.captions
    (section,) = build_whatif_sections(driver.workspace)
    assert all(trace.x.dtype.kind == "M" for trace in section.figures[0].data)

    for view in ("fit", "sweep", "compare"):
        assert driver.set_value(VIEW, view).error_codes == []
    assert driver.set_value(FIT_TO_DATA, False).summary.startswith("Illustration")
    driver.set_value("WhatIfSettings.continue_observed", False)
    assert not run_comparison_snippet(driver).scenarios[0].ongoing
    assert DERIVED_LINKS_CAVEAT in driver.captions


@pytest.mark.parametrize("fit_to_data", [True, False])
def test_log_that_credits_only_authors_gives_no_effect_on_page_or_in_report(fit_to_data):
    driver = open_continued_log(build_star_posts(80), "p70").set_value(FIT_TO_DATA, fit_to_data)
    (section,) = build_whatif_sections(driver.workspace)
    assert section.table is None
    assert "%" not in section.summary
    for view in ("compare", "sweep", "fit"):
        assert driver.set_value(VIEW, view).summary == section.summary
        assert not driver.app.dataframe


@pytest.mark.parametrize(
    "stored_settings",
    [
        {"plans": [{"actions": ["Correct", "Change"], "correctors": ["e"], "correct_at": 1e6, "topic": 99}]},
        {"view": "Sweep", "swept": "Z", "across": {"name": "?"}, "upward": {"name": "strength"}},
        {"view": "Two models", "rival": "?", "continued": True, "goal": "positive", "deadline": 1e6},
    ],
)
def test_stale_settings_fall_back_to_defaults(stored_settings):
    driver = open_with_stored_settings(stored_settings)
    assert driver.summary
    assert driver.error_codes == []


@pytest.mark.parametrize(
    ("stored_settings", "code", "subject"),
    [
        (
            {"plans": [{"actions": ["Block"], "blocked": ["nobody"]}], "left": "Z", "fit_to": "Ratings"},
            "unknown_node",
            "nobody",
        ),
        (
            {"view": "Sweep", "across": {"name": "p", "low": 5, "high": -5}},
            "out_of_range",
            engine.IndependentCascade.get_parameters()["p"].label,
        ),
    ],
)
def test_invalid_settings_are_reported_with_their_cause(stored_settings, code, subject):
    driver = open_with_stored_settings(stored_settings)
    assert driver.error_codes == [code]
    assert subject in driver.errors
