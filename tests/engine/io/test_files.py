import gzip

import pytest

from engine.io.formats import limits
from engine.io.readers.networks import read_network
from tests.support.factories.uploads import capture_input_error, make_parquet, make_upload, make_zip

CSV = "source,target\nana,ben\nben,cai\ncai,ana\n"
UNUSABLE_FILES = [
    (b"", "empty_file"),
    (b"\xef\xbb\xbf\n", "empty_table"),
    ("source,target\n", "empty_table"),
    (bytes(range(256)) * 9, "binary_file"),
    (b"\xd0\xcf\x11\xe0" + bytes(99), "legacy_workbook"),
    ('<?xml version="1.0"?><rss/>', "unsupported_xml"),
    ("<!DOCTYPE html><html>a,b</html>", "html_file"),
    ('[{"source": 1, "target": 2}', "invalid_json"),
    (gzip.compress(CSV.encode())[:-12], "damaged_archive"),
    (make_zip({"a.csv": CSV, "b.csv": CSV}), "archive_member_count"),
    (make_zip({"project.json": "{}"}), "project_file"),
    (make_zip({"mimetype": "", "content.xml": ""}), "opendocument_file"),
]


@pytest.mark.parametrize(("content", "code"), UNUSABLE_FILES, ids=[code for _, code in UNUSABLE_FILES])
def test_unusable_file_error_has_code_and_file_name(content, code):
    error = capture_input_error(read_network, make_upload(content))
    assert (error.code, error.file) == (code, "table.csv")
    assert str(error).startswith("table.csv: ")


def test_missing_path_raises_input_error(tmp_path):
    assert capture_input_error(read_network, tmp_path / "missing.csv").code == "unreadable_file"


def test_stream_is_read_from_start_and_keeps_position(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_bytes(CSV.encode())
    with path.open("rb") as disk_file:
        for file in (disk_file, make_upload(CSV)):
            file.seek(7)
            assert read_network(file).n_edges == 3
            assert file.tell() == 7


def test_line_limit_stops_decompression_early():
    content = gzip.compress(b"\n" * 2**20) * 20 + b"invalid data that is never reached"
    error = capture_input_error(read_network, make_upload(content))
    assert (error.code, error.values) == ("too_many_lines", {"limit": 10_000_000})


@pytest.mark.parametrize(
    "content",
    [gzip.compress(b"a" * 2_000_000), make_zip({"a.csv": "a" * 2_000_000}), make_parquet(source=["a" * 500] * 5_000)],
    ids=["gzip", "zip", "Parquet"],
)
def test_byte_limit_applies_after_decompression(content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    assert len(content) < 10_000
    error = capture_input_error(read_network, make_upload(content))
    assert (error.code, error.values) == ("file_too_large", {"limit": 1_000_000})
