"""Calibration of a continued scenario's strength and background to a size forecast."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.errors import InputError
from engine.forecast.size.predictor import INTERVAL_LEVEL, SizeForecast
from engine.progress import Progress, report_progress
from engine.whatif.link_share import LinkShare
from engine.whatif.runner import ScenarioRunner
from engine.whatif.scenario import Calibration, Scenario

_STRENGTH_GRID = 2.0 ** np.arange(-14, 15)
_GRID_RUN_COUNT = 200
_BISECTION_RUN_COUNT = 1_000
_BISECTION_STEPS = 7
_MAX_SATURATION = 0.9  # The largest target, as a fraction of the nodes that any strength can reach.


def calibrate_scenario(
    network: Network, scenario: Scenario, deadline: float, forecast: SizeForecast, share: LinkShare, progress: Progress
) -> Scenario:
    """Return `scenario` with a mean outcome at `deadline` that equals the growth in `forecast`.

    The strength is set so that `share` of that growth spreads over links. The rest is background, and so is any part
    that the links cannot reach. Each replicate repeats this for a bootstrap share and a growth from the forecast's
    interval.
    """

    def simulate_mean(strength: float, run_count: int) -> float:
        runner = ScenarioRunner.from_scenario(network, scenario.scale_strength(network, strength), deadline, "reach", 0)
        return float(runner.simulate_outcomes(run_count).mean())

    growth = forecast.median - forecast.current_size
    growths = np.append(growth, _list_growth_quantiles(forecast, len(share.replicates)))
    targets = growths * np.append(share.value, share.replicates)
    means = [0.0]
    for index, grid_strength in enumerate(_STRENGTH_GRID.tolist()):
        report_progress(progress, 0.5 * index / len(_STRENGTH_GRID))
        means.append(max(simulate_mean(grid_strength, _GRID_RUN_COUNT), means[-1]))
        if _MAX_SATURATION * means[-1] >= targets.max():
            break
    if means[-1] == 0:
        raise InputError(
            f"In {scenario.model.title}, no adopter that is still active can reach anybody over the links from before "
            "this moment. Choose another moment, or a continuous-time model such as SI.",
            code="no_reachable_nodes",
        )
    targets = np.minimum(targets, _MAX_SATURATION * means[-1])
    strengths = np.maximum(np.interp(targets, means, [0, *_STRENGTH_GRID[: len(means) - 1]]), np.finfo(np.float32).eps)

    low = float(strengths[0]) / 2
    high = float(strengths[0]) * 2
    for step in range(_BISECTION_STEPS):
        report_progress(progress, 0.5 + 0.5 * step / _BISECTION_STEPS)
        strength = math.sqrt(low * high)
        mean = simulate_mean(strength, _BISECTION_RUN_COUNT)
        low, high = (strength, high) if mean < targets[0] else (low, strength)
    replicates = zip((strengths[1:] / strengths[0]).tolist(), (growths - targets)[1:].tolist(), strict=True)
    calibration = Calibration(strength, deadline, max(growth - mean, 0), tuple(replicates))
    return replace(scenario.scale_strength(network, strength), calibration=calibration)


def _list_growth_quantiles(forecast: SizeForecast, count: int) -> FloatArray:
    """Return `count` quantiles of the growth, from a split log-normal size with the forecast's median and interval."""
    scores = ndtri((np.arange(count) + 0.5) / count) / ndtri((1 + INTERVAL_LEVEL) / 2)
    sizes = forecast.median * (np.where(scores < 0, forecast.low, forecast.high) / forecast.median) ** abs(scores)
    # A relative change is undefined without growth.
    return np.maximum(sizes - forecast.current_size, min(forecast.median - forecast.current_size, 1))
