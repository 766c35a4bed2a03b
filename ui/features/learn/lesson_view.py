"""One lesson: the question, and after an answer, the control and the results."""

from dataclasses import dataclass, field

import streamlit as st

from engine.lessons.catalogue import LESSONS
from engine.lessons.chart import VIEW_HEIGHT
from engine.lessons.lesson import Lesson, LessonStudy
from engine.views.scene import Scene
from ui.components.binding import bind_value
from ui.components.chart import render_chart
from ui.components.graph_view import render_graph_view
from ui.components.table import render_table
from ui.components.text import escape_markdown, render_caption, render_summary
from ui.features.learn.layout import GRAPH_KEY, create_columns
from ui.state.workspace import Workspace


@dataclass
class _LessonState:
    control_value: str
    choice: str | None = None
    view_title: str | None = None  # None selects the first view

    def reset(self, lesson: Lesson) -> None:
        self.control_value = lesson.default_value
        self.choice = None
        self.view_title = None


@dataclass
class _LessonStates:
    by_key: dict[str, _LessonState] = field(default_factory=dict)


def render_lesson(workspace: Workspace, key: str) -> None:
    lesson = LESSONS[key]
    study = workspace.compute(f"Preparing the lesson “{lesson.short_title}”", lesson, lesson.study, shared=True)
    state = workspace.get_state(_LessonStates).by_key.setdefault(key, _LessonState(lesson.default_value))
    text_column, view_column = create_columns()
    if state.choice is None:
        with text_column:
            _render_question(lesson, state)
        with view_column:
            render_graph_view(study.network, study.layout, study.initial_scene, key=GRAPH_KEY, height=VIEW_HEIGHT)
    else:
        with text_column:
            _render_answer(key, study, state)
        with view_column:
            _render_views(key, study, state)
    render_caption(lesson.method_note)
    if state.choice is not None:
        with st.expander("The numbers"):
            render_table(study.table, lesson.short_title)


def _render_question(lesson: Lesson, state: _LessonState) -> None:
    render_summary(lesson.question)
    for index, choice in enumerate(lesson.choices):
        st.button(
            choice, key=f"learn-choice-{index}", width="stretch", on_click=setattr, args=(state, "choice", choice)
        )


def _render_answer(key: str, study: LessonStudy, state: _LessonState) -> None:
    lesson = LESSONS[key]
    solution = f"**{escape_markdown(study.correct_choice.lower())}**. {escape_markdown(study.explanation)}"
    if state.choice == study.correct_choice:
        st.success(f"Right: {solution}")
    else:
        st.info(f"Not quite. The answer: {solution}")
    binding = bind_value(
        f"learn-control-{key}", state.control_value, lambda value: setattr(state, "control_value", value)
    )
    st.select_slider(lesson.control_label, list(study.findings), **binding)
    render_summary(study.findings[state.control_value].answer)
    st.button("Back to the question", key="learn-reset", type="tertiary", on_click=state.reset, args=(lesson,))


def _render_views(key: str, study: LessonStudy, state: _LessonState) -> None:
    views = study.findings[state.control_value].views
    title = state.view_title or next(iter(views))
    # The selector is above the view, so that it stays in position when the view's height changes.
    binding = bind_value(f"learn-view-{key}", title, lambda value: setattr(state, "view_title", value))
    st.pills("View", list(views), required=True, label_visibility="collapsed", **binding)
    view = views[title]
    if isinstance(view, Scene):
        render_graph_view(study.network, study.layout, view, key=GRAPH_KEY, height=VIEW_HEIGHT)
    else:
        render_chart(view, LESSONS[key].short_title)
