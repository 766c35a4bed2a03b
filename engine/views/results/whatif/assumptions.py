"""The assumptions behind a comparison or a sweep."""

from collections.abc import Sequence

from engine.formatting import format_list
from engine.views.results.whatif.continuation import describe_calibration, describe_forecast, list_link_caveats
from engine.views.results.whatif.strength_fit import describe_fit
from engine.whatif.continuation_fit import ContinuationFit
from engine.whatif.scenario import Scenario
from engine.whatif.strength_fit import StrengthFit

UNFITTED_CAVEAT = "The model's strength is not fitted to data, so this is an illustration, not a forecast."


def list_assumptions(scenarios: Sequence[Scenario], deadline: float | None, fit: StrengthFit | None) -> list[str]:
    """Return sentences on when the outcomes of `scenarios` were counted, and on the calibration of their model."""
    assumptions = [] if deadline is None else [_describe_deadline(scenarios, deadline)]
    if fit is None:
        return [*assumptions, UNFITTED_CAVEAT]
    if fit.median_lifetime is not None:
        lifetime = fit.clock.format_duration(fit.median_lifetime)
        assumptions.append(f"Time {fit.deadline:g} stands for an observed cascade's lifetime, typically {lifetime}.")
    return [*assumptions, describe_fit(fit)]


def list_continuation_assumptions(scenario: Scenario, fit: ContinuationFit) -> list[str]:
    """Return sentences on the forecast, on the calibration of `scenario` to it, and on the links."""
    calibration = UNFITTED_CAVEAT if scenario.calibration is None else describe_calibration(fit, scenario.calibration)
    return [describe_forecast(fit), calibration, *list_link_caveats(fit)]


def _describe_deadline(scenarios: Sequence[Scenario], deadline: float) -> str:
    titles = list(dict.fromkeys(scenario.model.title for scenario in scenarios if not scenario.model.discrete_time))
    if titles:
        return f"{format_list(titles)} would go on spreading, so the count is taken at time {deadline:g}."
    return f"The count is taken at step {deadline:g}."
