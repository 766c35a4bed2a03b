import os
import subprocess
import sys

import pytest

from tests.support.paths import REPOSITORY_ROOT

CALLER = """
from engine.jit import kernel
{import_statement}

@kernel
def compute():
    return {expression}
"""
CALLEE = """
from engine.jit import inline_kernel, kernel
CONSTANT = {value}

@inline_kernel
def get_inlined_value():
    return {value}

@kernel
def get_value():
    return {value}
"""


@pytest.mark.parametrize(
    ("import_statement", "expression"),
    [
        ("from example.inner import get_value", "get_value()"),  # re-exported by a package
        ("from example.inner import callee", "callee.get_value()"),
        ("from example.inner.callee import CONSTANT", "CONSTANT"),
        ("from example.inner.callee import get_inlined_value", "get_inlined_value()"),
    ],
)
def test_cached_kernel_is_recompiled_when_a_dependency_changes(import_statement, expression, tmp_path):
    package = tmp_path / "example/inner"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("from example.inner.callee import get_value")
    (package.parent / "caller.py").write_text(CALLER.format(import_statement=import_statement, expression=expression))
    environment = os.environ | {"PYTHONPATH": str(REPOSITORY_ROOT), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-B", "-c", "from example.caller import compute; print(compute())"]
    for value in (1, 2):
        (package / "callee.py").write_text(CALLEE.format(value=value))
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == value
