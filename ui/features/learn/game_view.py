"""The source-finding game."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from engine.errors import InputError
from engine.lessons.game import HINT, METHOD_NOTE, ROUND_COUNT, RULES, Game, GameRound, create_game
from ui.components.error_text import format_error
from ui.components.graph_view import render_graph_view
from ui.components.text import escape_markdown, render_caption, render_summary
from ui.features.learn.layout import GRAPH_KEY, create_columns
from ui.state.workspace import Workspace

_GRAPH_HEIGHT = 540


@dataclass
class _GameState:
    game_number: int = 1  # also the game's seed
    round_index: int = 0
    guesses: list[str] = field(default_factory=list)
    error_message: str = ""

    @property
    def has_guessed(self) -> bool:
        return len(self.guesses) > self.round_index

    @property
    def is_finished(self) -> bool:
        return len(self.guesses) == ROUND_COUNT

    def submit_guess(self, game_round: GameRound, node_id: str) -> None:
        if self.has_guessed:  # a second click can arrive before the page has rerun
            return
        try:
            game_round.validate_guess(node_id)
        except InputError as error:
            self.error_message = format_error(error)
        else:
            self.guesses.append(node_id)
            self.error_message = ""

    def start_next_round(self) -> None:
        if self.is_finished:
            self.game_number += 1
            self.guesses = []
        self.round_index = len(self.guesses)


def render_game(workspace: Workspace) -> None:
    state = workspace.get_state(_GameState)
    seed = state.game_number
    game = workspace.compute("Preparing the game", seed, partial(create_game, rng=seed), shared=True)
    game_round = game.rounds[state.round_index]
    text_column, view_column = create_columns()
    with text_column:
        st.markdown(f"**Game {state.game_number}, round {state.round_index + 1} of {ROUND_COUNT}**")
        if state.has_guessed:
            _render_result(game, state)
        else:
            _render_question(game_round, state)
    with view_column:
        if state.has_guessed:
            scene = game_round.build_solution_scene(state.guesses[-1])
            on_click = None
        else:
            scene = game_round.build_question_scene()
            on_click = partial(state.submit_guess, game_round)
        render_graph_view(game.network, game.layout, scene, key=GRAPH_KEY, height=_GRAPH_HEIGHT, on_click=on_click)
    render_caption(METHOD_NOTE)


def _render_question(game_round: GameRound, state: _GameState) -> None:
    render_summary(f"{game_round.question} Click your suspect, or press their number.")
    with st.container(horizontal=True):
        for node_id in game_round.suspects:
            key = f"learn-suspect-{node_id}"
            st.button(node_id, key=key, width=56, on_click=state.submit_guess, args=(game_round, node_id))
    if state.error_message:
        st.warning(escape_markdown(state.error_message))
    else:
        st.markdown(f"{RULES}\n\n**Hint.** {HINT}")


def _render_result(game: Game, state: _GameState) -> None:
    summary = game.rounds[state.round_index].describe_result(state.guesses[-1])
    if state.is_finished:
        summary += f" {game.describe_winners(state.guesses)}"
    render_summary(summary)
    st.table(game.build_score_table(state.guesses), border="horizontal")
    label = "Play a new game" if state.is_finished else "Next round"
    st.button(label, key="learn-next-round", type="primary", on_click=state.start_next_round)
