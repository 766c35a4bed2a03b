"""Validation of the arguments that describe a snapshot, and their conversion to network indices."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.labels import DeferredText, LabelFormatter
from engine.data.network import Network
from engine.data.node_arguments import parse_node_ids
from engine.data.time_scale import TimeLike
from engine.errors import Argument, InputError, ParameterName
from engine.formatting import format_count, format_list, quote_text
from engine.parameters import Parameter, validate_integer
from engine.source.assumption import assume_equal_rates, assume_model_rates
from engine.source.components import Snapshot
from engine.source.earlier_links import choose_cutoff, restrict_model
from engine.source.estimate import EstimateNote
from engine.source.known_times import parse_unscaled_time
from engine.source.latent_nodes import select_latent_nodes
from engine.source.locators.base import Locator
from engine.spread.models.base import Model

KnownTimes = Mapping[Any, Any] | pd.Series

MAX_SOURCE_COUNT = 6
OBSERVED_FRACTION = Parameter(
    "Observed fraction",
    "The fraction of all infections that the snapshot contains. Below 1, the source may be an unobserved node.",
    low=0.05,
    high=1,
)
_AGE = Parameter("Item age", "The time from the first infection to the snapshot.", low=0)


class Evidence(NamedTuple):
    snapshot: Snapshot
    model_description: str
    earliest_ids: tuple[str, ...]
    unknown_ids: tuple[str, ...]
    notes: tuple[EstimateNote, ...]


def parse_evidence(
    network: Network,
    infected: Iterable[object],
    model: Model | None,
    locator: Locator,
    rng: np.random.Generator,
    *,
    seen: float,
    times: KnownTimes | None,
    age: float | None,
    before: TimeLike | None,
    suspects: Iterable[object] | None = None,
    n_sources: int = 1,
) -> Evidence:
    """Validate the arguments of `locate`, and build the snapshot that `locator` receives."""
    _validate_model(model)
    OBSERVED_FRACTION.validate("seen", seen)
    if age is not None:
        _AGE.validate("age", age)
    uses_latent_nodes = seen < 1 and locator.handles_evidence

    nodes, unknown_ids = _resolve_nodes(network, "infected", infected, "infected node")
    notes = _build_unknown_notes(unknown_ids, "infected node")
    source_count = validate_integer("n_sources", n_sources, low=1, high=min(MAX_SOURCE_COUNT, len(nodes)))
    node_times = None
    earliest_ids: tuple[str, ...] = ()
    if times is not None:
        node_times, earliest_ids = _parse_times(network, times, {*network.ids_of(nodes), *unknown_ids})
    suspect_mask = None
    if suspects is not None:
        suspect_nodes, unknown_suspects = _resolve_nodes(network, "suspects", suspects, "suspect")
        suspect_mask = np.isin(np.arange(network.n_nodes), suspect_nodes)
        notes += _build_unknown_notes(unknown_suspects, "suspect")
        uninfected_count = len(np.setdiff1d(suspect_nodes, nodes))
        if uninfected_count and not uses_latent_nodes:
            text = f"Ruled out {format_count(uninfected_count, 'suspect')} that the snapshot does not list as infected."
            notes += (EstimateNote("uninfected_suspects", text),)

    cutoff = choose_cutoff(network, nodes, before)
    subnetwork = network.restrict_links(cutoff.time)
    model = restrict_model(model, network, subnetwork)
    if locator.uses_model:
        assumption = assume_model_rates(subnetwork, nodes, model, age)
    else:
        assumption = assume_equal_rates(subnetwork)
    snapshot = Snapshot(
        network=subnetwork,
        rates=assumption.rates,
        infected=rng.permutation(nodes),
        source_count=source_count,
        times=node_times if earliest_ids else None,
        suspect_mask=suspect_mask,
    )
    if uses_latent_nodes:
        latent_nodes = select_latent_nodes(subnetwork, assumption.rates, nodes, seen, suspect_mask)
        snapshot = replace(snapshot, observed_fraction=float(seen), latent_nodes=rng.permutation(latent_nodes))
    if snapshot.allowed_count < source_count:
        raise InputError(
            "Too few of the suspects can be a source: the others are not infected, or another node was seen earlier. "
            "Add to ",
            ParameterName("suspects"),
            ", or use the posterior with ",
            ParameterName("seen", OBSERVED_FRACTION.label),
            " below 1.",
            code="too_few_suspects",
        )
    return Evidence(snapshot, assumption.description, earliest_ids, unknown_ids, notes + cutoff.notes)


def _validate_model(model: object) -> None:
    if not (model is None or isinstance(model, Model)):
        raise InputError(
            ParameterName("model"),
            f" must be a spreading model such as SI(); got {model!r}. Select a locator with ",
            Argument("method"),
            ".",
            code="invalid_model",
        )


def _resolve_nodes(network: Network, name: str, nodes: object, role: str) -> tuple[IntArray, tuple[str, ...]]:
    """Return the distinct indices of the ids in the argument `name`, and the ids that are not in `network`.

    Raises an `InputError` unless at least one id is in `network`.
    """
    ids = parse_node_ids(name, nodes)
    if not ids:
        raise InputError(f"There are no {role}s. Give the id of at least one.", code="no_nodes", parameters=[name])
    indices = network.get_indices(ids)
    if (indices < 0).all():
        network.require_indices(ids, role)  # raises an error that shows example ids
    unknown_ids = {str(ids[position]) for position in np.flatnonzero(indices < 0)}
    return np.unique(indices[indices >= 0]), tuple(sorted(unknown_ids))


def _build_unknown_notes(unknown_ids: tuple[str, ...], role: str) -> tuple[EstimateNote, ...]:
    if not unknown_ids:
        return ()
    return (EstimateNote("unknown_ids", DeferredText(partial(_describe_unknown_ids, unknown_ids, role))),)


def _describe_unknown_ids(unknown_ids: tuple[str, ...], role: str, formatter: LabelFormatter) -> str:
    ids = formatter.format_text(f"id {format_list([quote_text(node) for node in unknown_ids])}", "such id")
    count = format_count(len(unknown_ids), role)
    return f"Left out {count}: the network has no {ids}. The source may be outside the network."


def _parse_times(network: Network, times: KnownTimes, infected_ids: set[str]) -> tuple[FloatArray, tuple[str, ...]]:
    """Return a time or NaN for each node of `network`, and the ids with the earliest time, including unknown ids."""
    if not isinstance(times, Mapping | pd.Series):
        raise InputError(
            ParameterName("times"), " must map ids to times, such as {'ana': 3, 'ben': 5}.", code="invalid_times"
        )
    raw_times = {str(node): time for node, time in times.items()}
    uninfected_ids = [quote_text(node) for node in raw_times if node not in infected_ids]
    if uninfected_ids:
        raise InputError(
            f"There is a time for {format_list(uninfected_ids)}, but no such infected node. Add it, or drop its time.",
            code="time_for_uninfected_node",
            parameters=["times"],
        )
    parsed_times = {node: _parse_node_time(node, time) for node, time in raw_times.items()}
    if len({isinstance(time, Real) for time in raw_times.values()}) > 1:
        raise InputError(
            "Some times are dates and some are numbers. Give them all in one form.",
            code="mixed_time_types",
            parameters=["times"],
        )
    indices = network.get_indices(parsed_times)
    values = np.array(list(parsed_times.values()), np.float64)
    node_times = np.full(network.n_nodes, np.nan)
    node_times[indices[indices >= 0]] = values[indices >= 0]
    earliest_time = values.min(initial=math.inf)
    return node_times, tuple(sorted(node for node, time in parsed_times.items() if time == earliest_time))


def _parse_node_time(node: str, value: object) -> float:
    try:
        time = parse_unscaled_time("time", value)
    except InputError:
        time = math.nan
    if not math.isfinite(time):
        raise InputError(
            f"The time of {quote_text(node)} must be a finite number or an unambiguous date; got {value!r}.",
            code="invalid_node_time",
            parameters=["times"],
            values={"node": node},
        )
    return time
