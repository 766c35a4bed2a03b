"""The topic-aware susceptible-infected model (T-SI)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.data.node_arguments import align_node_rows
from engine.data.time_scale import TimeScale
from engine.errors import InputError, ParameterName
from engine.parameters import parameter
from engine.spread.kernels.first_passage import ContactProcess
from engine.spread.kernels.reverse_arcs import reverse_arcs
from engine.spread.kernels.topic_match import TopicMatch, compute_arc_probabilities
from engine.spread.models.base import Model
from engine.spread.parameter_fields import declare_contact_rate
from engine.topics.topics import Topics


@dataclass(frozen=True, eq=False)
class TopicSI(Model):
    """T-SI: SI in which a contact succeeds with a probability that depends on topics.

    Parameters
    ----------
    topics : Topics, array of shape (n_nodes, k), or DataFrame indexed by id
        The interests of each node. Each row is normalized to sum to 1.
    item : array of shape (k,)
        The topic mix of the item, such as `topics.infer(message)`. It is normalized to sum to 1.
    gain, offset : float, default 1 and 0
        A sender selects a topic with probability `sigmoid(gain * (interest + item * f(t)) - offset)`.
    novelty, half_life : float, default 1
        At age t, `f(t) = novelty / (1 + t / half_life)`. An infinite `half_life` keeps it constant.
    rate : float, default 1
        The contact rate of a link with the mean weight.
    attempts : {"many", "one"}, default "many"
        Whether a sender contacts a neighbor again after a failure.

    References
    ----------
    Zang, Zhang, Zhou and Guo, WWW 2015.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> pair = engine.Network.from_networkx(nx.DiGraph([("u", "v")]))
    >>> engine.TopicSI([[0.9, 0.1], [0.8, 0.2]], item=[1, 0]).compute_rates(pair).round(3).tolist()
    [0.801]
    """

    key = "topic_si"
    title = "T-SI"
    summary = "A message spreads fastest between nodes that are interested in its topics."
    display_order = 10
    discrete_time = False
    required_inputs = ("topics", "item")
    strength_parameters = ("rate",)
    presets: ClassVar[Mapping[str, dict[str, Any]]] = {
        "Strong topics": {"gain": 6.0, "offset": 6.0, "half_life": math.inf},
        "As published": {},
    }
    default_preset = "Strong topics"

    topics: Topics | ArrayLike = field(repr=False)
    item: ArrayLike
    gain: float = parameter(
        1.0, "Topic gain", "How steeply interest raises the probability of transmission.", low=0, advanced=True
    )
    offset: float = parameter(
        0.0,
        "Sigmoid offset",
        "How much interest a sender needs before transmission is likely.",
        low=-math.inf,
        advanced=True,
    )
    novelty: float = parameter(
        1.0, "Novelty", "The weight of the message's own topics when it is new (f).", low=0, advanced=True
    )
    half_life: float = parameter(
        1.0,
        "Half-life",
        "The age at which novelty has halved.",
        low=0,
        low_exclusive=True,
        allows_infinity=True,
        advanced=True,
    )
    rate: float = declare_contact_rate()
    attempts: str = parameter(
        "many",
        "Attempts",
        "Whether a sender contacts a neighbor repeatedly, or only once.",
        choices=("many", "one"),
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.topics, Topics):
            mixes = _normalize_mixes("topics", self.topics, ndim=2)
            topics = pd.DataFrame(mixes, self.topics.index) if isinstance(self.topics, pd.DataFrame) else mixes
            object.__setattr__(self, "topics", topics)
        item = _normalize_mixes("item", self.item, ndim=1)
        object.__setattr__(self, "item", item)
        topic_count = self.interests.shape[1]
        if len(item) != topic_count:
            raise InputError(
                ParameterName("item", "Topic mix"),
                f" must have one value for each of the {topic_count} topics; got {len(item)}.",
                code="topic_count_mismatch",
            )

    @property
    def interests(self) -> FloatArray:
        """The topic mix of each node, with shape `(n_nodes, k)`."""
        return self.topics.interests if isinstance(self.topics, Topics) else np.asarray(self.topics)

    @property
    def decays(self) -> bool:
        return math.isfinite(self.half_life) and self.novelty * self.gain > 0

    @property
    def terminates(self) -> bool:
        return self.attempts == "one"

    @property
    def rate_approximation(self) -> str | None:
        return "repeated attempts in place of one" if self.attempts == "one" else None

    def compute_arc_strengths(self, network: Network) -> FloatArray:
        return self.compute_rates(network)

    def compute_rates(self, network: Network, age: float = 0.0) -> FloatArray:
        arcs = network.arcs
        age = TimeScale().parse_duration("age", age)
        probabilities = compute_arc_probabilities(self._build_topic_match(network), arcs.indptr, arcs.heads, age)
        return self.rate * arcs.weights * probabilities

    def build_process(self, network: Network) -> ContactProcess:
        if self._has_constant_rates:
            return ContactProcess.from_rates(network.arcs, self.compute_rates(network))
        contact_rates = self.rate * network.arcs.weights
        match = self._build_topic_match(network)
        return ContactProcess.from_rates(network.arcs, contact_rates, match, single_attempt=self.attempts == "one")

    def build_reverse_process(self, network: Network) -> ContactProcess | None:
        if not self._has_constant_rates:
            return None
        return ContactProcess.from_rates(reverse_arcs(network.arcs), self.compute_rates(network)[network.arcs.in_arcs])

    def to_reversible_variant(self) -> Self:
        return replace(self, half_life=math.inf, attempts="many")

    def advance_age(self, age: float) -> Self:
        if not self.decays:
            return self
        half_life = self.half_life + age
        return replace(self, half_life=half_life, novelty=self.novelty * self.half_life / half_life)

    def detach_inputs(self, network: Network) -> Self:
        if not isinstance(self.topics, Topics):
            return self
        network.validate_fingerprint(self.topics.fingerprint, "The topics")
        return replace(self, topics=self.interests)

    @property
    def _has_constant_rates(self) -> bool:
        return not self.decays and self.attempts == "many"

    def _build_topic_match(self, network: Network) -> TopicMatch:
        if isinstance(self.topics, Topics):
            network.validate_fingerprint(self.topics.fingerprint, "The topics")
        interests = self.interests
        if isinstance(self.topics, pd.DataFrame):
            interests = interests[align_node_rows(network, self.topics.index, "topics")]
        if len(interests) != network.n_nodes:
            raise InputError(
                ParameterName("topics"),
                f" must have one row for each of the {network.n_nodes:,} nodes; got {len(interests):,}.",
                code="node_count_mismatch",
            )
        # The arrays are copied, because numba compiles again for read-only arrays.
        return TopicMatch(
            interests=np.array(interests, order="C"),
            items=np.array(self.item, ndmin=2),
            gain=float(self.gain),
            offset=float(self.offset),
            novelty=float(self.novelty),
            half_life=float(self.half_life),
        )


def _normalize_mixes(name: str, values: Any, ndim: int) -> FloatArray:
    """Validate the argument `name`, and return its `values` scaled to sum to 1 along the last axis."""
    subject = ParameterName(name, "Topic mix")
    try:
        mixes = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(
            subject, " must be numeric. topics.infer(message) converts text to a topic mix.", code="non_numeric_mix"
        ) from None
    if mixes.ndim != ndim or not (np.isfinite(mixes).all() and (mixes >= 0).all() and (mixes.sum(axis=-1) > 0).all()):
        raise InputError(
            subject, " must have one finite value >= 0 for each topic, and not all zero.", code="invalid_topic_mix"
        )
    return mixes / mixes.sum(axis=-1, keepdims=True)
