"""Comparison of scenarios with common random numbers, which reduce the variance of their differences."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.parallel import map_parallel
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import Rng
from engine.spread.runs import Runs
from engine.whatif.cutoff import restrict_network
from engine.whatif.intervals import ConfidenceInterval, estimate_mean, estimate_relative_change, widen_interval
from engine.whatif.runner import (
    Goal,
    ScenarioRunner,
    counts_negative_nodes,
    derive_common_seed,
    resolve_deadline,
    validate_run_count,
)
from engine.whatif.scenario import Scenario

_MIN_REPLICATE_RUN_COUNT = 100
_REPLICATE_RUN_DIVISOR = 10


@dataclass(frozen=True, eq=False, repr=False)
class ScenarioComparison:
    """The result of `compare`. Methods identify a scenario by its index, and index 0 is the baseline.

    Attributes
    ----------
    scenarios : tuple of Scenario
        The compared scenarios.
    runs : tuple of Runs
        The simulation totals of each scenario.
    outcomes : tuple of ndarray
        For each scenario, the number of nodes that count toward `goal` in each run.
    deadline : float or None
        The time at which outcomes were counted, or None for the end of each run.
    goal : {"reach", "positive"}
        The counted quantity.
    seed : int
        The seed that all scenarios share.
    replicate_means : tuple of ndarray
        For each scenario, the mean outcome in each bootstrap replicate of its calibration. Intervals include them.
    """

    scenarios: tuple[Scenario, ...]
    runs: tuple[Runs, ...]
    outcomes: tuple[IntArray, ...]
    deadline: float | None
    goal: Goal
    seed: int
    replicate_means: tuple[FloatArray, ...]

    def __repr__(self) -> str:
        return self.to_frame().round(2).to_string()

    @property
    def names(self) -> list[str]:
        """The name of each scenario. An unnamed scenario is numbered from 1."""
        return [scenario.name or f"Scenario {index + 1}" for index, scenario in enumerate(self.scenarios)]

    def mean(self, scenario: int) -> ConfidenceInterval:
        """Return the mean outcome of `scenario`."""
        return widen_interval(estimate_mean(self.outcomes[scenario]), self.replicate_means[scenario])

    def difference(self, scenario: int, against: int = 0) -> ConfidenceInterval:
        """Return the mean outcome of `scenario` minus that of `against`."""
        treated, baseline = self._pair_replicates(scenario, against)
        return widen_interval(estimate_mean(self.outcomes[scenario] - self.outcomes[against]), treated - baseline)

    def effect(self, scenario: int, against: int = 0) -> ConfidenceInterval:
        """Return the relative change of the mean from `against` to `scenario`. -0.38 is a reduction of 38%."""
        treated, baseline = self._pair_replicates(scenario, against)
        changes = treated[baseline > 0] / baseline[baseline > 0] - 1
        return widen_interval(estimate_relative_change(self.outcomes[against], self.outcomes[scenario]), changes)

    def _pair_replicates(self, scenario: int, against: int) -> tuple[FloatArray, FloatArray]:
        """Return the replicate means of both scenarios, or empty arrays unless both have replicates."""
        count = min(len(self.replicate_means[scenario]), len(self.replicate_means[against]))
        return self.replicate_means[scenario][:count], self.replicate_means[against][:count]

    def get_curve(self, scenario: int) -> pd.DataFrame:
        """Return the outcome over time. Unlike `runs[scenario].curve`, it omits the sources of an ongoing cascade."""
        runs = self.runs[scenario]
        final_counts = runs.sizes if counts_negative_nodes(self.scenarios[scenario].model, self.goal) else runs.positive
        background_rate = self.scenarios[scenario].background_rate
        outcome_offset = int(final_counts[0] - self.outcomes[scenario][0]) + int(background_rate * (self.deadline or 0))
        curve = runs.curve.copy()
        count_columns = curve.columns.drop("time")
        curve[count_columns] -= outcome_offset
        if background_rate:
            curve = pd.concat([curve, curve.tail(1).assign(time=self.deadline)], ignore_index=True)
            curve[count_columns] = curve[count_columns].add(background_rate * curve["time"], axis=0)
        return curve

    def typical_run(self, scenario: int) -> Cascade:
        """Return the run of `scenario` that has the median outcome."""
        outcomes = self.outcomes[scenario]
        median_run_index = int(np.argsort(outcomes, kind="stable")[len(outcomes) // 2])
        network = self.runs[scenario].network
        deadline = _assign_deadlines(self.scenarios, self.deadline)[scenario]
        runner = ScenarioRunner.from_scenario(network, self.scenarios[scenario], deadline, self.goal, self.seed)
        return runner.simulate(median_run_index)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each scenario: the mean and the relative change with their intervals, and quantiles."""
        rows = [
            (*self.mean(index), *self.effect(index), *np.quantile(outcomes, [0.05, 0.5, 0.95]))
            for index, outcomes in enumerate(self.outcomes)
        ]
        columns = ["mean", "low", "high", "change", "change_low", "change_high", "p5", "median", "p95"]
        return pd.DataFrame(rows, pd.Index(self.names, name="scenario"), columns)


