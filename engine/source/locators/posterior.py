"""The posterior probability that each node is a source, under SI and a uniform prior over the candidates."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.parallel import map_parallel
from engine.parameters import parameter
from engine.progress import Progress, scale_progress
from engine.source.algorithms.chain_pooling import average_chains, stack_chains
from engine.source.algorithms.mcmc import estimate_cycle_cost, sample_rank_distribution
from engine.source.algorithms.subset_likelihood import compute_subset_posterior
from engine.source.algorithms.tree_posterior import compute_spanning_tree_posterior, compute_tree_posterior
from engine.source.components import InfectedComponent, Snapshot
from engine.source.estimate import EstimateNote
from engine.source.locators.base import Locator, build_component_notes, iterate_components
from engine.source.probabilities import allocate_sources, condition_on_allowed, normalize_weights
from engine.source.ranking import Ranking

_MAX_EXACT_SIZE = 14
_MAX_SINGLE_THREAD_SIZE = 50
# In a larger component, chains can agree although none has visited the source.
_MAX_WELL_MIXED_SIZE = 25
_MIN_CHAIN_COUNT = 8
_MAX_CHAIN_COUNT = 12
_MIN_CYCLE_COUNT = 10
_MAX_ROUND_COUNT = 6
_SPANNING_TREE_COUNT = 8
_BUDGET_AT_100_NODES = 110_000  # in the units of `estimate_cycle_cost`

# Thresholds on the Monte Carlo error, in total variation distance.
_TARGET_ERROR = 0.01
_MAX_AVERAGING_ERROR = 0.03
_MAX_CONVERGED_ERROR = 0.15

_NOT_CONVERGED_NOTE = EstimateNote(
    "not_converged",
    "Sampling has not converged, so the probabilities are approximate and have been smoothed, which widens the "
    "credible set. More sampling effort can narrow it.",
)


@dataclass(frozen=True, eq=False)
class Posterior(Locator):
    """Sum the likelihood over all infection orders: exactly for small components and trees, and otherwise by MCMC."""

    key = "posterior"
    title = "Posterior"
    summary = "A probability for each node, from all the orders in which the infected could have been reached."
    display_order = 10
    gives_probabilities = True
    handles_evidence = True

    effort: float = parameter(
        1.0,
        "Sampling effort",
        "Multiplies the number of samples. More effort reduces the Monte Carlo error for a large snapshot.",
        low=0.1,
        high=100,
        advanced=True,
    )

    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        probabilities = []
        total_error = 0.0
        tasks = zip(iterate_components(snapshot, progress), _allocate_component_sources(snapshot), strict=True)
        for (component, component_progress), expected_source_count in tasks:
            posterior = _compute_exact_posterior(component)
            if posterior is None:
                effort = self.effort * (component.observed_count / len(snapshot.infected))
                posterior, error = _sample_posterior(component, effort, rng, component_progress)
                total_error += error * expected_source_count / snapshot.source_count
            probabilities.append(expected_source_count * posterior)

        notes = build_component_notes(snapshot, "Each component's probability is proportional to its size")
        if total_error > _MAX_CONVERGED_ERROR:
            notes += (_NOT_CONVERGED_NOTE,)
        nodes = np.concatenate([component.nodes for component in snapshot.components])
        ranking = Ranking(nodes, notes=notes, probabilities=np.concatenate(probabilities))
        # The suspects may lie in fewer components than there are sources.
        return condition_on_allowed(snapshot, ranking) if snapshot.source_count > 1 else ranking


def _allocate_component_sources(snapshot: Snapshot) -> FloatArray:
    """Return the expected number of sources in each component, which is at most 1 if there are several components."""
    if len(snapshot.components) == 1:
        return np.array([snapshot.source_count], np.float64)
    weights = [
        component.observed_count * snapshot.allowed_mask[component.nodes].mean() for component in snapshot.components
    ]
    return allocate_sources(snapshot.source_count, np.array(weights))


def _compute_exact_posterior(component: InfectedComponent) -> FloatArray | None:
    """Return the posterior, normalized to sum to 1, or None if no exact algorithm applies to `component`."""
    if component.prior.sum() <= component.source_count or (component.is_saturated and not component.has_times):
        return normalize_weights(component.prior)
    if component.size <= _MAX_EXACT_SIZE and not component.latent_weights.any():
        posterior = compute_subset_posterior(component)
        return posterior if posterior.any() else normalize_weights(component.prior)
    is_tree = len(component.neighbors) == 2 * (component.size - 1)
    if is_tree and component.source_count == 1 and not component.has_times:
        return compute_tree_posterior(component)
    return None


def _sample_posterior(
    component: InfectedComponent, effort: float, rng: np.random.Generator, progress: Progress
) -> tuple[FloatArray, float]:
    """Return the MCMC estimate of the posterior, normalized to sum to 1, and its Monte Carlo error."""
    workers = None if component.observed_count > _MAX_SINGLE_THREAD_SIZE else 1
    fallback_distributions = [normalize_weights(component.prior)]
    default_start = normalize_weights(component.prior * np.where(component.latent_weights > 0, 0.01, 1))
    tree_start = default_start
    if component.source_count == 1:
        tree_posterior = _average_spanning_trees(component, rng, workers, scale_progress(progress, 0, 0.1))
        tree_start = normalize_weights(np.sqrt(tree_posterior))  # tempered, because the trees are overconfident
        fallback_distributions += [tree_posterior, tree_start]

    chain_count, cycle_count = _plan_chains(component, effort)
    # The fraction of the chains that start from the trees' posterior is the fraction of the links that a tree contains.
    tree_start_count = chain_count * 2 * (component.size - 1) / max(len(component.neighbors), 1)
    starts = [tree_start if index + 0.5 < tree_start_count else default_start for index in range(chain_count)]

    def run_chain(task: tuple[FloatArray, np.random.Generator]) -> FloatArray:
        start, chain_rng = task
        return sample_rank_distribution(component, start, cycle_count, chain_rng)

    is_well_mixed = component.size <= _MAX_WELL_MIXED_SIZE
    chains: list[FloatArray] = []
    for _ in range(_MAX_ROUND_COUNT if is_well_mixed else 1):
        tasks = list(zip(starts, rng.spawn(chain_count), strict=True))
        chains += map_parallel(run_chain, tasks, workers, scale_progress(progress, 1 if chains else 0.1, 1))
        posterior, error = average_chains(np.array(chains), component.prior)
        if error < _TARGET_ERROR:
            break
    if is_well_mixed and error < _MAX_AVERAGING_ERROR:
        return posterior, error
    return stack_chains(np.array(chains), np.array(fallback_distributions), component.prior), error


def _average_spanning_trees(
    component: InfectedComponent, rng: np.random.Generator, workers: int | None, progress: Progress
) -> FloatArray:
    """Return the mean of the posteriors on random spanning trees of `component`."""

    def compute_posterior(tree_rng: np.random.Generator) -> FloatArray:
        return compute_spanning_tree_posterior(component, tree_rng)

    posteriors = list(map_parallel(compute_posterior, rng.spawn(_SPANNING_TREE_COUNT), workers, progress))
    return normalize_weights((np.mean(posteriors, axis=0) + 1e-12) * component.prior)


def _plan_chains(component: InfectedComponent, effort: float) -> tuple[int, int]:
    """Return the number of chains and the number of cycles in each.

    The budget depends on the size of `component` and never on elapsed time, so that results are reproducible. A very
    short chain does not leave its initial state, so a small budget reduces the number of chains first.
    """
    relative_size = np.clip(component.observed_count * (1 + component.latent_weights.any()) / 100, 0.4, 50)
    total_cycles = effort * _BUDGET_AT_100_NODES * relative_size**0.85 / estimate_cycle_cost(component)
    chain_count = int(np.clip(total_cycles / (3 * _MIN_CYCLE_COUNT), _MIN_CHAIN_COUNT, _MAX_CHAIN_COUNT))
    return chain_count, max(_MIN_CYCLE_COUNT, round(total_cycles / chain_count))
