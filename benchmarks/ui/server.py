"""A dashboard server for one benchmark."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.drivers.server import Server, run_server


@contextmanager
def run_dashboard(command: str = "headwater", *, cold: bool = False) -> Iterator[Server]:
    """Run `command` on a free loopback port. If `cold` is true, the server starts with an empty kernel cache."""
    with tempfile.TemporaryDirectory() as directory:
        environment = os.environ | ({"NUMBA_CACHE_DIR": directory} if cold else {})
        with run_server([command], Path(directory), environment) as server:
            yield server
