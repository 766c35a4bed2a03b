"""A Streamlit server in a child process, on a free loopback port."""

import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_STARTUP_TIMEOUT_SECONDS = 120


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def run_server(
    command: Sequence[str], directory: Path, environment: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Run `command`, which takes Streamlit's options, in `directory` until the context exits."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    log_path = directory / "server.log"
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            [*command, f"--server.port={port}", "--server.headless=true"],
            cwd=directory,
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        _wait_until_listening(process, port, log_path)
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def _wait_until_listening(process: subprocess.Popen[bytes], port: int, log_path: Path) -> None:
    """Wait for the URL that Streamlit prints once it has bound `port`. A connection could reach another process."""
    deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if f":{port}".encode() in log_path.read_bytes().partition(b"URL: ")[2]:
            return
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{log_path.read_text('utf-8')}")
