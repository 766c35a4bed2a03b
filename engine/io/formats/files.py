"""Input files: from a path or a binary stream to decompressed UTF-8 content with a detected format."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import IO, NamedTuple

import chardet
import pandas as pd

from engine.data.diagnostics import Diagnostic
from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.formats.archives import read_decompressed
from engine.io.formats.limits import check_document_byte_count
from engine.io.formats.signatures import OLE_MAGIC, FileFormat, detect_binary_format, detect_text_format

_CONVERSION_HINT = "Save the table as CSV or .xlsx."


@dataclass(eq=False)
class TableFile:
    """A file with options that apply to any kind of table.

    Every reader accepts one in place of a file, and sets its attributes even if the read fails.

    Parameters
    ----------
    file : path or binary file object
        The file to read.
    sheet : str, optional
        The sheet of a workbook. By default, a sheet with a conventional name, or else the first nonempty one.
    header : bool, optional
        Whether the first row holds column names. Detected by default.

    Attributes
    ----------
    head : DataFrame or None
        The first rows, as text.
    is_graph : bool
        Whether the file is a graph file or a matrix, which has no source and target columns to select.
    sheets : list of str
        The visible sheets of a workbook.
    found : dict
        The value in effect for each of the reader's parameters, whether given or detected.

    Examples
    --------
    >>> import engine
    >>> file = TableFile(io.BytesIO(b"giver,taker\\nana,ben\\n"), header=True)
    >>> engine.read_network(file).ids, file.found["source"]
    (('ana', 'ben'), 'giver')
    """

    file: str | PathLike[str] | IO[bytes]
    sheet: str | None = None
    header: bool | None = None
    head: pd.DataFrame | None = field(default=None, init=False)
    is_graph: bool = field(default=False, init=False)
    sheets: list[str] = field(default_factory=list, init=False)
    found: dict[str, object] = field(default_factory=dict, init=False)


type InputFile = str | PathLike[str] | IO[bytes] | TableFile
type TableInput = InputFile | pd.DataFrame


class FileContent(NamedTuple):
    """A decompressed file. In a text format, `data` is UTF-8 and every line ends with a line feed."""

    data: bytes
    format: FileFormat
    diagnostics: list[Diagnostic]


def as_table_file(file: InputFile) -> TableFile:
    """Return `file` if it is a `TableFile`, or else wrap it in one with default options."""
    return file if isinstance(file, TableFile) else TableFile(file)


def get_file_name(file: InputFile) -> str:
    """Return the base name of `file`, or "" if it has none."""
    raw_file = as_table_file(file).file
    name = raw_file if isinstance(raw_file, str | PathLike) else getattr(raw_file, "name", "")
    return Path(name).name if isinstance(name, str | PathLike) else ""


@contextmanager
def attribute_errors_to(file: TableInput) -> Iterator[None]:
    """Set the file name on any `InputError` that is raised in the block and has none."""
    try:
        yield
    except InputError as error:
        if not error.file and not isinstance(file, pd.DataFrame):
            error.set_file(get_file_name(file))
        raise


def load_content(file: InputFile, max_lines: int, head_only: bool = False) -> FileContent:
    """Read `file` and detect its format from the content. `head_only` truncates text after a few megabytes."""
    data = _read_bytes(file, max_lines, head_only)
    if binary_format := detect_binary_format(data):
        return FileContent(data, binary_format, [])
    encoding = _detect_encoding(data)
    if encoding != "ascii" or not data.isascii():  # ASCII is valid UTF-8, so skip the two copies
        data = _transcode_to_utf8(data, encoding, is_truncated=head_only)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    file_format = detect_text_format(data)
    if file_format is FileFormat.HTML:
        raise InputError(f"The file is an HTML page, not a table or a network. {_CONVERSION_HINT}", code="html_file")
    if file_format not in (FileFormat.DELIMITED, FileFormat.JSON_LINES):
        check_document_byte_count(len(data))
    diagnostics = []
    if not encoding.lower().startswith(("utf", "ascii")):
        message = f"Read the text as {encoding}. If names look wrong, save the file as UTF-8"
        diagnostics.append(Diagnostic("assumed", message, file=get_file_name(file), code="encoding_inferred"))
    return FileContent(data if data.endswith(b"\n") else data + b"\n", file_format, diagnostics)


def _detect_encoding(data: bytes) -> str:
    """Return the text encoding of `data`. Raise `InputError` if it is empty or binary."""
    if not data or data.isspace():
        raise InputError("The file is empty. Check that the export finished.", code="empty_file")
    if data.startswith(OLE_MAGIC):
        raise InputError(
            f"The file is a legacy .xls workbook or is password-protected. {_CONVERSION_HINT}", code="legacy_workbook"
        )
    encoding = chardet.detect(data, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise InputError(
            f"The file is binary, and is neither an Excel workbook nor Parquet. {_CONVERSION_HINT}", code="binary_file"
        )
    return encoding


def _transcode_to_utf8(data: bytes, encoding: str, is_truncated: bool) -> bytes:
    try:
        return data.decode(encoding, "ignore" if is_truncated else "strict").removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError):
        raise InputError(
            f"The text looks like {encoding} but cannot be decoded. Save it again as CSV in UTF-8.",
            code="invalid_encoding",
        ) from None


def _read_bytes(file: InputFile, max_lines: int, head_only: bool) -> bytes:
    raw_file = as_table_file(file).file
    try:
        with _open_binary(raw_file) as stream:
            return read_decompressed(stream, max_lines, head_only)
    except (gzip.BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile):
        raise InputError(
            "The zip or gzip file is damaged or truncated. Download or compress it again.", code="damaged_archive"
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot read {quote_text(raw_file, 200)}: {error.strerror or error}. Check the path.",
            code="unreadable_file",
        ) from None


@contextmanager
def _open_binary(file: str | PathLike[str] | IO[bytes]) -> Iterator[IO[bytes]]:
    """Yield a seekable stream of `file`, and preserve the position of a stream that the caller owns."""
    if isinstance(file, str | PathLike):
        with Path(file).expanduser().open("rb") as stream:
            yield stream
    elif isinstance(file, io.BytesIO):
        # A separate stream over the same bytes, because other threads may be reading the upload.
        yield io.BytesIO(file.getvalue())
    elif isinstance(file, io.TextIOBase) or not hasattr(file, "seek"):
        raise InputError(
            f"Expected a path, a file opened in binary mode or a DataFrame; got {type(file).__name__}.",
            code="invalid_file_argument",
        )
    else:
        position = file.tell()
        try:
            yield file
        finally:
            file.seek(position)
