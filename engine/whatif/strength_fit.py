"""Calibration of a model's strength, and of a background of exogenous adoptions, to observed cascades."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import IntArray
from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.time_scale import TimeScale
from engine.errors import InputError
from engine.formatting import format_count
from engine.progress import Progress, report_progress
from engine.randomness import Rng, create_generator
from engine.spread.kernels.process import RunConfig
from engine.spread.models.base import Model
from engine.spread.simulate import Sources, build_run_config
from engine.whatif.adoptions import Adoptions
from engine.whatif.runner import ScenarioRunner
from engine.whatif.scenario import Background, Scenario

MIN_CASCADES = 10
_MAX_CASCADES = 5_000
_HOLDOUT_FRACTION = 0.2
_MAX_RUNS_PER_STRENGTH = 4_000
_ADOPTIONS_PER_STRENGTH = 400_000
_MIN_STRENGTH = 2.0**-14
_MAX_STRENGTH = 2.0**10
_BISECTION_STEPS = 9
_SIZE_RATIO_TOLERANCE = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class StrengthFit:
    """The result of `fit_strength`.

    Attributes
    ----------
    model : Model
        The model with the fitted strength applied.
    strength : float
        The factor that was applied to the original model's probabilities, weights or rates.
    converged : bool
        Whether the simulated mean size is within 5% of the training cascades' mean size.
    background : Background
        The background adopters of each training cascade.
    deadline : float or None
        The model time that represents a cascade's lifetime. None for a discrete-time model.
    median_lifetime : float or None
        The median observed lifetime, on the time scale `clock`. None for a discrete-time model.
    clock : TimeScale
        The time scale of the observations.
    training_count : int
        The number of training cascades.
    background_rate : float
        The mean number of background adoptions in a training cascade.
    unexplained : float
        The fraction of non-initial adoptions that have no earlier adopter among their in-neighbors.
    unexplained_by_chance : float
        The same fraction after adopters are permuted between cascades.
    held_out_sizes, simulated_sizes : ndarray
        The sizes of the held-out cascades, and of the runs that start from their initial adopters.
    """

    model: Model
    strength: float
    converged: bool
    background: Background
    deadline: float | None
    median_lifetime: float | None
    clock: TimeScale
    training_count: int
    background_rate: float
    unexplained: float
    unexplained_by_chance: float
    held_out_sizes: IntArray
    simulated_sizes: IntArray

    def __repr__(self) -> str:
        return f"<StrengthFit: {self.model!r}, {self.ratio:.2f} times the held-out mean size>"

    @property
    def ratio(self) -> float:
        """The simulated mean size divided by the held-out mean size."""
        return float(self.simulated_sizes.mean() / self.held_out_sizes.mean())

    def scenario(self, sources: Sources) -> Scenario:
        """Return a scenario that starts from `sources`, with the fitted model and background."""
        return Scenario(self.model, sources, background=self.background)


def fit_strength(
    network: Network,
    model: Model,
    observed: Cascades | Ratings,
    *,
    rng: Rng = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> StrengthFit:
    """Scale a model so that its mean cascade size matches observed data.

    An adoption with no earlier adopter among its in-neighbors is background. The fitted strength is that at which runs
    from each training cascade's initial and background adopters have the observed mean size. A fifth of the cascades
    is held out. Each of those is simulated from its initial adopters and the background of a training cascade.

    Parameters
    ----------
    network : Network
        The network that the cascades spread on.
    model : Model
        The model to scale.
    observed : Cascades or Ratings
        At least 10 cascades or rated items. At most 5,000 are sampled.
    rng : int or numpy.random.Generator, default 0
        The source of randomness for the split and the runs.
    workers : int, optional
        The number of threads. It does not affect the result.
    progress : callable, optional
        Receives the completed fraction.

    Returns
    -------
    StrengthFit
    """
    adoptions = Adoptions.from_observations(network, observed)
    generator = create_generator(rng)
    sizes = adoptions.sizes
    held_out_indices, training_indices = _split_cascades(len(sizes), generator)
    is_initial = adoptions.is_initial
    is_unexplained = adoptions.find_unexplained()
    if is_unexplained.all():
        raise InputError(
            "No adopter has an earlier adopter among its neighbours, so the network explains none of these cascades. "
            "Check that their ids match the network's, and check the direction of its links.",
            code="no_explained_adoptions",
        )

    config = build_run_config(network, model, network.ids[:1], int(generator.integers(2**63)))
    deadline = None if model.discrete_time else 1.0
    config = config._replace(max_time=deadline or math.inf)
    run_count = int(np.clip(_ADOPTIONS_PER_STRENGTH / sizes.mean(), 1, _MAX_RUNS_PER_STRENGTH))

    training_rows = adoptions.select_rows(training_indices, is_unexplained)
    simulate_training = _build_size_simulator(adoptions, training_rows, model, config, run_count, workers)
    training_mean = sizes[training_indices].mean()
    strength, converged = _solve_strength(lambda value: simulate_training(value).mean() / training_mean, progress)

    background_rows = adoptions.select_rows(training_indices, is_unexplained & ~is_initial)
    held_out_rows = _pair_with_background(
        adoptions.select_rows(held_out_indices, is_initial), background_rows, run_count
    )
    simulate_held_out = _build_size_simulator(adoptions, held_out_rows, model, config, run_count, workers)
    return StrengthFit(
        model=model.scale_strength(network, strength),
        strength=strength,
        converged=converged,
        background=adoptions.build_node_sets(background_rows),
        deadline=deadline,
        median_lifetime=None if deadline is None else adoptions.compute_median_lifetime(),
        clock=observed.clock,
        training_count=len(training_indices),
        background_rate=float(np.mean([len(rows) for rows in background_rows])),
        unexplained=float(is_unexplained[~is_initial].mean()),
        unexplained_by_chance=_compute_permuted_unexplained_fraction(adoptions, generator),
        held_out_sizes=sizes[held_out_indices],
        simulated_sizes=simulate_held_out(strength),
    )


def _split_cascades(cascade_count: int, generator: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Return the indices of the held-out cascades and of the training cascades."""
    if cascade_count < MIN_CASCADES:
        raise InputError(
            f"A fit requires at least {MIN_CASCADES} cascades; the data has {format_count(cascade_count, 'cascade')}.",
            code="too_few_cascades",
            values={"value": cascade_count, "low": MIN_CASCADES},
        )
    indices = generator.permutation(cascade_count)[:_MAX_CASCADES]
    held_out_count = round(_HOLDOUT_FRACTION * len(indices))
    return indices[:held_out_count], indices[held_out_count:]


