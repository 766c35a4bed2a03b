"""The opinion methods by key, in display order."""

from engine.discovery import discover_classes
from engine.opinion.base import OpinionMethod

METHODS: dict[str, type[OpinionMethod]] = discover_classes(
    OpinionMethod,  # type: ignore[type-abstract]
    "engine.opinion.methods",
    "engine.opinion.paper_models",
)
