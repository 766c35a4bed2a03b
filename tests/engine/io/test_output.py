import errno
import io
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

import engine
from engine.io.writers.output import open_output
from tests.support.factories.networks import build_network
from tests.support.factories.uploads import capture_input_error

NETWORK = build_network("ab", "bc")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes and links")


@pytest.fixture(params=["save_project", "write_network"])
def write_file(request):
    if request.param == "save_project":
        return lambda file: engine.save_project(file, NETWORK)
    return lambda file: engine.write_network(NETWORK, file, format="gexf")


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "output"
    path.write_bytes(b"old")
    return path


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_overwrite_preserves_mode(write_file, existing_path, mode):
    existing_path.chmod(mode)
    write_file(existing_path)
    assert stat.S_IMODE(existing_path.stat().st_mode) == mode
    assert existing_path.read_bytes() != b"old"


def test_new_file_follows_umask(write_file, existing_path):
    path = existing_path.with_name("new")
    write_file(path)
    assert path.stat().st_mode == existing_path.stat().st_mode


@posix_only
def test_temporary_file_is_private_during_overwrite(existing_path):
    existing_path.chmod(0o600)
    with open_output(existing_path) as stream:
        assert stat.S_IMODE(os.fstat(stream.fileno()).st_mode) == 0o600


@posix_only
@pytest.mark.parametrize("target_name", ["output", "missing"])
def test_write_follows_symbolic_link(write_file, existing_path, target_name):
    link = existing_path.with_name("link")
    link.symlink_to(target_name)
    write_file(link)
    assert link.is_symlink()
    assert existing_path.with_name(target_name).read_bytes().startswith((b"PK", b"<?xml"))


def test_failed_write_preserves_old_file(write_file, existing_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    assert capture_input_error(write_file, existing_path).code == "unwritable_file"
    assert [path.read_bytes() for path in existing_path.parent.iterdir()] == [b"old"]


def test_read_only_file_is_not_replaced(write_file, existing_path):
    existing_path.chmod(0o400)
    if os.access(existing_path, os.W_OK):
        pytest.skip("this user can write any file")
    assert capture_input_error(write_file, existing_path).code == "unwritable_file"
    assert existing_path.read_bytes() == b"old"


@posix_only
def test_named_pipe_is_written_in_place(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with ThreadPoolExecutor(1) as executor:
        content = executor.submit(path.read_bytes)
        with open_output(path) as stream:
            stream.write(b"new")
    assert content.result() == b"new"
    assert path.is_fifo()


def test_invalid_destination_raises_input_error(write_file, tmp_path):
    for file in (tmp_path, tmp_path / "missing" / "output", io.StringIO(), None):
        assert capture_input_error(write_file, file).code in ("unwritable_file", "invalid_file_argument")
    assert not list(tmp_path.iterdir())
