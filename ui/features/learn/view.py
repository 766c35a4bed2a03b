"""The menu of the Learn page. The selection is stored only in the URL, so the URL always links to it."""

from pathlib import Path

import streamlit as st

from engine.formatting import format_list, quote_text
from engine.lessons.catalogue import LESSONS
from ui.components.binding import bind_value
from ui.components.text import escape_markdown
from ui.features.learn.game_view import render_game
from ui.features.learn.lesson_view import render_lesson
from ui.state.workspace import Workspace

_QUERY_PARAMETER = "lesson"
_MENU_LABELS = {
    **{key: f"{number}. {lesson.short_title}" for number, (key, lesson) in enumerate(LESSONS.items(), start=1)},
    "game": "The game",
}


def get_heading() -> str:
    key = _get_selected_key()
    return LESSONS[key].title if key in LESSONS else "Find the source: a game"


def render_page(workspace: Workspace) -> None:
    st.html(Path(__file__).with_suffix(".css"))
    st.sidebar.caption("Lessons leave this data alone. They have synthetic networks of their own.")
    key = _render_menu()
    if key in LESSONS:
        render_lesson(workspace, key)
    else:
        render_game(workspace)


def _get_requested_key() -> str:
    return st.query_params.get(_QUERY_PARAMETER, "").strip().lower()


def _get_selected_key() -> str:
    key = _get_requested_key()
    return key if key in _MENU_LABELS else next(iter(_MENU_LABELS))


def _set_selected_key(key: str) -> None:
    st.query_params[_QUERY_PARAMETER] = key


def _render_menu() -> str:
    """Render the menu, with a warning if the URL names an unknown lesson, and return the selected key."""
    selected_key = _get_selected_key()
    st.segmented_control(
        "Lesson",
        list(_MENU_LABELS),
        format_func=_MENU_LABELS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bind_value("learn-menu", selected_key, _set_selected_key),
    )
    # The container is always present, so that the warning does not remount the elements below it.
    with st.container():
        if _get_requested_key() not in ("", selected_key):
            requested = quote_text(st.query_params[_QUERY_PARAMETER])
            valid_keys = format_list([quote_text(key) for key in _MENU_LABELS], max_count=len(_MENU_LABELS))
            message = f"There is no lesson {requested}, so this is the first. A link can name {valid_keys}."
            st.warning(escape_markdown(message))
    _set_selected_key(selected_key)
    return selected_key
