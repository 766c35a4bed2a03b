"""Forms that are generated from the declared parameters of a `Parameterized` class."""

import math
from collections.abc import Collection
from dataclasses import MISSING, fields
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.parameters import Parameter, Parameterized
from ui.components.binding import bind_widget

_PROBABILITY_STEPS = (0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.04, *(step / 20 for step in range(1, 21)))
_DURATION_STEPS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, math.inf)


def get_parameter_defaults(cls: type[Parameterized]) -> dict[str, Any]:
    """Return the default of each declared parameter of `cls` that has one."""
    parameters = cls.get_parameters()
    return {
        field.name: field.default for field in fields(cls) if field.name in parameters and field.default is not MISSING
    }


def render_parameter_form(
    cls: type[Parameterized], values: dict[str, Any], *, advanced: bool, deferred: Collection[str] = ()
) -> dict[str, DeltaGenerator]:
    """Render a widget for each advanced, or each basic, parameter in `values`.

    For the names in `deferred`, return an empty container by name instead.
    """
    containers = {}
    for name, parameter in cls.get_parameters().items():
        if parameter.advanced != advanced or name not in values:
            continue
        if name in deferred:
            containers[name] = st.container()
        else:
            render_parameter(cls, values, name)
    return containers


def render_parameter(cls: type[Parameterized], values: dict[str, Any], name: str) -> None:
    """Render a widget that is bound to `values[name]`, with the key "<class name>.<name>"."""
    parameter = cls.get_parameters()[name]
    options = {"help": parameter.help, **bind_widget(values, name, scope=cls.__name__)}
    if parameter.low is None:
        st.radio(parameter.label, parameter.choices, format_func=str.capitalize, horizontal=True, **options)
    elif parameter.choices or parameter.allows_infinity:
        steps = _list_slider_steps(parameter, values[name])
        st.select_slider(parameter.label, steps, format_func=_format_step, **options)
    elif math.isfinite(parameter.high):
        st.slider(parameter.label, float(parameter.low), float(parameter.high), **options)
    else:
        min_value = float(parameter.low) if math.isfinite(parameter.low) else None
        st.number_input(parameter.label, min_value, step=0.5, **options)


def _list_slider_steps(parameter: Parameter, value: Any) -> list[Any]:
    candidates = _DURATION_STEPS if parameter.allows_infinity else _PROBABILITY_STEPS
    steps = {step for step in candidates if parameter.is_in_range(step)}
    steps |= {value} - set(parameter.choices)  # a saved value may lie between two steps
    return [*parameter.choices, *sorted(steps)]


def _format_step(value: Any) -> str:
    if isinstance(value, str):
        return value.capitalize()
    return "∞" if math.isinf(value) else f"{value:g}"
