"""95% confidence intervals for the means of simulation outcomes."""

import math
from typing import NamedTuple

import numpy as np
import scipy  # Loads `scipy.stats`, which is slow to import, on first use.

from engine.arrays import FloatArray, IntArray

_UPPER_QUANTILE = 0.975


class ConfidenceInterval(NamedTuple):
    """An estimate with its 95% confidence interval.

    Attributes
    ----------
    value : float
        The point estimate.
    low, high : float
        The bounds of the interval.
    """

    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """+1 if the interval is above zero, -1 if it is below zero, and 0 if it contains zero."""
        return (self.low > 0) - (self.high < 0)


def estimate_mean(values: IntArray | FloatArray) -> ConfidenceInterval:
    """Return the mean of `values` with its Student's t interval."""
    mean = float(values.mean())
    margin = _compute_margin_of_error(values)
    return ConfidenceInterval(mean, mean - margin, mean + margin)


def estimate_relative_change(baseline: IntArray, treated: IntArray) -> ConfidenceInterval:
    """Return `treated.mean() / baseline.mean() - 1` for paired runs, with a delta-method interval.

    All three values are NaN if the mean of `baseline` is 0.
    """
    baseline_mean = float(baseline.mean())
    if baseline_mean == 0:
        return ConfidenceInterval(math.nan, math.nan, math.nan)
    ratio = float(treated.mean()) / baseline_mean
    margin = _compute_margin_of_error((treated - ratio * baseline) / baseline_mean)
    change = ratio - 1
    return ConfidenceInterval(change, max(change - margin, -1.0), change + margin)


def widen_interval(interval: ConfidenceInterval, replicates: FloatArray) -> ConfidenceInterval:
    """Return `interval`, extended to the central 95% of the finite bootstrap `replicates`, if there are any."""
    replicates = replicates[np.isfinite(replicates)]
    if not len(replicates):
        return interval
    low, high = np.quantile(replicates, [1 - _UPPER_QUANTILE, _UPPER_QUANTILE]).tolist()
    return ConfidenceInterval(interval.value, min(interval.low, low), max(interval.high, high))


def _compute_margin_of_error(values: IntArray | FloatArray) -> float:
    # `scipy.stats.t.interval` returns NaN for constant values, where the margin is 0.
    critical_value = scipy.stats.t.ppf(_UPPER_QUANTILE, df=len(values) - 1)
    return float(critical_value * values.std(ddof=1)) / math.sqrt(len(values))
