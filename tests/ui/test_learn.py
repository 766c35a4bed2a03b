from copy import deepcopy
from dataclasses import replace
from weakref import WeakSet

import pytest

from engine.lessons.catalogue import LESSONS
from engine.lessons.game import ROUND_COUNT, create_game
from engine.source.locators.registry import DEFAULT_LOCATOR
from tests.support.drivers.app import AppDriver
from ui.features.learn import game_view
from ui.state import jobs


def open_lesson(key):
    driver = AppDriver("learn")
    driver.app.query_params["lesson"] = key
    return driver.run()


def submit_guess(driver, node_id):
    return driver.click(f"learn-suspect-{node_id}")


def clear_shared_jobs(monkeypatch):
    monkeypatch.setattr(jobs, "_shared_jobs", WeakSet())


def test_control_appears_after_choice_and_keeps_value_for_each_lesson():
    findings = LESSONS["tipping"].study().findings
    driver = AppDriver("learn")
    assert not driver.has_widget("learn-control-tipping")
    driver.click("learn-choice-0").set_value("learn-control-tipping", "10%")
    assert (len(driver.app.info), len(driver.app.success)) == (1, 0)
    assert driver.summary == findings["10%"].answer
    assert driver.set_value("learn-menu", "messages").summary == LESSONS["messages"].question
    assert driver.set_value("learn-menu", "tipping").summary == findings["10%"].answer
    driver.click("learn-reset").click("learn-choice-2")
    assert (len(driver.app.info), len(driver.app.success)) == (0, 1)
    assert driver.summary == findings["40%"].answer


@pytest.mark.parametrize("key", ["centr", "9", "<b>[x](y)</b>", "x" * 5000], ids=lambda key: key[:12])
def test_unknown_lesson_key_warns_and_opens_first_lesson(key):
    driver = open_lesson(key)
    warning = driver.app.warning[0].value.replace("\\", "")
    assert f"“{key[:50]}" in warning
    assert len(warning) < 250
    assert driver.summary == LESSONS["tipping"].question


def test_lesson_key_ignores_case_and_whitespace():
    driver = open_lesson(" Centre ")
    assert driver.summary == LESSONS["centre"].question
    assert not driver.app.warning


def test_lessons_and_game_do_not_change_workspace():
    driver = AppDriver("network").set_value("sample.title", "Les Misérables").open("learn")
    workspace = driver.workspace
    expected_state = (workspace.dataset, deepcopy(workspace._settings), workspace.has_unsaved_changes)
    for key in LESSONS:
        slider = driver.set_value("learn-menu", key).click("learn-choice-0").get_widget(f"learn-control-{key}")
        driver.set_value(slider.key, slider.options[1])
    driver.set_value("learn-menu", "game")
    submit_guess(driver, create_game(rng=1).rounds[0].suspects[0]).click("learn-next-round")
    assert (workspace.dataset, workspace._settings, workspace.has_unsaved_changes) == expected_state
    assert "Lessons leave this data alone" in driver.captions


def test_sessions_share_game_computation_but_not_guesses(monkeypatch):
    calls = []

    def create_game_spy(**arguments):
        calls.append(arguments)
        return create_game(**arguments)

    clear_shared_jobs(monkeypatch)
    monkeypatch.setattr(game_view, "create_game", create_game_spy)
    game_round = create_game(rng=1).rounds[0]
    first_driver = submit_guess(open_lesson("game"), game_round.suspects[0])
    assert first_driver.summary == game_round.describe_result(game_round.suspects[0])
    assert open_lesson("game").summary.startswith(game_round.question)
    assert len(calls) == 1


def test_new_game_starts_after_last_round():
    driver = open_lesson("game")
    for round_number, game_round in enumerate(create_game(rng=1).rounds, start=1):
        assert submit_guess(driver, game_round.source).summary.startswith(f"Yes, it was {game_round.source}.")
        assert driver.app.table[0].value["Total"]["You"] == 3 * round_number
        if round_number < ROUND_COUNT:
            driver.click("learn-next-round")
    assert "You win with 15 points." in driver.summary
    driver.click("learn-next-round")
    assert [button.label for button in driver.app.main.button] == create_game(rng=2).rounds[0].suspects


def test_page_before_guess_does_not_depend_on_source(monkeypatch):
    def play_first_round(game):
        clear_shared_jobs(monkeypatch)
        monkeypatch.setattr(game_view, "create_game", lambda **_: game)
        driver = open_lesson("game")
        elements = [str(element.proto) for element in driver.app.main if hasattr(element, "proto")]
        return elements, submit_guess(driver, game.rounds[0].suspects[0]).summary

    game = create_game(rng=1)
    game_round = game.rounds[0]
    reversed_round = replace(
        game_round,
        cascade=replace(game_round.cascade, nodes=game_round.cascade.nodes[::-1]),
        estimates=dict.fromkeys(game_round.estimates, game_round.estimates[DEFAULT_LOCATOR]),
    )
    elements, result = play_first_round(game)
    reversed_elements, reversed_result = play_first_round(replace(game, rounds=[reversed_round]))
    assert "Has seen the post" in "".join(elements)
    assert elements == reversed_elements
    assert result != reversed_result
