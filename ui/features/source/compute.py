"""The source estimates for the selected snapshot."""

from dataclasses import replace
from typing import Any, NamedTuple

import engine
from engine.data.cascade import Cascade
from engine.errors import InputError
from engine.source.estimate import SourceEstimate
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS
from engine.views.results.source.estimate import EstimatesByMethod
from ui.features.source.learned import LearnedResult, prepare_learned_call
from ui.features.source.settings import OBSERVED, SourceSettings
from ui.features.source.snapshot import SnapshotInput, uses_cascade_model
from ui.state.engine_call import EngineCall
from ui.state.workspace import Workspace

_EVIDENCE_ARGUMENTS = ("times", "suspects")
_OUTSIDE_NETWORK_CODES = ("unknown_node", "too_few_suspects")
_TREE_ARGUMENTS = ("seen", "times", "age", "before")


class SourceResults(NamedTuple):
    call: EngineCall[SourceEstimate]
    estimate: SourceEstimate  # the result of `call`, which has all the evidence
    comparison: EstimatesByMethod
    is_evidence_withheld: bool  # the model-based methods of `comparison` ran without the times and the suspects
    fallback_reason: str  # why a real snapshot gets only a ranking; empty if it gets probabilities


def compute_source_results(workspace: Workspace, snapshot: SnapshotInput) -> SourceResults:
    """Run the selected methods. They are compared without times and suspects if those determine the source.

    Unless the Cascade page's model is assumed, the learned locator answers wherever the history allows.
    """
    settings = workspace.get_settings(SourceSettings)
    learned = LearnedResult() if uses_cascade_model(workspace) else prepare_learned_call(workspace, snapshot)
    call: EngineCall[Any] = learned.call or _build_locate_call(workspace, snapshot, settings.primary_method)
    estimate = workspace.run(call)
    comparison = {estimate.method: estimate}
    is_evidence_withheld = _is_true_source_timed(snapshot) or estimate.predetermined
    label_suffix = ""
    if is_evidence_withheld:
        arguments = {name: value for name, value in snapshot.arguments.items() if name not in _EVIDENCE_ARGUMENTS}
        snapshot = replace(snapshot, arguments=arguments)
        label_suffix = " (links only)"
    for method in settings.methods:
        try:
            comparison[method] = workspace.run(_build_locate_call(workspace, snapshot, method, label_suffix))
        except InputError as error:
            # The learned locator also answers if every adopter, or every suspect, is outside the network.
            if learned.call is None or error.code not in _OUTSIDE_NETWORK_CODES:
                raise
    return SourceResults(call, estimate, comparison, is_evidence_withheld, learned.fallback_reason)


def _is_true_source_timed(snapshot: SnapshotInput) -> bool:
    if "times" not in snapshot.arguments:
        return False
    timed_ids = snapshot.infected if snapshot.input_mode == OBSERVED else snapshot.arguments["times"]
    return not set(snapshot.true_sources).isdisjoint(timed_ids)


def _build_locate_call(
    workspace: Workspace, snapshot: SnapshotInput, method: str, label_suffix: str = ""
) -> EngineCall[SourceEstimate]:
    settings = workspace.get_settings(SourceSettings)
    arguments = dict(snapshot.arguments)
    if method != DEFAULT_LOCATOR:
        arguments["method"] = method
    if settings.effort != 1 and "effort" in LOCATORS[method].get_parameters():
        arguments["effort"] = settings.effort
    return EngineCall(
        engine.locate,
        (workspace.network_input, snapshot.infected_input, snapshot.model_input),
        arguments,
        variable="estimate",
        label=f"Locating the source: {LOCATORS[method].title}{label_suffix}",
    )


def compute_infection_tree(workspace: Workspace, snapshot: SnapshotInput, suspect: str) -> Cascade:
    call = EngineCall(
        engine.likeliest_tree,
        (workspace.network_input, snapshot.infected_input, suspect, snapshot.model_input),
        {name: value for name, value in snapshot.arguments.items() if name in _TREE_ARGUMENTS},
        label="Reconstructing the infection tree",
    )
    return workspace.run(call)
