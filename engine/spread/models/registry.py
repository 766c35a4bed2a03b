"""The registry of spreading models."""

from engine.discovery import discover_classes
from engine.spread.models.base import Model

# By key, in display order. `Model` is abstract, which mypy rejects for a `type[T]` argument.
MODELS: dict[str, type[Model]] = discover_classes(Model, "engine.spread.models")  # type: ignore[type-abstract]
