"""The susceptible-infected (SI) model."""

from dataclasses import dataclass

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.spread.kernels.first_passage import ContactProcess
from engine.spread.kernels.reverse_arcs import reverse_arcs
from engine.spread.models.base import Model
from engine.spread.parameter_fields import declare_contact_rate


@dataclass(frozen=True, eq=False)
class SI(Model):
    """The susceptible-infected model in continuous time: every contact transmits, and no node recovers.

    Parameters
    ----------
    rate : float, default 1
        The contact rate of a link with the mean weight. Rates are proportional to the weights.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(3))
    >>> engine.simulate(path, engine.SI(rate=2), ["0"]).infected
    ['0', '1', '2']
    """

    key = "si"
    title = "SI"
    summary = "Every contact transmits the item, whatever it is about. It eventually infects every reachable node."
    display_order = 30
    discrete_time = False
    strength_parameters = ("rate",)

    rate: float = declare_contact_rate()

    def compute_arc_strengths(self, network: Network) -> FloatArray:
        return self.rate * network.arcs.weights

    def build_process(self, network: Network) -> ContactProcess:
        return ContactProcess.from_rates(network.arcs, self.compute_rates(network))

    def build_reverse_process(self, network: Network) -> ContactProcess:
        return ContactProcess.from_rates(reverse_arcs(network.arcs), self.compute_rates(network)[network.arcs.in_arcs])
