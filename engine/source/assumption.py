"""The contact rates that a locator derives from a spreading model, and the description of that assumption."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.formatting import format_count, format_probability
from engine.spread.models.base import Model

# Decaying rates are evaluated once, at this fraction of the item's age.
_AGE_FRACTION = 0.5
_MAX_AGE = 1e100
_FIXED_POINT_ITERATIONS = 3


class RateAssumption(NamedTuple):
    rates: FloatArray  # per arc
    description: str


def assume_equal_rates(network: Network) -> RateAssumption:
    """Return a rate of 1 for every arc."""
    return RateAssumption(np.ones(len(network.arcs.heads)), "SI with the same rate on every link")


def assume_model_rates(network: Network, infected: IntArray, model: Model | None, age: float | None) -> RateAssumption:
    """Return the SI rates that represent `model`, or the link weights if it is None."""
    if model is None:
        if not network.weighted:
            return assume_equal_rates(network)
        return RateAssumption(network.arcs.weights, "SI with rates in proportion to the link weights")
    if model.discrete_time:
        description = f"SI with rates in proportion to the link strengths of {model.title}, which it only approximates"
        return RateAssumption(model.compute_rates(network), description)
    description = model.title
    if model.rate_approximation:
        description += f", with {model.rate_approximation}"
    if not model.decays:
        return RateAssumption(model.compute_rates(network), description)
    age_label = "its estimated age" if age is None else "its age"
    time = _AGE_FRACTION * (estimate_age(network, infected, model) if age is None else age)
    description += f", at the rates of time {time:.3g} (half {age_label})"
    return RateAssumption(model.compute_rates(network, time), description)


def estimate_age(network: Network, infected: IntArray, model: Model) -> float:
    """Return the expected time to infect `len(infected)` nodes.

    Assumes that the total infection rate changes linearly, from the mean out-rate of one infected node to the current
    boundary rate. The rates depend on the age, so the result is found by fixed-point iteration.
    """
    is_infected = np.zeros(network.n_nodes, np.bool_)
    is_infected[infected] = True
    has_infected_tail = is_infected[network.arcs.tails]
    is_boundary_arc = has_infected_tail & ~is_infected[network.arcs.heads]
    age = 0.0
    for _ in range(_FIXED_POINT_ITERATIONS):
        rates = model.compute_rates(network, _AGE_FRACTION * age)
        initial_rate = rates[has_infected_tail].sum() / len(infected)
        if initial_rate == 0:
            break
        total_rates = np.linspace(initial_rate, rates[is_boundary_arc].sum(), len(infected))
        age = min(float((1 / total_rates[:-1]).sum()), _MAX_AGE)
    return age


def describe_assumption(
    model_description: str,
    source_count: int = 1,
    observed_fraction: float = 1.0,
    suspect_count: int = 0,
    cutoff_label: str = "",
) -> str:
    """Return the conditions of an estimate as a sentence.

    >>> describe_assumption("SI", source_count=2, observed_fraction=0.7)
    'Assumes 2 sources that began together, 70% of infections seen, and that the item spread by SI.'
    """
    sources = "one source" if source_count == 1 else f"{source_count} sources that began together"
    if suspect_count:
        sources += f" among {format_count(suspect_count, 'suspect')}"
    observation = "no missed infections"
    if observed_fraction < 1:
        observation = f"{format_probability(observed_fraction)} of infections seen"
    sentence = f"Assumes {sources}, {observation}, and that the item spread by {model_description}."
    if cutoff_label:
        sentence += f" Uses only the links from reposts before {cutoff_label}."
    return sentence
