"""Influence maximization: selection of the seeds that maximize a cascade's outcome."""

from concurrent.futures import Executor

import numpy as np

from engine.arrays import IntArray
from engine.data.network import Network
from engine.data.node_arguments import parse_sources
from engine.errors import InputError
from engine.graph.centrality import find_max_out_degree_node
from engine.parameters import validate_choice
from engine.progress import Progress, scale_progress
from engine.randomness import Rng
from engine.spread.kernels.process import Process
from engine.spread.models.base import Model
from engine.spread.reversible import approximate_reversible
from engine.spread.simulate import Sources
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.runner import Goal, resolve_deadline
from engine.whatif.scenario import Block, Correct, Scenario
from engine.whatif.selection.problem import SelectionProblem, spawn_search_generator
from engine.whatif.selection.reverse_reachable import sample_reverse_reachable_sets, select_max_coverage


def choose_seeds(
    network: Network,
    model: Model | Scenario,
    k: int = 10,
    *,
    goal: Goal = "reach",
    max_time: float | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> list[str]:
    """Select the `k` seeds that maximize the mean outcome.

    Uses reverse-reachable sets [1]_ where they are exact, and otherwise lazy greedy [2]_ on a shortlist.

    Parameters
    ----------
    network : Network
        The network to simulate on.
    model : Model or Scenario
        In a scenario, the seeds replace the positive sources, and the interventions, background and negative sources
        apply. A negative source, a blocked node or a correction source is never selected.
    k : int, default 10
        The number of seeds.
    goal, max_time, rng, workers, progress
        As in `compare`.

    Returns
    -------
    list of str
        The ids of the seeds, in order of selection.

    References
    ----------
    .. [1] Borgs, Brautbar, Chayes and Lucier, SODA 2014.
    .. [2] Leskovec et al., KDD 2007.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> choose_seeds(engine.Network.from_networkx(nx.star_graph(9)), engine.IndependentCascade(0.3), k=1)
    ['0']
    """
    scenario = _convert_to_scenario(network, model)
    problem = _build_problem(network, scenario, k, max_time, goal)
    generator = spawn_search_generator(rng)
    blocked_nodes = network.require_indices(scenario.initially_blocked_nodes)

    def select_by_coverage(reverse_process: Process, count: int, progress: Progress) -> list[int]:
        node_sets = sample_reverse_reachable_sets(
            reverse_process, network.n_nodes, blocked_nodes, problem.deadline, generator, progress
        )
        return select_max_coverage(node_sets, count, problem.excluded_nodes)

    reverse_process = scenario.model.build_reverse_process(network)
    if _is_coverage_objective(scenario, problem) and reverse_process is not None:
        seeds = select_by_coverage(reverse_process, problem.k, progress)
    else:
        reverse_process = approximate_reversible(network, scenario.model).build_reverse_process(network)
        assert reverse_process is not None
        shortlist = select_by_coverage(reverse_process, problem.shortlist_size, scale_progress(progress, 0, 0.1))
        seeds = problem.search(shortlist, generator, workers, scale_progress(progress, 0.1, 1))
    return network.ids_of(np.array(seeds))


def score_seeds(
    network: Network,
    model: Model | Scenario,
    seeds: Sources,
    runs: int = 1_000,
    *,
    goal: Goal = "reach",
    max_time: float | None = None,
    rng: Rng = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> ScenarioComparison:
    """Compare `seeds` with equally many seeds selected by degree, by PageRank and at random.

    The runs are independent of those of `choose_seeds`, even with the same `rng`.

    Parameters
    ----------
    network, model
        As in `choose_seeds`.
    seeds : iterable of ids, or mapping from id to opinion
        The seeds to evaluate.
    runs, goal, max_time, rng, workers, executor, progress
        As in `compare`.

    Returns
    -------
    ScenarioComparison
        `seeds` at index 0, followed by each heuristic.
    """
    seeds = parse_sources(seeds)
    scenario = _convert_to_scenario(network, model)
    seed_count = len(set(network.require_indices(seeds)))
    problem = _build_problem(network, scenario, seed_count, max_time, goal)
    return problem.compare_with_heuristics(seeds, runs, rng, workers, executor, progress)


def find_excluded_seeds(network: Network, scenario: Scenario) -> IntArray:
    """Return the indices of the nodes that `choose_seeds` never selects."""
    return np.unique(network.require_indices([*scenario.negative_sources, *scenario.targeted_nodes]))


def _convert_to_scenario(network: Network, model: Model | Scenario) -> Scenario:
    """Give a bare model the node of highest out-degree as its source, which determines the default deadline."""
    if not isinstance(model, Scenario):
        return Scenario(model, [find_max_out_degree_node(network)])
    if model.ongoing:
        raise InputError(
            "The sources of an ongoing scenario are observed, and seeds cannot replace them.",
            code="ongoing_scenario",
            parameters=["model"],
        )
    return model


def _build_problem(
    network: Network, scenario: Scenario, k: int, max_time: float | None, goal: Goal
) -> SelectionProblem:
    deadline = resolve_deadline(network, scenario, max_time)
    has_correction = bool(scenario.get_interventions(Correct))
    return SelectionProblem(
        network=network,
        build_scenario=scenario.replace_seeds,
        k=k,
        sources=np.empty(0, np.int32),
        excluded_nodes=find_excluded_seeds(network, scenario),
        deadline=deadline,
        goal=goal,
        maximize=True,
        has_other_sources=scenario.background is not None or bool(scenario.negative_sources) or has_correction,
    )


def _is_coverage_objective(scenario: Scenario, problem: SelectionProblem) -> bool:
    """Return whether the outcome is the reach of the seeds alone, on a network that is constant over time."""
    counts_reach = validate_choice("goal", problem.goal, {"reach": True, "positive": not scenario.model.signed})
    has_only_initial_blocks = all(
        isinstance(intervention, Block) and intervention.at == 0 for intervention in scenario.interventions
    )
    return counts_reach and has_only_initial_blocks and not problem.has_other_sources
