"""Scenarios that continue an observed cascade from a cutoff time."""

from dataclasses import replace
from numbers import Real

import numpy as np

from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.data.time_scale import DurationLike, TimeLike
from engine.errors import InputError, ParameterName
from engine.source.earlier_links import restrict_model
from engine.spread.models.base import Model
from engine.whatif.cutoff import Cutoff, restrict_network
from engine.whatif.exposure import compute_exposure_delays
from engine.whatif.scenario import Scenario


def continue_from(cascade: Cascade, model: Model, at: TimeLike, unit: DurationLike | None = None) -> Scenario:
    """Return a scenario whose sources are the nodes that `cascade` had infected by the time `at`.

    The scenario's time starts at 0, and its outcomes count only further nodes. In a discrete-time model, a source that
    was infected at least one `unit` before `at` is inactive. A model that decays starts at the cascade's age.

    If the links were derived from cascades, every simulation of an observed cascade's scenario uses only those from
    before `at`. The model's strength and topics are used as given: `fit_continuation` fits them to the past.

    Parameters
    ----------
    cascade : Cascade
        An observed or simulated cascade.
    model : Model
        The model that continues it.
    at : float, str or Timestamp
        The cutoff time, on the cascade's time scale.
    unit : float, str or Timedelta, optional
        The duration of one unit of model time. The default is the median exposure delay up to `at`.

    Returns
    -------
    Scenario

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(5))
    >>> model = engine.IndependentCascade(1)
    >>> continue_from(engine.simulate(path, model, ["0"]), model, at=1).sources
    {'0': 1, '1': 1}
    """
    at = cascade.clock.parse_time("at", at)
    if np.isinf(at):
        raise InputError(ParameterName("at"), f" must be finite; got {at!r}.", code="out_of_range")
    unit = None if unit is None else cascade.clock.parse_duration("unit", unit)
    prefix = cascade.until(at)
    if not len(prefix):
        raise InputError(
            ParameterName("at"),
            f" must not precede the start of the cascade, {cascade.clock.format_time(cascade.times[0])}.",
            code="cutoff_before_cascade",
        )
    cutoff = Cutoff(at, cascade.clock) if cascade.observed else None
    past_network = restrict_network(cascade.network, cutoff)
    model = _adapt_model(model, cascade.network, past_network)
    unit = unit or compute_median_delay(replace(prefix, network=past_network))
    is_inactive = (prefix.times <= at - unit) & model.discrete_time
    return Scenario(
        model.advance_age((at - prefix.times[0]) / unit),
        dict(zip(prefix.infected, prefix.opinions.tolist(), strict=True)),
        ongoing=True,
        inactive_sources=cascade.network.ids_of(prefix.nodes[is_inactive]),
        cutoff=cutoff,
    )


def _adapt_model(model: Model, network: Network, past_network: Network) -> Model:
    """Return `model`, which was built for either network, in a form that is valid on `past_network`."""
    if past_network is network:
        return model
    try:
        model.compute_arc_strengths(past_network)
    except InputError:
        if network.is_inferred and not all(
            isinstance(getattr(model, name), Real | str) for name in model.strength_parameters
        ):
            raise InputError(
                "The links are inferred again from the adoptions before ",
                ParameterName("at"),
                ", so per-link values do not apply. Build the model for network.restrict_links(at).",
                code="per_link_values_on_inferred_network",
            ) from None
        return restrict_model(model, network, past_network) or model
    return model


def compute_median_delay(cascade: Cascade) -> float:
    """Return the median exposure delay, or infinity if there is none. A simulated cascade is already in model time."""
    if not cascade.observed:
        return 1.0
    delays = compute_exposure_delays(cascade.network, np.array([0, len(cascade)]), cascade.nodes, cascade.times)
    finite_delays = delays[np.isfinite(delays)]
    return float(np.median(finite_delays)) if len(finite_delays) else np.inf
