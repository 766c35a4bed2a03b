"""Engine errors and diagnostics as page text, with control labels instead of Python parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.data.diagnostics import Diagnostic
from engine.errors import Argument, InputError, Message, ParameterName, ParameterReference, format_message
from engine.formatting import quote_text


@dataclass(frozen=True)
class Control:
    """The widget that sets a parameter. `options` maps each value to its label; `location` says where the widget is."""

    label: str
    options: Mapping[object, str] = field(default_factory=dict)
    location: str = ""


type Controls = Mapping[str, Control]

# Parameters that have the same control on every page. A model's parameters declare their own labels.
_DEFAULT_CONTROLS: Controls = {
    "max_infected": Control("Maximum cascade size"),
    "max_time": Control("Deadline"),
    "model": Control("Model"),
    "n_sources": Control("Number of sources"),
    "rng": Control("Random seed"),
    "runs": Control("Runs"),
    "suspects": Control("Suspects"),
}


def format_error(error: InputError, controls: Controls | None = None, *, include_file: bool = True) -> str:
    """Return `error` as unescaped text. `controls` adds to, and overrides, the default controls by parameter name."""
    prefix = f"{error.file}: " if include_file and error.file else ""
    return format_for_page((prefix, error.message), controls)


def format_note(note: Diagnostic, controls: Controls | None = None) -> str:
    """Return `note` as unescaped text, with its location and line numbers."""
    return format_for_page(note.build_sentence(), controls)


def format_for_page(message: Message, controls: Controls | None = None) -> str:
    """Return `message` as unescaped text, with each parameter reference replaced by its control's label."""
    return format_message(message, lambda reference: _format_reference(reference, controls or {}))


def _format_reference(reference: ParameterReference, controls: Controls) -> str:
    declared_label = reference.label if isinstance(reference, ParameterName) else ""
    default = Control(declared_label) if declared_label else _DEFAULT_CONTROLS.get(reference.name)
    control = controls.get(reference.name, default)
    text = reference.name.replace("_", " ") if control is None else quote_text(control.label)
    if isinstance(reference, Argument) and reference.value is not None:
        text += f" to {_format_value(reference.value, control)}"
    return f"{text} {control.location}" if control and control.location else text


def _format_value(value: object, control: Control | None) -> str:
    if control and value in control.options:
        return quote_text(control.options[value])
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)
