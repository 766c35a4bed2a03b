"""The What-if section of a report."""

from dataclasses import replace

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.views.results.whatif.scene import build_probability_scene
from engine.views.results.whatif.strength_fit import build_fit_chart
from engine.views.section import Section
from ui.features.whatif.baseline import build_baseline
from ui.features.whatif.compute import get_comparison_section, list_summary_caveats, run_comparison
from ui.features.whatif.continuation import get_unsupported_section, run_continuation_fit
from ui.features.whatif.plans import build_scenario_calls
from ui.state.workspace import Workspace


def build_whatif_sections(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> list[Section]:
    """Return the comparison of the scenarios, with a map of the last one and the chart of any fit."""
    continuation = run_continuation_fit(workspace)
    unsupported_section = get_unsupported_section(workspace, continuation)
    if unsupported_section is not None:
        return [replace(unsupported_section, formatter=formatter)]
    baseline = build_baseline(workspace, continuation)
    comparison = run_comparison(workspace, baseline, build_scenario_calls(workspace, baseline).values())
    section = get_comparison_section(workspace, baseline, comparison)
    caveats = [
        *list_summary_caveats(workspace, baseline, comparison),
        *section.caveats,
        f"The map shows scenario {comparison.value.names[-1]}.",
    ]
    figures = list(section.figures)
    if baseline.fit is not None:
        figures.append(build_fit_chart(baseline.fit))
    scene = build_probability_scene(comparison.value, -1)
    return [replace(section, caveats=caveats, scene=scene, figures=figures, formatter=formatter)]