def _pair_with_background(
    initial_rows: list[IntArray], background_rows: list[IntArray], min_count: int
) -> list[IntArray]:
    """Return at least `min_count` unions of an initial set and a background set, using each initial set equally."""
    repeat_count = math.ceil(max(min_count, len(background_rows)) / len(initial_rows))
    return [
        np.append(rows, background_rows[index % len(background_rows)])
        for index, rows in enumerate(initial_rows * repeat_count)
    ]


def _build_size_simulator(
    adoptions: Adoptions,
    row_sets: list[IntArray],
    model: Model,
    config: RunConfig,
    min_run_count: int,
    workers: int | None,
) -> Callable[[float], IntArray]:
    """Return a function from a strength to the sizes of runs that start from each of `row_sets` equally often."""
    network = adoptions.network
    source_sets = adoptions.build_node_sets(row_sets)
    # Adopters outside the network cannot be simulated, but they are part of the observed size.
    external_counts = np.array([len(rows) for rows in row_sets]) - np.diff(source_sets.indptr)
    repeat_count = math.ceil(min_run_count / len(row_sets))
    config = config._replace(
        source_indptr=source_sets.indptr,
        sources=source_sets.nodes,
        opinions=np.where(model.signed, source_sets.opinions, np.int8(1)),
        times=np.zeros(len(source_sets.nodes)),
    )

    def simulate_sizes(strength: float) -> IntArray:
        scenario = Scenario(model.scale_strength(network, strength), network.ids[:1])
        runner = replace(ScenarioRunner.from_scenario(network, scenario, None, "reach", 0), config=config)
        return runner.simulate_outcomes(repeat_count * len(row_sets), workers) + np.tile(external_counts, repeat_count)

    return simulate_sizes


def _solve_strength(compute_size_ratio: Callable[[float], float], progress: Progress) -> tuple[float, bool]:
    """Return the strength at which `compute_size_ratio` crosses 1, and whether the search converged.

    The root is bracketed from below, where runs are small and fast, and then bisected in log space.
    """
    high = _MIN_STRENGTH
    ratio = compute_size_ratio(high)
    while ratio < 1 and high < _MAX_STRENGTH:
        high *= 2
        report_progress(progress, 0.5 * math.log(high / _MIN_STRENGTH) / math.log(_MAX_STRENGTH / _MIN_STRENGTH))
        ratio = compute_size_ratio(high)
    if ratio >= 1 and high > _MIN_STRENGTH:
        low = high / 2
        for step in range(_BISECTION_STEPS):
            midpoint = math.sqrt(low * high)
            ratio = compute_size_ratio(midpoint)
            if ratio < 1:
                low = midpoint
            else:
                high = midpoint
            report_progress(progress, 0.5 + 0.5 * (step + 1) / _BISECTION_STEPS)
    return high, abs(ratio - 1) < _SIZE_RATIO_TOLERANCE


def _compute_permuted_unexplained_fraction(adoptions: Adoptions, generator: np.random.Generator) -> float:
    """Return the unexplained fraction of the non-initial adoptions, after their nodes are permuted."""
    is_permuted = ~adoptions.is_initial
    nodes = adoptions.nodes.copy()
    nodes[is_permuted] = generator.permutation(nodes[is_permuted])
    return float(replace(adoptions, nodes=nodes).find_unexplained()[is_permuted].mean())
