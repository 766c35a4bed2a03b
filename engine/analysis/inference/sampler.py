"""Gibbs sampling of the rates of the links into one node, under a spike-and-slab prior."""

from typing import NamedTuple

import numpy as np

from engine.analysis.inference.hazards import Design
from engine.arrays import FloatArray, IntArray
from engine.jit import kernel

LINK_RATES = np.array([0, 0.25, 0.5, 1, 2, 4])  # 0 is the absence of a link
BACKGROUND_SHARES = np.array([0.001, 0.02, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1])  # of a node's events


class Model(NamedTuple):
    """The parameters that all nodes share."""

    profile: FloatArray  # the hazard of a link with rate 1, by delay bin
    slab_prior: FloatArray  # of the positive `LINK_RATES`
    background_prior: FloatArray  # of `BACKGROUND_SHARES`


class Posterior(NamedTuple):
    """Means over the sweeps after burn-in."""

    rate_probabilities: FloatArray  # by candidate and index into `LINK_RATES`
    share_probabilities: FloatArray  # by index into `BACKGROUND_SHARES`
    transmissions: FloatArray  # the number of events that links caused, by delay bin


@kernel
def _draw_level(
    hazards: FloatArray,
    events: IntArray,
    values: FloatArray,
    exposure: float,
    levels: FloatArray,
    log_prior: FloatArray,
    current: float,
    uniform: float,
    probabilities: FloatArray,
) -> float:
    """Draw one coefficient from `levels`, update `hazards`, and write the conditional to `probabilities`."""
    for index, level in enumerate(levels):
        log_density = log_prior[index] - level * exposure
        product = 1.0  # replaces most of the logarithms
        if level != current:
            for entry, event in enumerate(events):
                product *= max(1 + (level - current) * values[entry] / hazards[event], 1e-14)
                if not 1e-100 < product < 1e100:
                    log_density += np.log(product)
                    product = 1.0
        probabilities[index] = log_density + np.log(product)
    peak = probabilities.max()
    for index in range(len(levels)):
        probabilities[index] = np.exp(max(probabilities[index] - peak, -600.0))
    total = probabilities.sum()
    drawn = levels[0]
    for index, level in enumerate(levels):
        probabilities[index] /= total
        if uniform >= 0:
            drawn = level
        uniform -= probabilities[index]
    if drawn != current:
        for entry, event in enumerate(events):
            hazards[event] = max(hazards[event] + (drawn - current) * values[entry], 1e-14 * hazards[event])
    return float(drawn)


@kernel
def sample_rates(
    design: Design, model: Model, background: FloatArray, priors: FloatArray, uniforms: FloatArray
) -> Posterior:
    """Return the posterior of the candidates' rates.

    `background` is the hazard at each event if there were no links, and `priors` has each link's probability.
    `uniforms` has a row per sweep, and more columns than there are candidates. The first fifth of the rows is burn-in.
    """
    candidate_count = len(design.indptr) - 1
    event_count = len(background)
    all_events = np.arange(event_count).astype(np.int32)
    profile = model.profile
    values = profile[design.bins]
    exposures = (design.durations * profile).sum(axis=1)
    link_priors = np.empty((candidate_count, len(LINK_RATES)))
    for column, prior in enumerate(priors):
        link_priors[column, 0] = np.log1p(-prior)
        for index, probability in enumerate(model.slab_prior):
            link_priors[column, index + 1] = np.log(prior * probability)
    background_prior = np.log(model.background_prior)
    levels, shares = LINK_RATES.copy(), BACKGROUND_SHARES.copy()

    rates = np.zeros(candidate_count)
    share = shares[0]
    hazards = share * background
    conditional, background_conditional = np.empty(len(levels)), np.empty(len(shares))
    result = Posterior(np.zeros((candidate_count, len(levels))), np.zeros(len(shares)), np.zeros(len(profile)))
    burn_in = len(uniforms) // 5
    for sweep, draws in enumerate(uniforms):
        weight = (sweep >= burn_in) / (len(uniforms) - burn_in)
        for column in range(candidate_count):
            start, stop = design.indptr[column], design.indptr[column + 1]
            rates[column] = _draw_level(
                hazards,
                design.events[start:stop],
                values[start:stop],
                exposures[column],
                levels,
                link_priors[column],
                rates[column],
                draws[column],
                conditional,
            )
            for index in range(len(levels)):
                result.rate_probabilities[column, index] += weight * conditional[index]
        share = _draw_level(
            hazards,
            all_events,
            background,
            float(event_count),
            shares,
            background_prior,
            share,
            draws[-1],
            background_conditional,
        )
        for index in range(len(shares)):
            result.share_probabilities[index] += weight * background_conditional[index]
        for link in np.flatnonzero(rates):
            for entry in range(design.indptr[link], design.indptr[link + 1]):
                responsibility = rates[link] * values[entry] / hazards[design.events[entry]]
                result.transmissions[design.bins[entry]] += weight * responsibility
    return result
