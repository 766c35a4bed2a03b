"""Graph scenes of one scenario in a `ScenarioComparison`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.views.palette import ACCENT, INFECTED, INHIBITED, OTHER
from engine.views.scene import Coloring, NodeGroup, Scene
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.scenario import Scenario

_REACHED = NodeGroup("Reached in some runs", INFECTED)
_SOURCES = NodeGroup("Source", INHIBITED, "diamond")
_ONGOING_SOURCES = NodeGroup("Reached before", INHIBITED, "diamond")
_BLOCKED = NodeGroup("Blocked", OTHER, "cross")
_CORRECTION_SOURCES = NodeGroup("Correction source", ACCENT, "triangle")
# An ongoing cascade can have many sources, which at full intensity would hide the other nodes.
_ONGOING_SOURCE_INTENSITY = 0.05
_PROBABILITY_LABELS = {"reach": "Probability of being reached", "positive": "Probability of a positive opinion"}


def build_probability_scene(comparison: ScenarioComparison, index: int) -> Scene:
    """Return a scene of each node's probability of counting toward the goal, in the scenario at `index`."""
    scenario = comparison.scenarios[index]
    runs = comparison.runs[index]
    probabilities = runs.infection_counts / len(runs.sizes)
    source_group = _ONGOING_SOURCES if scenario.ongoing else _SOURCES
    nodes_by_group = {source_group: scenario.sources} | _get_targets_by_group(scenario)
    marked = _build_coloring(runs.network, nodes_by_group)
    is_marked = marked.group_indices >= 0

    # Group 0 is `_REACHED`, and the marked groups follow it.
    group_indices = np.where(is_marked, marked.group_indices + 1, np.where(probabilities > 0, 0, -1))
    intensities = np.where(is_marked, 1.0, probabilities)
    if scenario.ongoing:
        intensities[marked.group_indices == 0] = _ONGOING_SOURCE_INTENSITY
    label = _PROBABILITY_LABELS[comparison.goal]
    coloring = Coloring([_REACHED, *marked.groups], group_indices, intensities, label)
    return Scene(highlight=coloring, measures={label: probabilities})


def build_typical_run_scene(comparison: ScenarioComparison, index: int) -> Scene:
    """Return a scene that plays the run with the median outcome, of the scenario at `index`."""
    coloring = _build_coloring(comparison.runs[index].network, _get_targets_by_group(comparison.scenarios[index]))
    return Scene(highlight=coloring, cascade=_drop_corrected_nodes(comparison.typical_run(index)), autoplay=True)


def _get_targets_by_group(scenario: Scenario) -> dict[NodeGroup, Iterable[object]]:
    return {_BLOCKED: scenario.blocked_nodes, _CORRECTION_SOURCES: scenario.correction_sources}


def _build_coloring(network: Network, nodes_by_group: Mapping[NodeGroup, Iterable[object]]) -> Coloring:
    """Omit empty groups. A node that is in several groups is assigned to the last."""
    groups: list[NodeGroup] = []
    group_indices = np.full(network.n_nodes, -1)
    for group, node_ids in nodes_by_group.items():
        nodes = network.require_indices(node_ids)
        if len(nodes):
            group_indices[nodes] = len(groups)
            groups.append(group)
    return Coloring(groups, group_indices)


def _drop_corrected_nodes(cascade: Cascade) -> Cascade | None:
    """Remove the nodes that adopted a correction, which an unsigned model records as negative. None if none remain."""
    keep_mask = (cascade.opinions > 0) | cascade.signed
    if not keep_mask.any():
        return None
    return replace(
        cascade,
        nodes=cascade.nodes[keep_mask],
        times=cascade.times[keep_mask],
        parents=cascade.parents[keep_mask],
        opinions=cascade.opinions[keep_mask],
    )
