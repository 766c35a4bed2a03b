"""Operations on source probabilities that every locator with probabilities shares."""

import math

import numpy as np
from scipy.special import entr

from engine.arrays import FloatArray
from engine.formatting import format_probability
from engine.source.components import Snapshot
from engine.source.estimate import EstimateNote
from engine.source.ranking import Ranking, argsort_scores

# A distribution counts as uniform if its perplexity exceeds this fraction of the number of candidates.
_UNIFORM_PERPLEXITY_FRACTION = 0.8
_MIN_COUNT_FOR_PERPLEXITY = 10


def normalize_weights(weights: FloatArray) -> FloatArray:
    """Return `weights` scaled to sum to 1, or unchanged if all are zero."""
    return weights / (weights.sum() or 1.0)


def allocate_sources(source_count: int, weights: FloatArray) -> FloatArray:
    """Distribute `source_count` in proportion to `weights`, with at most 1 for each element.

    >>> allocate_sources(2, np.array([8.0, 1.0, 1.0])).tolist()
    [1.0, 0.5, 0.5]
    """
    allocation = np.zeros(len(weights))
    is_capped = np.zeros(len(weights), np.bool_)
    for _ in range(source_count):
        remaining_count = source_count - is_capped.sum()
        allocation = np.where(is_capped, 1, remaining_count * normalize_weights(weights * ~is_capped))
        is_capped = allocation >= 1
    return np.minimum(allocation, 1)


def condition_on_allowed(snapshot: Snapshot, ranking: Ranking) -> Ranking:
    """Move all the probability in `ranking` to the nodes that `snapshot` allows, and scale it to the source count."""
    assert ranking.probabilities is not None
    # The offset covers the case in which fewer allowed nodes than sources have a positive probability.
    weights = (ranking.probabilities + 1e-12) * snapshot.allowed_mask[ranking.nodes]
    return ranking._replace(probabilities=allocate_sources(snapshot.source_count, weights))


def mix_with_uniform(probabilities: FloatArray, uniform_weight: float) -> FloatArray:
    """Return the mixture of `probabilities` and the uniform distribution with the same sum."""
    return (1 - uniform_weight) * probabilities + uniform_weight * probabilities.mean()


def finalize_probabilities(snapshot: Snapshot, ranking: Ranking, doubt: float) -> Ranking:
    """Sort `ranking` by probability, apply `doubt`, and drop the uninfected nodes whose probability is zero."""
    assert ranking.probabilities is not None
    probabilities = ranking.probabilities.copy()
    is_allowed = snapshot.allowed_mask[ranking.nodes]
    with np.errstate(divide="ignore"):
        order, _ = argsort_scores(np.log(probabilities), is_allowed)
    # Tested before mixing: `doubt` widens the credible set, and leaves the ranking as informative as it was.
    is_uniform = _is_nearly_uniform(probabilities[is_allowed])
    probabilities[is_allowed] = mix_with_uniform(probabilities[is_allowed], doubt)
    order = order[(probabilities[order] > 0) | np.isin(ranking.nodes[order], snapshot.infected)]
    notes = ranking.notes
    if doubt:
        text = f"The credible set is widened: {format_probability(doubt)} of the probability is spread uniformly."
        notes += (EstimateNote("widened", text),)
    return Ranking(
        nodes=ranking.nodes[order],
        is_uniform=is_uniform,
        notes=notes,
        probabilities=probabilities[order],
    )


def _is_nearly_uniform(probabilities: FloatArray) -> bool:
    # Among a few candidates, even a small lead is worth reporting.
    if len(probabilities) < _MIN_COUNT_FOR_PERPLEXITY:
        return bool(np.ptp(probabilities) < 1e-9)
    perplexity = math.exp(entr(normalize_weights(probabilities)).sum())
    return perplexity > _UNIFORM_PERPLEXITY_FRACTION * len(probabilities)
