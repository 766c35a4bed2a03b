"""The locators of this package, by key."""

from engine.discovery import discover_classes
from engine.source.locators.base import Locator
from engine.source.locators.posterior import Posterior

LOCATORS = discover_classes(Locator, "engine.source.locators")  # type: ignore[type-abstract]
DEFAULT_LOCATOR = Posterior.key
