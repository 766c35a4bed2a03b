"""Discovery of extensions (models, locators, opinion methods and pages) from the modules of a package."""

import importlib
import pkgutil
from collections.abc import Iterable
from operator import attrgetter
from types import ModuleType
from typing import Any


def discover_classes[T](base_class: type[T], *module_names: str) -> dict[str, type[T]]:
    """Return the subclasses of `base_class` that declare their own `key`.

    Parameters
    ----------
    base_class : type
        A class with the attribute `display_order`. A subclass that inherits its `key`, or has none, is skipped.
    *module_names : str
        The modules to search. A package stands for its direct children whose names do not start with an underscore.

    Returns
    -------
    dict
        The classes by `key`, sorted by `display_order` and then by `key`.
    """
    classes = [
        value
        for module_name in module_names
        for module in _import_modules(module_name)
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base_class)
        and value.__module__ == module.__name__
        and "key" in vars(value)
    ]
    return _index_by_key(classes)


def discover_instances[T](instance_class: type[T], package_name: str) -> dict[str, T]:
    """Return the module-level instances of `instance_class` in the children of a package.

    Parameters
    ----------
    instance_class : type
        A class whose instances have the attributes `key` and `display_order`.
    package_name : str
        The package whose direct children are searched, except those whose names start with an underscore.

    Returns
    -------
    dict
        The instances by `key`, sorted by `display_order` and then by `key`.
    """
    values = [value for module in _import_modules(package_name) for value in vars(module).values()]
    return _index_by_key(value for value in values if isinstance(value, instance_class))


def _import_modules(module_name: str) -> list[ModuleType]:
    """Import the public children of a package, or a plain module itself."""
    module = importlib.import_module(module_name)
    if not hasattr(module, "__path__"):
        return [module]
    child_names = [child.name for child in pkgutil.iter_modules(module.__path__)]
    return [importlib.import_module(f"{module_name}.{name}") for name in child_names if not name.startswith("_")]


def _index_by_key(extensions: Iterable[Any]) -> dict[str, Any]:
    registry: dict[str, Any] = {}
    for extension in sorted(extensions, key=attrgetter("display_order", "key")):
        if registry.setdefault(extension.key, extension) is not extension:
            raise ValueError(f"{registry[extension.key]!r} and {extension!r} have the same key {extension.key!r}.")
    return registry
