"""The weight-proportional (WP) model."""

from dataclasses import dataclass

from engine.spread.kernels.opinion_arrays import RULE_WP
from engine.spread.models.independent_activation import IndependentActivation


@dataclass(frozen=True, eq=False)
class WeightProportional(IndependentActivation):
    """WP: if any in-neighbor influences a node, each polarity wins in proportion to its sum of probabilities.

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
    Garg, King and Lyu, CIKM 2012, Eq. 3.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.WeightProportional(p_positive=1, quality=0), ["0"]).opinions.tolist()
    [1, -1]
    """

    key = "weight_proportional"
    title = "WP"
    summary = "If any neighbor influences a node, each polarity wins in proportion to its total weight."
    display_order = 70
    rule = RULE_WP
