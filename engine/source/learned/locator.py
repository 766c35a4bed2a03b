"""The learned locator: finds the first adopter of a snapshot from the record of other cascades."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import astuple, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray
from engine.data.cascades import Cascades
from engine.data.checkpoints import CheckpointCache, get_checkpoint
from engine.data.history import AdoptionHistory, get_cascades, get_independent_network
from engine.data.network import Network
from engine.data.node_arguments import parse_node_ids
from engine.data.reposts import RepostLog
from engine.data.time_scale import TimeLike
from engine.errors import InputError, ParameterName
from engine.formatting import format_count
from engine.progress import Progress
from engine.randomness import Rng, derive_seed
from engine.source.estimate import EstimateNote
from engine.source.learned.contributions import EvidenceKind
from engine.source.learned.estimate import LearnedEstimate
from engine.source.learned.features import Features, compute_features, stack_features
from engine.source.learned.index import MIN_CASE_SIZE, Candidates, LocatorIndex
from engine.source.learned.matching import NO_MATCH, find_matching_cascade
from engine.source.learned.model import MIN_CASE_COUNT, LocatorModel, LocatorRecord, compute_probabilities, fit_model

LEARNED_KEY = "learned"
LEARNED_TITLE = "Learned from history"
_GROWTH_DIVISOR = 16  # fits are cheap, and the calibration needs the latest cascades
_REQUIREMENT = f"{MIN_CASE_COUNT} cascades with at least {MIN_CASE_SIZE} nodes and one first adopter"
_MATCH_NOTE = EstimateNote(
    "matching_cascade", "The infected nodes match a cascade of the history, so only what precedes its start was used."
)
_INSUFFICIENT_HISTORY_NOTE = EstimateNote(
    "insufficient_history", f"Too little precedes that cascade to learn from: it takes {_REQUIREMENT}."
)
_NO_SKILL_NOTE = EstimateNote(
    "no_skill", "On the held-out cascades, the top-ranked node was not clearly better than a random pick."
)
_TIED_NOTE = EstimateNote("tied", "Several nodes have the same evidence for first place, so their order is random.")


class LearnedLocator:
    """Ranks the possible sources of a snapshot by what earlier cascades show. Returned by `fit_locator`.

    Every answer reads only the history from before its moment. The first question about an earlier moment therefore
    fits a model for that moment, and takes up to seconds instead of milliseconds.

    Attributes
    ----------
    record : LocatorRecord
        The held-out accuracy at the end of the history.
    uses_network : bool
        Whether links are part of the evidence.
    """

    def __init__(self, index: LocatorIndex) -> None:
        self._index = index
        self._history = index.history
        self._checkpoints = CheckpointCache(
            lambda cutoff, _, progress: fit_model(index, cutoff, progress), index.seed, self._select_checkpoint
        )

    def __repr__(self) -> str:
        return f"<LearnedLocator: {format_count(len(self._history.cascade_names), 'cascade')}>"

    @property
    def history(self) -> AdoptionHistory:
        """The indexed cascades."""
        return self._history

    @property
    def network(self) -> Network | None:
        """The network that is used as evidence."""
        return self._index.network

    @property
    def uses_network(self) -> bool:
        """Whether links are part of the evidence."""
        return self._index.network is not None

    @property
    def record(self) -> LocatorRecord:
        """The held-out accuracy at the end of the history."""
        return self.get_record()

    def get_record(self, before: TimeLike | None = None, *, progress: Progress = None) -> LocatorRecord:
        """Return the held-out accuracy of the model for the moment `before`, which is fitted if necessary."""
        return self._get_model(self._parse_moment(before), progress).record

    def count_cases(self, before: TimeLike | None = None) -> int:
        """Return the number of cascades with one first adopter and five nodes before the moment `before`."""
        return len(self._index.list_cases(self._history.count_events_before(self._parse_moment(before))))

    def locate(
        self,
        infected: Iterable[object],
        *,
        before: TimeLike | None = None,
        suspects: Iterable[object] | None = None,
        progress: Progress = None,
    ) -> LearnedEstimate:
        """Rank every id in `infected` by its probability of being the first adopter.

        Parameters
        ----------
        infected : iterable of node ids
            Order and duplicates are ignored. An id need not be in the network or in the history. If the ids are a
            snapshot of one of the history's cascades, only what precedes the start of that cascade is used.
        before : number, str or Timestamp, optional
            Only the adoptions strictly before this time are used. By default, all.
        suspects : iterable of node ids, optional
            The only nodes that can be the source. The others rank last, with probability 0.
        progress : callable, optional
            Called with the completed fraction, if a model has to be fitted.

        Returns
        -------
        LearnedEstimate
            It is not `informative` if the snapshot matches a cascade that too little history precedes.
        """
        index = self._index
        history = self._history
        candidates = index.build_candidates(parse_node_ids("infected", infected))
        is_allowed = _mask_suspects(candidates, suspects)
        moment = self._parse_moment(before)
        self._require_cases(moment)
        cutoff = history.count_events_before(moment)
        cascade = find_matching_cascade(history.events, index.records, candidates.history_nodes, cutoff)
        notes = []
        if cascade != NO_MATCH:
            moment = float(history.events.times[history.cascade_first_events[cascade]])
            cutoff = history.count_events_before(moment)
            notes.append(_MATCH_NOTE)

        model = None
        probabilities = is_allowed / is_allowed.sum()
        contributions = {}
        if self.count_cases(moment) < MIN_CASE_COUNT:
            notes.append(_INSUFFICIENT_HISTORY_NOTE)
        else:
            model = self._get_model(moment, progress)
            features = compute_features(index, [candidates], np.array([index.count_cascades(cutoff)]), cutoff)
            probabilities[is_allowed] = compute_probabilities(stack_features(features)[is_allowed], model.weights)
            contributions = _compute_contributions(features, model.weights)
            notes += _list_caveats(probabilities, model.record)

        order = np.lexsort((-probabilities, ~is_allowed))
        allowed_count = int(is_allowed.sum())
        is_unknown = (candidates.network_nodes < 0) & self.uses_network
        return LearnedEstimate(
            method=LEARNED_KEY,
            _ranking=tuple(candidates.ids[order]),
            _probabilities=probabilities[order],
            spread="the pattern of earlier cascades",
            assumption="Assumes one source, which is among the infected nodes, and a cascade like the earlier ones.",
            notes=tuple(note.text for note in notes),
            note_codes=tuple(note.code for note in notes),
            informative=allowed_count == 1 or bool(np.ptp(probabilities[is_allowed]) > 0),
            predetermined=allowed_count == 1 < len(order),
            n_sources=1,
            earliest=(),
            unknown=tuple(sorted(candidates.ids[is_unknown])),
            record=None if model is None else model.record,
            before=moment,
            cascade=None if cascade == NO_MATCH else history.cascade_names[cascade],
            _allowed_count=allowed_count,
            _calibration_scores=np.empty(0) if model is None else model.calibration_scores,
            _contributions={kind: values[order] for kind, values in contributions.items()},
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the seed and every fitted model as numeric arrays, for `restore_locator`."""
        models = dict(sorted(self._checkpoints.models.copy().items()))
        scores = [model.calibration_scores for model in models.values()]
        return {
            "seed": np.array([self._index.seed], np.uint64),
            "checkpoints": np.array(list(models), np.int64),
            "weights": np.array([model.weights for model in models.values()], np.float64),
            "calibration_scores": np.concatenate([np.empty(0), *scores]),
            "records": np.array([astuple(model.record) for model in models.values()], np.float64),
        }

    def _load_models(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Add the models in a result of `to_arrays`. Raises `ValueError` if they do not fit this locator."""
        features = compute_features(self._index, [self._index.build_candidates([""])], np.zeros(1, np.int64), 0)
        feature_count = stack_features(features).shape[1]
        scores = arrays["calibration_scores"].astype(np.float64)
        rows = zip(arrays["checkpoints"], arrays["weights"].astype(np.float64), arrays["records"], strict=True)
        for checkpoint, weights, values in rows:
            record_fields = zip(fields(LocatorRecord), values, strict=True)
            record = LocatorRecord(**{field.name: field.type(value) for field, value in record_fields})  # type: ignore[operator]
            model_scores, scores = np.split(scores, [record.case_count])
            is_valid = (
                weights.shape == (feature_count,)
                and np.isfinite([*weights, *values]).all()
                and model_scores.shape == (record.case_count,)
                and (model_scores >= 0).all()
                and checkpoint <= len(self._history)
            )
            if not is_valid:
                raise ValueError(f"Invalid model at checkpoint {checkpoint}.")
            self._checkpoints.models[int(checkpoint)] = LocatorModel(weights, model_scores, record)

    def _parse_moment(self, before: TimeLike | None) -> float:
        return math.inf if before is None else self._history.clock.parse_time("before", before)

    def _require_cases(self, moment: float) -> None:
        count = self.count_cases(moment)
        if count < MIN_CASE_COUNT:
            scope = "" if math.isinf(moment) else " before that moment"
            raise InputError(
                f"Learning where cascades start takes {_REQUIREMENT}. The history has {count}{scope}.",
                code="insufficient_history",
                values={"count": count, "required": MIN_CASE_COUNT},
            )

    def _get_model(self, moment: float, progress: Progress) -> LocatorModel:
        self._require_cases(moment)
        return self._checkpoints.get_model(self._history.count_events_before(moment), progress)

    def _select_checkpoint(self, cutoff: int) -> int:
        """Return the checkpoint for `cutoff`. The first is the event count at which there are enough cases."""
        first_checkpoint = np.partition(self._index.case_event_counts, MIN_CASE_COUNT - 1)[MIN_CASE_COUNT - 1]
        return max(get_checkpoint(cutoff, _GROWTH_DIVISOR), int(first_checkpoint))


def fit_locator(
    history: Cascades | RepostLog,
    network: Network | None = None,
    rng: Rng = 0,
    *,
    at: TimeLike | None = None,
    progress: Progress = None,
) -> LearnedLocator:
    """Learn from observed cascades which node of a snapshot was its first adopter.

    The model is a conditional logit on each node's record in earlier cascades and, with a network, on its links.

    Parameters
    ----------
    history : Cascades or RepostLog
        At least 30 of its cascades must have five or more nodes and one first adopter.
    network : Network, optional
        By default, a log's follower network. One that was derived from the cascades is not used.
    rng : int or Generator, default 0
        Orders tied candidates, and samples the distances in a large snapshot.
    at : number, str or Timestamp, optional
        The moment for which the model is fitted now; by default the end of `history`. It changes no answer.
    progress : callable, optional
        Receives the completed fraction, and cancels the call by returning False.

    Returns
    -------
    LearnedLocator
    """
    locator = create_locator(history, network, rng)
    locator.get_record(None if at is None else get_cascades(history).clock.parse_time("at", at), progress=progress)
    return locator


def create_locator(history: Cascades | RepostLog, network: Network | None = None, rng: Rng = 0) -> LearnedLocator:
    """Return a locator that has indexed `history` and fitted no model yet."""
    return LearnedLocator(_build_index(history, network, int(derive_seed(rng))))


def restore_locator(
    history: Cascades | RepostLog, network: Network | None, arrays: Mapping[str, NDArray[Any]]
) -> LearnedLocator:
    """Rebuild a locator from the result of its `to_arrays`, and the `history` and `network` that it was fitted on."""
    try:
        locator = LearnedLocator(_build_index(history, network, int(arrays["seed"].astype(np.uint64).item())))
        locator._load_models(arrays)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(
            "The saved source locator is damaged, or was fitted on other data. Fit it again.",
            code="invalid_locator_state",
        ) from None
    return locator


def _build_index(history: Cascades | RepostLog, network: Network | None, seed: int) -> LocatorIndex:
    return LocatorIndex(get_cascades(history), get_independent_network(history, network), seed)


def _mask_suspects(candidates: Candidates, suspects: Iterable[object] | None) -> BoolArray:
    """Return which of `candidates` can be the source. Raises an `InputError` if none can."""
    if not len(candidates.ids):
        raise InputError(
            "There are no infected nodes. Give the id of at least one.", code="no_nodes", parameters=["infected"]
        )
    if suspects is None:
        return np.ones(len(candidates.ids), np.bool_)
    suspect_ids = {str(node) for node in parse_node_ids("suspects", suspects)}
    is_allowed = np.array([node in suspect_ids for node in candidates.ids])
    if not is_allowed.any():
        raise InputError(ParameterName("suspects"), " must include an infected node.", code="too_few_suspects")
    return is_allowed


def _compute_contributions(features: Features, weights: FloatArray) -> dict[EvidenceKind, FloatArray]:
    """Return the log odds, count and total of each kind of evidence, with a row for each candidate."""
    contributions: dict[EvidenceKind, FloatArray] = {}
    for kind, group in features.items():
        group_weights, weights = np.split(weights, [group.values.shape[1]])
        scores = group.values @ group_weights
        contributions[kind] = np.column_stack([scores - scores.mean(), group.counts, group.totals]).astype(float)
    return contributions


def _list_caveats(probabilities: FloatArray, record: LocatorRecord) -> list[EstimateNote]:
    notes = [] if record.beats_random else [_NO_SKILL_NOTE]
    if (probabilities == probabilities.max()).sum() > 1:
        notes.append(_TIED_NOTE)
    return notes
