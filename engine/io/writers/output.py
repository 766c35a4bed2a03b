"""Binary output to a path or a stream. A path is replaced atomically."""

import io
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from engine.errors import InputError, ParameterName
from engine.formatting import quote_text

type OutputFile = str | os.PathLike[str] | IO[bytes]


@contextmanager
def open_output(file: OutputFile) -> Iterator[IO[bytes]]:
    """Yield a stream that writes `file`, and convert an `OSError` to an `InputError`.

    An existing regular file changes only if the block succeeds, and keeps its mode. Symbolic links are followed.
    """
    try:
        if isinstance(file, str | os.PathLike):
            with _open_path(Path(os.path.expanduser(file))) as stream:  # noqa: PTH111 (Path's raises for an unknown user)
                yield stream
        elif isinstance(file, io.TextIOBase) or not hasattr(file, "write") or getattr(file, "closed", False):
            raise InputError(
                ParameterName("file"),
                f" must be a path, or a file that is open in mode 'wb'; got {file!r}.",
                code="invalid_file_argument",
            )
        else:
            yield file
    except OSError as error:
        raise InputError(
            f"Cannot write {quote_text(file, 200)}: {error.strerror or error}. Check the path.", code="unwritable_file"
        ) from None


@contextmanager
def _open_path(path: Path) -> Iterator[IO[bytes]]:
    try:
        status = path.stat()
    except FileNotFoundError:
        status = None
    if status is not None and not stat.S_ISREG(status.st_mode):
        # A rename would replace the pipe or the device itself.
        with path.open("wb") as stream:
            yield stream
        return
    if status is not None:
        # A rename ignores the file's own write permission, so test it without truncating.
        os.close(os.open(path, os.O_WRONLY))
    target = path.resolve()
    temporary_path = target.with_name(f".headwater-{secrets.token_hex(8)}.tmp")
    # Owner-only until the existing file's permissions are copied. A new file follows the umask.
    initial_mode = 0o666 if status is None else 0o600
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, initial_mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if status is not None:
            _copy_permissions(status, temporary_path)
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        # Separate calls: any member may set the group, but only root may set the owner.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    path.chmod(stat.S_IMODE(status.st_mode))
