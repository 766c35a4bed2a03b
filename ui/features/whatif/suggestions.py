"""Searches for the nodes of a plan's action, and the scores of their results."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import engine
from engine.errors import InputError, Stopped
from engine.views.results.whatif.comparison_summary import describe_selection_score
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.runner import resolve_deadline
from engine.whatif.scenario import Block, Correct
from engine.whatif.selection.blocking import InterventionFactory, find_excluded_nodes
from engine.whatif.selection.seeds import find_excluded_seeds
from ui.components.errors import render_error
from ui.features.whatif.baseline import BaselineScenario
from ui.features.whatif.compute import build_comparison_call
from ui.features.whatif.plans import build_plan_call, get_correction_options
from ui.features.whatif.settings import Action, InterventionPlan, WhatIfSettings
from ui.state.engine_call import EngineCall, SnippetValue
from ui.state.workspace import Workspace

# The field of `InterventionPlan` that each action's search fills in.
NODE_FIELDS = {"block": "blocked_nodes", "correct": "correction_sources", "seed": "seed_nodes"}


class _Score(NamedTuple):
    text: str
    cache_key: object  # Identifies the simulation that `text` describes.


@dataclass
class _SuggestionState:
    # Both are keyed by (plan key, action).
    pending_request: tuple[str, Action] | None = None
    scores: dict[tuple[str, Action], _Score] = field(default_factory=dict)


def request_suggestion(workspace: Workspace, plan_key: str, action: Action) -> None:
    """Ask the next `apply_requested_suggestion` for this plan and action to run a search."""
    workspace.get_state(_SuggestionState).pending_request = (plan_key, action)


def apply_requested_suggestion(
    workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan, plan_key: str, action: Action
) -> None:
    """If a search was requested, run it, and write its nodes to the resolved `plan` and to the settings."""
    state = workspace.get_state(_SuggestionState)
    if state.pending_request != (plan_key, action):
        return
    try:
        nodes_call, score_call = _build_search_calls(workspace, baseline, plan, action)
        nodes = workspace.run(nodes_call)
        score = workspace.run(score_call)
    except InputError as error:
        render_error(error)
    except Stopped:
        workspace.restart_stopped_jobs()
    else:
        setattr(plan, NODE_FIELDS[action], list(nodes))
        workspace.get_settings(WhatIfSettings).set_plan_field(plan_key, NODE_FIELDS[action], list(nodes))
        workspace.mark_changed()
        cache_key = _get_plan_cache_key(workspace, baseline, plan)
        state.scores[plan_key, action] = _Score(describe_selection_score(score), cache_key)
    # Not in a `finally` block: a rerun that interrupts the search must resume it.
    state.pending_request = None


def get_suggestion_score(
    workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan, plan_key: str, action: Action
) -> str:
    """Return the score of the last search, or "" if there was none or the scenario has changed since."""
    score = workspace.get_state(_SuggestionState).scores.get((plan_key, action))
    if score is None or score.cache_key != _get_plan_cache_key(workspace, baseline, plan):
        return ""
    return score.text


def _get_plan_cache_key(workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan) -> object:
    """Return the cache key of a simulation of `plan`, or None if `plan` is invalid."""
    try:
        call = build_comparison_call(workspace, baseline, [build_plan_call(workspace, baseline, plan)])
        return workspace.get_cache_key(call)
    except InputError:
        return None


def _build_search_calls(
    workspace: Workspace, baseline: BaselineScenario, plan: InterventionPlan, action: Action
) -> tuple[EngineCall[list[str]], EngineCall[ScenarioComparison]]:
    """Return the jobs that select the nodes of `action`, given the other actions of `plan`, and that score them."""
    settings = workspace.get_settings(WhatIfSettings)
    network = workspace.network
    other_actions = [other for other in plan.actions if other != action]
    scenario_call = build_plan_call(workspace, baseline, replace(plan, actions=other_actions))
    find_excluded = find_excluded_seeds if action == "seed" else find_excluded_nodes
    k = min(settings.suggestion_count, network.n_nodes - len(find_excluded(network, workspace.run(scenario_call))))
    if k == 0:
        raise InputError(
            "Every node is already a source, blocked or a correction source, so there is none left to suggest.",
            code="no_selectable_nodes",
        )

    # The comparison takes its deadline from the baseline, so the search must use the same one.
    deadline = resolve_deadline(network, baseline.scenario, baseline.options["max_time"])
    options = baseline.options | {"max_time": deadline}
    if action != "seed":
        options["action"] = _build_intervention_factory(baseline, plan, action)
    select_nodes = engine.choose_seeds if action == "seed" else engine.choose_against
    score_nodes = engine.score_seeds if action == "seed" else engine.score_against
    arguments = (workspace.network_input, scenario_call)
    nodes_call = EngineCall(select_nodes, arguments, {"k": k, **options}, label="Searching for nodes")
    score_call = EngineCall(
        score_nodes, (*arguments, nodes_call), {"runs": settings.run_count, **options}, label="Scoring the nodes"
    )
    return nodes_call, score_call


def _build_intervention_factory(
    baseline: BaselineScenario, plan: InterventionPlan, action: Action
) -> EngineCall[InterventionFactory]:
    if action == "block":
        return EngineCall(partial, (SnippetValue(Block, "engine.Block"),), {"at": plan.block_time})
    options = get_correction_options(plan, baseline.scenario.model)
    return EngineCall(partial, (SnippetValue(Correct, "engine.Correct"),), options)
