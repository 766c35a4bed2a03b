"""The layout of the Forecast page."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.errors import InputError
from engine.views.results.forecast.record import ADOPTER_TASK, SIZE_TASK, describe_task_record, is_baseline_better
from engine.views.section import Section
from ui.components.errors import handle_user_errors, render_error
from ui.components.navigation import render_page_link
from ui.components.section import render_section
from ui.components.snippet import render_snippet
from ui.components.text import escape_markdown
from ui.features.forecast import report
from ui.features.forecast.compute import NO_CASCADES_MESSAGE, ForecastCalls, build_forecast_calls
from ui.features.forecast.forms import render_cascade_form, render_example_button, render_time_form
from ui.state.observed import has_observed_cascades
from ui.state.workspace import Workspace


def render_page(workspace: Workspace) -> None:
    """Render the question, each forecast as soon as it is ready, and then the slower held-out record."""
    if not has_observed_cascades(workspace):
        st.info(NO_CASCADES_MESSAGE)
        render_page_link("network", "Go to Network")
        return
    # In containers, so that the graph keeps its position, and is not remounted, when the elements above it change.
    with st.container():
        if not render_cascade_form(workspace):
            return
        render_time_form(workspace)
    calls = build_forecast_calls(workspace)
    answers = _AnswerRenderer(workspace, calls)
    with st.container():
        answers.render(report.build_size_section, SIZE_TASK, "size forecast")
    with st.container():
        if answers.code_lines:
            st.subheader(report.ADOPTER_TITLE, anchor=False)
        answers.render(report.build_adopter_section, ADOPTER_TASK, "next adopters")
    with st.container(), handle_user_errors(workspace):
        if answers.lacks_history:
            render_example_button(workspace, calls.question.moment)
    if answers.code_lines:
        with st.container(), handle_user_errors(workspace):
            answers.render_record()
        render_snippet(*dict.fromkeys(answers.code_lines))


class _AnswerRenderer:
    """Renders the sections independently of each other's errors, and collects their snippets."""

    def __init__(self, workspace: Workspace, calls: ForecastCalls) -> None:
        self.code_lines: list[str] = []
        self.lacks_history = False
        self._workspace = workspace
        self._calls = calls
        self._warning_slots: dict[str, DeltaGenerator] = {}  # under each task's summary

    def render(self, build_section: Callable[[Workspace, ForecastCalls], Section], task: str, key: str) -> None:
        with handle_user_errors(self._workspace):
            try:
                section = build_section(self._workspace, self._calls)
            except InputError as error:
                self.lacks_history |= error.code == report.INSUFFICIENT_HISTORY
                render_error(error)
                return
            self._render_section(section, key, lambda: self._warning_slots.update({task: st.empty()}))

    def render_record(self) -> None:
        """Render the held-out record, and repeat it beside each forecast that a baseline beat."""
        st.subheader(report.RECORD_TITLE, anchor=False)
        try:
            section = report.build_record_section(self._workspace, self._calls)
        except InputError as error:
            st.info(escape_markdown(f"The forecast is untested on this data. {error}"))
            return
        self._render_section(section, "forecast record")
        record = self._workspace.run(self._calls.record)
        for task, slot in self._warning_slots.items():
            if is_baseline_better(record, task):
                slot.warning(escape_markdown(describe_task_record(record, task)))

    def _render_section(self, section: Section, key: str, after_summary: Callable[[], object] | None = None) -> None:
        self.code_lines += section.code_lines
        render_section(self._workspace, replace(section, code_lines=()), key=key, after_summary=after_summary)
