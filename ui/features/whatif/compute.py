"""The comparison of scenarios, for the page and for the report."""

from collections.abc import Iterable
from dataclasses import replace

import engine
from engine.views.results.whatif.comparison import build_comparison_section, build_continuation_section
from engine.views.results.whatif.comparison_summary import describe_sampling_error, describe_sensitivity
from engine.views.section import Section
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.scenario import Scenario
from engine.whatif.sensitivity import compare_at_strengths
from ui.features.whatif.baseline import BaselineScenario
from ui.features.whatif.settings import WhatIfSettings
from ui.state.engine_call import EngineCall, Expression, SnippetValue, build_snippet
from ui.state.workspace import Workspace

_SENSITIVITY_STRENGTHS = {"half": 0.5, "double": 2.0}
_SENSITIVITY_RUN_COUNT = 300


def build_comparison_call(
    workspace: Workspace, baseline: BaselineScenario, scenario_calls: Iterable[Expression[Scenario]]
) -> EngineCall[ScenarioComparison]:
    run_count = workspace.get_settings(WhatIfSettings).run_count
    return EngineCall(
        engine.compare,
        (workspace.network_input, list(scenario_calls)),
        {"runs": run_count, **baseline.options},
        variable="comparison",
    )


def run_comparison(
    workspace: Workspace,
    baseline: BaselineScenario,
    scenario_calls: Iterable[Expression[Scenario]],
    label: str = "Comparing the scenarios",
) -> SnippetValue[ScenarioComparison]:
    """Run the comparison as the job `label`, and return the result with its snippet."""
    call = build_comparison_call(workspace, baseline, scenario_calls).as_job(label)
    return SnippetValue(workspace.run(call), "comparison", build_snippet(call))


def get_comparison_section(
    workspace: Workspace, baseline: BaselineScenario, comparison: SnippetValue[ScenarioComparison]
) -> Section:
    """Return the section of `comparison`, without a scene and without the caveats of `list_summary_caveats`."""
    if baseline.continuation is None:
        call = EngineCall(build_comparison_section, (comparison, baseline.fit_call))
    else:
        call = EngineCall(build_continuation_section, (comparison, baseline.continuation))
    call = call.as_job("Drawing the charts")
    return replace(workspace.run(call), code_lines=build_snippet(comparison, "print(comparison.to_frame())"))


def list_summary_caveats(
    workspace: Workspace, baseline: BaselineScenario, comparison: SnippetValue[ScenarioComparison]
) -> list[str]:
    """Return the caveats that accompany the summary. The first is a sensitivity check, which runs as a job."""
    caveats = [describe_sampling_error(comparison.value), *baseline.caveats]
    if len(comparison.value.scenarios) == 1:
        return caveats
    call = EngineCall(
        compare_at_strengths,
        (workspace.network_input, comparison, _SENSITIVITY_STRENGTHS, _SENSITIVITY_RUN_COUNT),
        label="Trying other strengths",
    )
    return [describe_sensitivity(comparison.value, workspace.run(call)), *caveats]
