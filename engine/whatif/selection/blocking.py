"""Influence minimization: selection of the nodes to block, or to start a correction from.

Reverse-reachable sets do not apply, because blocking a node has an effect only if no other path bypasses it.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.data.node_arguments import parse_sources
from engine.graph.trees import accumulate_subtree_sizes
from engine.jit import kernel
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import Rng
from engine.spread.kernels.accumulator import RunAccumulator
from engine.spread.models.base import Model
from engine.spread.simulate import Sources
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.cutoff import restrict_network
from engine.whatif.runner import Goal, ScenarioRunner, resolve_deadline
from engine.whatif.scenario import Block, Correct, Scenario
from engine.whatif.selection.heuristics import select_top_nodes
from engine.whatif.selection.problem import SelectionProblem, spawn_search_generator

InterventionFactory = Callable[[list[str]], Block | Correct]

_MAX_SHORTLIST_RUNS = 2_000
_SHORTLIST_INFECTION_BUDGET = 4_000_000


def choose_blocked(
    network: Network,
    model: Model,
    sources: Sources,
    k: int = 10,
    *,
    at: float = 0,
    max_time: float | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> list[str]:
    """Select the `k` non-source nodes whose blocking minimizes the mean reach.

    Parameters
    ----------
    network : Network
        The network to simulate on.
    model : Model
        The spreading model.
    sources : iterable of ids, or mapping from id to opinion
        The sources of the cascade.
    k : int, default 10
        The number of nodes to block.
    at : float, default 0
        The time at which blocking starts.
    max_time, rng, workers, progress
        As in `compare`.

    Returns
    -------
    list of str
        The ids of the nodes, in order of selection.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> choose_blocked(engine.Network.from_networkx(nx.path_graph(6)), engine.IndependentCascade(0.9), ["1"], k=1)
    ['2']
    """
    return choose_against(
        network,
        Scenario(model, sources),
        partial(Block, at=at),
        k,
        max_time=max_time,
        rng=rng,
        workers=workers,
        progress=progress,
    )


def choose_against(
    network: Network,
    scenario: Scenario,
    action: InterventionFactory = Block,
    k: int = 10,
    *,
    goal: Goal = "reach",
    max_time: float | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> list[str]:
    """Select the `k` nodes at which an intervention minimizes the mean outcome of a scenario.

    Uses lazy greedy (Leskovec et al., KDD 2007) on a shortlist of the nodes with the largest infection subtrees.

    Parameters
    ----------
    network : Network
        The network to simulate on.
    scenario : Scenario
        Its blocked nodes, correction sources and sources are never selected, except for the active sources of an
        ongoing scenario.
    action : callable, default Block
        Returns the intervention for a list of ids, such as `Correct` or `functools.partial(Block, at=2)`.
    k : int, default 10
        The number of nodes.
    goal, max_time, rng, workers, progress
        As in `compare`.

    Returns
    -------
    list of str
        The ids of the nodes, in order of selection.
    """
    problem = _build_problem(network, scenario, action, k, max_time, goal)
    generator = spawn_search_generator(rng)
    runner = ScenarioRunner.from_scenario(problem.network, scenario, problem.deadline, goal, generator)
    subtree_totals = _sum_subtree_sizes(runner, action([]).at, scale_progress(progress, 0, 0.1))
    shortlist = select_top_nodes(subtree_totals, problem.shortlist_size, problem.excluded_nodes)
    selected_nodes = problem.search(shortlist, generator, workers, scale_progress(progress, 0.1, 1))
    return network.ids_of(np.array(selected_nodes))


def score_against(
    network: Network,
    scenario: Scenario,
    nodes: Sources,
    action: InterventionFactory = Block,
    runs: int = 1_000,
    *,
    goal: Goal = "reach",
    max_time: float | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> ScenarioComparison:
    """Compare an intervention at `nodes` with the same intervention at the nodes that each heuristic selects.

    The runs are independent of those of `choose_against`, even with the same `rng`.

    Parameters
    ----------
    network, scenario, action
        As in `choose_against`.
    nodes : iterable of ids
        The nodes to evaluate.
    runs, goal, max_time, rng, workers, executor, progress
        As in `compare`.

    Returns
    -------
    ScenarioComparison
        `nodes` at index 0, followed by each heuristic.
    """
    node_ids = list(parse_sources(nodes))
    node_count = len(set(network.require_indices(node_ids)))
    problem = _build_problem(network, scenario, action, node_count, max_time, goal)
    return problem.compare_with_heuristics(node_ids, runs, rng, workers, executor, progress)


def find_excluded_nodes(network: Network, scenario: Scenario) -> IntArray:
    """Return the indices of the nodes that `choose_against` never selects."""
    sources = network.require_indices(scenario.inactive_sources if scenario.ongoing else scenario.sources)
    if scenario.cutoff is not None and network.is_derived:
        # A node without links may be known only from later data.
        past_network = restrict_network(network, scenario.cutoff)
        unlinked_nodes = np.flatnonzero(past_network.out_degrees + past_network.in_degrees == 0)
        sources = np.union1d(sources, np.setdiff1d(unlinked_nodes, network.require_indices(scenario.sources)))
    return np.union1d(sources, network.require_indices(scenario.targeted_nodes))


def _build_problem(
    network: Network, scenario: Scenario, action: InterventionFactory, k: int, max_time: float | None, goal: Goal
) -> SelectionProblem:
    network = restrict_network(network, scenario.cutoff)
    deadline = resolve_deadline(network, scenario, max_time)
    return SelectionProblem(
        network=network,
        build_scenario=lambda nodes: scenario.plus(action(nodes)),
        k=k,
        sources=np.unique(network.require_indices(scenario.sources)),
        excluded_nodes=find_excluded_nodes(network, scenario),
        deadline=deadline,
        goal=goal,
        maximize=False,
    )


def _sum_subtree_sizes(runner: ScenarioRunner, start_time: float, progress: Progress) -> FloatArray:
    """Return the number of infections after `start_time` in each node's infection subtree, summed over many runs."""
    n_nodes = runner.network.n_nodes
    accumulator = RunAccumulator.allocate(n_nodes, 1)
    subtree_sizes = np.zeros(n_nodes)
    totals = np.zeros(n_nodes)
    run_overhead = n_nodes // 100  # The cost of a run's buffers, in infections.
    cost = 0
    for run_index in range(_MAX_SHORTLIST_RUNS):
        runner.process.run(runner.config, run_index, accumulator)
        size = accumulator.sizes[0]
        order = accumulator.infection_order[:size]
        _add_subtree_sizes(
            order, accumulator.infection_times, accumulator.parents, float(start_time), subtree_sizes, totals
        )
        cost += size + run_overhead
        report_progress(progress, min(max(run_index / _MAX_SHORTLIST_RUNS, cost / _SHORTLIST_INFECTION_BUDGET), 1))
        if cost > _SHORTLIST_INFECTION_BUDGET:
            break
    return totals


@kernel
def _add_subtree_sizes(
    order: IntArray,
    times: FloatArray,
    parents: IntArray,
    start_time: float,
    subtree_sizes: FloatArray,
    totals: FloatArray,
) -> None:
    """Add one run's subtree sizes to `totals`. Overwrites `parents` and `subtree_sizes`."""
    for index in range(len(order)):
        node = order[index]
        is_preventable = times[index] > start_time
        subtree_sizes[node] = is_preventable
        if not is_preventable:
            # Blocking the parent at `start_time` is too late to affect this subtree.
            parents[node] = -1
    accumulate_subtree_sizes(order, parents, subtree_sizes)
    for node in order:
        totals[node] += subtree_sizes[node]
