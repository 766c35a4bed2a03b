"""Simulation of one scenario on one network."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from engine.arrays import IntArray
from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.parameters import validate_choice, validate_integer
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.spread.kernels.process import Process, RunConfig
from engine.spread.models.base import Model
from engine.spread.runs import MAX_RUNS, Runs, simulate_batches
from engine.spread.simulate import build_run_config, simulate_run
from engine.whatif.cutoff import restrict_network
from engine.whatif.scenario import Scenario
from engine.whatif.source_sets import add_background_sources, add_correction_sources
from engine.whatif.stages import build_stages

Goal = Literal["reach", "positive"]

MIN_RUNS = 30  # A t interval is unreliable for fewer runs.
_DEADLINE_RUN_COUNT = 21
_DEADLINE_REACH_FRACTION = 0.25


@dataclass(frozen=True, eq=False)
class ScenarioRunner:
    """A scenario converted to the arrays of a simulation kernel.

    Attributes
    ----------
    positive_only : bool
        Whether outcomes exclude negative nodes. In an unsigned model, those are the nodes that adopted a correction.
    outcome_offset : int
        The number of sources of an ongoing scenario, which is subtracted from each outcome.
    background_count : float
        The mean number of calibrated background adopters, which is added to each outcome.
    """

    network: Network
    model: Model
    process: Process
    config: RunConfig
    positive_only: bool
    outcome_offset: int
    background_count: float

    @classmethod
    def from_scenario(cls, network: Network, scenario: Scenario, deadline: float | None, goal: Goal, rng: Rng) -> Self:
        network = restrict_network(network, scenario.cutoff)
        model = scenario.model
        config = build_run_config(network, model, scenario.sources, rng, max_time=deadline)
        positive_only = not counts_negative_nodes(model, goal)
        process = model.build_staged_process(network, *build_stages(network, scenario))
        config = add_correction_sources(network, scenario, config)
        outcome_offset = _count_included_sources(network, scenario, config, positive_only) if scenario.ongoing else 0
        config = add_background_sources(network, scenario, config)
        background_count = scenario.background_rate * (deadline or 0)
        return cls(network, model, process, config, positive_only, outcome_offset, background_count)

    def simulate(self, run_index: int) -> Cascade:
        """Return the full history of the run with the index `run_index`."""
        return simulate_run(self.network, self.model, self.process, self.config, run_index)

    def simulate_many(
        self, run_count: int, workers: int | None = None, progress: Progress = None, *, record_curves: bool = True
    ) -> Runs:
        """Return the totals of the first `run_count` runs."""
        return simulate_batches(
            self.network,
            self.model,
            self.process,
            self.config,
            run_count,
            positive_only=self.positive_only,
            record_curves=record_curves,
            workers=workers,
            progress=progress,
        )

    def simulate_outcomes(self, run_count: int, workers: int | None = None) -> IntArray:
        """Return the outcome of each of the first `run_count` runs."""
        return self.count_outcomes(self.simulate_many(run_count, workers, record_curves=False))

    def count_outcomes(self, runs: Runs) -> IntArray:
        """Return the number of nodes that count toward the goal in each of `runs`."""
        counts = runs.positive if self.positive_only else runs.sizes
        # The runs alternate between the two nearest integers, so that their mean is `background_count`.
        totals: IntArray = (np.arange(len(counts) + 1) * self.background_count).astype(np.int64)
        background_counts = totals[1:] - totals[:-1]
        return counts - self.outcome_offset + background_counts


def counts_negative_nodes(model: Model, goal: Goal) -> bool:
    """Return whether negative nodes count toward `goal` in `model`."""
    return bool(validate_choice("goal", goal, {"reach": model.signed, "positive": False}))


def validate_run_count(runs: int) -> int:
    return validate_integer("runs", runs, low=MIN_RUNS, high=MAX_RUNS)


def derive_common_seed(rng: Rng) -> int:
    """Return an integer seed for common random numbers. A `Generator` would give other draws on each use."""
    return rng if isinstance(rng, int) else int(create_generator(rng).integers(2**63))


def resolve_deadline(network: Network, scenario: Scenario, max_time: float | None = None) -> float | None:
    """Return the time at which outcomes are counted, or None for the end of each run.

    That is `max_time` if it is given, or else a calibrated scenario's horizon. A continuous-time model can infect every
    reachable node, so its default is the median time to infect a quarter of them without interventions.
    """
    network = restrict_network(network, scenario.cutoff)
    config = build_run_config(network, scenario.model, scenario.sources, 0, max_time=max_time)
    if max_time is not None:
        return config.max_time
    if scenario.calibration is not None:
        return scenario.calibration.deadline
    if scenario.model.discrete_time:
        return None
    from scipy.sparse.csgraph import dijkstra  # Deferred: slow to import.

    distances = dijkstra(network.to_adjacency(), indices=config.sources, unweighted=True, min_only=True)
    source_count = len(config.sources)
    reachable_count = np.isfinite(distances).sum() - source_count
    max_infected = source_count + math.ceil(reachable_count * _DEADLINE_REACH_FRACTION)

    runner = ScenarioRunner.from_scenario(network, Scenario(scenario.model, scenario.sources), None, "reach", 0)
    runner = replace(runner, config=runner.config._replace(max_infected=max_infected))
    median_time = np.median([runner.simulate(run_index).times[-1] for run_index in range(_DEADLINE_RUN_COUNT)])
    return float(f"{median_time:.2g}") or 1.0


def _count_included_sources(network: Network, scenario: Scenario, config: RunConfig, positive_only: bool) -> int:
    """Return the number of the scenario's sources that count toward the goal. A correction may have replaced some."""
    nodes, first_indices = np.unique(config.sources, return_index=True)
    if positive_only:
        nodes = nodes[config.opinions[first_indices] > 0]
    return int(np.isin(nodes, network.require_indices(scenario.sources)).sum())
