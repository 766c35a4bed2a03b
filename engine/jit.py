"""Just-in-time compilation of the engine's kernels, with a disk cache that is keyed by their source."""

import hashlib
import inspect
import os
import sys
import threading
from collections.abc import Callable
from enum import Enum
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.extending import register_jitable
from platformdirs import user_cache_path

_CACHE_DIRECTORY = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("headwater"))
_config_lock = threading.Lock()
_step_functions: set[Callable[..., Any]] = set()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first use, release the GIL, and cache the machine code on disk.

    Kernels never use `parallel=True`: Streamlit runs each session in a thread, and numba's default threading layer
    aborts the process when two threads enter it. Division by zero gives inf or nan, as in NumPy.
    """
    with _config_lock:
        # numba reads the cache directory from its global configuration once, at decoration time.
        config: Any = numba.config
        previous_directory = config.CACHE_DIR
        config.CACHE_DIR = str(_CACHE_DIRECTORY / compute_module_digest(function.__module__)[:16])
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
        finally:
            config.CACHE_DIR = previous_directory


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Make `function` a step that kernels can call, inlined into them and without reference counting.

    `function` must not allocate or return an array. It gets no Python wrapper, which shortens compilation, so a call
    from Python runs it uncompiled.
    """
    return _register_step(function, forceinline=True)


def subroutine_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inline_kernel`, but without forced inlining: for a tight loop that is slower inside a large caller."""
    return _register_step(function, forceinline=False)


def _register_step[Function: Callable[..., Any]](function: Function, *, forceinline: bool) -> Function:
    _step_functions.add(function)
    register = register_jitable(forceinline=forceinline, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
    return cast(Function, register(function))


@cache
def compute_module_digest(module_name: str) -> str:
    """Return a hash of the module's source and of every global that a kernel in it can compile in.

    numba invalidates its cache only when the kernel's own file changes, so it would keep the stale code of a callee
    or the stale value of a constant from another file. The dependencies are read from the imported objects, which
    makes the result independent of the import syntax and of re-exports by packages.
    """
    module = sys.modules[module_name]
    digest = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for name, value in vars(module).items():
        if _is_constant(value):
            digest.update(f"{name}={np.asarray(value, object).tolist()!r}".encode())
        elif (dependency := _get_defining_module(value)) and _is_dependency(dependency, module_name):
            digest.update(compute_module_digest(dependency).encode())
    return digest.hexdigest()


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, Number | np.ndarray)


def _get_defining_module(value: object) -> str | None:
    """Return the name of the module that defines `value`, if `value` is of a type that compiled code can use."""
    if inspect.ismodule(value):
        return value.__name__
    is_step = inspect.isfunction(value) and value in _step_functions
    is_numba_callable = is_step or type(value).__module__.startswith("numba.")
    is_record_type = isinstance(value, type) and issubclass(value, tuple | Enum)
    return getattr(value, "__module__", None) if is_numba_callable or is_record_type else None


def _is_dependency(candidate: str, module_name: str) -> bool:
    """Return whether `candidate` is another module of the same top-level package, and not a parent package."""
    same_distribution = candidate.partition(".")[0] == module_name.partition(".")[0]
    return same_distribution and not f"{module_name}.".startswith(f"{candidate}.")