class _ScenarioTask(NamedTuple):
    scenario: Scenario
    deadline: float | None
    progress: Progress


def compare(
    network: Network,
    scenarios: Sequence[Scenario],
    runs: int = 1_000,
    *,
    max_time: float | None = None,
    goal: Goal = "reach",
    rng: Rng = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> ScenarioComparison:
    """Simulate each scenario with the same random numbers.

    Parameters
    ----------
    network : Network
        The network to simulate on.
    scenarios : sequence of Scenario
        The scenarios to compare. The first is the baseline.
    runs : int, default 1000
        The number of runs of each scenario, at least 30.
    max_time : float, optional
        The time at which outcomes are counted. For continuous-time models, the default is the median time at which
        the first such scenario, without interventions, has infected a quarter of the reachable nodes. A discrete-time
        model that is compared with a continuous-time model always runs to its end.
    goal : {"reach", "positive"}, default "reach"
        Whether to count infected nodes or positive opinions.
    rng : int or numpy.random.Generator, default 0
        The source of randomness.
    workers : int, optional
        The number of threads. It does not affect the result.
    executor : concurrent.futures.Executor, optional
        Runs each scenario as one task.
    progress : callable, optional
        Receives the completed fraction.

    Returns
    -------
    ScenarioComparison

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(4))
    >>> baseline = Scenario(engine.IndependentCascade(1), ["0"])
    >>> compare(path, [baseline, baseline.plus(engine.Block(["2"]))]).effect(1)
    ConfidenceInterval(value=-0.5, low=-0.5, high=-0.5)
    """
    if not (isinstance(scenarios, Sequence) and scenarios and all(isinstance(item, Scenario) for item in scenarios)):
        raise InputError(
            ParameterName("scenarios"), " must be a non-empty list of engine.Scenario.", code="invalid_scenarios"
        )
    deadline_scenario = next((scenario for scenario in scenarios if not scenario.model.discrete_time), scenarios[0])
    deadline = resolve_deadline(network, deadline_scenario, max_time)
    deadlines = _assign_deadlines(scenarios, deadline)
    seed = derive_common_seed(rng)

    # A task in another process cannot call `progress`, so an executor reports only completed scenarios.
    run_progress = progress if executor is None else None
    task_progress = None if executor is None else progress
    task_count = len(scenarios)
    tasks = [
        _ScenarioTask(
            scenario, deadlines[index], scale_progress(run_progress, index / task_count, (index + 1) / task_count)
        )
        for index, scenario in enumerate(scenarios)
    ]
    run_task = partial(_run_task, network, validate_run_count(runs), goal, seed, workers)
    task_results = map_parallel(run_task, tasks, 1, task_progress, executor=executor)
    results, outcomes, replicate_means = zip(*task_results, strict=True)
    return ScenarioComparison(tuple(scenarios), results, outcomes, deadline, goal, seed, replicate_means)


def _assign_deadlines(scenarios: Sequence[Scenario], deadline: float | None) -> list[float | None]:
    """Return the deadline of each scenario. A continuous-time `deadline` does not apply to a discrete-time model."""
    has_continuous_time = any(not scenario.model.discrete_time for scenario in scenarios)
    return [None if has_continuous_time and scenario.model.discrete_time else deadline for scenario in scenarios]


def _run_task(
    network: Network, run_count: int, goal: Goal, seed: int, workers: int | None, task: _ScenarioTask
) -> tuple[Runs, IntArray, FloatArray]:
    network = restrict_network(network, task.scenario.cutoff)
    replicates = task.scenario.list_replicates(network)
    main_fraction = 0.2 if replicates else 1.0
    runner = ScenarioRunner.from_scenario(network, task.scenario, task.deadline, goal, seed)
    runs = runner.simulate_many(run_count, workers, scale_progress(task.progress, 0, main_fraction))

    replicate_run_count = max(run_count // _REPLICATE_RUN_DIVISOR, _MIN_REPLICATE_RUN_COUNT)
    replicate_means = np.empty(len(replicates))
    for index, replicate in enumerate(replicates):
        replicate_runner = ScenarioRunner.from_scenario(network, replicate, task.deadline, goal, seed + index + 1)
        replicate_means[index] = replicate_runner.simulate_outcomes(replicate_run_count, workers).mean()
        report_progress(scale_progress(task.progress, main_fraction, 1), (index + 1) / len(replicates))
    return runs, runner.count_outcomes(runs), replicate_means
