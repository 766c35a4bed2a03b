"""Decompression of gzip and zip files within the size limits."""

import gzip
import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO

import numpy as np

from engine.errors import InputError
from engine.formatting import format_list, quote_text
from engine.io.formats.limits import check_byte_count, check_line_count
from engine.io.formats.signatures import GZIP_MAGIC, ZIP_MAGIC, detect_binary_format

_CHUNK_BYTES = 1 << 22
_SUPPORTED_COMPRESSION_TYPES = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_UNSUPPORTED_FLAG_BITS = 0x61  # encryption, patched data and strong encryption
_IGNORED_MEMBER_PATTERN = re.compile(r"(?i)\.|readme|licen[cs]e")


def read_decompressed(stream: IO[bytes], max_lines: int, head_only: bool) -> bytes:
    """Return the decompressed content of `stream`, or only the first chunk of a text file if `head_only`.

    Limits are checked after each chunk, so that a decompression bomb is rejected before it fills memory.
    """
    source = _open_decompressed(stream)
    buffer = io.BytesIO()
    line_feed_count = 0
    carriage_return_count = 0
    is_text = True
    while chunk := source.read(_CHUNK_BYTES):
        if buffer.tell() == 0:
            is_text = detect_binary_format(chunk) is None
        buffer.write(chunk)
        check_byte_count(buffer.tell())
        if not is_text:
            continue
        if head_only:
            break
        byte_values = np.frombuffer(chunk, np.uint8)  # NumPy counts several times faster than bytes.count
        line_feed_count += int(np.count_nonzero(byte_values == ord("\n")))
        carriage_return_count += int(np.count_nonzero(byte_values == ord("\r")))
        check_line_count(max(line_feed_count, carriage_return_count), max_lines)
    return buffer.getvalue()


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """Open a zip archive, allowing only compression types that cannot exceed a member's declared size."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(
            "The zip file or workbook is damaged or truncated. Download or save it again.", code="damaged_archive"
        ) from None
    for member in archive.infolist():
        if member.compress_type not in _SUPPORTED_COMPRESSION_TYPES or member.flag_bits & _UNSUPPORTED_FLAG_BITS:
            raise InputError(
                "The zip file is encrypted or uses an unsupported compression method. Extract it and load its files.",
                code="unsupported_archive",
            )
    return archive


def _open_decompressed(stream: IO[bytes]) -> IO[bytes] | gzip.GzipFile:
    stream.seek(0)
    magic = stream.read(len(ZIP_MAGIC))
    member = _open_single_member(stream) if magic == ZIP_MAGIC else None
    stream.seek(0)
    if magic.startswith(GZIP_MAGIC):
        return gzip.GzipFile(fileobj=stream, mode="rb")
    return member or stream


def _open_single_member(stream: IO[bytes]) -> IO[bytes] | None:
    """Open the only data file in a zip archive. Return None for a workbook, which is also a zip archive."""
    archive = open_zip(stream)
    member_names = archive.namelist()
    if "[Content_Types].xml" in member_names:
        return None
    if "project.json" in member_names:
        raise InputError(
            "The file is a saved project, not a table or a graph file. Open it as a project: in the dashboard, on "
            "the Save page.",
            code="project_file",
        )
    if "mimetype" in member_names:
        raise InputError(
            "OpenDocument files are not supported. Save the table as CSV or .xlsx.", code="opendocument_file"
        )
    data_names = [name for name in member_names if _is_data_member(name)]
    if len(data_names) != 1:
        contents = format_list([quote_text(name) for name in data_names]) or "no table"
        raise InputError(
            f"The zip file must contain exactly one data file; it contains {contents}. Extract it and load its files.",
            code="archive_member_count",
            values={"count": len(data_names)},
        )
    check_byte_count(archive.getinfo(data_names[0]).file_size)
    try:
        return archive.open(data_names[0])
    except ValueError:  # an invalid offset or member name
        raise zipfile.BadZipFile from None


def _is_data_member(name: str) -> bool:
    """Return False for directories, hidden files, READMEs and licenses."""
    return bool(name) and not name.endswith("/") and not _IGNORED_MEMBER_PATTERN.match(PurePosixPath(name).name)
