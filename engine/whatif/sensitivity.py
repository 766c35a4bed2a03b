"""The sensitivity of a comparison to the strength of its model."""

from collections.abc import Mapping
from dataclasses import replace

from engine.data.network import Network
from engine.progress import Progress, scale_progress
from engine.whatif.comparison import ScenarioComparison, compare


def compare_at_strengths(
    network: Network,
    comparison: ScenarioComparison,
    strengths: Mapping[str, float],
    run_count: int,
    *,
    progress: Progress = None,
) -> dict[str, ScenarioComparison]:
    """Compare the last two scenarios of `comparison` at each of `strengths`, with the same deadline, goal and seed."""
    # The strengths are given, so their bootstrap replicates are not simulated.
    scenarios = [
        replace(scenario, calibration=scenario.calibration and replace(scenario.calibration, replicates=()))
        for scenario in comparison.scenarios[-2:]
    ]
    comparisons = {}
    for index, (label, strength) in enumerate(strengths.items()):
        comparisons[label] = compare(
            network,
            [scenario.scale_strength(network, strength) for scenario in scenarios],
            run_count,
            max_time=comparison.deadline,
            goal=comparison.goal,
            rng=comparison.seed,
            progress=scale_progress(progress, index / len(strengths), (index + 1) / len(strengths)),
        )
    return comparisons
