"""The transmission probability of T-SI (Zang, Zhang, Zhou and Guo 2015, Eq. 1 and 2)."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel, kernel


class TopicMatch(NamedTuple):
    """The parameters of Eq. 1 and 2. `interests` has a topic mix for each node, and `items` one for each stage."""

    interests: FloatArray
    items: FloatArray
    gain: float
    offset: float
    novelty: float
    half_life: float


@inline_kernel
def fill_topic_probabilities(
    match: TopicMatch, stage: int, sender: int, age: float, topic_probabilities: FloatArray
) -> None:
    """Fill `topic_probabilities` with the probability that `sender` selects each topic at the item's `age` (Eq. 2)."""
    novelty = match.novelty / (1.0 + age / match.half_life)
    for topic in range(len(topic_probabilities)):
        affinity = match.interests[sender, topic] + match.items[stage, topic] * novelty
        topic_probabilities[topic] = 1.0 / (1.0 + math.exp(match.offset - match.gain * affinity))


@inline_kernel
def compute_contact_probability(match: TopicMatch, topic_probabilities: FloatArray, receiver: int) -> float:
    """Return the probability that a contact infects `receiver`, given the sender's `topic_probabilities` (Eq. 1)."""
    probability = 0.0
    for topic in range(len(topic_probabilities)):
        probability += topic_probabilities[topic] * match.interests[receiver, topic]
    return probability


@kernel
def compute_arc_probabilities(match: TopicMatch, indptr: IntArray, heads: IntArray, age: float) -> FloatArray:
    """Return the contact probability of every arc at the item's `age`, in the first stage."""
    arc_probabilities = np.empty(len(heads))
    topic_probabilities = np.empty(match.items.shape[1])
    for sender in range(len(indptr) - 1):
        fill_topic_probabilities(match, 0, sender, age, topic_probabilities)
        for arc in range(indptr[sender], indptr[sender + 1]):
            arc_probabilities[arc] = compute_contact_probability(match, topic_probabilities, heads[arc])
    return arc_probabilities
