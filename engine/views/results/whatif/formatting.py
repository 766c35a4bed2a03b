"""Labels and number formats that all what-if results share."""

from engine.whatif.runner import Goal
from engine.whatif.scenario import Scenario
from engine.whatif.strength_fit import StrengthFit

GOAL_LABELS = {"reach": "nodes reached", "positive": "positive opinions"}
MEAN_COLUMN_LABELS = {"mean": "Mean", "low": "Mean, CI low", "high": "Mean, CI high"}


def format_outcome_label(scenario: Scenario, goal: Goal) -> str:
    """Return the name of the quantity that the outcomes of `scenario` count, as an axis title."""
    label = f"further {GOAL_LABELS[goal]}" if scenario.ongoing else GOAL_LABELS[goal]
    return label.capitalize()


def format_mean(mean: float) -> str:
    """Format a mean count, with one decimal place if it is below 100."""
    return f"{mean:,.0f}" if mean >= 100 else f"{mean:.1f}"


def format_time_unit(fit: StrengthFit | None) -> str:
    """Return a suffix for the label of a model time, or "" unless `fit` relates model time to real time."""
    if fit is None or fit.median_lifetime is None:
        return ""
    return f" (1 is {fit.clock.format_duration(fit.median_lifetime)})"


def mark_if_unfitted(summary: str, scenario: Scenario, fit: StrengthFit | None) -> str:
    """Prefix `summary` with "Illustration:" unless `scenario` is calibrated or `fit` converged."""
    is_fitted = scenario.calibration is not None or (fit is not None and fit.converged)
    return summary if is_fitted else f"Illustration: {summary}"
