"""The infected nodes that the Source page locates, and the further evidence about them."""

import hashlib
import json
import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import engine
from engine.data.cascade import SOURCE
from engine.io.readers.node_lists import read_node_list
from engine.source.earlier_links import get_cutoff_time
from engine.source.evidence import MAX_SOURCE_COUNT
from engine.source.known_times import read_known_times
from engine.spread.models.base import Model
from ui.features.cascade.compute import build_model_call, build_run_call
from ui.features.cascade.settings import CascadeSettings
from ui.features.source.settings import NODE_LIST, OBSERVED, SIMULATED, InputMode, SnapshotSettings
from ui.state.engine_call import EngineCall, Expression, SnippetValue
from ui.state.observed import (
    ObservedCascadeSettings,
    build_observed_call,
    get_observed_selection,
    has_observed_cascades,
)
from ui.state.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class SnapshotInput:
    """The arguments of `locate` that the settings describe, and the true sources if they are known."""

    input_mode: InputMode
    infected: list[str]
    infected_input: Expression[list[str]]
    adopters_input: Expression[list[str]]  # `infected`, and an observed cascade's nodes outside the network
    model_input: Expression[Model]
    identity: object  # JSON that is equal for the same set of nodes, or for any time of the same cascade
    arguments: dict[str, Any] = field(default_factory=dict)  # keyword arguments; a value may be an expression
    true_sources: tuple[str, ...] = ()
    start_time: float | None = None  # of an observed cascade
    earliest_ids: tuple[str, ...] = ()  # the nodes with the earliest known time
    later_ids: tuple[str, ...] = ()  # the nodes that the times rule out, unless that would reveal the true source
    outside_count: int = 0  # the nodes of an observed cascade that are not in the network
    has_stale_evidence: bool = False  # suspects or times were entered for another snapshot, and are not in `arguments`

    @property
    def true_source_label(self) -> str:
        return "First poster" if self.input_mode == OBSERVED else "True source"


def list_input_modes(workspace: Workspace) -> tuple[InputMode, ...]:
    return (SIMULATED, NODE_LIST, OBSERVED) if has_observed_cascades(workspace) else (SIMULATED, NODE_LIST)


def get_input_mode(workspace: Workspace) -> InputMode:
    """Return the selected input mode if it is available, and otherwise the one that matches the Cascade page."""
    selected_mode = workspace.get_settings(SnapshotSettings).input_mode
    if selected_mode is not None and selected_mode in list_input_modes(workspace):
        return selected_mode
    return "observed" if workspace.get_settings(ObservedCascadeSettings).show_observed else "simulated"


def get_source_count(workspace: Workspace) -> int:
    """Return the selected number of sources. The default is that of the simulated cascade, or else 1."""
    selected_count = workspace.get_settings(SnapshotSettings).n_sources
    if selected_count is not None:
        return selected_count
    if get_input_mode(workspace) != SIMULATED:
        return 1
    sources = workspace.get_settings(CascadeSettings).get_simulation_arguments()["sources"]
    return min(max(len(sources), 1), MAX_SOURCE_COUNT)


def uses_cascade_model(workspace: Workspace) -> bool:
    """Return whether the locators assume the model of the Cascade page rather than SI."""
    return get_input_mode(workspace) == SIMULATED or workspace.get_settings(SnapshotSettings).use_cascade_model


def build_snapshot(workspace: Workspace) -> SnapshotInput:
    """Return the snapshot that the settings describe. Arguments that have their default value are omitted."""
    settings = workspace.get_settings(SnapshotSettings)
    input_mode = get_input_mode(workspace)
    builders = {SIMULATED: _build_simulated, NODE_LIST: _build_node_list, OBSERVED: _build_observed}
    snapshot = builders[input_mode](workspace, settings)
    arguments = dict(snapshot.arguments)
    if settings.observed_fraction < 1:
        arguments["seen"] = settings.observed_fraction

    times_text = "" if input_mode == OBSERVED else settings.known_times_text.strip()
    if _bind_evidence(settings, snapshot):
        if times_text:
            arguments["times"] = read_known_times(workspace.network, times_text)
            snapshot = _add_time_order(snapshot, arguments["times"])
        if settings.suspects:
            arguments["suspects"] = list(settings.suspects)
    elif settings.suspects or times_text:
        snapshot = replace(snapshot, has_stale_evidence=True)

    source_count = get_source_count(workspace)
    if source_count > 1:
        arguments["n_sources"] = source_count
    snapshot = replace(snapshot, arguments=arguments)
    if input_mode == SIMULATED and settings.observed_fraction < 1:
        return _hide_infections(workspace, snapshot, settings.observed_fraction)
    return snapshot


def _add_time_order(snapshot: SnapshotInput, times: dict[str, float]) -> SnapshotInput:
    earliest_time = min(times.values(), default=0.0)
    return replace(
        snapshot,
        earliest_ids=tuple(sorted(node for node, time in times.items() if time == earliest_time)),
        later_ids=tuple(node for node, time in times.items() if time > earliest_time),
    )


