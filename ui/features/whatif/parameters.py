"""The model's parameter widgets on the What-if page, where a fit or a sweep can override a set value."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.views.results.whatif.strength_fit import format_fitted_value
from engine.whatif.sweep import get_numeric_parameters
from ui.components.parameter_form import render_parameter, render_parameter_form
from ui.features.cascade.settings import CascadeSettings
from ui.features.whatif.baseline import BaselineScenario, list_fit_targets
from ui.features.whatif.settings import WhatIfSettings
from ui.state.workspace import Workspace


class ModelParameterForm:
    """Renders in two phases: the widgets precede the fit, so that they stay usable while it runs or if it fails."""

    def __init__(self, workspace: Workspace) -> None:
        cascade_settings = workspace.get_settings(CascadeSettings)
        self._model_class = cascade_settings.model_class
        self._values = cascade_settings.model_parameters[cascade_settings.model_key]
        self._containers: dict[str, DeltaGenerator] = {}

        settings = workspace.get_settings(WhatIfSettings)
        is_fitted = settings.fit_to_data and settings.view != "two_models" and list_fit_targets(workspace)
        self._fitted_names = set(self._model_class.strength_parameters if is_fitted else ())
        axis_names = {settings.x_axis.parameter, settings.y_axis.parameter} if settings.view == "sweep" else set()
        self._swept_names = axis_names & get_numeric_parameters(self._model_class).keys()

    def render_widgets(self, *, advanced: bool) -> None:
        """Render the parameters that nothing can override, and reserve a container for each of the others."""
        self._containers |= render_parameter_form(
            self._model_class, self._values, advanced=advanced, deferred=self._fitted_names | self._swept_names
        )

    def render_effective_values(self, baseline: BaselineScenario) -> None:
        """Fill the reserved containers. An overridden parameter is read-only, and shows the value in use."""
        fit = baseline.fit or baseline.scenario.calibration
        for name, container in self._containers.items():
            with container:
                if name in self._swept_names:
                    self._render_read_only(name, "Varied by the sweep", "Set its range beside “Vary”.")
                elif fit is not None:
                    text = f"{format_fitted_value(baseline.scenario.model, fit.strength, name)} (fitted)"
                    self._render_read_only(name, text, "To set it, switch off “Fit to the data”.")
                else:
                    render_parameter(self._model_class, self._values, name)

    def _render_read_only(self, name: str, text: str, help_text: str) -> None:
        parameter = self._model_class.get_parameters()[name]
        key = f"effective.{name}"
        st.session_state[key] = text
        st.text_input(parameter.label, key=key, disabled=True, help=f"{parameter.help} {help_text}")
