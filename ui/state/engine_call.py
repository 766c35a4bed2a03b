"""A description of a computation, from which its result, its cache key and its Python snippet are all derived."""

import math
import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import engine


class Expression[Result]:
    """A value of type `Result` that has Python source. `Workspace.run` evaluates it."""

    def get_attribute(self, name: str) -> "EngineCall[Any]":
        """Return the expression `self.name`."""
        return EngineCall(getattr, (self, name))

    def get_item(self, index: object) -> "EngineCall[Any]":
        """Return the expression `self[index]`."""
        return EngineCall(operator.getitem, (self, index))

    def call_method(self, name: str, /, *args: object, **kwargs: object) -> "EngineCall[Any]":
        """Return the expression `self.name(*args, **kwargs)`."""
        return EngineCall(self.get_attribute(name), args, kwargs)


@dataclass(frozen=True, eq=False)
class SnippetValue[Result](Expression[Result]):
    """A value that is already computed, with the source that reproduces it.

    Attributes
    ----------
    value : object
        The value.
    source : str
        A Python expression for `value`.
    setup : sequence of str
        The statements that `source` depends on.
    """

    value: Result
    source: str
    setup: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class EngineCall[Result](Expression[Result]):
    """The call `function(*args, **kwargs)`.

    Attributes
    ----------
    function : callable or Expression
        An importable function or class, or an expression that evaluates to a callable.
    args, kwargs : tuple, dict
        Expressions, literals, or lists, tuples and dicts of those. Containers are copied, so a later change of the
        settings does not reach a running job. A keyword argument whose value is None is omitted.
    variable : str, optional
        The name that the snippet assigns the result to. By default the call is inlined.
    label : str, optional
        The text of the progress bar. A call with a label runs as a job, and its result is cached under that label
        until an argument changes. A call without one is evaluated at each use.
    saved_as : str, optional
        The name of the job's result in a project file.
    shared : bool
        Whether all visitors share the job. A job whose first argument is a sample's network is always shared.
    """

    function: Callable[..., Result] | Expression[Any]
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    variable: str | None = None
    label: str | None = None
    saved_as: str | None = None
    shared: bool = False

    def __post_init__(self) -> None:
        kwargs = {name: value for name, value in self.kwargs.items() if value is not None}
        object.__setattr__(self, "args", map_leaves(lambda leaf: leaf, tuple(self.args)))
        object.__setattr__(self, "kwargs", map_leaves(lambda leaf: leaf, kwargs))

    def assign_to(self, variable: str) -> "EngineCall[Result]":
        """Return a copy that the snippet assigns to `variable`."""
        return replace(self, variable=variable)

    def as_job(self, label: str, saved_as: str | None = None) -> "EngineCall[Result]":
        """Return a copy that runs as a job."""
        return replace(self, label=label, saved_as=saved_as)


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """Return a copy of nested lists, tuples and dicts, with `function` applied to every other value."""
    if type(value) is dict:
        return {key: map_leaves(function, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_leaves(function, item) for item in value)
    return function(value)


def build_snippet(*items: Expression[Any] | str) -> list[str]:
    """Return the lines of a script that evaluates each of `items`, with every dependency once before its first use.

    A `str` item is a literal line.
    """
    builder = _SnippetBuilder()
    for item in items:
        if isinstance(item, str):
            builder.lines.append(item)
            continue
        source = builder.format_value(item)
        if not source.isidentifier():
            builder.lines.append(source)
    return builder.lines


class _SnippetBuilder:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._variables: dict[tuple[str, str], str] = {}  # the assigned name, by requested name and source
        self._assigned_names: set[str] = set()

    def format_value(self, value: Any) -> str:
        """Return a Python expression for `value`, and append the statements that it depends on to `lines`."""
        match value:
            case SnippetValue():
                self._append_once(*value.setup)
                self._assigned_names.add(value.source)
                return value.source
            case EngineCall():
                source = self._format_call(value)
                return source if value.variable is None else self._assign_variable(value.variable, source)
            case dict():
                entries = (f"{self.format_value(key)}: {self.format_value(item)}" for key, item in value.items())
                return f"{{{', '.join(entries)}}}"
            case list():
                return f"[{', '.join(map(self.format_value, value))}]"
            case tuple():
                items = ", ".join(map(self.format_value, value))
                return f"({items},)" if len(value) == 1 else f"({items})"
            case np.ndarray() | np.generic():
                return self.format_value(value.tolist())
            case float() if not math.isfinite(value):
                return f'float("{value}")'
        return repr(value)

    def _format_call(self, call: EngineCall[Any]) -> str:
        if call.function is getattr:
            return f"{self.format_value(call.args[0])}.{call.args[1]}"
        if call.function is operator.getitem:
            return f"{self.format_value(call.args[0])}[{self.format_value(call.args[1])}]"
        function = self._format_function(call.function)
        positional = [self.format_value(value) for value in call.args]
        keywords = [f"{name}={self.format_value(value)}" for name, value in call.kwargs.items()]
        return f"{function}({', '.join(positional + keywords)})"

    def _format_function(self, function: Callable[..., Any] | Expression[Any]) -> str:
        if isinstance(function, Expression):
            return self.format_value(function)
        module_name = function.__module__
        qualified_name = function.__qualname__
        if module_name == "builtins":
            return qualified_name
        root_name = qualified_name.partition(".")[0]
        if root_name in dir(engine) and getattr(engine, root_name) is getattr(sys.modules[module_name], root_name):
            return f"engine.{qualified_name}"
        self._append_once(f"from {module_name} import {root_name}")
        return qualified_name

    def _assign_variable(self, variable: str, source: str) -> str:
        """Return the name that holds `source`: `variable`, with a numeric suffix if another value has that name."""
        if (variable, source) not in self._variables:
            name = variable
            suffix = 1
            while name in self._assigned_names:
                suffix += 1
                name = f"{variable}_{suffix}"
            self._assigned_names.add(name)
            self._variables[variable, source] = name
            self.lines.append(f"{name} = {source}")
        return self._variables[variable, source]

    def _append_once(self, *lines: str) -> None:
        self.lines.extend(line for line in lines if line not in self.lines)
