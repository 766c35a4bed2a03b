"""Restriction of a derived network to the links that existed when a cascade started.

A cascade's own reposts link its author to each of its other nodes, so they would leak the source. So would
links that were inferred from its times.
"""

import math
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import IntArray
from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.source.estimate import EstimateNote
from engine.source.known_times import parse_unscaled_time
from engine.spread.models.base import Model
from engine.spread.parameter_arrays import LearnedValues, resolve_arc_values

_NO_MATCH_NOTE = EstimateNote(
    "no_matching_cascade",
    "The links come from the cascades, and the infected nodes match none of them, so no link was left out. "
    "If the data holds this item's own cascade, the result is overconfident.",
)


class LinkCutoff(NamedTuple):
    time: float  # infinite if all links may be used
    notes: tuple[EstimateNote, ...] = ()


def get_cutoff_time(cascade: Cascade) -> float | None:
    """Return the start of an observed `cascade` on the scale of its network's link times.

    Returns None if the links have no times, or if the two scales cannot be compared.
    """
    history = cascade.network.link_history
    if history is None or history.clock.kind != cascade.clock.kind:
        return None
    if history.clock == cascade.clock:
        return float(cascade.times[0])
    return float(cascade.times[0]) * history.clock.ticks_per_second / cascade.clock.ticks_per_second


def choose_cutoff(network: Network, infected: IntArray, before: object) -> LinkCutoff:
    """Return `before` or, if it is None, the earliest start of the logged cascades that match `infected`."""
    history = network.link_history
    if history is None:
        if before is not None:
            parse_unscaled_time("before", before)
        return LinkCutoff(math.inf)
    if before is not None:
        return LinkCutoff(history.clock.parse_time("before", before))
    start_times = history.find_start_times(infected)
    if (start_times >= history.cutoff_time).any():  # the caller has already removed that cascade's links
        return LinkCutoff(math.inf)
    if not len(start_times):
        return LinkCutoff(math.inf, (_NO_MATCH_NOTE,) if math.isinf(history.cutoff_time) else ())
    if len(start_times) == 1:
        return LinkCutoff(float(start_times[0]))
    text = f"The infected nodes match {len(start_times):,} cascades, so links end before the earliest one."
    return LinkCutoff(float(start_times.min()), (EstimateNote("several_matching_cascades", text),))


def restrict_model(model: Model | None, network: Network, subnetwork: Network) -> Model | None:
    """Return `model`, which was built for `network`, with its inputs and per-link values mapped to `subnetwork`."""
    if model is None or subnetwork is network:
        return model
    model = model.detach_inputs(network)
    changes: dict[str, Any] = {}
    for name in model.strength_parameters:
        value = getattr(model, name)
        if not isinstance(value, Real | str):
            values = pd.Series(resolve_arc_values(network, value), _encode_arcs(network))
            # An inferred network's earlier links are not a subset of its links. The others get the mean value.
            values = values.reindex(_encode_arcs(subnetwork), fill_value=values.mean() if len(values) else 0.0)
            changes[name] = LearnedValues(subnetwork.fingerprint, np.asarray(values, np.float64))
    return replace(model, **changes)


def _encode_arcs(network: Network) -> IntArray:
    """Return one integer key per arc."""
    return network.arcs.tails.astype(np.int64) * network.n_nodes + network.arcs.heads
