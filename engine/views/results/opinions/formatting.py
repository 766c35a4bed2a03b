"""Number and error bar formats that the opinion views share."""

import pandas as pd

from engine.formatting import format_probability


def format_small_probability(probability: float) -> str:
    """Return `probability` as a percentage with two significant digits. Most rating probabilities are below 1%.

    >>> [format_small_probability(value) for value in (0.0, 0.00001, 0.00342, 0.041, 0.314)]
    ['0%', 'under 0.01%', '0.34%', '4.1%', '31%']
    """
    if not 0 < probability < 0.0995:
        return format_probability(probability)
    return "under 0.01%" if probability < 0.0001 else f"{100 * probability:.2g}%"


def build_error_bars(values: pd.Series, low: pd.Series, high: pd.Series) -> dict[str, object]:
    """Return Plotly's `error_y` for the intervals from `low` to `high` around `values`."""
    return {"array": high - values, "arrayminus": values - low, "color": "#888", "thickness": 1.5, "width": 3}


def describe_negative_threshold(negative_up_to: float) -> str:
    """Return the sentence that states which ratings count as negative."""
    return f"Ratings up to {negative_up_to:g} count as negative."