def _hide_infections(workspace: Workspace, snapshot: SnapshotInput, observed_fraction: float) -> SnapshotInput:
    """Keep each infected node with probability `observed_fraction`, and every node that has a known time."""
    network = workspace.network
    # One fixed draw per node, so that a node stays hidden when the snapshot grows.
    draws = np.random.default_rng(0).random(network.n_nodes)[network.get_indices(snapshot.infected)]
    times = snapshot.arguments.get("times", {})
    observed = [
        node for node, draw in zip(snapshot.infected, draws, strict=True) if draw < observed_fraction or node in times
    ]
    return replace(snapshot, infected=observed, infected_input=_build_literal_input(observed))


def _bind_evidence(settings: SnapshotSettings, snapshot: SnapshotInput) -> bool:
    """Record that newly entered suspects and times belong to `snapshot`, and return whether the current ones do."""
    if not (settings.suspects or settings.known_times_text):
        settings.reuse_evidence()
        return True
    if not snapshot.infected:
        return True
    evidence_digest = _compute_digest([settings.suspects, settings.known_times_text])
    snapshot_digest = _compute_digest([snapshot.input_mode, snapshot.identity])
    if settings.evidence_digest != evidence_digest:
        settings.evidence_digest = evidence_digest
        settings.snapshot_digest = snapshot_digest
    return settings.snapshot_digest == snapshot_digest


def _compute_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _build_simulated(workspace: Workspace, settings: SnapshotSettings) -> SnapshotInput:
    run_call = build_run_call(workspace)
    cascade = workspace.run(run_call)
    time = float(cascade.times[min(settings.infected_count, len(cascade)) - 1])
    arguments = {} if cascade.discrete_time else {"age": time}
    if workspace.network.link_history is not None:
        arguments["before"] = math.inf  # the cascade was simulated on all links
    infected_input = run_call.call_method("until", time).get_attribute("infected").assign_to("infected")
    return SnapshotInput(
        input_mode=SIMULATED,
        infected=cascade.until(time).infected,
        infected_input=infected_input,
        adopters_input=infected_input,
        model_input=_build_model_input(workspace),
        identity=cascade.infected,
        arguments=arguments,
        true_sources=tuple(cascade.sources),
    )


def _build_node_list(workspace: Workspace, settings: SnapshotSettings) -> SnapshotInput:
    cascades = workspace.dataset.cascades
    infected = read_node_list(workspace.network, settings.node_list_text, () if cascades is None else cascades.node_ids)
    return SnapshotInput(
        input_mode=NODE_LIST,
        infected=infected,
        infected_input=_build_literal_input(infected),
        adopters_input=_build_literal_input(infected),
        model_input=_build_model_input(workspace),
        identity=sorted(infected),
    )


def _build_observed(workspace: Workspace, settings: SnapshotSettings) -> SnapshotInput:
    run_call = build_observed_call(workspace)
    cascade = workspace.run(run_call)
    infected_input = run_call.get_attribute("infected").assign_to("infected")
    cascades_input, name = get_observed_selection(workspace)
    cascades = workspace.run(cascades_input)
    adopters = np.array(cascades.list_adopters(name), object)
    first_row = cascades.indptr[cascades.get_index(name)]
    is_first = cascades.parents[first_row : first_row + len(adopters)] == SOURCE
    # Times that single out the first poster are the answer, so the methods run without them.
    are_times_evidence = settings.use_times and is_first.sum() > 1
    arguments: dict[str, Any] = {}
    if are_times_evidence:
        arguments["times"] = EngineCall(dict, (EngineCall(zip, (infected_input, run_call.get_attribute("times"))),))
    cutoff_time = get_cutoff_time(cascade)
    if cutoff_time is not None:
        arguments["before"] = cutoff_time
    return SnapshotInput(
        input_mode=OBSERVED,
        infected=cascade.infected,
        infected_input=infected_input,
        adopters_input=cascades_input.call_method("list_adopters", name).assign_to("adopters"),
        model_input=_build_model_input(workspace),
        identity=dict(zip(cascade.infected, cascade.times.tolist(), strict=True)),
        arguments=arguments,
        true_sources=tuple(adopters[is_first]),
        start_time=float(cascades.times[first_row]),
        earliest_ids=tuple(adopters[is_first]) if settings.use_times else (),
        later_ids=tuple(adopters[~is_first]) if are_times_evidence else (),
        outside_count=cascade.outside,
    )


def _build_literal_input(infected: list[str]) -> Expression[list[str]]:
    return SnippetValue(infected, "infected", setup=(f"infected = {infected!r}",))


def _build_model_input(workspace: Workspace) -> Expression[Model]:
    if uses_cascade_model(workspace):
        return build_model_call(workspace)
    return EngineCall(engine.SI, variable="model")
