"""Conversion of a scenario's interventions to the stages of a simulation kernel."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import BoolArray
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.formatting import quote_text
from engine.spread.kernels.stages import Stages
from engine.spread.models.base import Model
from engine.whatif.scenario import Block, Change, Correct, Cut, Scenario


def build_stages(network: Network, scenario: Scenario) -> tuple[list[Model], Stages]:
    """Return the model and the open arcs of each stage. A stage starts at time 0 and at each Block, Cut or Change."""
    arcs = network.arcs
    interventions = [intervention for intervention in scenario.interventions if not isinstance(intervention, Correct)]
    start_times = sorted({0.0, *(intervention.at for intervention in interventions)})

    model = scenario.model
    is_open = ~_build_node_mask(network, scenario.inactive_sources, "source")[arcs.tails]
    stage_models = []
    open_arcs = np.empty((len(start_times), len(arcs.heads)), bool)
    for stage_index, start_time in enumerate(start_times):
        for intervention in interventions:
            if intervention.at != start_time:
                continue
            match intervention:
                case Block():
                    is_blocked = _build_node_mask(network, intervention.nodes, "blocked node")
                    is_open &= ~(is_blocked[arcs.tails] | is_blocked[arcs.heads])
                case Cut():
                    # A link that was made after the cutoff is absent already.
                    is_required = scenario.cutoff is None or not network.is_derived
                    cut_links = [_find_link_index(network, pair, is_required) for pair in intervention.links]
                    is_open &= ~np.isin(arcs.link_indices, cut_links)
                case Change():
                    model = intervention.apply_to(model)
        stage_models.append(model)
        open_arcs[stage_index] = is_open

    end_times = np.array([*start_times[1:], np.inf])
    return stage_models, Stages(end_times, open_arcs, _get_correction_strength(scenario))


def _build_node_mask(network: Network, nodes: Sequence[object], role: str) -> BoolArray:
    mask = np.zeros(network.n_nodes, bool)
    mask[network.require_indices(nodes, role)] = True
    return mask


def _find_link_index(network: Network, pair: Sequence[object], is_required: bool) -> int:
    """Return the index of the link `pair`, or -1 if it is absent and not `is_required`."""
    endpoints = network.require_indices(pair, "link endpoint")
    if len(endpoints) != 2:
        raise InputError(
            "Each entry of ",
            ParameterName("links"),
            f" must be a pair of ids, such as ('a', 'b'); got {pair!r}.",
            code="invalid_link",
        )
    tail, head = endpoints if network.directed else sorted(endpoints)
    # Links are sorted by tail and then by head.
    start, stop = np.searchsorted(network.links.tails, [tail, tail + 1])
    heads = network.links.heads[start:stop]
    if head not in heads:
        if not is_required:
            return -1
        tail_id, head_id = map(quote_text, network.ids_of(endpoints))
        raise InputError(
            f"There is no link from {tail_id} to {head_id}. Check its endpoints and its direction.",
            code="unknown_link",
            parameters=["links"],
        )
    return int(start + np.searchsorted(heads, head))


def _get_correction_strength(scenario: Scenario) -> float | None:
    """Return the strength of the competing cascade, or None if there is none or the model is signed."""
    strengths = {float(correction.strength) for correction in scenario.get_interventions(Correct)}
    if scenario.model.signed:
        if strengths - {1}:
            raise InputError(
                ParameterName("strength"),
                f" must be 1, because {scenario.model.title} sets the strength of each opinion.",
                code="unsupported_correction_strength",
            )
        return None
    if len(strengths) > 1:
        raise InputError(
            "The corrections of a scenario spread as one cascade, so they must have the same ",
            ParameterName("strength"),
            f"; got {sorted(strengths)}.",
            code="conflicting_correction_strengths",
        )
    return strengths.pop() if strengths else None
