"""Selection of `k` nodes by simulation, and evaluation of a selection on independent runs."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.network import Network
from engine.parameters import validate_integer
from engine.progress import Progress, scale_progress
from engine.randomness import Rng, create_generator
from engine.spread.simulate import Sources
from engine.whatif.comparison import ScenarioComparison, compare
from engine.whatif.runner import Goal, ScenarioRunner
from engine.whatif.scenario import Scenario
from engine.whatif.selection.greedy import MAX_REEVALUATIONS, select_lazy_greedy
from engine.whatif.selection.heuristics import Heuristic, select_by_heuristics
from engine.whatif.selection.racing import race_node_sets

_INFECTION_BUDGET = 20_000_000  # The total size of the greedy search's runs. The race has twice this budget.
_PILOT_RUN_COUNT = 32
_RUN_OVERHEAD = 20  # The fixed cost of a run, in infections.
_MIN_RUNS_PER_GAIN = 16
_MAX_RUNS_PER_GAIN = 4_000
_RACE_BATCH_FACTOR = 8  # The size of a race batch, as a multiple of the runs per marginal gain.
_MAX_RACE_RUNS_PER_SET = 50_000


@dataclass(frozen=True, eq=False, kw_only=True)
class SelectionProblem:
    """The choice of `k` nodes that maximize or minimize the mean outcome of a scenario.

    Attributes
    ----------
    build_scenario : callable
        Returns the scenario that results from the ids of the selected nodes.
    sources : ndarray
        The node indices that the source-based heuristics start from.
    excluded_nodes : ndarray
        The node indices that cannot be selected.
    maximize : bool
        True to select seeds, and False to select countermeasures.
    has_other_sources : bool
        Whether the outcome can be positive without any seed.
    """

    network: Network
    build_scenario: Callable[[Any], Scenario]
    k: int
    sources: IntArray
    excluded_nodes: IntArray
    deadline: float | None
    goal: Goal
    maximize: bool
    has_other_sources: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", validate_integer("k", self.k, low=1, high=self.selectable_count))

    @property
    def selectable_count(self) -> int:
        return self.network.n_nodes - len(self.excluded_nodes)

    @property
    def shortlist_size(self) -> int:
        return min(3 * self.k + 10, self.selectable_count)

    def search(
        self, shortlist: list[int], generator: np.random.Generator, workers: int | None, progress: Progress
    ) -> list[int]:
        """Return the indices of `k` nodes, from `shortlist` and the selections of the heuristics.

        The objective need not be submodular, so lazy greedy has no guarantee. Its result therefore races, on
        independent runs, against the head of `shortlist` and the selection of each heuristic.
        """
        selections = select_by_heuristics(self.network, self.k, self.sources, generator, self.excluded_nodes)
        del selections[Heuristic.RANDOM]
        rankings = [shortlist, *selections.values()]
        candidates = list(dict.fromkeys(chain(*rankings)))
        greedy_seed, race_seed = generator.integers(2**63, size=2).tolist()

        pilot_runner = self._build_runner(shortlist[: self.k], greedy_seed)
        pilot_sizes = pilot_runner.simulate_many(_PILOT_RUN_COUNT, workers, record_curves=False).sizes
        affordable_runs = _INFECTION_BUDGET / (float(pilot_sizes.mean()) + _RUN_OVERHEAD)
        evaluation_count = len(candidates) + MAX_REEVALUATIONS * self.k
        run_count = int(np.clip(affordable_runs / evaluation_count, _MIN_RUNS_PER_GAIN, _MAX_RUNS_PER_GAIN))
        greedy_nodes = self._select_greedy(
            candidates, greedy_seed, run_count, workers, scale_progress(progress, 0, 0.6)
        )

        node_sets = [greedy_nodes, *(ranking[: self.k] for ranking in rankings)]
        batch_size = _RACE_BATCH_FACTOR * run_count
        batch_budget = max(2 * affordable_runs / batch_size, len(node_sets))
        batch_budget = min(batch_budget, len(node_sets) * _MAX_RACE_RUNS_PER_SET / batch_size)

        def simulate_batch(nodes: list[int], round_index: int) -> IntArray:
            return self._simulate_objective(nodes, race_seed + round_index, batch_size, workers)

        return race_node_sets(simulate_batch, node_sets, batch_budget, scale_progress(progress, 0.6, 1))

    def compare_with_heuristics(
        self,
        selected_ids: Sources,
        run_count: int,
        rng: Rng,
        workers: int | None,
        executor: Executor | None,
        progress: Progress,
    ) -> ScenarioComparison:
        """Return a comparison of `selected_ids`, at index 0, with the selection of each heuristic."""
        generator = create_generator(rng)
        selections = select_by_heuristics(self.network, self.k, self.sources, generator, self.excluded_nodes)
        scenarios = [self.build_scenario(selected_ids).plus(name="These picks")]
        for heuristic, nodes in selections.items():
            scenarios.append(self._build_scenario_from_indices(nodes).plus(name=heuristic.value))
        return compare(
            self.network,
            scenarios,
            run_count,
            max_time=self.deadline,
            goal=self.goal,
            rng=rng,
            workers=workers,
            executor=executor,
            progress=progress,
        )

    def _select_greedy(
        self, candidates: list[int], seed: int, run_count: int, workers: int | None, progress: Progress
    ) -> list[int]:
        initial_nodes: list[int] = []

        def evaluate_objective(added_nodes: list[int]) -> float:
            nodes = [*initial_nodes, *added_nodes]
            if self.maximize and not nodes:
                return 0.0
            return float(self._simulate_objective(nodes, seed, run_count, workers).mean())

        if self.has_other_sources:
            # A scenario without a seed cannot be simulated, so gains are measured from the best single seed.
            initial_nodes.append(max(candidates, key=lambda node: evaluate_objective([node])))
        remaining_nodes = [node for node in candidates if node not in initial_nodes]
        added_nodes = select_lazy_greedy(evaluate_objective, remaining_nodes, self.k - len(initial_nodes), progress)
        return [*initial_nodes, *added_nodes]

    def _simulate_objective(self, nodes: list[int], seed: int, run_count: int, workers: int | None) -> IntArray:
        """Return the outcome of each run, negated if it is to be minimized."""
        outcomes = self._build_runner(nodes, seed).simulate_outcomes(run_count, workers)
        return outcomes if self.maximize else -outcomes

    def _build_scenario_from_indices(self, nodes: list[int]) -> Scenario:
        return self.build_scenario([self.network.ids[node] for node in nodes])

    def _build_runner(self, nodes: list[int], seed: int) -> ScenarioRunner:
        scenario = self._build_scenario_from_indices(nodes)
        return ScenarioRunner.from_scenario(self.network, scenario, self.deadline, self.goal, seed)


def spawn_search_generator(rng: Rng) -> np.random.Generator:
    """Return a child generator, so that a selection can be scored with the same `rng` on independent runs."""
    return create_generator(rng).spawn(1)[0]
