"""The "Model fit" view of the What-if page."""

from engine.views.results.whatif.assumptions import UNFITTED_CAVEAT, list_continuation_assumptions
from engine.views.results.whatif.continuation import build_continuation_chart, describe_recorded_growth
from engine.views.results.whatif.strength_fit import build_fit_chart, describe_fit, list_background_caveats
from engine.views.section import Section
from ui.components.navigation import render_page_link
from ui.components.section import render_section
from ui.components.text import render_caption, render_summary
from ui.features.whatif.baseline import BaselineScenario, list_fit_targets
from ui.state.engine_call import build_snippet
from ui.state.workspace import Workspace


def render_fit_view(workspace: Workspace, baseline: BaselineScenario) -> None:
    if baseline.continuation is not None:
        fit = baseline.continuation.value
        forecast, *caveats = list_continuation_assumptions(baseline.scenario, fit)
        section = Section(
            "Model fit",
            f"{forecast} {describe_recorded_growth(fit.question)}",
            caveats=caveats,
            figures=[build_continuation_chart(fit)],
            code_lines=build_snippet(baseline.continuation, "print(continuation.forecast)"),
        )
        render_section(workspace, section, key="fit")
        return
    if baseline.fit is None or baseline.fit_call is None:
        render_summary(UNFITTED_CAVEAT)
        render_caption(
            "A fit needs observed cascades or ratings, with “Fit to the data” switched on.", *baseline.caveats
        )
        if not list_fit_targets(workspace):
            render_page_link("network", "Load cascades or ratings")
        return
    section = Section(
        "Model fit",
        describe_fit(baseline.fit),
        caveats=[*list_background_caveats(baseline.fit), *baseline.caveats],
        figures=[build_fit_chart(baseline.fit)],
        code_lines=build_snippet(baseline.fit_call, "print(fit.strength, fit.ratio, fit.unexplained)"),
    )
    render_section(workspace, section, key="fit")
