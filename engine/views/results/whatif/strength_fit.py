"""The summary and the chart of a `StrengthFit`."""

from numbers import Real

import plotly.graph_objects as go

from engine.formatting import format_count, format_list, format_probability
from engine.spread.models.base import Model
from engine.views.results.whatif.charts import build_size_histogram
from engine.views.results.whatif.formatting import format_mean
from engine.whatif.strength_fit import StrengthFit

_MAX_SIZE_RATIO = 1.5  # A fit whose held-out mean size is off by this factor is reported as poor.


def describe_fit(fit: StrengthFit) -> str:
    """Return the fitted values and the result of the holdout validation."""
    if fit.converged:
        parameters = fit.model.get_parameters()
        values = [
            f"“{parameters[name].label}” is {format_fitted_value(fit.model, fit.strength, name)}"
            for name in fit.model.strength_parameters
        ]
        sentences = [f"Fitted to {format_count(fit.training_count, 'observed cascade')}, {format_list(values)}."]
    else:
        sentences = [
            "No strength brings this model to the size of the observed cascades, so this is only an illustration."
        ]
    sentences.append(
        f"The model gives a mean size of {format_mean(fit.simulated_sizes.mean())}, "
        f"where {len(fit.held_out_sizes):,} held-out cascades have {format_mean(fit.held_out_sizes.mean())}."
    )
    if not 1 / _MAX_SIZE_RATIO < fit.ratio < _MAX_SIZE_RATIO:
        sentences.append("That is a poor match: do not rely on its sizes.")
    return " ".join(sentences)


def list_background_caveats(fit: StrengthFit) -> list[str]:
    """Return sentences on the adoptions that the network does not explain."""
    return [
        f"The network does not explain {format_probability(fit.unexplained)} of the adoptions after the first: they "
        f"follow no earlier neighbour. Runs add them as background, {format_mean(fit.background_rate)} to a cascade on "
        "average.",
        f"With adopters shuffled between cascades, that share is {format_probability(fit.unexplained_by_chance)}. The "
        "closer the two are, the less the network matters, and the more the fit overstates what blocking can do.",
    ]


def format_fitted_value(model: Model, strength: float, name: str) -> str:
    """Format the strength parameter `name` of the fitted model. Per-link values are given as their scale factor."""
    value = getattr(model, name)
    return f"{value:.3g}" if isinstance(value, Real) else f"per link, scaled by {strength:.3g}"


def build_fit_chart(fit: StrengthFit) -> go.Figure:
    """Return histograms of the held-out and the simulated cascade sizes."""
    sizes_by_label = {"Observed, held out": fit.held_out_sizes, "Simulated": fit.simulated_sizes}
    return build_size_histogram(sizes_by_label, "Size", "Share of cascades")
