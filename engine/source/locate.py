"""The entry point of source localization."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from engine.data.network import Network
from engine.data.time_scale import TimeLike
from engine.errors import InputError
from engine.formatting import format_list
from engine.parameters import Parameter, validate_choice
from engine.progress import Progress, report_progress
from engine.randomness import Rng, create_generator
from engine.source.assumption import describe_assumption
from engine.source.estimate import EstimateNote, SourceEstimate
from engine.source.evidence import Evidence, KnownTimes, parse_evidence
from engine.source.locators.base import Locator
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS
from engine.source.order_check import has_time_conflict
from engine.source.probabilities import finalize_probabilities
from engine.source.ranking import Ranking
from engine.source.regions import rank_by_region
from engine.spread.models.base import Model

_DOUBT = Parameter("Doubt", "The fraction of the probability that is spread uniformly.", low=0, high=1)
_EXTERNAL_ORIGIN_NOTE = EstimateNote(
    "external_origin", "The earliest seen poster is not in the network, so the origin is probably outside it."
)
_TIME_CONFLICT_NOTE = EstimateNote(
    "time_conflict",
    "No infection order along the links agrees with the known times, so the model cannot say where it began. "
    "Infections or links were missed, there are more sources, or a time is wrong.",
)
_SATURATED_NOTE = EstimateNote(
    "saturated",
    "The item has reached every node that it could, as it would have from other sources, so the snapshot does not "
    "say where it began. Use an earlier snapshot.",
)
_UNIFORM_NOTE = EstimateNote("uniform", "This method finds too little evidence to tell the infected nodes apart.")


def locate(
    network: Network,
    infected: Iterable[object],
    model: Model | None = None,
    method: str = DEFAULT_LOCATOR,
    *,
    seen: float = 1.0,
    times: KnownTimes | None = None,
    suspects: Iterable[object] | None = None,
    n_sources: int = 1,
    age: float | None = None,
    before: TimeLike | None = None,
    doubt: float = 0.0,
    rng: Rng = 0,
    progress: Progress = None,
    **parameters: Any,
) -> SourceEstimate:
    """Rank the possible sources of a set of infected nodes.

    Parameters
    ----------
    network : Network
    infected : iterable of node ids
        Order and duplicates are ignored. Ids that are not in `network` are dropped with a note.
    model : Model, optional
        The assumed spreading model. By default SI, with the link weights as rates.
    method : str, default "posterior"
        The key of a locator.
    seen : float, default 1.0
        The fraction of all infections that `infected` contains, from 0.05 to 1.
    times : mapping or Series, optional
        Known infection times by id, as numbers or dates. Only their order is used.
    suspects : iterable of node ids, optional
        The only nodes that can be a source.
    n_sources : int, default 1
        The number of simultaneous sources, at most 6.
    age : float, optional
        The time since the first infection. It is used only if the model's rates decay, and estimated if omitted.
    before : number, str or Timestamp, optional
        On a repost log's own network, only the links from before this time are used. The default is the start of the
        logged cascade that matches `infected`. For a simulated cascade, pass `math.inf` to use all links.
    doubt : float, default 0.0
        For a method with probabilities, the fraction of the probability to spread uniformly. `backtest` fits it.
    rng : int or Generator, default 0
    progress : callable, optional
        Receives the completed fraction, and cancels the call by returning False.
    **parameters
        The parameters of the locator, such as `effort` for the posterior.

    Returns
    -------
    SourceEstimate

    References
    ----------
    Zang, Zhang, Zhou and Guo. Topic-aware Source Locating in Social Networks. WWW 2015 Companion.

    Examples
    --------
    >>> import networkx as nx
    >>> estimate = locate(Network.from_networkx(nx.path_graph("dabc")), ["a", "b", "c"])
    >>> estimate.probability.round(3).to_dict()
    {'c': 0.5, 'b': 0.375, 'a': 0.125}
    >>> estimate.credible_set(0.8)
    ['c', 'b']
    """
    locator = _create_locator(method, parameters, doubt)
    generator = create_generator(rng)
    evidence = parse_evidence(
        network,
        infected,
        model,
        locator,
        generator,
        seen=seen,
        times=times,
        age=age,
        before=before,
        suspects=suspects,
        n_sources=n_sources,
    )
    snapshot = evidence.snapshot
    if locator.handles_evidence:
        ranking = locator.rank_nodes(snapshot, generator, progress)
    else:
        ranking = rank_by_region(locator, snapshot, generator, progress)
    if locator.gives_probabilities:
        ranking = finalize_probabilities(snapshot, ranking, doubt)
    report_progress(progress, 1.0)

    uninformative_note = _explain_uninformative(evidence, ranking, seen)
    if uninformative_note is _TIME_CONFLICT_NOTE:
        ranking = _make_uniform(ranking, snapshot.source_count)
    notes = [note for note in (uninformative_note, *evidence.notes, *ranking.notes) if note is not None]
    return SourceEstimate(
        method=method,
        _ranking=tuple(network.ids_of(ranking.nodes)),
        _probabilities=ranking.probabilities,
        spread=evidence.model_description,
        assumption=_describe_conditions(evidence),
        notes=tuple(note.text for note in notes),
        note_codes=tuple(note.code for note in notes),
        informative=uninformative_note is None,
        predetermined=snapshot.allowed_count == snapshot.source_count < len(snapshot.nodes),
        n_sources=snapshot.source_count,
        earliest=evidence.earliest_ids,
        unknown=evidence.unknown_ids,
    )


def _create_locator(method: str, parameters: dict[str, Any], doubt: float) -> Locator:
    locator_class: type[Locator] = validate_choice("method", method, LOCATORS)
    _DOUBT.validate("doubt", doubt)
    valid_names = list(locator_class.get_parameters())
    unknown_names = [name for name in parameters if name not in valid_names]
    if locator_class.gives_probabilities:
        valid_names.append("doubt")
    elif doubt:
        unknown_names.append("doubt")
    if unknown_names:
        raise InputError(
            f"{method} has no parameter {format_list(unknown_names)}. It takes {format_list(valid_names) or 'none'}.",
            code="unknown_parameter",
            parameters=unknown_names,
        )
    return locator_class(**parameters)


def _describe_conditions(evidence: Evidence) -> str:
    snapshot = evidence.snapshot
    history = snapshot.network.link_history
    cutoff_label = ""
    if history is not None and math.isfinite(history.cutoff_time):
        prefix = "time " if history.clock.kind == "steps" and not history.clock.is_years else ""
        cutoff_label = prefix + history.clock.format_time(history.cutoff_time)
    return describe_assumption(
        evidence.model_description,
        source_count=snapshot.source_count,
        observed_fraction=snapshot.observed_fraction,
        suspect_count=0 if snapshot.suspect_mask is None else int(snapshot.suspect_mask.sum()),
        cutoff_label=cutoff_label,
    )


def _make_uniform(ranking: Ranking, source_count: int) -> Ranking:
    """Keep the order of `ranking`, and give every node the same probability."""
    uniform = np.full(len(ranking.nodes), source_count / len(ranking.nodes))
    return Ranking(ranking.nodes, is_uniform=True, probabilities=None if ranking.probabilities is None else uniform)


def _explain_uninformative(evidence: Evidence, ranking: Ranking, observed_fraction: float) -> EstimateNote | None:
    """Return the reason why `ranking` favors no node, or None if it is informative."""
    snapshot = evidence.snapshot
    if len(evidence.earliest_ids) >= snapshot.source_count and set(evidence.earliest_ids) <= set(evidence.unknown_ids):
        return _EXTERNAL_ORIGIN_NOTE
    if has_time_conflict(snapshot, observed_fraction):
        return _TIME_CONFLICT_NOTE
    if snapshot.allowed_count == snapshot.source_count:
        return None
    largest = snapshot.components[0]
    if largest.is_saturated and snapshot.times is None and largest.prior.sum() > largest.source_count:
        return _SATURATED_NOTE
    return _UNIFORM_NOTE if ranking.is_uniform else None
