"""The Forecast page."""

import re

import pandas as pd
import pytest

from headwater import SAMPLES
from tests.support.drivers.app import AppDriver
from ui.features.forecast import report
from ui.features.forecast.compute import build_forecast_calls
from ui.features.forecast.settings import ForecastSettings

CASCADE = "ObservedCascadeSettings.cascade_name"
MOMENT = "ForecastSettings.moment_text"
HORIZON = "ForecastSettings.horizon_text"
USE_PASTED = "ForecastSettings.use_pasted"
PASTED = "ForecastSettings.pasted_text"
TOWN = pd.read_csv(SAMPLES / "town/cascades.csv")
TRUMPET = TOWN[TOWN["cascade"] == "music: trumpet"].sort_values("time")


def get_answers(driver):
    calls = build_forecast_calls(driver.workspace)
    ranking = driver.workspace.run(calls.ranking)
    return driver.workspace.run(calls.size), list(ranking.items())


def open_with_cascades(adoptions):
    driver = AppDriver("network").upload("links", (SAMPLES / "town/edges.csv").read_bytes())
    return driver.upload("cascades", adoptions.to_csv(index=False)).open("forecast")


def test_snippet_reproduces_summary_and_tables():
    driver = AppDriver("forecast")
    variables = driver.run_snippet()
    size = variables["size"]
    candidates, record = (element.value for element in driver.app.dataframe)
    assert size.current_size == 5
    numbers = re.findall(r"(?<![\d:-])\d+(?![\d:-])", driver.summary)
    expected = [5, size.median, 90, size.low, size.high, 100 * size.doubling_probability]
    assert list(map(int, numbers)) == list(map(round, expected))
    ranking = variables["ranking"].head(len(candidates))
    assert candidates["Id"].tolist() == ranking.index.tolist()
    assert candidates["Probability of being next"].tolist() == ranking.round(3).tolist()
    assert (candidates["Did adopt"] != "not before the data ends").tolist() == ranking.index.isin(
        TRUMPET["node"]
    ).tolist()
    assert record["In the top 10"].dropna().tolist() == variables["record"]["hits_at_10"].dropna().round(3).tolist()


def test_pasted_cascade_gives_forecast_of_observed_one():
    driver = AppDriver("forecast")
    expected = get_answers(driver)
    text = TRUMPET[["node", "time"]].head(5).to_csv(index=False)
    driver.set_value(USE_PASTED, True).set_value(PASTED, text)
    assert get_answers(driver) == expected
    assert "Did adopt" not in driver.app.dataframe[0].value
    assert driver.run_snippet()["size"] == expected[0]


def test_data_after_moment_changes_neither_forecast_nor_default_horizon():
    moment = "2025-06-06 21:00"
    results = []
    for adoptions in (TOWN, TOWN[TOWN["time"] < moment]):
        driver = open_with_cascades(adoptions).set_value(CASCADE, "music: trumpet").set_value(MOMENT, moment)
        results.append((get_answers(driver), driver.summary, driver.table.to_csv()))
    assert results[0] == results[1]


def test_early_cascade_offers_one_with_history():
    driver = AppDriver("forecast").set_value(CASCADE, "stars: Mars again")
    assert driver.error_codes == ["insufficient_history"] * 2
    assert driver.click("forecast example").error_codes == []
    assert driver.summary
    assert not driver.has_widget("forecast example")


def test_size_is_forecast_and_reported_when_every_adopter_is_a_newcomer():
    driver = open_with_cascades(
        TOWN.assign(node=TOWN["node"] + TOWN["cascade"]).pipe(lambda table: pd.concat([table, TRUMPET.head(1)]))
    )
    assert driver.error_codes == ["insufficient_history"]
    assert not driver.has_widget("forecast example")
    size, adopters, record = report.build_forecast_sections(driver.workspace)
    assert size.summary == driver.summary
    assert adopters.table is None
    assert set(record.table["Task"]) == {"Size"}


@pytest.mark.parametrize(
    ("key", "text", "expected_code"),
    [
        (MOMENT, "soon", "invalid_time"),
        (MOMENT, "2020-01-01", "out_of_range"),
        (HORIZON, "5", "invalid_duration"),
        (HORIZON, "0 days", "invalid_duration"),
        (HORIZON, "3 years", "horizon_too_long"),
    ],
)
def test_invalid_time_names_its_control(key, text, expected_code):
    driver = AppDriver("forecast").set_value(key, text)
    assert driver.error_codes == [expected_code]
    assert f"“{driver.get_widget(key).label}”" in driver.errors
    assert driver.has_widget(HORIZON)


def test_typed_moment_applies_only_to_its_cascade():
    driver = AppDriver("forecast").set_value(MOMENT, "2025-06-06 21:00").set_value(CASCADE, "music: violin")
    assert driver.get_widget(MOMENT).value == ""
    assert get_answers(driver)[0].current_size == 5


def test_project_preserves_settings_and_forecast():
    driver = AppDriver("forecast").set_value(MOMENT, "2025-06-06 21:00").set_value(HORIZON, "6 hours")
    reopened = AppDriver("save").upload("project", driver.save_project()).open("forecast")
    assert reopened.workspace.get_settings(ForecastSettings) == driver.workspace.get_settings(ForecastSettings)
    assert get_answers(reopened) == get_answers(driver)


def test_baseline_that_wins_is_shown_beside_forecast(monkeypatch):
    rows = pd.MultiIndex.from_product([["next_adopter"], ["learned", "counting"]])
    record = pd.DataFrame({"hits_at_10": [0.2, 0.4], "newcomer_fraction": 0.0, "case_count": 50}, rows)
    monkeypatch.setattr("engine.evaluate_forecasts", lambda *arguments, **options: record)
    (warning,) = AppDriver("forecast").app.warning
    assert re.findall(r"(\d+)\\%", warning.value) == ["20", "40"]


def test_data_without_cascades_has_no_controls():
    driver = AppDriver("network").upload("links", "source,target\na,b\n").open("forecast")
    assert driver.app.info
    assert not driver.has_widget(USE_PASTED)
