"""The independent cascade model with negative opinions (IC-N)."""

from dataclasses import dataclass

from engine.data.network import Network
from engine.spread.kernels.opinion_arrays import RULE_IC_N
from engine.spread.kernels.opinion_steps import OpinionProcess
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.parameter_fields import declare_quality


@dataclass(frozen=True, eq=False)
class NegativeCascade(IndependentCascade):
    """IC-N: an independent cascade in which a node that is activated by a negative node is always negative.

    Parameters
    ----------
    p : float, "weighted", mapping or sequence, default 0.1
        The probability that an attempt succeeds, as for `IndependentCascade`.
    quality : float, default 0.8
        The probability that a node that is activated by a positive node is positive.

    References
    ----------
    Chen et al., SDM 2011.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.NegativeCascade(p=1), {"0": -1}).opinions.tolist()
    [-1, -1, -1]
    """

    key = "negative_cascade"
    title = "IC-N"
    summary = "Negative opinions spread too: a node that is activated by a negative neighbor becomes negative."
    display_order = 80
    signed = True
    states = ("susceptible", "positive", "negative")

    quality: float = declare_quality()

    def build_process(self, network: Network) -> OpinionProcess:
        probabilities = self.compute_arc_strengths(network)
        return OpinionProcess.from_arcs(
            network.arcs,
            RULE_IC_N,
            positive_weights=probabilities,
            negative_weights=probabilities,
            quality=self.quality,
        )
