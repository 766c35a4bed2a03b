"""Evaluation of locators on simulated cascades."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.parallel import map_parallel
from engine.parameters import validate_choice, validate_integer
from engine.progress import Progress, report_progress, scale_progress
from engine.randomness import Rng, create_generator, derive_seed
from engine.source.evaluation.metrics import LocatorEvaluation, score_estimate
from engine.source.evidence import OBSERVED_FRACTION
from engine.source.locate import locate
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS
from engine.spread.models.base import Model
from engine.spread.simulate import simulate

DEFAULT_METHODS = (DEFAULT_LOCATOR, "topic_center", "sample_path")
_MAX_CONSECUTIVE_REJECTIONS = 2_000


class SimulatedSnapshot(NamedTuple):
    model: Model
    source: str
    infected: list[str]  # the observed ids


class _Trial(NamedTuple):
    number: int
    source: str
    infected: list[str]
    seed: int


def evaluate_locators(
    network: Network,
    model: Model,
    size: int,
    methods: Sequence[str] = DEFAULT_METHODS,
    *,
    cascades: int = 100,
    seen: float = 1.0,
    rng: Rng = 0,
    executor: Executor | None = None,
    progress: Progress = None,
) -> LocatorEvaluation:
    """Measure the accuracy of locators on cascades that are simulated from random sources.

    Parameters
    ----------
    network : Network
    model : Model
        Generates the cascades, and is passed to the locators.
    size : int
        The number of infected nodes per cascade. A cascade that ends earlier is drawn again.
    methods : sequence of str, default ("posterior", "topic_center", "sample_path")
        The keys of the locators.
    cascades : int, default 100
        The number of cascades, at most 10,000.
    seen : float, default 1.0
        The probability that each infection is observed.
    rng : int or Generator, default 0
    executor : concurrent.futures.Executor, optional
        Distributes the cascades. The result does not depend on it.
    progress : callable, optional
        Receives the completed fraction, and cancels the call by returning False.

    Returns
    -------
    LocatorEvaluation

    Examples
    --------
    >>> import networkx as nx
    >>> from engine import SI
    >>> network = Network.from_networkx(nx.path_graph(30))
    >>> evaluation = evaluate_locators(network, SI(), size=5, methods=["posterior"], cascades=4)
    >>> float(evaluation.summary().loc["posterior", "top_5"])
    1.0
    """
    cascade_count = validate_integer("cascades", cascades, low=1, high=10_000)
    generator = create_generator(rng)
    methods = validate_methods(methods)
    snapshots = islice(simulate_snapshots(network, lambda _: model, size, seen, generator, progress), cascade_count)
    trials = [
        _Trial(number, snapshot.source, snapshot.infected, int(derive_seed(generator)))
        for number, snapshot in enumerate(snapshots)
    ]
    # An executor may run in another process, and a callback cannot be pickled.
    run_trial = partial(_run_trial, network, model, methods, seen, cascade_count, None if executor else progress)
    trial_rows, assumptions = zip(*map_parallel(run_trial, trials, 1, progress, executor=executor), strict=True)
    return LocatorEvaluation(pd.DataFrame([row for rows in trial_rows for row in rows]), assumptions[0])


def _run_trial(
    network: Network,
    model: Model,
    methods: list[str],
    seen: float,
    cascade_count: int,
    progress: Progress,
    trial: _Trial,
) -> tuple[list[dict[str, object]], str]:
    """Return one row per method, and the assumption of the first method."""
    # The reported fraction is constant within a trial, but the callback can still cancel it.
    fraction = trial.number / cascade_count
    trial_progress = scale_progress(progress, fraction, fraction)
    # The cascade was simulated on all links, so `before` excludes none.
    run_locator = partial(locate, seen=seen, before=math.inf, rng=trial.seed, progress=trial_progress)
    estimates = [run_locator(network, trial.infected, model, method) for method in methods]
    rows = [{"cascade": trial.number, **score_estimate(network, estimate, trial.source)} for estimate in estimates]
    return rows, estimates[0].assumption


def validate_methods(methods: Sequence[str]) -> list[str]:
    """Return the distinct locator keys in `methods`, which must contain at least one."""
    keys = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    if not keys:
        raise InputError(ParameterName("methods"), " must contain at least one method.", code="no_methods")
    for key in keys:
        validate_choice("method", key, LOCATORS)
    return keys


def simulate_snapshots(
    network: Network,
    draw_model: Callable[[np.random.Generator], Model],
    size: int,
    seen: float,
    rng: np.random.Generator,
    progress: Progress = None,
) -> Iterator[SimulatedSnapshot]:
    """Yield an infinite sequence of snapshots of `size` infected nodes, by rejection sampling from random sources."""
    size = validate_integer("size", size, low=2, high=network.n_nodes)
    OBSERVED_FRACTION.validate("seen", seen)
    rejection_count = 0
    while rejection_count < _MAX_CONSECUTIVE_REJECTIONS:
        report_progress(progress, 0.0)
        model = draw_model(rng)
        source = network.ids[rng.integers(network.n_nodes)]
        cascade = simulate(network, model, [source], rng=rng, max_infected=size)
        observed_nodes = cascade.nodes[rng.random(len(cascade)) < seen]
        if len(cascade) == size and len(observed_nodes):
            rejection_count = 0
            yield SimulatedSnapshot(model, source, network.ids_of(observed_nodes))
        else:
            rejection_count += 1
    raise InputError(
        f"Cascades from random sources almost never reach {size:,} nodes on this network. Reduce ",
        ParameterName("size"),
        ".",
        code="unreachable_size",
    )
