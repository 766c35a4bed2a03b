"""The learned locator's estimate for an observed or pasted snapshot."""

from typing import NamedTuple

import engine
from engine.errors import InputError
from engine.source.learned.estimate import LearnedEstimate
from engine.source.learned.index import MIN_CASE_SIZE
from engine.source.learned.model import MIN_CASE_COUNT
from ui.features.source.snapshot import SnapshotInput
from ui.state.engine_call import EngineCall
from ui.state.observed import has_observed_cascades
from ui.state.workspace import Workspace

_REQUIREMENT = (
    f"For probabilities that are checked on your data, it takes {MIN_CASE_COUNT} earlier cascades with "
    f"{MIN_CASE_SIZE} or more nodes and one first poster."
)


class LearnedResult(NamedTuple):
    call: EngineCall[LearnedEstimate] | None = None  # None if the learned locator cannot answer
    fallback_reason: str = ""


def prepare_learned_call(workspace: Workspace, snapshot: SnapshotInput) -> LearnedResult:
    """Return a call whose estimate has a held-out record, or else the reason why there is none."""
    if "n_sources" in snapshot.arguments or "seen" in snapshot.arguments:
        return LearnedResult(fallback_reason="Learning from earlier cascades needs one source and no missed infection.")
    if not has_observed_cascades(workspace):
        return LearnedResult(fallback_reason=f"{_REQUIREMENT} None are loaded: add them on the Network page.")
    suspects = _list_suspects(workspace, snapshot)
    if suspects == []:
        return LearnedResult(fallback_reason="Each suspect is either not infected, or was seen after another node.")
    locator_call = EngineCall(
        engine.fit_locator,
        (workspace.cascades_input, workspace.network_input),
        variable="locator",
        label="Learning from the observed cascades",
        saved_as="locator",
    )
    call = locator_call.call_method("locate", snapshot.adopters_input, before=snapshot.start_time, suspects=suspects)
    call = call.as_job("Locating the source from earlier cascades").assign_to("estimate")
    try:
        estimate = workspace.run(call)
    except InputError as error:
        if error.code != "insufficient_history":
            raise
        count = error.values["count"]
    else:
        if estimate.record is not None:
            return LearnedResult(call)
        count = workspace.run(locator_call).count_cases(estimate.before)
    return LearnedResult(fallback_reason=f"{_REQUIREMENT} The data has {count} before this snapshot.")


def _list_suspects(workspace: Workspace, snapshot: SnapshotInput) -> list[str] | None:
    """Return the adopters that the suspects and the known times allow as the source, or None if all are."""
    adopters = workspace.run(snapshot.adopters_input)
    allowed = set(adopters) - set(snapshot.later_ids)
    if "suspects" in snapshot.arguments:
        allowed &= set(snapshot.arguments["suspects"])
    return None if len(allowed) == len(adopters) else sorted(allowed)
