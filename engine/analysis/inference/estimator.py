"""Monte Carlo EM for the shared parameters, and the scores of the links under them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.analysis.inference.adoptions import Adoptions
from engine.analysis.inference.hazards import build_design, compute_totals, select_candidates
from engine.analysis.inference.link_prior import LinkPrior
from engine.analysis.inference.sampler import LINK_RATES, Model, Posterior, sample_rates
from engine.arrays import FloatArray, IntArray
from engine.progress import Progress, report_progress, scale_progress

_MAX_CANDIDATES = 80  # per head
_CANDIDATES_PER_EVENT = 6
_EM_ITERATIONS = 8
_EM_HEAD_COUNT = 150
_EM_SWEEPS = 15
_PASS_SWEEPS = (20, 20, 80)  # each pass over all heads gives the `LinkPrior` of the next
_MIN_PRIOR_LOG_ODDS = -4  # less likely links are left out of a `LinkPrior`
_INITIAL_DEGREE = 3
_INITIAL_SLAB_PRIOR = np.array([0.05, 0.2, 0.5, 0.2, 0.05])
_INITIAL_BACKGROUND_PRIOR = np.array([0.6, 0.15, 0.07, 0.03, 0.03, 0.03, 0.03, 0.03, 0.03])
_SCREENED_PAIR_BUDGET = 100_000_000
_WINDOW_RANGE = (32, 2_048)
_BATCH_SIZE = 2_000  # heads between two reductions of the scored links

type _PriorFunction = Callable[[IntArray, int], FloatArray]


class ScoredLinks(NamedTuple):
    tails: IntArray
    heads: IntArray
    rates: FloatArray  # the posterior mean if the link exists, relative to a typical link
    log_odds: FloatArray  # that the link exists


class _HeadFit(NamedTuple):
    head: int
    tails: IntArray
    durations: FloatArray
    posterior: Posterior


def score_links(data: Adoptions, link_count: int | None, rng: np.random.Generator, progress: Progress) -> ScoredLinks:
    """Return the links that `select_links` keeps. `data` must have an event."""
    heads = np.unique(data.nodes[data.is_event])
    model, density = _fit_model(data, heads, rng, scale_progress(progress, 0, 0.1))
    prior = _create_uniform_prior(density)
    fractions = np.linspace(0.1, 1, len(_PASS_SWEEPS) + 1).tolist()
    for number, sweep_count in enumerate(_PASS_SWEEPS[:-1]):
        pass_progress = scale_progress(progress, fractions[number], fractions[number + 1])
        fits = _fit_heads(data, heads, model, prior, sweep_count, rng, pass_progress)
        links = _concatenate([_score_head(fit, _MIN_PRIOR_LOG_ODDS) for fit in fits])
        probabilities = 1 / (1 + np.exp(-links.log_odds))
        prior = LinkPrior(len(data.node_indptr) - 1, links.tails, links.heads, probabilities).predict_probabilities
    parts = []
    for fit in _fit_heads(data, heads, model, prior, _PASS_SWEEPS[-1], rng, scale_progress(progress, fractions[-2], 1)):
        parts.append(_score_head(fit, -np.inf))
        if len(parts) > _BATCH_SIZE:
            parts = [select_links(parts, link_count)]
    return select_links(parts, link_count)


def select_links(parts: list[ScoredLinks], link_count: int | None) -> ScoredLinks:
    """Return the `link_count` likeliest distinct links of `parts` or, if it is None, those with positive log odds."""
    links = _concatenate(parts)
    order = np.argsort(-links.log_odds, kind="stable")
    if link_count is None:
        order = order[links.log_odds[order] > 0]
    _, first_indices = np.unique(links.tails[order].astype(np.int64) << 32 | links.heads[order], return_index=True)
    order = order[np.sort(first_indices)][:link_count]
    return ScoredLinks(links.tails[order], links.heads[order], links.rates[order], links.log_odds[order])


def _concatenate(parts: list[ScoredLinks]) -> ScoredLinks:
    return ScoredLinks(*map(np.concatenate, zip(*parts, strict=True)))


def _create_uniform_prior(density: float) -> _PriorFunction:
    return lambda tails, head: np.full(len(tails), density)


def _score_head(fit: _HeadFit, min_log_odds: float) -> ScoredLinks:
    probabilities = fit.posterior.rate_probabilities
    presence = probabilities[:, 1:].sum(axis=1)
    log_odds = np.log(presence / probabilities[:, 0])
    mask = log_odds > min_log_odds
    rates = (probabilities * LINK_RATES).sum(axis=1) / presence
    return ScoredLinks(fit.tails[mask], np.full(mask.sum(), fit.head, np.int32), rates[mask], log_odds[mask])


def _fit_model(data: Adoptions, heads: IntArray, rng: np.random.Generator, progress: Progress) -> tuple[Model, float]:
    """Return the shared parameters and the density of links, fitted on a sample of `heads`."""
    tail_count = len(data.node_indptr) - 2
    density = min(0.5, _INITIAL_DEGREE / tail_count)
    profile = 1 / (data.bin_edges + np.median(data.times[data.is_event]) / 4)
    profile *= data.is_event.sum() / (density * compute_totals(data, profile).background_exposures[heads].sum())
    model = Model(profile, _INITIAL_SLAB_PRIOR, _INITIAL_BACKGROUND_PRIOR)
    sample = np.sort(rng.permutation(heads)[:_EM_HEAD_COUNT])
    for iteration in range(_EM_ITERATIONS):
        step_progress = scale_progress(progress, iteration / _EM_ITERATIONS, (iteration + 1) / _EM_ITERATIONS)
        fits = list(_fit_heads(data, sample, model, _create_uniform_prior(density), _EM_SWEEPS, rng, step_progress))
        probabilities = np.concatenate([fit.posterior.rate_probabilities for fit in fits])
        rates = (probabilities * LINK_RATES).sum(axis=1, keepdims=True)
        durations = (rates * np.concatenate([fit.durations for fit in fits])).sum(axis=0)
        # Pseudo-counts keep every estimate positive and finite.
        profile = (sum(fit.posterior.transmissions for fit in fits) + 1) / (durations + 1 / model.profile)
        slab_counts = probabilities[:, 1:].sum(axis=0) + _INITIAL_SLAB_PRIOR
        share_counts = sum(fit.posterior.share_probabilities for fit in fits) + _INITIAL_BACKGROUND_PRIOR
        model = Model(
            profile=np.maximum(profile, 1e-9 * profile.max()),
            slab_prior=slab_counts / slab_counts.sum(),
            background_prior=share_counts / share_counts.sum(),
        )
        density = min(0.5, slab_counts.sum() / (len(sample) * tail_count))
    return model, density


def _fit_heads(
    data: Adoptions,
    heads: IntArray,
    model: Model,
    prior: _PriorFunction,
    sweep_count: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[_HeadFit]:
    """Yield the posterior of the links into each of `heads`. The likelihood factorizes by head."""
    totals = compute_totals(data, model.profile)
    window = int(np.clip(_SCREENED_PAIR_BUDGET // len(data.nodes), *_WINDOW_RANGE))
    shares = np.zeros(len(data.node_indptr) - 1)
    for number, head in enumerate(heads.tolist()):
        if number % (len(heads) // 100 + 1) == 0:
            report_progress(progress, number / len(heads))
        rows = data.node_rows[data.node_indptr[head] : data.node_indptr[head + 1]]
        rows = rows[data.is_event[rows]]
        limit = min(_MAX_CANDIDATES, _CANDIDATES_PER_EVENT * len(rows))
        tails = np.sort(select_candidates(data, model.profile, rows, window, limit, shares))
        design = build_design(data, totals, head, tails)
        background = totals.hazards[rows] * (len(rows) / totals.background_exposures[head])
        uniforms = rng.random((sweep_count, len(tails) + 1))
        posterior = sample_rates(design, model, background, prior(tails, head), uniforms)
        yield _HeadFit(head, tails, design.durations, posterior)
