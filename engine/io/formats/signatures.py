"""File formats, and the signatures that identify them by content."""

import re
from enum import StrEnum

GZIP_MAGIC = b"\x1f\x8b"
OLE_MAGIC = b"\xd0\xcf\x11\xe0"
PARQUET_MAGIC = b"PAR1\x15"
ZIP_MAGIC = b"PK\x03\x04"
_SAMPLE_BYTES = 1 << 22


class FileFormat(StrEnum):
    """The format of a decompressed file. Each value is the display name."""

    DELIMITED = "delimited text"
    EXCEL = "Excel"
    PARQUET = "Parquet"
    HTML = "HTML"
    XML = "XML"
    JSON_LINES = "JSON Lines"
    JSON = "JSON"
    PAJEK = "Pajek"
    MATRIX_MARKET = "Matrix Market"
    GML = "GML"


# The first matching pattern determines the format.
_TEXT_SIGNATURES = {
    FileFormat.HTML: rb"(?i)<(!doctype html|html|head|body|table)[\s>]",
    FileFormat.XML: rb"<(\?xml|!--|!DOCTYPE|gexf|graphml)|<\w[^<>\n]*+>\s*<\w",
    FileFormat.JSON_LINES: rb'\{ *"[^"\n]*" *:[^\n]*[^\s\[{,] *+\n\s*+\{',
    FileFormat.JSON: rb'(\[\s*)?\{\s*("[^"\n]*"\s*:|\})|\[\s*[\[\]]',
    FileFormat.PAJEK: rb"(?i)(%.*\s+)*+\*(vertices|network)\s",
    FileFormat.MATRIX_MARKET: rb"%%?MatrixMarket",
    FileFormat.GML: rb"(((Creator|Version)\s|#).*\s+)*+graph\s*\[",
}


def detect_binary_format(data: bytes) -> FileFormat | None:
    """Return the binary format whose magic number starts `data`, or None."""
    if data.startswith(ZIP_MAGIC):
        return FileFormat.EXCEL
    return FileFormat.PARQUET if data.startswith(PARQUET_MAGIC) else None


def detect_text_format(text: bytes) -> FileFormat:
    """Return the format of the UTF-8 `text`. Text that matches no signature is delimited."""
    sample = text[:_SAMPLE_BYTES].lstrip()
    for file_format, pattern in _TEXT_SIGNATURES.items():
        if re.match(pattern, sample):
            return file_format
    return FileFormat.DELIMITED
