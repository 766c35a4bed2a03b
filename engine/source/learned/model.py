"""Fitting and calibration of the learned locator at one checkpoint."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, softmax

from engine.arrays import FloatArray
from engine.progress import Progress, report_progress
from engine.source.estimate import DEFAULT_LEVEL
from engine.source.learned.conformal import compute_conformity, compute_threshold
from engine.source.learned.features import compute_features, stack_features
from engine.source.learned.index import LocatorIndex
from engine.source.learned.logit import fit_logit

MIN_CASE_COUNT = 30
_MAX_CASE_COUNT = 3_000
_MAX_CASE_SIZE = 1_000  # a larger cascade is represented by its first adopters
_MAX_ROW_COUNT = 150_000
_CASES_PER_BATCH = 100
_HOLDOUT_FRACTION = 0.3
_MIN_HOLDOUT_COUNT = 20
_MAX_HOLDOUT_COUNT = 400
_MIN_CALIBRATION_COUNT = 9  # with fewer cases, a 90% set holds every node


@dataclass(frozen=True, kw_only=True)
class LocatorRecord:
    """The accuracy of a learned locator on the latest cascades of its history, when it learns from the earlier ones.

    Attributes
    ----------
    case_count, training_count : int
        The numbers of held-out cascades, and of the earlier ones that the weights were fitted on.
    top_1, top_5 : float
        The fraction of the cases whose first adopter ranks first, or among the first five. Ties count in proportion.
    random_top_1, random_top_5 : float
        The same for a random ranking.
    coverage : float
        The fraction of the 90% sets that hold the first adopter. Each set is calibrated on the held-out cases before
        its own, so the first nine have none.
    set_size, snapshot_size : float
        The mean number of nodes in those sets, and in their snapshots.
    """

    case_count: int
    training_count: int
    top_1: float
    top_5: float
    random_top_1: float
    random_top_5: float
    coverage: float
    set_size: float
    snapshot_size: float

    @property
    def top_1_interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of `top_1`."""
        from scipy.stats import binomtest  # deferred: the import is slow

        interval = binomtest(round(self.top_1 * self.case_count), self.case_count).proportion_ci(method="wilson")
        return float(interval.low), float(interval.high)

    @property
    def beats_random(self) -> bool:
        """Whether a random pick would reach `top_1` with probability below 5%."""
        return bool(bdtrc(round(self.top_1 * self.case_count) - 1, self.case_count, self.random_top_1) < 0.05)


class LocatorModel(NamedTuple):
    weights: FloatArray
    calibration_scores: FloatArray  # the conformity of the source of each held-out case
    record: LocatorRecord


def fit_model(index: LocatorIndex, cutoff: int, progress: Progress) -> LocatorModel:
    """Fit on the latest cases within the first `cutoff` events. Each case's features read only earlier cascades.

    The record and the calibration come from the latest cases, with weights and features from the cascades before all
    of them. The final weights are refitted on all cases, which matters most for a short history.
    """
    cascades = index.list_cases(cutoff)[-_MAX_CASE_COUNT:]
    cases = [index.build_case(cascade, cutoff, _MAX_CASE_SIZE) for cascade in cascades.tolist()]
    sizes = np.array([len(snapshot.ids) for snapshot, _ in cases])
    case_count = int(np.searchsorted(sizes[::-1].cumsum(), _MAX_ROW_COUNT, side="right"))
    cascades = cascades[-case_count:]
    snapshots, sources = zip(*cases[-case_count:], strict=True)
    indptr = np.concatenate([[0], sizes[-case_count:].cumsum()])
    source_rows = indptr[:-1] + sources
    split = case_count - int(np.clip(_HOLDOUT_FRACTION * case_count, _MIN_HOLDOUT_COUNT, _MAX_HOLDOUT_COUNT))
    cascade_counts = np.minimum(cascades, cascades[split])

    blocks = []
    for start in range(0, case_count, _CASES_PER_BATCH):
        report_progress(progress, 0.9 * start / case_count)
        batch = slice(start, start + _CASES_PER_BATCH)
        blocks.append(stack_features(compute_features(index, snapshots[batch], cascade_counts[batch], cutoff)))
    features = np.vstack(blocks)

    split_weights = fit_logit(features[: indptr[split]], indptr[: split + 1], source_rows[:split])
    held_out = [compute_probabilities(features[start:stop], split_weights) for start, stop in pairwise(indptr[split:])]
    calibration_scores, record = evaluate_holdout(held_out, sources[split:], training_count=split)
    weights = fit_logit(features, indptr, source_rows)
    report_progress(progress, 1.0)
    return LocatorModel(weights, calibration_scores, record)


def compute_probabilities(features: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the probability that each candidate of one snapshot is its source."""
    # Rounded so that floating-point error breaks no tie.
    probabilities: FloatArray = softmax(np.round(features @ weights, 9))
    return probabilities


def evaluate_holdout(
    probabilities: list[FloatArray], sources: tuple[int, ...], training_count: int
) -> tuple[FloatArray, LocatorRecord]:
    """Return the calibration scores and the record of held-out cases, which are in order of time."""
    sizes = np.array([len(values) for values in probabilities])
    pairs = list(zip(probabilities, sources, strict=True))
    higher_counts = np.array([(values > values[source]).sum() for values, source in pairs])
    tied_counts = np.array([(values == values[source]).sum() for values, source in pairs])
    scores = np.array([compute_conformity(values)[source] for values, source in pairs])
    sets = {
        case: compute_conformity(probabilities[case]) >= compute_threshold(scores[:case], DEFAULT_LEVEL)
        for case in range(_MIN_CALIBRATION_COUNT, len(sizes))
    }
    return scores, LocatorRecord(
        case_count=len(sizes),
        training_count=training_count,
        top_1=float(np.clip((1 - higher_counts) / tied_counts, 0, 1).mean()),
        top_5=float(np.clip((5 - higher_counts) / tied_counts, 0, 1).mean()),
        random_top_1=float((1 / sizes).mean()),
        random_top_5=float(np.minimum(5 / sizes, 1).mean()),
        coverage=float(np.mean([mask[sources[case]] for case, mask in sets.items()])),
        set_size=float(np.mean([mask.sum() for mask in sets.values()])),
        snapshot_size=float(sizes[_MIN_CALIBRATION_COUNT:].mean()),
    )
