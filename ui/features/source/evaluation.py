"""The accuracy test and the backtest of the Source page. Each runs only after the user requests it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import engine
from engine.errors import InputError, Stopped
from engine.source.evaluation.backtest import SourceBacktest
from engine.source.evaluation.metrics import LocatorEvaluation
from engine.source.learned.locator import LEARNED_KEY
from engine.views.results.source.evaluation import (
    build_accuracy_section,
    build_backtest_section,
    describe_backtest,
    describe_coverage,
)
from engine.views.section import Section
from ui.features.cascade.compute import build_model_call
from ui.features.source.settings import SnapshotSettings, SourceEvaluationSettings, SourceSettings, get_trial_size
from ui.state.engine_call import EngineCall, build_snippet
from ui.state.observed import has_observed_cascades
from ui.state.workspace import Workspace

_BACKTEST_TOPIC_COUNT = 10


@dataclass
class _AccuracyRequest:
    cache_key: object = None  # of the requested call; a call with other inputs needs a new request


def prepare_accuracy_request(workspace: Workspace) -> Callable[[], None]:
    """Return a callback that enables the accuracy test until one of its inputs changes.

    The cache key is computed now: it may depend on a job, which a widget callback cannot wait for.
    """
    cache_key = workspace.get_cache_key(_build_accuracy_call(workspace))
    return partial(setattr, workspace.get_state(_AccuracyRequest), "cache_key", cache_key)


def is_accuracy_test_requested(workspace: Workspace) -> bool:
    cache_key = workspace.get_state(_AccuracyRequest).cache_key
    return cache_key is not None and cache_key == workspace.get_cache_key(_build_accuracy_call(workspace))


def _build_accuracy_call(workspace: Workspace) -> EngineCall[LocatorEvaluation]:
    observed_fraction = workspace.get_settings(SnapshotSettings).observed_fraction
    return EngineCall(
        engine.evaluate_locators,
        (workspace.network_input, build_model_call(workspace)),
        {
            "size": get_trial_size(workspace),
            "methods": workspace.get_settings(SourceSettings).methods,
            "cascades": workspace.get_settings(SourceEvaluationSettings).cascade_count,
            "seen": observed_fraction if observed_fraction < 1 else None,
        },
        variable="trials",
        label="Measuring accuracy",
    )


def compute_accuracy_section(workspace: Workspace) -> Section:
    call = _build_accuracy_call(workspace)
    try:
        evaluation = workspace.run(call)
    except (InputError, Stopped):
        workspace.get_state(_AccuracyRequest).cache_key = None  # a failed request would block the report
        raise
    return build_accuracy_section(evaluation, get_trial_size(workspace), build_snippet(call, "print(trials.summary())"))


def is_backtest_requested(workspace: Workspace) -> bool:
    return workspace.get_settings(SourceEvaluationSettings).backtest_enabled and has_observed_cascades(workspace)


def describe_requested_backtest(workspace: Workspace, method: str) -> str:
    """Return what the backtest found for `method`, or "" if none was requested or it did not test `method`."""
    if not is_backtest_requested(workspace):
        return ""
    result = _run_backtest(workspace)
    if not (result.trials.rows["method"] == method).any():
        return ""
    return f"{describe_backtest(result, method)} {describe_coverage(result)}"


def compute_backtest_section(workspace: Workspace) -> Section:
    code_lines = build_snippet(_build_backtest_call(workspace), "print(result.trials.summary())")
    has_link_times = workspace.network.link_history is not None
    return build_backtest_section(_run_backtest(workspace), has_link_times, code_lines)


def _build_backtest_call(workspace: Workspace) -> EngineCall[SourceBacktest]:
    arguments: dict[str, object] = {"methods": (*workspace.get_settings(SourceSettings).methods, LEARNED_KEY)}
    if workspace.get_settings(SourceEvaluationSettings).use_topics and workspace.dataset.log is not None:
        arguments |= {"log": workspace.log_input, "k": _BACKTEST_TOPIC_COUNT}
    inputs = (workspace.network_input, workspace.cascades_input)
    return EngineCall(engine.backtest, inputs, arguments, variable="result", label="Running the backtest")


def _run_backtest(workspace: Workspace) -> SourceBacktest:
    try:
        return workspace.run(_build_backtest_call(workspace))
    except (InputError, Stopped):
        # A failed request would block the Locate tab, which quotes the result.
        workspace.get_settings(SourceEvaluationSettings).backtest_enabled = False
        raise
