"""Scenarios and the interventions that they apply."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from numpy.typing import ArrayLike

from engine.arrays import IntArray
from engine.data.network import Network
from engine.data.node_arguments import parse_node_ids, parse_sources
from engine.errors import InputError, ParameterName
from engine.parameters import Parameter
from engine.spread.models.base import Model
from engine.spread.simulate import Sources
from engine.whatif.cutoff import Cutoff, restrict_network

STRENGTH_PARAMETER = Parameter(
    "Strength", "A factor on the model's probabilities, weights or rates.", low=0, low_exclusive=True
)
_START_TIME_PARAMETER = Parameter("Start time", "The time at which the intervention takes effect.", low=0)


class _TimedIntervention:
    """An intervention that leaves events up to the time `at` unchanged. Discrete-time models round `at` down."""

    at: float

    def __post_init__(self) -> None:
        _START_TIME_PARAMETER.validate("at", self.at)


@dataclass(frozen=True)
class Block(_TimedIntervention):
    """Remove nodes from the process, so that they are neither infected nor infectious.

    Parameters
    ----------
    nodes : sequence of ids
        The nodes to block.
    at : float, default 0
        The start time, on the model's time scale.
    """

    nodes: Sequence[object]
    at: float = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "nodes", parse_node_ids("nodes", self.nodes))


@dataclass(frozen=True)
class Cut(_TimedIntervention):
    """Remove links from the process.

    Parameters
    ----------
    links : sequence of pairs of ids
        The links to remove. In a directed network, each pair is (tail, head).
    at : float, default 0
        The start time, on the model's time scale.
    """

    links: Sequence[Sequence[object]]
    at: float = 0

    @classmethod
    def between(cls, network: Network, some: Sequence[object], others: Sequence[object], at: float = 0) -> "Cut":
        """Return the cut of every link from a node in `some` to a node in `others`."""
        tails = network.require_indices(parse_node_ids("some", some))
        heads = network.require_indices(parse_node_ids("others", others))
        rows, columns = network.to_adjacency()[tails][:, heads].nonzero()
        if not len(rows):
            raise InputError(
                "No link leads from a node in ",
                ParameterName("some"),
                " to a node in ",
                ParameterName("others"),
                ", so there is nothing to cut.",
                code="empty_cut",
            )
        links = zip(network.ids_of(tails[rows]), network.ids_of(heads[columns]), strict=True)
        return cls(list(links), at)


@dataclass(frozen=True, eq=False)
class Change(_TimedIntervention):
    """Change the item that spreads.

    Parameters
    ----------
    item : array-like, optional
        The new topic mix, for a model that has an `item`, such as T-SI.
    quality : float, optional
        The new quality, for a model that has a `quality`, such as LT-PS.
    at : float, default 0
        The start time, on the model's time scale.
    """

    item: ArrayLike | None = None
    quality: float | None = None
    at: float = 0

    @staticmethod
    def get_supported_fields(model: Model) -> list[str]:
        """Return the fields, of "item" and "quality", that `model` declares."""
        declared_names = {*model.required_inputs, *model.get_parameters()}
        return [name for name in ("item", "quality") if name in declared_names]

    def apply_to(self, model: Model) -> Model:
        """Return a copy of `model` with the changed values."""
        values = {"item": self.item, "quality": self.quality}
        changed_values = {name: value for name, value in values.items() if value is not None}
        for name in changed_values:
            if name not in self.get_supported_fields(model):
                raise InputError(
                    f"{model.title} has no ",
                    ParameterName(name),
                    " to change. Choose another model, or remove the change.",
                    code="unsupported_change",
                )
        return replace(model, **changed_values)


@dataclass(frozen=True)
class Correct(_TimedIntervention):
    """Start a competing cascade. A node adopts whichever cascade reaches it first, and the correction wins a tie.

    Parameters
    ----------
    sources : sequence of ids
        The sources of the correction. In a signed model, they start with the opposite opinion.
    at : float, default 0
        The start time, on the model's time scale.
    strength : float, default 1
        A factor on the model's strength. It must be 1 in a signed model, which sets each opinion's strength itself.
    """

    sources: Sequence[object]
    at: float = 0
    strength: float = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        is_pandas = isinstance(self.sources, pd.Series | pd.DataFrame)
        sources = list(parse_sources(self.sources)) if is_pandas else parse_node_ids("sources", self.sources)
        object.__setattr__(self, "sources", sources)
        STRENGTH_PARAMETER.validate("strength", self.strength)


Intervention = Block | Cut | Change | Correct


@dataclass(frozen=True, eq=False, repr=False)
class Background:
    """Sets of exogenous adopters, which runs use in rotation. Set `i` is `nodes[indptr[i] : indptr[i + 1]]`."""

    fingerprint: str
    indptr: IntArray
    nodes: IntArray
    opinions: IntArray


@dataclass(frozen=True, repr=False)
class Calibration:
    """The values that make a continued scenario agree with a size forecast.

    Attributes
    ----------
    strength : float
        The factor that was applied to the original model.
    deadline : float
        The model time of the forecast's horizon.
    background_count : float
        The mean number of adopters by `deadline` that no intervention affects. They arrive at a constant rate.
    replicates : tuple of pairs
        Bootstrap values of a further factor on the strength, and of `background_count`.
    """

    strength: float
    deadline: float
    background_count: float
    replicates: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True, eq=False)
class Scenario:
    """A model, its sources and a list of interventions.

    Parameters
    ----------
    model : Model
        The spreading model.
    sources : iterable of ids, or mapping from id to opinion
        The initially infected nodes. An opinion is +1 or -1.
    interventions : sequence of Block, Cut, Change or Correct, optional
        The interventions to apply.
    name : str, optional
        The label in tables and charts.
    background : Background, optional
        Exogenous adopters. `StrengthFit.scenario` sets it.
    ongoing : bool, default False
        Whether the sources were infected before time 0, so that outcomes exclude them. `continue_from` sets it.
    inactive_sources : sequence of ids, optional
        The sources that can no longer transmit. `continue_from` sets it.
    cutoff : Cutoff, optional
        Runs use only the links from before this moment, whichever network they are given. `continue_from` sets it.
    calibration : Calibration, optional
        The default deadline, the background and the bootstrap replicates. `ContinuationFit.scenario` sets it.

    Examples
    --------
    >>> import engine
    >>> Scenario(engine.SI(), ["a"]).plus(Block(["b"], at=2), name="Block b").interventions
    (Block(nodes=['b'], at=2),)
    """

    model: Model
    sources: Sources
    interventions: Sequence[Intervention] = ()
    name: str = ""
    background: Background | None = None
    ongoing: bool = False
    inactive_sources: Sequence[str] = ()
    cutoff: Cutoff | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        if isinstance(self.sources, pd.Series | pd.DataFrame):
            object.__setattr__(self, "sources", parse_sources(self.sources))
        elif isinstance(self.sources, Iterable) and not isinstance(self.sources, str | Mapping):
            # An iterator could be read only once.
            object.__setattr__(self, "sources", list(self.sources))
        if not isinstance(self.interventions, Sequence) or not all(
            isinstance(intervention, Intervention) for intervention in self.interventions
        ):
            raise InputError(
                ParameterName("interventions"),
                " must be a list of Block, Cut, Change or Correct.",
                code="invalid_interventions",
            )

    @property
    def negative_sources(self) -> list[str]:
        """The sources with a negative opinion. Empty unless the model is signed."""
        opinions = parse_sources(self.sources)
        return [node for node, opinion in opinions.items() if opinion == -1 and self.model.signed]

    @property
    def blocked_nodes(self) -> list[object]:
        """The nodes that are blocked at any time."""
        return [node for block in self.get_interventions(Block) for node in block.nodes]

    @property
    def initially_blocked_nodes(self) -> list[object]:
        """The nodes that are blocked from time 0."""
        return [node for block in self.get_interventions(Block) if block.at == 0 for node in block.nodes]

    @property
    def correction_sources(self) -> list[object]:
        """The nodes that start a correction at any time."""
        return [node for correction in self.get_interventions(Correct) for node in correction.sources]

    @property
    def targeted_nodes(self) -> list[object]:
        """The blocked nodes and the correction sources."""
        return [*self.blocked_nodes, *self.correction_sources]

    @property
    def background_rate(self) -> float:
        """The calibrated number of background adopters in one unit of model time."""
        return 0.0 if self.calibration is None else self.calibration.background_count / self.calibration.deadline

    def get_interventions[T](self, intervention_class: type[T]) -> list[T]:
        """Return the interventions that are instances of `intervention_class`."""
        return [intervention for intervention in self.interventions if isinstance(intervention, intervention_class)]

    def plus(self, *interventions: Intervention, name: str = "") -> "Scenario":
        """Return a copy with `interventions` appended and, if `name` is given, with that name."""
        return replace(self, interventions=(*self.interventions, *interventions), name=name or self.name)

    def replace_seeds(self, seeds: Sources) -> "Scenario":
        """Return a copy that starts from `seeds` instead of the positive sources. Negative sources are kept."""
        sources = dict.fromkeys(self.negative_sources, -1) | parse_sources(seeds)
        return replace(self, sources=sources, ongoing=False, inactive_sources=())

    def scale_strength(self, network: Network, strength: float) -> "Scenario":
        """Return a copy whose model has its probabilities, weights or rates multiplied by `strength`."""
        STRENGTH_PARAMETER.validate("strength", strength)
        return replace(self, model=self.model.scale_strength(restrict_network(network, self.cutoff), strength))

    def list_replicates(self, network: Network) -> list["Scenario"]:
        """Return a copy for each bootstrap replicate of `calibration`."""
        if self.calibration is None:
            return []
        return [
            replace(
                self.scale_strength(network, strength),
                calibration=replace(self.calibration, background_count=background_count, replicates=()),
            )
            for strength, background_count in self.calibration.replicates
        ]
