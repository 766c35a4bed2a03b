"""Conversion of model parameters to arrays with one value for each arc or node."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.data.node_arguments import align_node_rows
from engine.errors import InputError

type _Element = Literal["link", "node"]


@dataclass(frozen=True, eq=False, repr=False)
class LearnedValues:
    """Parameter values that are bound to one network.

    Attributes
    ----------
    fingerprint : str
        The fingerprint of that network.
    values : ndarray
        One value for each of its arcs, or for each of its nodes.
    """

    fingerprint: str
    values: FloatArray

    def __repr__(self) -> str:
        return f"<{len(self.values):,} learned values>"


type ParameterValue = float | str | LearnedValues | Mapping[Any, float] | FloatArray


def compute_weight_fractions(network: Network) -> FloatArray:
    """Return each arc's weight divided by the total weight into its head."""
    arcs = network.arcs
    return arcs.weights / np.bincount(arcs.heads, arcs.weights, network.n_nodes)[arcs.heads]


def resolve_arc_values(network: Network, value: ParameterValue) -> FloatArray:
    """Return one value for each arc of `network`.

    `value` is a number, "weighted", `LearnedValues`, a mapping from `(tail id, head id)`, or a sequence in link order.
    """
    arcs = network.arcs
    if isinstance(value, str):
        return compute_weight_fractions(network)
    if isinstance(value, Mapping) or (isinstance(value, pd.Series) and _is_indexed_by_link(value)):
        link_values = {tuple(map(str, link)): number for link, number in value.items() if isinstance(link, tuple)}
        if not network.directed:
            link_values = {link[::-1]: number for link, number in link_values.items()} | link_values
        endpoints = zip(network.ids_of(arcs.tails), network.ids_of(arcs.heads), strict=True)
        return _look_up_values(link_values, endpoints, "link")
    if isinstance(value, LearnedValues | Real):
        return _broadcast_value(network, value, len(arcs.heads))
    return _validate_values(value, network.n_edges, "link")[arcs.link_indices]


def resolve_node_values(network: Network, value: ParameterValue) -> FloatArray | None:
    """Return one value for each node of `network`, or None if `value` is "uniform".

    Otherwise `value` is a number, `LearnedValues`, a mapping from id, or a sequence in the order of `network.ids`.
    """
    if isinstance(value, str):
        return None
    if isinstance(value, pd.Series):
        value = value.to_numpy()[align_node_rows(network, value.index, "A model parameter")]
    if isinstance(value, Mapping):
        return _look_up_values({str(node): number for node, number in value.items()}, network.ids, "node")
    if isinstance(value, LearnedValues | Real):
        return _broadcast_value(network, value, network.n_nodes)
    return _validate_values(value, network.n_nodes, "node")


def _is_indexed_by_link(series: "pd.Series[Any]") -> bool:
    return len(series) > 0 and isinstance(series.index[0], tuple)


def _broadcast_value(network: Network, value: Real | LearnedValues, count: int) -> FloatArray:
    if isinstance(value, LearnedValues):
        network.validate_fingerprint(value.fingerprint, "The learned weights")
        return np.array(value.values, np.float64)
    return np.full(count, value, np.float64)


def _look_up_values(mapping: dict[Any, float], keys: Iterable[Any], element: _Element) -> FloatArray:
    try:
        values = [mapping[key] for key in keys]
    except KeyError as error:
        raise InputError(
            f"A model parameter has no value for the {element} {error}. Provide one for each {element}.",
            code="missing_parameter_value",
        ) from None
    return _validate_values(values, len(values), element)


def _validate_values(values: Any, count: int, element: _Element) -> FloatArray:
    with suppress(TypeError, ValueError):
        array = np.array(values, np.float64)
        if array.shape == (count,) and ((array >= 0) & (array <= 1)).all():
            return array
    raise InputError(
        f"A model parameter must be one number from 0 to 1, or one for each of the {count:,} {element}s.",
        code="invalid_parameter_values",
        values={"expected_count": count},
    )
