"""The independent cascade (IC) model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.spread.kernels.live_arcs import LiveArcProcess
from engine.spread.kernels.opinion_arrays import RULE_IC
from engine.spread.kernels.opinion_steps import OpinionProcess
from engine.spread.kernels.process import Process
from engine.spread.kernels.reverse_arcs import reverse_arcs
from engine.spread.kernels.stages import Stages
from engine.spread.models.base import Model
from engine.spread.parameter_arrays import ParameterValue, resolve_arc_values
from engine.spread.parameter_fields import declare_arc_parameter


@dataclass(frozen=True, eq=False)
class IndependentCascade(Model):
    """The independent cascade model: a newly active node makes one attempt on each out-neighbor.

    Parameters
    ----------
    p : float, "weighted", mapping or sequence, default 0.1
        The probability that an attempt succeeds. "weighted" uses each link's fraction of the total weight into its
        target. A mapping from `(u, v)`, or a sequence in link order, gives one value for each link.

    References
    ----------
    Kempe, Kleinberg and Tardos, KDD 2003.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.IndependentCascade(p=1), ["0"]).times.tolist()
    [0.0, 1.0, 2.0]
    """

    key = "independent_cascade"
    title = "Independent cascade"
    summary = "Each newly active node makes one attempt to activate each neighbor."
    display_order = 40
    strength_parameters = ("p",)

    p: ParameterValue = declare_arc_parameter(
        0.1, "Activation probability", "The probability that one attempt to pass the item on succeeds (p)."
    )

    def compute_arc_strengths(self, network: Network) -> FloatArray:
        return resolve_arc_values(network, self.p)

    def build_process(self, network: Network) -> Process:
        return LiveArcProcess.from_independent_arcs(network.arcs, self.compute_arc_strengths(network))

    def build_staged_process(self, network: Network, models: Sequence[Self], stages: Stages) -> Process:
        if self.signed:
            return super().build_staged_process(network, models, stages)
        probabilities = self.compute_arc_strengths(network)
        if len(models) == 1 and stages.correction_strength is None:
            # The faster kernel suffices, and it makes the same draws.
            return LiveArcProcess.from_independent_arcs(network.arcs, probabilities * stages.open_arcs[0])
        process = OpinionProcess.from_arcs(
            network.arcs, RULE_IC, positive_weights=probabilities, negative_weights=probabilities
        )
        return OpinionProcess.from_stages([process] * len(models), stages)

    def build_reverse_process(self, network: Network) -> Process:
        probabilities = self.compute_arc_strengths(network)[network.arcs.in_arcs]
        return LiveArcProcess.from_independent_arcs(reverse_arcs(network.arcs), probabilities)
