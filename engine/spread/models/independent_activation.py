"""The independent activation (IA) model."""

from dataclasses import dataclass
from typing import ClassVar

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.spread.kernels.opinion_arrays import RULE_IA
from engine.spread.kernels.opinion_steps import OpinionProcess
from engine.spread.models.base import Model
from engine.spread.parameter_arrays import ParameterValue, resolve_arc_values
from engine.spread.parameter_fields import declare_arc_parameter, declare_quality


@dataclass(frozen=True, eq=False)
class IndependentActivation(Model):
    """IA: each active in-neighbor influences a node independently, and a tie between polarities is broken at random.

    Positive influence activates the node, and negative influence inhibits it.

    Parameters
    ----------
    p_positive : float, "weighted", mapping or sequence, default 0.1
        The probability that one positive in-neighbor influences a node. Its forms are those of `IndependentCascade.p`.
    p_negative : float, "weighted", mapping or sequence, default 0.2
        The same for one negative in-neighbor.
    quality : float, default 0.8
        The probability that an activated node is positive.

    References
    ----------
    Garg, King and Lyu, CIKM 2012, Eq. 2.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.IndependentActivation(p_negative=1), {"0": -1}).inhibited
    ['1']
    """

    key = "independent_activation"
    title = "IA"
    summary = "Each neighbor's opinion influences a node independently. If both polarities succeed, one wins at random."
    display_order = 60
    signed = True
    states = ("susceptible", "positive", "negative", "inhibited")
    strength_parameters = ("p_positive", "p_negative")
    rule: ClassVar[int] = RULE_IA

    p_positive: ParameterValue = declare_arc_parameter(
        0.1, "Positive activation probability", "The probability that one positive neighbor influences a node (p₊)."
    )
    p_negative: ParameterValue = declare_arc_parameter(
        0.2,
        "Negative activation probability",
        "The probability that one negative neighbor influences a node (p₋).",
        advanced=True,
    )
    quality: float = declare_quality()

    def compute_arc_strengths(self, network: Network) -> FloatArray:
        return resolve_arc_values(network, self.p_positive)

    def build_process(self, network: Network) -> OpinionProcess:
        return OpinionProcess.from_arcs(
            network.arcs,
            self.rule,
            positive_weights=self.compute_arc_strengths(network),
            negative_weights=resolve_arc_values(network, self.p_negative),
            quality=self.quality,
        )
