"""Text summaries of a `ScenarioComparison`."""

from collections.abc import Mapping

from engine.formatting import format_count, format_list
from engine.views.results.whatif.formatting import GOAL_LABELS, format_mean, format_outcome_label, mark_if_unfitted
from engine.whatif.comparison import ScenarioComparison
from engine.whatif.intervals import ConfidenceInterval
from engine.whatif.scenario import Block, Change, Correct, Cut, Intervention, Scenario
from engine.whatif.strength_fit import StrengthFit

_GOAL_VERBS = {"reach": "reaches", "positive": "wins over"}
_NO_EFFECT = "changes nothing in these runs"


def describe_comparison(comparison: ScenarioComparison, fit: StrengthFit | None) -> str:
    """Return the effect of each scenario relative to the first, and the mean outcome of the first."""
    baseline, *scenarios = comparison.scenarios
    sentences = [
        f"{_describe_scenario(scenario, baseline)} ({scenario.name}) {_describe_effect(comparison, index)}."
        for index, scenario in enumerate(scenarios, start=1)
    ]
    mean = format_mean(comparison.mean(0).value)
    noun = "more nodes" if baseline.ongoing else "nodes"
    sentences.append(f"Left alone it {_GOAL_VERBS[comparison.goal]} {mean} {noun} on average.")
    return mark_if_unfitted(" ".join(sentences), baseline, fit)


def describe_model_comparison(comparison: ScenarioComparison) -> str:
    """Return the mean outcome of each scenario, for scenarios that differ only in their model."""
    clauses = []
    for index, name in enumerate(comparison.names):
        mean, low, high = map(format_mean, comparison.mean(index))
        clauses.append(f"{name} {_GOAL_VERBS[comparison.goal]} {mean} nodes ({low} to {high})")
    return mark_if_unfitted(
        f"From the same sources, on average, {format_list(clauses)}.", comparison.scenarios[0], None
    )


def describe_selection_score(comparison: ScenarioComparison) -> str:
    """Return the mean outcomes in a result of `score_seeds` or `score_against`."""
    selection_mean, *heuristic_means = (format_mean(outcomes.mean()) for outcomes in comparison.outcomes)
    heuristics = [f"{name} {mean}" for name, mean in zip(comparison.names[1:], heuristic_means, strict=True)]
    outcome_label = format_outcome_label(comparison.scenarios[0], comparison.goal)
    return (
        f"{outcome_label} on {len(comparison.outcomes[0]):,} independent runs: {selection_mean} with these nodes. "
        f"With heuristics: {format_list(heuristics)}."
    )


def describe_sensitivity(comparison: ScenarioComparison, scaled_comparisons: Mapping[str, ScenarioComparison]) -> str:
    """Return the order of the last two scenarios, and whether it holds at other strengths.

    `scaled_comparisons` maps a label, such as "half", to a comparison of only those two scenarios at that strength.
    """
    first_name, second_name = (name if len(name) == 1 else name.lower() for name in comparison.names[-2:])
    sign = comparison.difference(-1, -2).sign
    if sign == 0:
        return f"These runs cannot tell {second_name} from {first_name}."
    direction = "more" if sign > 0 else "fewer"
    sentences = [f"With {second_name} it {_GOAL_VERBS[comparison.goal]} {direction} nodes than with {first_name}."]
    scaled_signs = {label: scaled.difference(1).sign for label, scaled in scaled_comparisons.items()}
    conclusions = {sign: "That still holds", -sign: "That reverses", 0: "The runs cannot tell them apart"}
    for conclusion_sign, conclusion in conclusions.items():
        labels = [f"at {label}" for label, scaled_sign in scaled_signs.items() if scaled_sign == conclusion_sign]
        if labels:
            sentences.append(f"{conclusion} {format_list(labels)} the strength.")
    return " ".join(sentences)


def describe_sampling_error(comparison: ScenarioComparison) -> str:
    """Return what the intervals of `comparison` cover."""
    run_count = format_count(len(comparison.outcomes[0]), "run")
    if replicate_count := len(comparison.replicate_means[0]):
        return (
            f"Brackets hold 95% confidence intervals (CI) from {run_count} and {replicate_count} bootstrap fits. They "
            "cover the uncertainty of the fit and of the forecast, not a wrong model."
        )
    return (
        f"Brackets hold 95% confidence intervals (CI) from {run_count}. They cover Monte Carlo error only, not a wrong "
        "model."
    )


def _describe_scenario(scenario: Scenario, baseline: Scenario) -> str:
    phrases = [_describe_intervention(intervention) for intervention in scenario.interventions]
    if scenario.sources != baseline.sources:
        phrases.insert(0, f"starting from {_format_node_count(len(list(scenario.sources)))}")
    text = format_list(phrases) or "doing nothing"
    return text[0].upper() + text[1:]


def _describe_intervention(intervention: Intervention) -> str:
    match intervention:
        case Block():
            text = f"blocking {_format_node_count(len(intervention.nodes))}"
        case Cut():
            text = f"cutting {format_count(len(intervention.links), 'link')}"
        case Correct():
            text = f"a correction from {_format_node_count(len(intervention.sources))}"
        case Change():
            text = "changing the topic" if intervention.quality is None else f"a quality of {intervention.quality:g}"
    return f"{text} at time {intervention.at:g}" if intervention.at > 0 else text


def _format_node_count(count: int) -> str:
    return "this node" if count == 1 else f"these {count:,}"


def _describe_effect(comparison: ScenarioComparison, index: int) -> str:
    if not comparison.outcomes[0].any():
        # The relative change from a baseline of 0 is undefined.
        mean = comparison.mean(index).value
        return f"adds {format_mean(mean)} nodes" if comparison.outcomes[index].any() else _NO_EFFECT
    quantity = "reach" if comparison.goal == "reach" else GOAL_LABELS[comparison.goal]
    if comparison.scenarios[0].ongoing:
        quantity = f"further {quantity}"
        if not comparison.outcomes[index].any():
            return f"leaves no {quantity} in these runs"
    return _describe_relative_change(comparison.effect(index), quantity)


def _describe_relative_change(change: ConfidenceInterval, quantity: str) -> str:
    """Return a verb phrase for the relative `change` in `quantity`.

    >>> _describe_relative_change(ConfidenceInterval(-0.38, -0.41, -0.35), "reach")
    'cuts reach by 38% (35 to 41)'
    >>> _describe_relative_change(ConfidenceInterval(0.002, -0.004, 0.008), "reach")
    'makes no clear difference to reach (-0.4% to +0.8%)'
    """
    if change == (0, 0, 0):
        return _NO_EFFECT
    digits = 0 if change.high - change.low > 0.02 else 1
    if change.sign == 0:
        return f"makes no clear difference to {quantity} ({change.low:+.{digits}%} to {change.high:+.{digits}%})"
    percentage = 100 * abs(change.value)
    low, high = sorted((100 * abs(change.low), 100 * abs(change.high)))
    verb = "raises" if change.sign > 0 else "cuts"
    return f"{verb} {quantity} by {percentage:,.{digits}f}% ({low:,.{digits}f} to {high:,.{digits}f})"
