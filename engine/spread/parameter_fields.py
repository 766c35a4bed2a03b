"""The parameter declarations that several models share."""

from typing import Any

from engine.parameters import parameter


def declare_arc_parameter(default: float | str, label: str, help_text: str, *, advanced: bool = False) -> Any:
    """Return the field of a probability or weight that may differ between arcs."""
    help_text += " “Weighted” uses the link's fraction of the total weight into its target."
    return parameter(default, label, help_text, low=0, high=1, choices=("weighted",), per_link=True, advanced=advanced)


def declare_quality() -> Any:
    """Return the field of the probability that an activated node is positive."""
    return parameter(0.8, "Quality", "The probability that someone who tries the product likes it (q).", low=0, high=1)


def declare_threshold() -> Any:
    """Return the field of the activation threshold, which may differ between nodes."""
    help_text = "The influence that a node needs (θ). “Uniform” draws it for each node in each run."
    return parameter(
        "uniform", "Threshold", help_text, low=0, high=1, choices=("uniform",), per_link=True, advanced=True
    )


def declare_slope(default: float, *, allows_infinity: bool = False) -> Any:
    """Return the field of the slope of the sigmoid around the threshold."""
    return parameter(
        default,
        "Sigmoid slope",
        "How abruptly the activation probability rises at a node's threshold (b).",
        low=0,
        low_exclusive=True,
        allows_infinity=allows_infinity,
        advanced=True,
    )


def declare_contact_rate() -> Any:
    """Return the field of the contact rate of a continuous-time model."""
    help_text = "The number of contacts along a link of average weight in one unit of time (λ)."
    return parameter(1.0, "Contact rate", help_text, low=0, low_exclusive=True, advanced=True)
