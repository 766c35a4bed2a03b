"""Selection of the best of several node sets by racing: simulation in batches, with successive elimination."""

from collections.abc import Callable

import numpy as np

from engine.arrays import IntArray
from engine.progress import Progress, report_progress
from engine.whatif.intervals import estimate_mean


def race_node_sets(
    simulate_batch: Callable[[list[int], int], IntArray],
    node_sets: list[list[int]],
    batch_budget: float,
    progress: Progress,
) -> list[int]:
    """Return the entry of `node_sets` with the highest mean objective.

    `simulate_batch(nodes, round_index)` returns the objective of each run, with common random numbers in each round.
    A set that is significantly worse than the best is eliminated, which leaves more of `batch_budget` for the others.
    """
    distinct_sets: dict[frozenset[int], list[int]] = {}
    for nodes in node_sets:
        distinct_sets.setdefault(frozenset(nodes), nodes)
    candidates = list(distinct_sets.values())

    samples: dict[int, IntArray] = {index: np.empty(0, np.int64) for index in range(len(candidates))}
    best_index = 0
    round_index = 0
    batch_count = 0
    while len(samples) > 1 and batch_count < batch_budget:
        for index in samples:
            samples[index] = np.append(samples[index], simulate_batch(candidates[index], round_index))
            batch_count += 1
            report_progress(progress, min(batch_count / batch_budget, 1))
        round_index += 1
        best_index = max(samples, key=lambda index: samples[index].mean())
        samples = {
            index: sample
            for index, sample in samples.items()
            if index == best_index or not _is_significantly_worse(sample, samples[best_index])
        }
    return candidates[best_index]


def _is_significantly_worse(sample: IntArray, best_sample: IntArray) -> bool:
    difference = estimate_mean(best_sample - sample)
    # Twice the 95% margin of error, because the test is repeated after every round.
    return difference.value >= 2 * (difference.value - difference.low)
