"""Simulation of one cascade with its full history, or of many with their totals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import IntArray
from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.data.node_arguments import parse_node_ids, parse_sources
from engine.data.time_scale import TimeScale
from engine.errors import InputError, ParameterName
from engine.formatting import format_list, quote_text
from engine.parallel import map_parallel
from engine.parameters import validate_integer
from engine.progress import Progress
from engine.randomness import Rng, derive_seed
from engine.spread.kernels.accumulator import RunAccumulator
from engine.spread.kernels.process import Process, RunConfig
from engine.spread.models.base import Model
from engine.spread.runs import Runs, simulate_batches

type Sources = Iterable[object] | Mapping[Any, int]

_CANDIDATE_SEED_COUNT = 11


def simulate(
    network: Network,
    model: Model,
    sources: Sources,
    *,
    rng: Rng = 0,
    max_infected: int | None = None,
    max_time: float | None = None,
    blocked: Iterable[object] | None = None,
) -> Cascade:
    """Simulate one cascade.

    Parameters
    ----------
    network : Network
        The network to spread on.
    model : Model
        The spreading model, such as `SI()`.
    sources : iterable of ids, or mapping from id to +1 or -1
        The nodes that are infected at time 0. A mapping gives their opinions, which unsigned models ignore.
    rng : int or numpy.random.Generator, default 0
        The random seed.
    max_infected : int, optional
        Stop at this many infected nodes. If a step exceeds it, a random subset of that step is kept.
    max_time : float, optional
        Stop after this time or step.
    blocked : iterable of ids, optional
        Nodes that are never infected.

    Returns
    -------
    Cascade
        The first of the runs that `simulate_many` makes with the same arguments.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(5))
    >>> engine.simulate(path, engine.SI(), ["0"], blocked=["3"]).infected
    ['0', '1', '2']
    """
    config = build_run_config(network, model, sources, rng, max_infected, max_time, blocked)
    return simulate_run(network, model, model.build_process(network), config)


def simulate_many(
    network: Network,
    model: Model,
    sources: Sources,
    runs: int = 1_000,
    *,
    rng: Rng = 0,
    max_infected: int | None = None,
    max_time: float | None = None,
    blocked: Iterable[object] | None = None,
    workers: int | None = None,
    progress: Progress = None,
) -> Runs:
    """Simulate many independent cascades from the same sources.

    Parameters
    ----------
    network, model, sources, rng, max_infected, max_time, blocked
        As for `simulate`.
    runs : int, default 1000
        The number of cascades.
    workers : int, optional
        The number of threads, by default one for each core. The result does not depend on it.
    progress : callable, optional
        Called with the completed fraction. If it returns False, `Stopped` is raised.

    Returns
    -------
    Runs
        The size of each run, the infection probability of each node, and the growth curve.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(5))
    >>> engine.simulate_many(path, engine.IndependentCascade(p=1), ["0"], runs=3, max_time=2).sizes.tolist()
    [3, 3, 3]
    """
    config = build_run_config(network, model, sources, rng, max_infected, max_time, blocked)
    process = model.build_process(network)
    return simulate_batches(network, model, process, config, runs, workers=workers, progress=progress)


def simulate_run(network: Network, model: Model, process: Process, config: RunConfig, run_index: int = 0) -> Cascade:
    """Simulate run `run_index` of `process`, with its parents and inhibition intervals."""
    accumulator = RunAccumulator.allocate(network.n_nodes, 1)
    intervals = process.run(config, run_index, accumulator)
    nodes = accumulator.infection_order[: accumulator.sizes[0]].astype(np.int32)
    cascade = Cascade(
        network,
        nodes=nodes,
        times=accumulator.infection_times[: len(nodes)].copy(),
        parents=accumulator.parents[nodes],
        opinions=accumulator.opinions[nodes],
        discrete_time=model.discrete_time,
        signed=model.signed,
    )
    return cascade if intervals is None else replace(cascade, inhibition_intervals=intervals)


def find_typical_seed(
    network: Network, model: Model, sources: Sources, *, progress: Progress = None, **stop_conditions: Any
) -> int:
    """Return the random seed, among the first few, whose run has the median size.

    In discrete time an arbitrary run often ends at its sources. A continuous-time model gets seed 0.
    """
    if not model.discrete_time:
        return 0

    def simulate_size(seed: int) -> int:
        return len(simulate(network, model, sources, rng=seed, **stop_conditions))

    sizes = list(map_parallel(simulate_size, range(_CANDIDATE_SEED_COUNT), 1, progress))
    return sizes.index(sorted(sizes)[_CANDIDATE_SEED_COUNT // 2])


def build_run_config(
    network: Network,
    model: Model,
    sources: Sources,
    rng: Rng,
    max_infected: int | None = None,
    max_time: float | None = None,
    blocked: Iterable[object] | None = None,
) -> RunConfig:
    """Validate the arguments of `simulate`, and convert them to a `RunConfig`."""
    if not isinstance(model, Model):
        raise InputError(
            ParameterName("model"),
            f" must be a spreading model, such as engine.SI(); got {model!r}.",
            code="invalid_model",
        )
    source_indices, opinions = _resolve_sources(network, sources)
    blocked_indices = _resolve_blocked(network, blocked, source_indices)
    source_count = len(source_indices)
    size_limit = network.n_nodes
    if max_infected is not None:
        size_limit = min(validate_integer("max_infected", max_infected, low=source_count), size_limit)
    time_limit = math.inf if max_time is None else TimeScale().parse_duration("max_time", max_time)
    return RunConfig(
        seed=derive_seed(rng),
        source_indptr=np.array([0, source_count]),
        sources=source_indices,
        opinions=opinions if model.signed else np.ones_like(opinions),
        times=np.zeros(source_count),
        blocked=blocked_indices,
        max_infected=size_limit,
        max_time=time_limit,
    )


def _resolve_sources(network: Network, sources: Sources) -> tuple[IntArray, IntArray]:
    """Return the sorted, unique node indices of `sources`, and their opinions."""
    opinions = parse_sources(sources)
    if not opinions:
        raise InputError("A cascade needs at least one source.", code="no_sources", parameters=("sources",))
    indices, first_occurrences = np.unique(network.require_indices(opinions, "source"), return_index=True)
    return indices, np.array(list(opinions.values()), np.int8)[first_occurrences]


def _resolve_blocked(network: Network, blocked: Iterable[object] | None, source_indices: IntArray) -> IntArray:
    """Return the node indices of `blocked`, which must not include a source."""
    indices = network.require_indices([] if blocked is None else parse_node_ids("blocked", blocked), "blocked node")
    if conflicts := [quote_text(node) for node in network.ids_of(np.intersect1d(source_indices, indices))]:
        raise InputError(
            f"A source cannot also be blocked: {format_list(conflicts)}. Remove it from one of the two lists.",
            code="blocked_source",
            parameters=("sources", "blocked"),
        )
    return indices
