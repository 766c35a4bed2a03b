"""Conversion between a settings dataclass and its stored JSON, as `ui.state.settings_schema` describes it."""

from collections.abc import Container, Iterable
from copy import deepcopy
from typing import Any

from engine.errors import InputError
from engine.formatting import quote_text
from ui.state.settings_repair import KeyPath, decode_with_defaults
from ui.state.settings_schema import Choice, ListOf, MapOf, Node, Record


class UnknownSettingError(InputError):
    """Stored settings hold a key that this version does not define."""

    @classmethod
    def from_key(cls, key: str) -> "UnknownSettingError":
        return cls(
            f"The saved settings hold {quote_text(key)}, which this version of Headwater does not know, so nothing was "
            "loaded. Upgrade Headwater to open them.",
            code="unknown_setting",
        )


def encode_value(value: Any, node: Node) -> Any:
    """Return the stored form of `value`. It shares no mutable object with `value`."""
    match node, value:
        case Record(fields), _:
            return {key: encode_value(getattr(value, field.name), field.node) for key, field in fields.items()}
        case Choice(keys), str():
            return next((stored for stored, key in keys.items() if key == value), value)
        case ListOf(item_node), list():
            return [encode_value(item, item_node) for item in value]
        case MapOf(key_node, value_node), dict():
            return {encode_value(key, key_node): encode_value(item, value_node) for key, item in value.items()}
    return deepcopy(value)


def decode_record[Settings](
    stored: Any, record: Record, settings_class: type[Settings]
) -> tuple[Settings, list[KeyPath]]:
    """Return the settings, and the paths (of Python names) of the invalid values, which are reset to their defaults.

    Raise `UnknownSettingError` if `stored` has an unknown key.
    """
    translated = _translate_value(stored, record)
    settings, reset_paths = decode_with_defaults(translated, settings_class)
    _reject_unknown_choices(translated, settings, record)
    return settings, reset_paths


def _translate_value(stored: Any, node: Node) -> Any:
    """Return `stored` with Python names and keys. A value of the wrong type is left for validation to reset."""
    match node, stored:
        case Record(fields), dict():
            _reject_unknown_keys(stored, fields)
            return {fields[key].name: _translate_value(item, fields[key].node) for key, item in stored.items()}
        case Choice(keys), str():
            return keys.get(stored, stored)
        case ListOf(item_node), list():
            return [_translate_value(item, item_node) for item in stored]
        case MapOf(key_node, value_node), dict():
            return {_translate_value(key, key_node): _translate_value(item, value_node) for key, item in stored.items()}
    return stored


def _reject_unknown_choices(translated: Any, decoded: Any, node: Node) -> None:
    """The schema need not list every model and parameter, so the decoded settings say which ones exist."""
    match node, translated:
        case Record(fields), dict():
            for field in fields.values():
                _reject_unknown_choices(translated.get(field.name), getattr(decoded, field.name), field.node)
        case MapOf(_, value_node), dict():
            _reject_unknown_keys(translated, decoded)
            for key, item in translated.items():
                _reject_unknown_choices(item, decoded[key], value_node)


def _reject_unknown_keys(keys: Iterable[str], known_keys: Container[str]) -> None:
    for key in keys:
        if key not in known_keys:
            raise UnknownSettingError.from_key(key)
