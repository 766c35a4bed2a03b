"""The forms of the What-if page's two intervention plans."""

from functools import partial
from typing import get_args

import streamlit as st

from engine.views.results.whatif.formatting import format_time_unit
from engine.whatif.scenario import Change
from ui.components.binding import bind_widget
from ui.components.node_picker import render_node_picker
from ui.components.text import render_caption
from ui.features.topics.compute import apply_topic_names
from ui.features.whatif.baseline import BaselineScenario, get_baseline_topics
from ui.features.whatif.binding import PlanProxy, bind_effective_value
from ui.features.whatif.controls import CONTROLS
from ui.features.whatif.plans import resolve_plans
from ui.features.whatif.settings import (
    MAX_INPUT_VALUE,
    MIN_CORRECTION_STRENGTH,
    SCENARIO_LABELS,
    Action,
    InterventionPlan,
    WhatIfSettings,
)
from ui.features.whatif.suggestions import (
    NODE_FIELDS,
    apply_requested_suggestion,
    get_suggestion_score,
    request_suggestion,
)
from ui.state.workspace import Workspace

_ACTIONS_HELP = """Choose one or several.

- **Block** nodes, so that they neither get the item nor pass it on.
- **Cut links** between nodes.
- **Correct**: start a competing cascade. A node keeps whichever reaches it first.
- **Change** the message's topic, or the product's quality.
- **Seed** the item at other sources."""
_ACTION_LABELS = {"block": "Block", "cut": "Cut links", "correct": "Correct", "change": "Change", "seed": "Seed"}
_NODE_LABELS = {"block": "Blocked nodes", "correct": "Correction sources", "seed": "Seeds"}
_SUGGEST_LABELS = {"block": "Suggest whom to block", "correct": "Suggest who corrects", "seed": "Suggest whom to seed"}
_NUMBER_INPUT_WIDTH = 110


def render_plan_forms(workspace: Workspace, baseline: BaselineScenario) -> None:
    plans = resolve_plans(workspace, baseline)
    for column, (plan_key, plan) in zip(st.columns(2, border=True), plans.items(), strict=True):
        with column:
            _PlanForm(workspace, baseline, plan, plan_key).render()


class _PlanForm:
    """The widgets of one plan. Their keys are "<plan key>.<field name>"."""

    def __init__(self, workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan, plan_key: str) -> None:
        self._workspace = workspace
        self._baseline = baseline
        self._model = baseline.scenario.model
        self._plan = plan
        self._plan_key = plan_key
        self._proxy = PlanProxy(workspace.get_settings(WhatIfSettings), plan_key, plan)
        self._bind_field = partial(bind_widget, self._proxy, scope=plan_key)

    def render(self) -> None:
        st.pills(
            f"Scenario {SCENARIO_LABELS[self._plan_key]}",
            get_args(Action),
            format_func=_ACTION_LABELS.__getitem__,
            selection_mode="multi",
            help=_ACTIONS_HELP,
            **self._bind_field("actions"),
        )
        for action in get_args(Action):
            if action not in self._plan.actions:
                continue
            if action == "cut":
                self._render_cut()
            elif action == "change":
                self._render_change()
            elif action == "seed" and self._baseline.scenario.ongoing:
                render_caption("An observed cascade has its sources already. To seed a rival message, choose Correct.")
            else:
                self._render_node_action(action)

    def _render_node_action(self, action: Action) -> None:
        """Render an action whose nodes can be suggested: block, correct or seed."""
        apply_requested_suggestion(self._workspace, self._baseline, self._plan, self._plan_key, action)
        self._render_node_picker(_NODE_LABELS[action], NODE_FIELDS[action])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if action == "block":
                self._render_start_time("block_time")
            elif action == "correct":
                self._render_correction_options()
            st.button(
                _SUGGEST_LABELS[action],
                key=f"suggest {self._plan_key} {action}",
                on_click=partial(request_suggestion, self._workspace, self._plan_key, action),
            )
        render_caption(get_suggestion_score(self._workspace, self._baseline, self._plan, self._plan_key, action))

    def _render_correction_options(self) -> None:
        self._render_start_time("correction_time")
        if not self._model.signed:
            st.number_input(
                CONTROLS["strength"].label,
                MIN_CORRECTION_STRENGTH,
                MAX_INPUT_VALUE,
                step=0.25,
                width=_NUMBER_INPUT_WIDTH,
                help="As a multiple of the original cascade's strength.",
                **self._bind_field("correction_strength"),
            )

    def _render_cut(self) -> None:
        self._render_node_picker(CONTROLS["some"].label, "cut_tails")
        self._render_node_picker(CONTROLS["others"].label, "cut_heads")
        self._render_start_time("cut_time")

    def _render_change(self) -> None:
        supported_fields = Change.get_supported_fields(self._model)
        if not supported_fields:
            render_caption(f"{self._model.title} has no topics and no quality to change.")
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if "item" in supported_fields:
                topics = get_baseline_topics(self._workspace, self._baseline)
                names = apply_topic_names(self._workspace, topics).names
                topic_index = self._plan.topic_index % len(names)
                st.selectbox(
                    "New topic",
                    range(len(names)),
                    format_func=names.__getitem__,
                    **bind_effective_value(self._proxy, "topic_index", topic_index, scope=self._plan_key),
                )
            if "quality" in supported_fields:
                st.slider("New quality", 0.0, 1.0, **self._bind_field("quality"))
            self._render_start_time("change_time")

    def _render_node_picker(self, label: str, field_name: str) -> None:
        render_node_picker(
            f"{label} ({SCENARIO_LABELS[self._plan_key]})",
            self._workspace.network,
            self._proxy,
            field_name,
            scope=self._plan_key,
            wrap=True,
        )

    def _render_start_time(self, field_name: str) -> None:
        label = "After step" if self._model.discrete_time else f"Start time{format_time_unit(self._baseline.fit)}"
        if self._baseline.continuation is not None:
            question = self._baseline.continuation.value.question
            label += f" (1 is {question.clock.format_duration(question.horizon / self._baseline.options['max_time'])})"
        st.number_input(
            label,
            0.0,
            MAX_INPUT_VALUE,
            step=1.0 if self._model.discrete_time else 0.05,
            format="%g",
            width=max(_NUMBER_INPUT_WIDTH, 7 * len(label)),
            **self._bind_field(field_name),
        )
