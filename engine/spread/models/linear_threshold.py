"""The linear threshold (LT) model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.spread.kernels.live_arcs import LiveArcProcess
from engine.spread.kernels.opinion_arrays import RULE_LT
from engine.spread.kernels.opinion_steps import OpinionProcess
from engine.spread.kernels.process import Process
from engine.spread.kernels.reverse_arcs import reverse_arcs
from engine.spread.kernels.stages import Stages
from engine.spread.models.base import Model
from engine.spread.parameter_arrays import ParameterValue, resolve_arc_values, resolve_node_values
from engine.spread.parameter_fields import declare_arc_parameter, declare_slope, declare_threshold

_TOLERANCE = 1e-9
_MAX_SLOPE = 1e3 / _TOLERANCE  # Saturates the sigmoid at `_TOLERANCE` from the threshold.


@dataclass(frozen=True, eq=False)
class LinearThreshold(Model):
    """The linear threshold model: a node is activated when the weight of its active in-neighbors reaches its threshold.

    Parameters
    ----------
    weights : float, "weighted", mapping or sequence, default "weighted"
        The weight of one in-neighbor. Its forms are those of `IndependentCascade.p`.
    threshold : float, "uniform", mapping or sequence, default "uniform"
        "uniform" draws each node's threshold in each run. A mapping from id, or a sequence in the order of
        `network.ids`, gives one value for each node.
    slope : float, default inf
        A finite value replaces the step at the threshold with a sigmoid of this slope.

    References
    ----------
    Kempe, Kleinberg and Tardos, KDD 2003.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.LinearThreshold(threshold=0.6), ["0", "2"]).infected
    ['0', '2', '1']
    """

    key = "linear_threshold"
    title = "Linear threshold"
    summary = "A node is activated when the active fraction of its neighbors reaches its random threshold."
    display_order = 50
    strength_parameters = ("weights",)

    weights: ParameterValue = declare_arc_parameter(
        "weighted", "Influence weight", "The influence of one active neighbor.", advanced=True
    )
    threshold: ParameterValue = declare_threshold()
    slope: float = declare_slope(math.inf, allows_infinity=True)

    def compute_arc_strengths(self, network: Network) -> FloatArray:
        return resolve_arc_values(network, self.weights)

    def build_process(self, network: Network) -> Process:
        weights = self.compute_arc_strengths(network)
        if self._has_live_arc_form(network, weights):
            return LiveArcProcess.from_exclusive_arcs(network.arcs, weights, selecting_nodes=network.arcs.heads)
        return self._build_threshold_process(network, weights)

    def build_staged_process(self, network: Network, models: Sequence[Self], stages: Stages) -> Process:
        # Never the live-arc form: only thresholds are common random numbers across scenarios of different strengths.
        process = self._build_threshold_process(network, self.compute_arc_strengths(network))
        return OpinionProcess.from_stages([process] * len(models), stages)

    def build_reverse_process(self, network: Network) -> Process | None:
        weights = self.compute_arc_strengths(network)
        if not self._has_live_arc_form(network, weights):
            return None
        arcs = reverse_arcs(network.arcs)
        return LiveArcProcess.from_exclusive_arcs(arcs, weights[network.arcs.in_arcs], selecting_nodes=arcs.tails)

    def _has_live_arc_form(self, network: Network, weights: FloatArray) -> bool:
        """Return whether thresholds are uniform and sharp, and the `weights` into each node sum to at most 1."""
        if not (isinstance(self.threshold, str) and math.isinf(self.slope)):
            return False
        return bool(np.bincount(network.arcs.heads, weights).max(initial=0) <= 1 + _TOLERANCE)

    def _build_threshold_process(self, network: Network, weights: FloatArray) -> OpinionProcess:
        thresholds = resolve_node_values(network, self.threshold)
        if math.isinf(self.slope) and thresholds is not None:
            thresholds -= _TOLERANCE  # A weight that equals the threshold activates the node.
        return OpinionProcess.from_arcs(
            network.arcs,
            RULE_LT,
            positive_weights=weights,
            negative_weights=weights,
            thresholds=thresholds,
            slope=min(self.slope, _MAX_SLOPE),
        )
