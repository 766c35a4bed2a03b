"""Decoding saved settings value by value, so that an invalid value loses nothing but itself."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import msgspec

type KeyPath = tuple[str | int, ...]


def decode_with_defaults(stored: Any, settings_class: type) -> tuple[Any, list[KeyPath]]:
    """Return an instance of `settings_class`, and the paths of the values in `stored` that it does not hold."""

    def is_valid(candidate: Any) -> bool:
        try:
            msgspec.convert(deepcopy(candidate), settings_class)
        except msgspec.ValidationError:
            return False
        return True

    valid = _remove_invalid(stored, is_valid) if isinstance(stored, dict) else {}
    settings: Any = msgspec.convert(deepcopy(valid), settings_class)
    return settings, list(_find_differences(stored, asdict(settings), ()))


def _remove_invalid(mapping: dict[str, Any], is_valid: Callable[[Any], bool]) -> dict[str, Any]:
    """Return the entries of `mapping` that `is_valid` accepts, descending into mappings and lists of mappings."""
    if is_valid(mapping):
        return mapping
    result = {}
    for key, value in mapping.items():
        if isinstance(value, dict):
            value = _remove_invalid(value, lambda part, key=key: is_valid({key: part}))  # type: ignore[misc]
        elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
            value = [_remove_invalid(item, lambda part, key=key: is_valid({key: [part]})) for item in value]  # type: ignore[misc]
        if is_valid({key: value}):
            result[key] = value
    return result


def _find_differences(stored: Any, decoded: Any, path: KeyPath) -> Iterator[KeyPath]:
    if stored == decoded:
        return
    if isinstance(stored, dict) and isinstance(decoded, dict):
        for key, value in stored.items():
            yield from _find_differences(value, decoded.get(key), (*path, key))
    elif isinstance(stored, list) and isinstance(decoded, list) and len(stored) == len(decoded):
        for index, (value, other) in enumerate(zip(stored, decoded, strict=True)):
            yield from _find_differences(value, other, (*path, index))
    else:
        yield path
