"""Conversion of the intervention plans to scenarios."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.spread.models.base import Model
from engine.whatif.scenario import Block, Change, Correct, Cut, Scenario
from engine.whatif.selection.heuristics import select_default_targets
from ui.features.whatif.baseline import BaselineScenario, get_baseline_topics
from ui.features.whatif.settings import (
    BASELINE_KEY,
    PLAN_KEYS,
    SCENARIO_LABELS,
    InterventionPlan,
    WhatIfSettings,
    get_default_target_count,
)
from ui.state.engine_call import EngineCall
from ui.state.workspace import Workspace


def resolve_plans(workspace: Workspace, baseline: BaselineScenario) -> dict[str, InterventionPlan]:
    """Return a copy of each plan by scenario key, with default nodes in the lists that the user has not edited."""
    settings = workspace.get_settings(WhatIfSettings)
    plan_a, plan_b = (replace(plan) for plan in settings.plans)
    blocked_nodes, correction_sources = select_default_targets(
        workspace.network, baseline.scenario, get_default_target_count(workspace)
    )
    if plan_a.blocked_nodes == settings.default_blocked_nodes:
        plan_a.blocked_nodes = blocked_nodes
    if plan_b.correction_sources == settings.default_correction_sources:
        plan_b.correction_sources = correction_sources
    return dict(zip(PLAN_KEYS, (plan_a, plan_b), strict=True))


def build_scenario_calls(workspace: Workspace, baseline: BaselineScenario) -> dict[str, EngineCall[Scenario]]:
    """Return the call of the baseline, and of each plan that differs from it, by scenario key."""
    calls = {BASELINE_KEY: baseline.scenario_call}
    for key, plan in resolve_plans(workspace, baseline).items():
        call = build_plan_call(workspace, baseline, plan, SCENARIO_LABELS[key]).assign_to(f"scenario_{key}")
        scenario = workspace.run(call)
        if scenario.interventions or scenario.sources != baseline.scenario.sources:
            calls[key] = call
    return calls


def build_plan_call(
    workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan, name: str = ""
) -> EngineCall[Scenario]:
    """Return the call that applies `plan` to the baseline. An action without nodes has no effect."""
    model = baseline.scenario.model
    continuation = baseline.continuation
    scenario_call = baseline.scenario_call
    if "seed" in plan.actions and plan.seed_nodes and not baseline.scenario.ongoing:
        scenario_call = scenario_call.call_method("replace_seeds", plan.seed_nodes)

    interventions: list[EngineCall[Any]] = []
    if "block" in plan.actions and plan.blocked_nodes:
        interventions.append(EngineCall(Block, (plan.blocked_nodes,), {"at": plan.block_time}))
    if "cut" in plan.actions and plan.cut_tails and plan.cut_heads:
        network = workspace.network_input if continuation is None else continuation.get_attribute("network")
        cut_arguments = (network, plan.cut_tails, plan.cut_heads)
        interventions.append(EngineCall(Cut.between, cut_arguments, {"at": plan.cut_time}))
    if "correct" in plan.actions and plan.correction_sources:
        interventions.append(EngineCall(Correct, (plan.correction_sources,), get_correction_options(plan, model)))
    if "change" in plan.actions and Change.get_supported_fields(model):
        interventions.append(_build_change_call(workspace, baseline, plan))
    return scenario_call.call_method("plus", *interventions, name=name)


def get_correction_options(plan: InterventionPlan, model: Model) -> dict[str, float]:
    """Return the keyword arguments of `Correct`. A signed model sets the strength itself."""
    return {"at": plan.correction_time, "strength": 1 if model.signed else plan.correction_strength}


def _build_change_call(workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan) -> EngineCall[Change]:
    supported_fields = Change.get_supported_fields(baseline.scenario.model)
    values: dict[str, object] = {}
    if "item" in supported_fields:
        topic_count = len(get_baseline_topics(workspace, baseline).names)
        values["item"] = np.eye(topic_count)[plan.topic_index % topic_count].tolist()
    if "quality" in supported_fields:
        values["quality"] = plan.quality
    return EngineCall(Change, (), values | {"at": plan.change_time})
