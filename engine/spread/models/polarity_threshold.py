"""The linear threshold model with polarity (LT-PS)."""

from dataclasses import dataclass

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.spread.kernels.opinion_arrays import RULE_LT_PS
from engine.spread.kernels.opinion_steps import OpinionProcess
from engine.spread.models.base import Model
from engine.spread.parameter_arrays import ParameterValue, resolve_arc_values, resolve_node_values
from engine.spread.parameter_fields import declare_arc_parameter, declare_quality, declare_slope, declare_threshold


@dataclass(frozen=True, eq=False)
class PolarityThreshold(Model):
    """LT-PS: a node is activated by a positive net weight of its active in-neighbors, and inhibited by a negative one.

    Parameters
    ----------
    quality : float, default 0.8
        The probability that an activated node is positive.
    slope : float, default 20
        The slope of the sigmoid that maps the net weight minus the threshold to a probability.
    w_positive, w_negative : float, "weighted", mapping or sequence, default "weighted"
        The weight of one positive, and of one negative, in-neighbor. Their forms are those of `IndependentCascade.p`.
    threshold : float, "uniform", mapping or sequence, default "uniform"
        The threshold of each node, as for `LinearThreshold`.

    References
    ----------
    Garg, King and Lyu, CIKM 2012.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.PolarityThreshold(threshold=0), {"0": -1}).inhibited
    ['1']
    """

    key = "polarity_threshold"
    title = "LT-PS"
    summary = "Positive neighbors activate a node and negative ones inhibit it. Quality decides its own opinion."
    display_order = 20
    signed = True
    states = ("susceptible", "positive", "negative", "inhibited")
    strength_parameters = ("w_positive", "w_negative")

    quality: float = declare_quality()
    slope: float = declare_slope(20.0)
    w_positive: ParameterValue = declare_arc_parameter(
        "weighted", "Positive influence weight", "The influence of one positive neighbor (w₊).", advanced=True
    )
    w_negative: ParameterValue = declare_arc_parameter(
        "weighted", "Negative influence weight", "The influence of one negative neighbor (w₋).", advanced=True
    )
    threshold: ParameterValue = declare_threshold()

    def compute_arc_strengths(self, network: Network) -> FloatArray:
        return resolve_arc_values(network, self.w_positive)

    def build_process(self, network: Network) -> OpinionProcess:
        return OpinionProcess.from_arcs(
            network.arcs,
            RULE_LT_PS,
            positive_weights=self.compute_arc_strengths(network),
            negative_weights=resolve_arc_values(network, self.w_negative),
            quality=self.quality,
            thresholds=resolve_node_values(network, self.threshold),
            slope=self.slope,
        )
