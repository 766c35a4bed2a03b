"""Evaluation of an `Expression`, with the cache key of its result."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.progress import Progress
from ui.state.engine_call import EngineCall, SnippetValue

_SCALAR_TYPES = (str, bytes, int, float, np.generic, type(None))


class Evaluation(NamedTuple):
    """A value, and a key that is equal for two evaluations only if their values are interchangeable."""

    value: Any
    cache_key: object


@dataclass(frozen=True)
class PreparedCall:
    """An `EngineCall` whose function and arguments are evaluated."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    cache_key: object

    def execute(self, progress: Progress = None) -> Any:
        """Call the function, with `progress` if it has that parameter."""
        if progress is not None and "progress" in inspect.signature(self.function).parameters:
            return self.function(*self.args, **self.kwargs, progress=progress)
        return self.function(*self.args, **self.kwargs)


type JobRunner = Callable[[EngineCall[Any], PreparedCall], Any]


def evaluate_expression(value: Any, run_job: JobRunner) -> Evaluation:
    """Evaluate every expression in `value`. `run_job` returns the result of each call that has a label."""
    if isinstance(value, SnippetValue):
        return Evaluation(value.value, _build_cache_key(value.value))
    if isinstance(value, EngineCall):
        prepared = prepare_call(value, run_job)
        if value.label is None:
            return Evaluation(prepared.execute(), prepared.cache_key)
        result = run_job(value, prepared)
        # Keyed by the result, not the arguments: a result from a project file may differ from a recomputed one.
        return Evaluation(result, result if isinstance(result, _SCALAR_TYPES) else _IdentityKey(result))
    if type(value) is dict:
        values, cache_key = evaluate_expression(list(value.values()), run_job)
        return Evaluation(dict(zip(value, values, strict=True)), (dict, tuple(value), cache_key))
    if type(value) in (list, tuple):
        items = list(map(partial(evaluate_expression, run_job=run_job), value))
        return Evaluation(type(value)(item.value for item in items), (type(value), *(item.cache_key for item in items)))
    return Evaluation(value, _build_cache_key(value))


def prepare_call(call: EngineCall[Any], run_job: JobRunner) -> PreparedCall:
    """Evaluate the function and the arguments of `call`, but not the call itself."""
    (function, args, kwargs), cache_key = evaluate_expression((call.function, call.args, call.kwargs), run_job)
    return PreparedCall(function, args, kwargs, cache_key)


def _build_cache_key(value: Any) -> object:
    """Return an immutable key: by content for scalars, containers and arrays, and otherwise the object's own `==`."""
    if isinstance(value, _SCALAR_TYPES):
        return value
    if isinstance(value, dict):
        return dict, tuple(value), _build_cache_key(list(value.values()))
    if isinstance(value, list | tuple):
        return type(value), *map(_build_cache_key, value)
    if isinstance(value, np.ndarray):
        return np.ndarray, value.dtype, value.shape, value.tobytes()
    if hasattr(value, "__array__"):  # `==` on a pandas object is elementwise
        return _IdentityKey(value)
    return value


class _IdentityKey:
    """Compares by the identity of `value`, and keeps it alive so that its id is not reused."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _IdentityKey) and self._value is other._value

    def __hash__(self) -> int:
        return id(self._value)
