"""The interface of a spreading model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.parameters import Parameterized
from engine.spread.kernels.process import Process
from engine.spread.kernels.stages import Stages
from engine.spread.parameter_arrays import LearnedValues, resolve_arc_values


@dataclass(frozen=True, eq=False)
class Model(Parameterized, ABC):
    """The base class of the spreading models. Callers read its capability tags, and never test a model's type.

    Attributes
    ----------
    key : str
        The identifier in projects and links. It must never change.
    title, summary : str
        The display name, and a short description.
    discrete_time : bool
        Whether time advances in synchronous steps.
    terminates : bool
        Whether a run can end before it has infected every reachable node.
    signed : bool
        Whether an infected node has a positive or a negative opinion.
    decays : bool
        Whether the rates decrease with the age of the item.
    states : tuple of str
        The states that a node can be in.
    required_inputs : tuple of str
        The leading constructor arguments that are data, not parameters. The pages supply "topics" and "item".
    strength_parameters : tuple of str
        The parameters that `scale_strength` multiplies.
    presets : mapping
        Named sets of parameter values, each relative to the defaults.
    default_preset : str or None
        The preset that the pages start with.
    """

    discrete_time: ClassVar[bool] = True
    signed: ClassVar[bool] = False
    states: ClassVar[tuple[str, ...]] = ("susceptible", "infected")
    required_inputs: ClassVar[tuple[str, ...]] = ()
    strength_parameters: ClassVar[tuple[str, ...]]
    presets: ClassVar[Mapping[str, dict[str, Any]]] = {}
    default_preset: ClassVar[str | None] = None

    @property
    def terminates(self) -> bool:
        """Whether a run can end before it has infected every reachable node."""
        return self.discrete_time

    @property
    def decays(self) -> bool:
        """Whether the rates decrease with the age of the item."""
        return False

    @property
    def rate_approximation(self) -> str | None:
        """In continuous time, a phrase for how SI with `compute_rates` differs from this model, or None."""
        return None

    @abstractmethod
    def build_process(self, network: Network) -> Process:
        """Return this model on `network`, as the arrays of a kernel."""

    @abstractmethod
    def compute_arc_strengths(self, network: Network) -> FloatArray:
        """Return the transmission probability, weight or rate of each arc."""

    def compute_rates(self, network: Network, age: float = 0.0) -> FloatArray:
        """Return the rate of successful contacts along each arc at the item's `age`. By default, the arc strengths."""
        return self.compute_arc_strengths(network)

    def build_staged_process(self, network: Network, models: Sequence[Self], stages: Stages) -> Process:
        """Return the process that follows `models[i]`, a variant of this model, during stage `i`."""
        processes: list[Any] = [model.build_process(network) for model in models]
        return processes[0].from_stages(processes, stages)

    def build_reverse_process(self, network: Network) -> Process | None:
        """Return the process whose run from a node is its reverse-reachable set, or None if there is none."""
        return None

    def to_reversible_variant(self) -> Self | None:
        """Return a similar variant of this model that has a reverse process, or None if there is none."""
        return None

    def advance_age(self, age: float) -> Self:
        """Return the model whose time 0 corresponds to this model's time `age`."""
        return self

    def detach_inputs(self, network: Network) -> Self:
        """Return a model whose inputs, made for `network`, are valid on any network with the same nodes."""
        return self

    def scale_strength(self, network: Network, strength: float) -> Self:
        """Return a copy with each strength parameter multiplied by `strength`, and clipped to its upper bound."""
        if strength == 1:
            return self
        scaled_values: dict[str, Any] = {}
        for name in self.strength_parameters:
            value = getattr(self, name)
            upper_bound = self.get_parameters()[name].high
            if isinstance(value, Real):
                scaled_values[name] = min(float(value) * strength, upper_bound)
            else:
                arc_values = np.minimum(resolve_arc_values(network, value) * strength, upper_bound)
                scaled_values[name] = LearnedValues(network.fingerprint, arc_values)
        return replace(self, **scaled_values)
